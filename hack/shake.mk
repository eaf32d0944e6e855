SHAKE := go test ./test/shake -count 1 -v -parallel 4 -timeout 0 -all

.PHONY: shake
shake: $(SETTLE_CLUSTER) ## Run every fault on our controllers, the faulty ones and their twins.
	$(SHAKE)

.PHONY: shake-examples
shake-examples: $(SETTLE_CLUSTER) ## Run every fault on the controllers in examples/platform.
	cd examples/platform && go test ./controller -count 1 -v -parallel 4 -timeout 0 -run SurviveFaults -all

.PHONY: shake-repeats
shake-repeats: $(SETTLE_CLUSTER) ## Run each mended twin 20 times under the fault that catches its sibling.
	$(SHAKE) -run TwinsPassTheFault -repeats 20
