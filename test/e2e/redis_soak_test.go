//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

// invalidEdits are accepted by the API server, and refused by the operator.
var invalidEdits = []func(*v1.RedisSettings){
	func(s *v1.RedisSettings) { s.CustomConfig = append(s.CustomConfig, "slave-read-only no") },
	func(s *v1.RedisSettings) { s.CustomConfig = append(s.CustomConfig, `hz "5`) },
	func(s *v1.RedisSettings) { s.CustomConfig = append(s.CustomConfig, "databases 1") },
	func(s *v1.RedisSettings) { s.Storage.PersistentVolumeClaim = smallClaim() },
	func(s *v1.RedisSettings) {
		s.CustomCommandRenames = []v1.RedisCommandRename{{From: "incr", To: "i"}, {From: "slaveof", To: "s"}}
	},
}

// redisSoak takes its length from REDIS_FAULTS, and its choices from REDIS_SEED.
func redisSoak(t *testing.T, server string) {
	g := newRedisGroup(t, server, func(*v1.RedisFailoverSpec) {})
	count, countErr := strconv.Atoi(cmp.Or(os.Getenv("REDIS_FAULTS"), "3"))
	seed, seedErr := strconv.ParseUint(cmp.Or(os.Getenv("REDIS_SEED"), "1"), 10, 64)
	g.must(cmp.Or(countErr, seedErr))
	random, baseConfig := rand.New(rand.NewPCG(seed, 0)), g.rf.Spec.Redis.CustomConfig
	for i := range count {
		master, replicas := g.steady()
		victim, role := master, "the master"
		if random.IntN(3) == 0 {
			victim, role = replicas[random.IntN(2)%len(replicas)], "a replica"
		}
		rollOut := func() {
			g.Edit(g.rf, func() { g.rf.Spec.Redis.PodAnnotations = map[string]string{"rollout": fmt.Sprint(i)} })
		}
		faults := []struct {
			name    string
			promise promise
			cause   func()
		}{
			{"kill " + role, confirmed, func() {
				g.step("from the death of "+role+" to a write through rfrm-db", func() { g.kill(victim); g.awaitWritable() })
			}},
			{"pause " + role, confirmed, func() { g.freeze(victim) }},
			{"restart " + role + " empty", confirmed, func() { g.restartEmpty(victim) }},
			{"kill " + role + " and the operator", confirmed, func() { g.kill(victim); g.restartOperator() }},
			{"scale", acknowledged, func() { g.Edit(g.rf, func() { g.rf.Spec.Redis.Replicas = 5 - g.rf.Spec.Redis.Replicas }) }},
			{"roll out", acknowledged, rollOut},
			{"change the configuration", acknowledged, func() {
				lines := []string{"appendonly " + []string{"yes", "no"}[random.IntN(2)], fmt.Sprint("min-slaves-max-lag ", 10*random.IntN(2))}
				g.Edit(g.rf, func() { g.rf.Spec.Redis.CustomConfig = slices.Concat(baseConfig, lines) })
			}},
			{"change the password", acknowledged, func() { g.setPassword([]string{"", fmt.Sprint("plain-", i), fmt.Sprint(`it's "`, i)}[random.IntN(3)]) }},
			{"make an invalid edit, kill " + role + " and undo the edit", confirmed, func() {
				valid, edit, count := *g.rf.Spec.DeepCopy(), invalidEdits[random.IntN(len(invalidEdits))], 1+6*random.Int32N(2)
				g.Edit(g.rf, func() {
					edit(&g.rf.Spec.Redis)
					g.rf.Spec.Redis.Replicas, g.rf.Spec.Sentinel.Replicas = count, count
				})
				g.WaitCondition(g.rf, "Stalled", metav1.ConditionTrue, "InvalidSpec")
				g.kill(victim)
				g.awaitWritable()
				g.Edit(g.rf, func() { g.rf.Spec = valid })
			}},
		}
		fault := faults[random.IntN(len(faults))]
		g.step(fmt.Sprintf("fault %d of seed %d, %s", i+1, seed, fault.name), func() { g.keeps(fault.promise, fault.cause) })
	}
	t.Logf("%d promised keys are on every pod", len(g.promised))
}
