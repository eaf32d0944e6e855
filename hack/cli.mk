.PHONY: bench-dev
bench-dev: $(SETTLE_CLUSTER) ## Measure the start time, memory and idle CPU of settle dev.
	go test ./cmd/settle -run '^$$' -bench DevStart -benchtime 5x
	go test ./cmd/settle -run '^$$' -bench DevAtRest -benchtime 1x

.PHONY: bench-check
bench-check: $(SETTLE_CLUSTER) ## Measure settle check on 50,000 objects.
	go test ./cmd/settle -run '^$$' -bench Check -benchtime 5x -timeout 30m
