//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

// redisMove follows "Moving from spotahome's operator" in docs/redis.md.
func redisMove(t *testing.T, server string) {
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) {
		spec.Redis.Replicas, spec.Auth.SecretPath, spec.BootstrapNode = 2, "auth", &v1.BootstrapSettings{Host: "old-master"}
	})
	oldMaster, oldReplica, oldSentinels := g.startOldGroup(server, "moving")
	w := g.startWriter("rfs-old", acknowledged)

	guide, err := os.ReadFile("../../docs/redis.md")
	g.must(err)
	_, service, _ := strings.Cut(string(guide), "```yaml\napiVersion: v1\nkind: Service\n")
	service, _, _ = strings.Cut(service, "```")
	run(t, "apiVersion: v1\nkind: Service\n"+strings.ReplaceAll(service, "OLD", "old"), "kubectl", "apply", "-n", g.Namespace, "-f", "-")
	g.WaitReady(g.rf)
	pods := g.pods("redis")

	g.step("the old Sentinels cannot reach the new pods, and fail over without them", func() {
		for _, sentinel := range oldSentinels {
			g.Eventually(func() error {
				return expect(g.do(sentinel, "SENTINEL", "SLAVES", "mymaster"), pods[0].Status.PodIP+":", pods[1].Status.PodIP+":")
			})
		}
		g.promised = w.stop()
		g.awaitCopies(oldMaster, oldReplica)
		g.Eventually(func() error { return g.do(oldSentinels[0], "SENTINEL", "FAILOVER", "mymaster").Err() })
		g.Eventually(func() error {
			return expect(g.do(oldMaster, "INFO", "replication"), "master_host:"+oldReplica.Status.PodIP+"\r", "master_link_status:up")
		})
		for _, pod := range pods {
			if clients := fmt.Sprint(g.do(pod, "CLIENT", "LIST")); strings.Contains(clients, "name=sentinel-") {
				t.Errorf("an old Sentinel is connected to %s", pod.Name)
			}
		}
		w = g.startWriter("rfs-old", acknowledged)
	})
	g.step("the new group takes over once no other Sentinel watches it", func() {
		g.promised = append(g.promised, w.stop()...)
		g.awaitCopies(oldReplica, pods...)
		// This is how the old Sentinels know the pods if they were bootstrapped with allowSentinels, or by the first release.
		g.must(g.do(oldSentinels[0], "SENTINEL", "MONITOR", "known", pods[0].Status.PodIP, 6379, 9).Err())
		g.must(g.do(oldSentinels[0], "SENTINEL", "SET", "known", "auth-pass", g.password()).Err())
		g.must(g.do(pods[0], "CLIENT", "KILL", "TYPE", "normal").Err()) // It may have connected before it had the password.
		g.Eventually(func() error { return expect(g.do(pods[0], "CLIENT", "LIST"), "name=sentinel-") })
		g.Edit(g.rf, func() { g.rf.Spec.BootstrapNode = nil })
		g.WaitCondition(g.rf, "Available", metav1.ConditionFalse, "OtherSentinels")

		// The old master's pings move its replicas' offsets on, also with no writer. These messages do so more often.
		pinging, stop := context.WithCancel(t.Context())
		go wait.UntilWithContext(pinging, func(context.Context) { g.do(oldReplica, "PUBLISH", "ping", 1) }, 20*time.Millisecond)
		deployment := &appsv1.Deployment{ObjectMeta: named("rfs-old")}
		g.Edit(deployment, func() { deployment.Spec.Replicas = new(int32(0)) })
		g.steady()
		stop()
		g.keeps(acknowledged, func() {
			g.Delete(&v1.RedisFailover{ObjectMeta: named("old")})
			g.WaitGone(&oldMaster)
		})
	})
}

// awaitCopies writes a last key to a master whose clients have stopped, and waits until these pods have it.
func (g *redisGroup) awaitCopies(master corev1.Pod, pods ...corev1.Pod) {
	g.t.Helper()
	g.must(g.do(master, "SET", "moved", master.Name).Err())
	for _, pod := range pods {
		g.Eventually(func() error { return expect(g.do(pod, "GET", "moved"), master.Name) })
	}
}

// startOldGroup makes the group "old" as spotahome's operator v1.2.4 does, and then leaves it alone, as that does once it is stopped.
func (g *redisGroup) startOldGroup(server, password string) (master, replica corev1.Pod, sentinels []corev1.Pod) {
	g.setPassword(password)
	old := &v1.RedisFailover{ObjectMeta: named("old")}
	old.Labels = map[string]string{"reconciler": "ignore"} // It existed before Settle did.
	g.Create(old)
	layout, err := os.ReadFile("testdata/spotahome-v1.2.4.yaml")
	g.must(err)
	filled := strings.NewReplacer("$IMAGE", image(server), "$PASSWORD", password, "$OWNER", string(old.UID)).Replace(string(layout))
	run(g.t, filled, "kubectl", "apply", "-n", g.Namespace, "-f", "-")
	g.Edit(old, func() { old.Labels = nil })
	g.WaitCondition(old, "Stalled", metav1.ConditionTrue, "OtherOperator")

	g.Eventually(func() (err error) {
		redis := g.podsOf("old", "redis")
		if sentinels = g.podsOf("old", "sentinel"); len(redis) != 2 || len(sentinels) != 3 {
			return fmt.Errorf("the old group has %d Redis and %d Sentinels", len(redis), len(sentinels))
		}
		master, replica = redis[0], redis[1]
		for _, pod := range append(redis, sentinels...) {
			err = cmp.Or(err, g.do(pod, "PING").Err())
		}
		return err
	})
	g.must(cmp.Or(g.do(master, "SLAVEOF", "NO", "ONE").Err(), g.do(replica, "SLAVEOF", master.Status.PodIP, 6379).Err()))
	g.Edit(&master, func() { master.Labels["redisfailovers-role"] = "master" })
	for _, pod := range sentinels {
		g.must(g.do(pod, "SENTINEL", "REMOVE", "mymaster").Err())
		g.must(g.do(pod, "SENTINEL", "MONITOR", "mymaster", master.Status.PodIP, 6379, 2).Err())
		g.must(g.do(pod, "SENTINEL", "SET", "mymaster", "auth-pass", password, "down-after-milliseconds", 5000, "failover-timeout", 10000).Err())
	}
	// Sentinels that connected before they had the password connect again.
	g.must(g.do(master, "CLIENT", "KILL", "TYPE", "normal").Err())
	return master, replica, sentinels
}
