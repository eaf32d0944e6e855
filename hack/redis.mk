REDIS_FAULTS ?= 100
REDIS_SEED ?= 1

.PHONY: redis-soak
redis-soak: ## Put a RedisFailover through REDIS_FAULTS random faults, with real pods. Debian, as root.
	REDIS_FAULTS=$(REDIS_FAULTS) REDIS_SEED=$(REDIS_SEED) E2E_FLAGS='-run Redis/soak -timeout 3h' hack/e2e-local
