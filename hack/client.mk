MODULE := github.com/settle-k8s/settle
# Every version of every group, such as talks/v1.
API_VERSIONS := $(patsubst api/%/,%,$(sort $(dir $(wildcard api/*/*/*_types.go))))
API_PACKAGES := $(addprefix $(MODULE)/api/,$(API_VERSIONS))
CLIENT_GENERATORS := $(addprefix $(TOOLS)/,applyconfiguration-gen client-gen lister-gen informer-gen)
# Kubernetes types that ours embed have apply configurations in client-go, which the generator must be told.
EMBEDDED_TYPES = $(shell grep -ohE '\b(apps|autoscaling|batch|core|networking|policy)v[12]\.[A-Z][A-Za-z]+' $(wildcard api/*/*/*_types.go) | sort -u | \
	sed -E 's|([a-z]+)(v[12])\.(.*)|\1/\2 \3|' | while read -r package type; do \
		test -f "$$(go list -m -f '{{.Dir}}' k8s.io/client-go)/applyconfigurations/$$package/$$(echo $$type | tr A-Z a-z).go" && \
		echo "--external-applyconfigurations k8s.io/api/$$package.$$type:k8s.io/client-go/applyconfigurations/$$package"; done)

generate: generate-client

.PHONY: generate-client
generate-client: generate-api $(CLIENT_GENERATORS)
	rm -rf client/applyconfiguration client/clientset client/listers client/informers
	mkdir -p $(BIN) && go run ./hack/openapi $(API_PACKAGES) >$(BIN)/openapi.json
	$(TOOLS)/applyconfiguration-gen --output-dir client/applyconfiguration --output-pkg $(MODULE)/client/applyconfiguration \
		--openapi-schema $(BIN)/openapi.json $(EMBEDDED_TYPES) $(API_PACKAGES)
	$(TOOLS)/client-gen --output-dir client --output-pkg $(MODULE)/client --clientset-name clientset \
		--apply-configuration-package $(MODULE)/client/applyconfiguration \
		--input-base $(MODULE)/api $(addprefix --input ,$(API_VERSIONS))
	$(TOOLS)/lister-gen --output-dir client/listers --output-pkg $(MODULE)/client/listers $(API_PACKAGES)
	$(TOOLS)/informer-gen --output-dir client/informers --output-pkg $(MODULE)/client/informers --single-directory \
		--versioned-clientset-package $(MODULE)/client/clientset --listers-package $(MODULE)/client/listers $(API_PACKAGES)

$(CLIENT_GENERATORS):
	GOBIN=$(TOOLS) go install k8s.io/code-generator/cmd/$(notdir $@)@v0.37.2
