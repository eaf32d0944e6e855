//go:build e2e

package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

func redisHandover(t *testing.T, server string) {
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) {
		spec.Redis.Replicas = 2
		spec.Redis.CustomConfig = append(spec.Redis.CustomConfig, "min-replicas-max-lag 0")
	})
	g.steady()

	g.step("a rollout loses no write of a script", func() {
		g.keeps(acknowledged, func() { g.Edit(g.rf, func() { g.rf.Spec.Redis.PodAnnotations = map[string]string{"rollout": "1"} }) })
	})
	g.step("the operator stops before Sentinel hears of the handover", func() {
		old, replicas := g.steady()
		sentinels := g.pods("sentinel")
		g.keeps(acknowledged, func() {
			for _, pod := range sentinels {
				g.refuseFailovers(pod)
			}
			g.Edit(g.rf, func() { g.rf.Spec.Redis.PodAnnotations["rollout"] = "2" })
			g.Eventually(func() error { return expect(g.do(old, "INFO", "replication"), "master_host:127.0.0.1") })
			g.unattended(func() {
				g.Get(replicas[0].Name, &replicas[0])
				g.Eventually(func() error { return g.do(replicas[0], "SET", "with no operator", 1).Err() })
				g.promised = append(g.promised, "with no operator")
			})
		})
		for _, pod := range sentinels {
			g.Eventually(func() error {
				return expect(g.do(pod, "SENTINEL", "MASTER", "mymaster"), "down-after-milliseconds 2000")
			})
		}
	})
	g.WaitCondition(g.rf, "AtRisk", metav1.ConditionTrue, "ShortDownAfter")
}

// refuseFailovers has a Sentinel take every request but SENTINEL FAILOVER. Before Redis 7, a subcommand can only be allowed.
func (g *redisGroup) refuseFailovers(sentinel corev1.Pod) {
	rules := []any{"ACL", "SETUSER", "default", "-sentinel"}
	for _, subcommand := range []string{"master", "slaves", "sentinels", "get-master-addr-by-name", "is-master-down-by-addr", "monitor", "remove", "set"} {
		rules = append(rules, "+sentinel|"+subcommand)
	}
	g.must(g.do(sentinel, rules...).Err())
}

func redisSidecars(t *testing.T, server string) {
	const backup = `until [ "$(redis-cli -u "$REDIS_ADDR" --user "$REDIS_USER" -a "$REDIS_PASSWORD" ping)" = PONG ]; do sleep 1; done
touch "/tmp/$REDIS_PORT"; trap exit TERM; sleep 86400 & wait`
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) {
		spec.Redis.Replicas, spec.Sentinel.Replicas, spec.Auth.SecretPath = 1, 1, "auth"
		// The image starts as root, as the official one does.
		spec.Redis.SecurityContext = &corev1.PodSecurityContext{FSGroup: new(int64(2000))}
		spec.Sentinel.SecurityContext = spec.Redis.SecurityContext
		spec.Redis.ExtraContainers = []corev1.Container{{
			Name: "backup", Image: spec.Redis.Image, Command: []string{"sh", "-c", backup},
			SecurityContext: &corev1.SecurityContext{RunAsUser: new(int64(3000)), RunAsNonRoot: new(true)},
			ReadinessProbe:  &corev1.Probe{PeriodSeconds: 1, ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"ls", "/tmp/6379"}}}},
		}}
	})
	g.setPassword("backup")
	g.steady()
}
