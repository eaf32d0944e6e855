.PHONY: bench-cfp
bench-cfp: ## Compare the CFP store's cost at 100,000 proposals with that at 10,000.
	go test ./internal/cfp/store -run '^$$' -bench Growth
