//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/settletest"
)

const downAfter = 2 * time.Second

// These are among the images that hack/e2e-local builds.
const (
	redis6 = "redis:6.2.6"
	redis7 = "redis:7"
	redis8 = "redis:8"
)

// redisGroup is a RedisFailover in a namespace that enforces restricted pods.
type redisGroup struct {
	*settletest.Env
	t      *testing.T
	rf     *v1.RedisFailover
	secret atomic.Pointer[string]
	// promised are the keys that must never be lost.
	promised []string
}

func newRedisGroup(t *testing.T, server string, edit func(*v1.RedisFailoverSpec)) *redisGroup {
	g := &redisGroup{Env: cluster.Namespace(t), t: t, rf: &v1.RedisFailover{ObjectMeta: named("db")}}
	namespace := &corev1.Namespace{ObjectMeta: named(g.Namespace)}
	g.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	spec := &g.rf.Spec
	spec.Redis.Image, spec.Redis.Replicas, spec.Sentinel.Image, spec.Sentinel.Replicas = image(server), 3, image(server), 3
	if !strings.HasPrefix(server, "redis:") || server >= redis7 { // Earlier versions always allow DEBUG, and know no such setting.
		spec.Redis.CustomConfig = []string{"enable-debug-command yes"}
	}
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

func smallClaim() *v1.ClaimTemplate {
	return &v1.ClaimTemplate{Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("100Mi")}},
	}}
}

// password is what the test's clients log in with.
func (g *redisGroup) password() string { return ptr.Deref(g.secret.Load(), "") }

// setPassword gives the group a password, or takes it away.
func (g *redisGroup) setPassword(password string) {
	g.t.Helper()
	g.secret.Store(&password)
	name := ""
	if password != "" {
		name = "auth"
		secret := corev1ac.Secret(name, g.Namespace).WithData(map[string][]byte{"password": []byte(password)})
		g.must(g.Client.Apply(g.t.Context(), secret))
	}
	g.Edit(g.rf, func() { g.rf.Spec.Auth.SecretPath = name })
}

// recreate deletes the object, waits until its pods are gone, and makes it again.
func (g *redisGroup) recreate(edit func(*v1.RedisFailoverSpec)) {
	g.t.Helper()
	g.Delete(g.rf, client.PropagationPolicy(metav1.DeletePropagationForeground))
	g.WaitGone(g.rf)
	g.rf = &v1.RedisFailover{ObjectMeta: named("db"), Spec: g.rf.Spec}
	edit(&g.rf.Spec)
	g.Create(g.rf)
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

func (g *redisGroup) pods(component string) []corev1.Pod { return g.podsOf("db", component) }

func (g *redisGroup) podsOf(name, component string) []corev1.Pod {
	var pods corev1.PodList
	labels := client.MatchingLabels{"app.kubernetes.io/name": name, "app.kubernetes.io/component": component}
	g.must(g.Client.List(g.t.Context(), &pods, client.InNamespace(g.Namespace), labels))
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
	server, password := pod.Spec.Containers[0], g.password()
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
	reply := g.do(pod, "SHUTDOWN", "NOSAVE", "NOW")
	if expect(reply, "syntax error") == nil { // Before Redis 7 it never waits for its replicas.
		reply = g.do(pod, "SHUTDOWN", "NOSAVE")
	}
	g.must(expect(reply, "EOF"))
}

// awaitRestart waits until the kubelet has started a crashed server again, and that answers.
func (g *redisGroup) awaitRestart(pod corev1.Pod) {
	g.t.Helper()
	before := pod.Status.ContainerStatuses[0].RestartCount
	g.WaitUntil(&pod, "restart and answer", func() bool {
		return pod.Status.ContainerStatuses[0].RestartCount > before && g.do(pod, "PING").Err() == nil
	})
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
	run(g.t, "", "kubectl", "exec", "-n", g.Namespace, pod.Name, "-c", "redis", "--", "sh", "-c", "rm -rf /data/*")
	g.crash(pod)
}

// freeze stops a server for long enough to be replaced, and returns once it runs again.
func (g *redisGroup) freeze(pod corev1.Pod) {
	g.t.Helper()
	addr := net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(pod.Spec.Containers[0].Ports[0].ContainerPort))
	g.must(send(addr, g.password(), time.Minute, "DEBUG", "SLEEP", (downAfter + 5*time.Second).Seconds()).Err())
}

// awaitWritable waits until a write through the master's Service succeeds.
func (g *redisGroup) awaitWritable() {
	g.t.Helper()
	addr := g.serviceAddr("rfrm-db")
	g.Eventually(func() error { return send(addr, g.password(), 200*time.Millisecond, "SET", "probe", 1).Err() })
}
