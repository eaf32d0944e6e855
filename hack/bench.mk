.PHONY: bench
bench: build ## Measure the operator against its peers. BENCH_FLAGS=-h lists the choices.
	go build -ldflags '$(LDFLAGS)' -o $(BIN)/bench ./bench
	$(BIN)/bench -operator $(BIN)/settle-operator $(BENCH_FLAGS)
