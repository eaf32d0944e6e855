REDIS_FAULTS ?= 100
REDIS_SEED ?= 1
REDIS_SERVERS ?= redis:8 redis:6.2.6 valkey:9

.PHONY: redis-soak
redis-soak: ## Put a RedisFailover on each of REDIS_SERVERS through REDIS_FAULTS random faults, with real pods. Debian, as root.
	REDIS_SERVERS='$(REDIS_SERVERS)' REDIS_FAULTS=$(REDIS_FAULTS) REDIS_SEED=$(REDIS_SEED) E2E_FLAGS='-run Redis/soak -timeout 3h' hack/e2e-local

.PHONY: redis-versions
redis-versions: ## Run the other RedisFailover scenarios of make e2e-local on each of REDIS_SERVERS. Debian, as root.
	REDIS_SERVERS='$(REDIS_SERVERS)' E2E_FLAGS='-run Redis -skip Redis/soak -timeout 3h' hack/e2e-local

.PHONY: redis-upgrade
redis-upgrade: ## Upgrade the operator from the last release under a RedisFailover with real pods. Debian, as root.
	E2E_RELEASE=yes E2E_FLAGS='-run AGroupOfTheLastRelease' hack/e2e-local
