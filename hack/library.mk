MODEL_SEQUENCES ?= 500

.PHONY: model-test
model-test: $(SETTLE_CLUSTER) ## Put the library through MODEL_SEQUENCES random sequences of edits, restarts and restores.
	go test . -count 1 -parallel 4 -timeout 0 -run TheChildrenDependOnlyOnTheLastSpec -sequences $(MODEL_SEQUENCES)
