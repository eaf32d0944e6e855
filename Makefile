SHELL := /bin/sh
.DEFAULT_GOAL := help

# One set of build flags, so that both modules and all tests share one build cache.
# The linker drops the debug information, so the compiler need not write it.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -gcflags=all=-dwarf=false,$(shell go env GOFLAGS)) -gcflags=all=-dwarf=false
LDFLAGS := -s -w
# The compiler spends much of its time on garbage collection. This lets it collect less often while it has room.
ROOMY := GOGC=400 GOMEMLIMIT=1500MiB
# Go stamps no version in a git worktree or a source archive. VERSION is the chart's, unless it is given.
COMMIT = $(shell git describe --always --dirty --exclude '*' 2>/dev/null)
STAMP = -X github.com/settle-k8s/settle/internal/cli.version=$(VERSION)$(addprefix +,$(COMMIT))

BIN := $(CURDIR)/bin
TOOLS ?= $(BIN)/tools
CONTROLLER_GEN := $(TOOLS)/controller-gen
APIDIFF := $(TOOLS)/apidiff
API_LINTER := $(TOOLS)/golangci-lint-kube-api-linter
MODULES := . cluster examples/site examples/platform
GOTESTSUM := $(TOOLS)/gotestsum
export SETTLE_CLUSTER ?= $(BIN)/settle-cluster
# golangci-lint caches findings with absolute paths, and cannot filter those of a checkout that is gone. So each checkout has its own cache.
export GOLANGCI_LINT_CACHE ?= $(TOOLS)/lint-cache$(CURDIR)

.PHONY: help
help: ## List the tasks, under the file that defines them.
	@awk -F':.*## ' '/^[a-z0-9-]+:.*## / {if (file != FILENAME) print (file = FILENAME); printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: build
build: $(BIN)/settle-cluster ## Build all four programs into bin/.
	$(ROOMY) go build -ldflags '$(LDFLAGS) $(STAMP)' -o $(BIN)/ ./cmd/...

$(BIN)/settle-cluster: $(shell find cluster -name '*.go' -not -name '*_test.go') cluster/go.mod
	@echo "Building settle-cluster. The first build compiles Kubernetes: about 5 minutes on 2 cores." >&2
	$(ROOMY) go -C cluster build -ldflags '$(LDFLAGS)' -o $@ ./cmd/settle-cluster

.PHONY: demo
demo: build ## Run examples/shop on a local control plane.
	$(BIN)/settle dev -f examples/shop

.PHONY: test
test: $(SETTLE_CLUSTER) $(GOTESTSUM) ## Run the tests against a real control plane.
	@# The tests mostly wait for servers, so more of them run at once than there are cores.
	for module in $(MODULES); do (cd $$module && $(GOTESTSUM) --format pkgname -- -p 2 -parallel 4 -vet off -timeout 20m ./...) || exit; done

.PHONY: lint
lint: ## Run go vet and golangci-lint on all code.
	for module in $(MODULES); do (cd $$module && go vet -tags e2e ./... && golangci-lint run --config $(CURDIR)/.golangci.yml) || exit; done

.PHONY: lint-api
lint-api: $(API_LINTER) ## Check the kinds against the Kubernetes API conventions.
	$(API_LINTER) run --config hack/api-lint.yml ./api/...

.PHONY: check-generated
check-generated: generate ## Fail if generated files are not current.
	@test -z "$$(git status --porcelain)" || { git status --short; echo "Run make generate, and commit the result." >&2; exit 1; }

.PHONY: check-release
check-release: $(APIDIFF) ## Check the Go API, the CRDs and the rendered children against the last release.
	APIDIFF=$(APIDIFF) hack/check-release

.PHONY: test-upgrade
test-upgrade: $(SETTLE_CLUSTER) ## Upgrade from the last release's operator, and test its example controller on today's library.
	go test -tags e2e -count 1 -timeout 20m ./test/upgrade

.PHONY: generate
generate: generate-api generate-docs ## Regenerate all generated files.

.PHONY: generate-api
generate-api: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) object paths=./api/...
	$(CONTROLLER_GEN) crd:generateEmbeddedObjectMeta=true,allowDangerousTypes=true paths=./api/... output:crd:dir=config/crd
	for name in site platform; do \
		(cd examples/$$name && $(CONTROLLER_GEN) object crd rbac:roleName=$$name paths=./... output:dir=config output:object:dir=api/v1) || exit; \
	done
	go run ./hack/trimcrd config/crd/*_*.yaml
	for dir in internal/controller/*/; do name=$$(basename $$dir); \
		$(CONTROLLER_GEN) rbac:roleName=settle-$$name,fileName=$$name.yaml paths=./$$dir output:rbac:dir=config/rbac || exit; \
	done

.PHONY: generate-docs
generate-docs: generate-api
	go run ./hack/reference >docs/reference/fields.md
	$(MAKE) build && hack/cli-reference $(BIN) >docs/reference/cli.md

$(API_LINTER):
	GOBIN=$(TOOLS) go install sigs.k8s.io/kube-api-linter/cmd/golangci-lint-kube-api-linter@v0.0.0-20260716143926-092fe0c72997

$(APIDIFF):
	GOBIN=$(TOOLS) go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5

$(CONTROLLER_GEN):
	GOBIN=$(TOOLS) go install sigs.k8s.io/controller-tools/cmd/controller-gen@v0.22.0

$(GOTESTSUM):
	GOBIN=$(TOOLS) go install gotest.tools/gotestsum@v1.13.0

include $(wildcard hack/*.mk)
