//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/settletest"
)

const downAfter = 2 * time.Second

// redisGroup is a RedisFailover in a namespace that enforces restricted pods.
type redisGroup struct {
	*settletest.Env
	t        *testing.T
	rf       *v1.RedisFailover
	password string
	// promised are the keys that must never be lost.
	promised []string
}

func newRedisGroup(t *testing.T, edit func(*v1.RedisFailoverSpec)) *redisGroup {
	g := &redisGroup{Env: cluster.Namespace(t), t: t, rf: &v1.RedisFailover{ObjectMeta: named("db")}}
	namespace := &corev1.Namespace{ObjectMeta: named(g.Namespace)}
	g.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	spec := &g.rf.Spec
	spec.Redis.Image, spec.Redis.Replicas, spec.Redis.CustomConfig = image("redis:7"), 3, []string{"enable-debug-command yes"}
	spec.Sentinel.Image, spec.Sentinel.Replicas = image("redis:7"), 3
	spec.Sentinel.CustomConfig = []string{fmt.Sprint("down-after-milliseconds ", downAfter.Milliseconds()), "failover-timeout 5000"}
	edit(spec)
	g.Create(g.rf)
	t.Cleanup(func() {
		if t.Failed() {
			g.dump()
		}
	})
	return g
}

func (g *redisGroup) dump() {
	for _, args := range []string{
		"get redisfailovers,pods -o wide", "events --for redisfailover/db",
		"logs --prefix --tail=25 -l app.kubernetes.io/part-of=redis-failover",
	} {
		out, err := command("", "kubectl", append(strings.Fields(args), "-n", g.Namespace)...)
		g.t.Log(out, err)
	}
}

// step names a part of a scenario. The parts share a group, since starting one takes longer than most of them.
func (g *redisGroup) step(name string, fn func()) {
	g.t.Helper()
	start := time.Now()
	fn()
	g.t.Logf("%s: %.1f s", name, time.Since(start).Seconds())
}

func (g *redisGroup) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *redisGroup) pods(component string) []corev1.Pod {
	var pods corev1.PodList
	g.must(g.Client.List(g.t.Context(), &pods, client.InNamespace(g.Namespace), client.MatchingLabels{"app.kubernetes.io/component": component}))
	return pods.Items
}

func (g *redisGroup) serviceAddr(name string) string {
	var s corev1.Service
	g.Get(name, &s)
	return net.JoinHostPort(s.Spec.ClusterIP, fmt.Sprint(s.Spec.Ports[0].Port))
}

// send runs one command on a new connection.
func send(addr, password string, timeout time.Duration, args ...any) *redis.Cmd {
	c := redis.NewClient(&redis.Options{Addr: addr, Password: password, Protocol: 2, MaxRetries: -1, DialerRetries: 1, DialTimeout: timeout, ReadTimeout: timeout})
	defer c.Close()
	return c.Do(context.Background(), args...)
}

func (g *redisGroup) do(pod corev1.Pod, args ...any) *redis.Cmd {
	server, password := pod.Spec.Containers[0], g.password
	if server.Name == "sentinel" {
		password = ""
	}
	if pod.Status.PodIP == "" {
		cmd := redis.NewCmd(g.t.Context())
		cmd.SetErr(fmt.Errorf("%s has no address", pod.Name))
		return cmd
	}
	return send(net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(server.Ports[0].ContainerPort)), password, 5*time.Second, args...)
}

// expect returns nil if the reply holds every one of the texts.
func expect(reply *redis.Cmd, texts ...string) error {
	for _, text := range texts {
		if got := fmt.Sprint(reply.Result()); !strings.Contains(got, text) {
			return fmt.Errorf("want %q in the reply to %v, got %.600q", text, reply.Args(), got)
		}
	}
	return nil
}

// steady waits until the object is ready and the servers themselves bear that out.
func (g *redisGroup) steady() (master corev1.Pod, replicas []corev1.Pod) {
	g.t.Helper()
	g.Eventually(func() error {
		g.Get("db", g.rf)
		if c := meta.FindStatusCondition(g.rf.Status.Conditions, "Ready"); c == nil || c.Status != metav1.ConditionTrue || c.ObservedGeneration != g.rf.Generation {
			return fmt.Errorf("not ready: %v", c)
		}
		master, replicas = corev1.Pod{}, nil
		for _, pod := range g.pods("redis") {
			role := "slave"
			if pod.Name == g.rf.Status.Master {
				master, role = pod, "master"
			} else {
				replicas = append(replicas, pod)
			}
			if pod.Labels["redisfailovers-role"] != role || pod.DeletionTimestamp != nil {
				return fmt.Errorf("%s is being deleted, or is not labelled %s", pod.Name, role)
			}
		}
		sentinels, spec, status := g.pods("sentinel"), g.rf.Spec, g.rf.Status
		if master.Name == "" || len(replicas)+1 != int(spec.Redis.Replicas) || len(sentinels) != int(spec.Sentinel.Replicas) ||
			*status.ReadyRedis != spec.Redis.Replicas || *status.ReadySentinels != spec.Sentinel.Replicas {
			return fmt.Errorf("%d replicas and %d Sentinels, with the master %q", len(replicas), len(sentinels), master.Name)
		}
		err := expect(g.do(master, "INFO", "replication"), "role:master")
		for _, pod := range replicas {
			err = cmp.Or(err, expect(g.do(pod, "INFO", "replication"), "master_host:"+master.Status.PodIP+"\r", "master_link_status:up"))
		}
		for _, pod := range sentinels {
			err = cmp.Or(err, expect(g.do(pod, "INFO", "sentinel"),
				"status=ok,address="+master.Status.PodIP+":", fmt.Sprintf("slaves=%d,sentinels=%d", len(replicas), len(sentinels))))
		}
		return err
	})
	return master, replicas
}

// unattended runs fn while the operator leaves the group alone.
func (g *redisGroup) unattended(fn func()) {
	g.t.Helper()
	g.Edit(g.rf, func() { g.rf.Labels = map[string]string{"reconciler": "ignore"} })
	g.WaitCondition(g.rf, "Paused", metav1.ConditionTrue, "")
	fn()
	g.Edit(g.rf, func() { g.rf.Labels = nil })
}

func (g *redisGroup) restartOperator() {
	run(g.t, "", "kubectl", "delete", "pods", "-n", operatorNamespace, "-l", "app.kubernetes.io/name=settle-operator", "--wait=false")
}

// crash ends a server with no warning to anyone, and with nothing saved.
func (g *redisGroup) crash(pod corev1.Pod) {
	g.t.Helper()
	g.must(expect(g.do(pod, "SHUTDOWN", "NOSAVE", "NOW"), "EOF"))
}

// kill is the loss of a pod: it does not come back at its address.
func (g *redisGroup) kill(pod corev1.Pod) {
	g.t.Helper()
	g.crash(pod)
	g.Delete(&pod, client.GracePeriodSeconds(0))
}

// restartEmpty has the kubelet start the server again at its address, with no data.
func (g *redisGroup) restartEmpty(pod corev1.Pod) {
	g.t.Helper()
	run(g.t, "", "kubectl", "exec", "-n", g.Namespace, pod.Name, "-c", "redis", "--", "rm", "-f", "/data/dump.rdb")
	g.crash(pod)
}

// freeze stops a server for long enough to be replaced, and returns once it runs again.
func (g *redisGroup) freeze(pod corev1.Pod) {
	g.t.Helper()
	addr := net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(pod.Spec.Containers[0].Ports[0].ContainerPort))
	g.must(send(addr, g.password, time.Minute, "DEBUG", "SLEEP", (downAfter + 5*time.Second).Seconds()).Err())
}

// awaitWritable waits until a write through the master's Service succeeds.
func (g *redisGroup) awaitWritable() {
	g.t.Helper()
	addr := g.serviceAddr("rfrm-db")
	g.Eventually(func() error { return send(addr, g.password, 200*time.Millisecond, "SET", "probe", 1).Err() })
}
