PAIRS_SEED ?= 1000

.PHONY: bad-deploys
bad-deploys: $(SETTLE_CLUSTER) ## Put 120 random apps through a release that fails and its revert.
	for offset in 0 40 80; do \
		go test -count 1 -vet off -run NeverBecomesReady ./internal/controller/myapp -pairs 40 -pairs.seed $$(($(PAIRS_SEED) + offset)) || exit; \
	done

generate: generate-schemas

.PHONY: generate-schemas
generate-schemas: generate-api
	go run ./hack/kustomize
	rm -rf config/schemas && go run ./hack/schemas
