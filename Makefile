SHELL := /bin/sh
.DEFAULT_GOAL := help

# One set of build flags, so that both modules and all tests share one build cache.
export CGO_ENABLED := 0
LDFLAGS := -s -w

BIN := $(CURDIR)/bin
TOOLS ?= $(BIN)/tools
CONTROLLER_GEN := $(TOOLS)/controller-gen
GOTESTSUM := $(TOOLS)/gotestsum
export SETTLE_CLUSTER ?= $(BIN)/settle-cluster

.PHONY: help
help: ## List the tasks.
	@awk -F':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: build
build: $(BIN)/settle-cluster ## Build all four programs into bin/.
	go build -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/...

$(BIN)/settle-cluster: $(shell find cluster -name '*.go' -not -name '*_test.go') cluster/go.mod
	@echo "Building settle-cluster. The first build compiles Kubernetes: about 8 minutes on 2 cores." >&2
	go -C cluster build -ldflags '$(LDFLAGS)' -o $@ ./cmd/settle-cluster

.PHONY: demo
demo: build ## Run examples/shop on a local control plane.
	$(BIN)/settle dev -f examples/shop

.PHONY: test
test: $(SETTLE_CLUSTER) $(GOTESTSUM) ## Run the tests against a real control plane.
	$(GOTESTSUM) --format pkgname -- -p 2 -timeout 20m ./...
	cd cluster && $(GOTESTSUM) --format pkgname -- -p 1 -timeout 10m ./...

.PHONY: generate
generate: generate-api ## Regenerate all generated files.

.PHONY: generate-api
generate-api: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) object paths=./api/...
	$(CONTROLLER_GEN) crd:generateEmbeddedObjectMeta=true paths=./api/... output:crd:dir=config/crd
	go run ./hack/trimcrd config/crd/*_*.yaml
	for dir in internal/controller/*/; do name=$$(basename $$dir); \
		$(CONTROLLER_GEN) rbac:roleName=settle-$$name,fileName=$$name.yaml paths=./$$dir output:rbac:dir=config/rbac || exit; \
	done

$(CONTROLLER_GEN):
	GOBIN=$(TOOLS) go install sigs.k8s.io/controller-tools/cmd/controller-gen@v0.22.0

$(GOTESTSUM):
	GOBIN=$(TOOLS) go install gotest.tools/gotestsum@v1.13.0

include $(wildcard hack/*.mk)
