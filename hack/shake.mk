SHAKE := go test ./test/shake -count 1 -v -parallel 4 -timeout 0 -all
EXAMPLE_FAULTS ?= 0

.PHONY: shake
shake: $(SETTLE_CLUSTER) ## Run every fault on our controllers, the faulty ones and their twins.
	$(SHAKE)

.PHONY: shake-examples
shake-examples: $(SETTLE_CLUSTER) ## Run every fault on each controller in examples/platform, or the first EXAMPLE_FAULTS.
	cd examples/platform && go test ./controller -count 1 -v -parallel 4 -timeout 0 -run SurviveFaults -faults $(EXAMPLE_FAULTS)

.PHONY: shake-repeats
shake-repeats: $(SETTLE_CLUSTER) ## Run each mended twin 20 times under the fault that catches its sibling, or explore it with 20 seeds.
	$(SHAKE) -run 'TwinsPassTheFault|TheTwinOfTheBugsOfEdits' -repeats 20

.PHONY: explore
explore: $(SETTLE_CLUSTER) ## Explore the spec of each of our kinds for up to 30 minutes, and record the fields that were tried.
	$(SHAKE) -parallel 1 -run NoEditOfOurKinds -explore 30m
