//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

// Each scenario runs on its own server, or else on each of the images in REDIS_SERVERS.
// The test restarts the operator, so it ends before the parallel tests of other kinds begin.
func TestRedis(t *testing.T) {
	for _, scenario := range []struct {
		name, server string
		run          func(t *testing.T, server string)
	}{
		{"failures", redis7, redisFailures}, {"changes", redis6, redisChanges}, {"storage", redis8, redisStorage}, {"handover", redis6, redisHandover},
		{"neighbours", redis7, redisNeighbours}, {"move", redis6, redisMove}, {"sidecars", redis8, redisSidecars}, {"soak", redis7, redisSoak},
	} {
		for server := range strings.FieldsSeq(cmp.Or(os.Getenv("REDIS_SERVERS"), scenario.server)) {
			t.Run(scenario.name+"-"+server, func(t *testing.T) {
				t.Parallel()
				scenario.run(t, server)
			})
		}
	}
}

func redisFailures(t *testing.T, server string) {
	const slaveOf = `s\x41$of`
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) {
		spec.Redis.Port = 12345
		spec.Redis.CustomCommandRenames = []v1.RedisCommandRename{{From: "config", To: "c0nfig"}, {From: "slaveof", To: slaveOf}, {From: "flushall"}}
	})
	if master, replicas := g.steady(); os.Getenv("E2E_MASQUERADED_PORT") == "12345" {
		if expect(g.do(master, "CLIENT", "LIST"), " addr="+replicas[0].Status.PodIP+":") == nil {
			t.Fatal("the master sees its replica's own address, so the network does not masquerade")
		}
	}
	row := func(name string, fn func(master corev1.Pod, replicas []corev1.Pod)) {
		master, replicas := g.steady()
		g.step(name, func() { g.keeps(confirmed, func() { fn(master, replicas) }) })
	}
	row("the master dies", func(master corev1.Pod, _ []corev1.Pod) {
		g.step("from its death to a write through rfrm-db", func() {
			g.kill(master)
			g.awaitWritable()
		})
		for _, event := range g.Events(g.rf) {
			if event.Reason == "Promote" && !strings.HasPrefix(event.Message, master.Name) {
				t.Errorf("the operator competed with Sentinel: %s", event.Message)
			}
		}
	})
	row("the operator is down during a failover, and the old master returns", func(old corev1.Pod, replicas []corev1.Pod) {
		var elected string
		g.unattended(func() {
			g.freeze(old)
			g.Eventually(func() error {
				for _, pod := range replicas {
					if g.do(pod, "SET", "after the failover", 1).Err() == nil {
						elected = pod.Name
						return nil
					}
				}
				return fmt.Errorf("Sentinel has promoted no replica")
			})
			g.promised = append(g.promised, "after the failover")
			g.restartOperator()
		})
		if master, _ := g.steady(); master.Name != elected {
			t.Errorf("Sentinel chose %s, and the master is %s", elected, master.Name)
		}
	})
	row("the master restarts empty", func(master corev1.Pod, _ []corev1.Pod) { g.restartEmpty(master) })
	row("two masters, and a quorum", func(master corev1.Pod, replicas []corev1.Pod) {
		g.must(g.do(replicas[0], slaveOf, "NO", "ONE").Err())
		if now, _ := g.steady(); now.Name != master.Name {
			t.Errorf("the master moved from %s to %s", master.Name, now.Name)
		}
	})
	row("two masters, and no quorum", func(master corev1.Pod, replicas []corev1.Pod) {
		g.unattended(func() {
			for _, pod := range g.pods("sentinel") {
				g.must(g.do(pod, "SENTINEL", "REMOVE", "mymaster").Err())
			}
			g.must(g.do(replicas[0], slaveOf, "NO", "ONE").Err())
			g.must(g.do(replicas[0], "SET", "stray", "kept").Err())
		})
		g.WaitCondition(g.rf, "Stalled", metav1.ConditionTrue, "SplitBrain")
		g.must(cmp.Or(expect(g.do(replicas[0], "GET", "stray"), "kept"), expect(g.do(replicas[0], "ROLE"), "master"), expect(g.do(master, "ROLE"), "master")))
		g.must(g.do(replicas[0], slaveOf, master.Status.PodIP, 12345).Err())
	})
}

func redisChanges(t *testing.T, server string) {
	const first, second = `first "secret" \x41 $HOME`, "second\nsecret'"
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) { spec.Auth.SecretPath, spec.Redis.Replicas = "auth", 2 })
	g.WaitCondition(g.rf, "Reconciling", metav1.ConditionTrue, "")
	g.setPassword(first)
	old, _ := g.steady()
	service := g.serviceAddr("rfrm-db")
	g.awaitWritable()
	g.must(expect(send(service, "", time.Minute, "PING"), "NOAUTH"))

	g.step("the password and the configuration change", func() {
		published := g.subscribe(g.pods("sentinel")[0])
		g.keeps(acknowledged, func() {
			g.setPassword(second)
			g.Edit(g.rf, func() { g.rf.Spec.Redis.CustomConfig = append(g.rf.Spec.Redis.CustomConfig, "hz 23") })
			g.Eventually(func() error {
				if err := send(service, first, time.Minute, "SET", "probe", 1).Err(); err != nil {
					t.Errorf("an outage for clients of the former password: %v", err)
				}
				return expect(send(service, second, time.Minute, "CONFIG", "GET", "hz"), "23")
			})
		})
		g.Edit(g.rf, func() { g.rf.Spec.Auth.GracePeriodSeconds = new(int32(0)) })
		g.Eventually(func() error { return expect(send(service, first, time.Minute, "PING"), "WRONGPASS") })
		if master, _ := g.steady(); master.UID != old.UID || master.Status.ContainerStatuses[0].RestartCount > 0 {
			t.Error("the master moved or restarted")
		}
		visible := run(t, "", "kubectl", "get", "configmaps,pods,events,redisfailovers", "-n", g.Namespace, "-o", "yaml") +
			run(t, "", "kubectl", "logs", "-n", g.Namespace, "--tail=-1", "-l", "app.kubernetes.io/part-of=redis-failover")
		// Another scenario may be restarting the operator.
		g.Eventually(func() error {
			logs, err := command("", "kubectl", "logs", "-n", operatorNamespace, "--tail=-1", "-l", "app.kubernetes.io/name=settle-operator")
			visible += logs
			return err
		})
		if strings.Contains(visible, "$HOME") || strings.Contains(visible, "secret'") {
			t.Error("a password is in a ConfigMap, a pod, an event or a log")
		}
		for _, event := range published() {
			if _, value, found := strings.Cut(event, "auth-pass "); found && strings.Trim(value, "*") != "" {
				t.Errorf("Sentinel has published a password: %s", event)
			}
		}
	})
	g.step("a Sentinel and then the master restart while the operator is down", func() {
		g.keeps(confirmed, func() {
			master, replicas := g.steady()
			sentinel := g.pods("sentinel")[0]
			g.Eventually(func() error { return expect(g.do(sentinel, "SENTINEL", "SLAVES", "mymaster"), "slave-priority 100") })
			g.unattended(func() {
				g.crash(sentinel)
				g.awaitRestart(sentinel)
				g.restartEmpty(master)
				g.Eventually(func() error { return expect(g.do(replicas[0], "ROLE"), "master") })
			})
		})
	})
	g.step("the image changes", func() {
		old, _ := g.steady()
		// Redis cannot go back to an older version, so a later one only gets a new pod.
		g.keeps(acknowledged, func() {
			g.Edit(g.rf, func() {
				if g.rf.Spec.Redis.PodAnnotations = map[string]string{"rollout": "1"}; server == redis6 {
					g.rf.Spec.Redis.Image = image(redis8)
				}
			})
		})
		master, replicas := g.steady()
		if server == redis6 {
			g.must(cmp.Or(expect(g.do(master, "INFO", "server"), "redis_version:8"), expect(g.do(replicas[0], "INFO", "server"), "redis_version:8")))
		}
		if master.Name == old.Name || !master.CreationTimestamp.Before(&replicas[0].CreationTimestamp) {
			t.Errorf("the old master %s was not replaced last", old.Name)
		}
	})
	g.step("a scale-down removes the master's pod", func() {
		if master, _ := g.steady(); master.Name == "rfr-db-0" {
			g.keeps(acknowledged, func() { g.Delete(&master) })
		}
		g.keeps(acknowledged, func() { g.Edit(g.rf, func() { g.rf.Spec.Redis.Replicas = 1 }) })
	})
}

// subscribe listens to a Sentinel as anyone can. It returns a function that stops, and gives the events.
func (g *redisGroup) subscribe(sentinel corev1.Pod) func() []string {
	c := redis.NewClient(&redis.Options{Addr: net.JoinHostPort(sentinel.Status.PodIP, "26379"), Protocol: 2})
	subscription := c.PSubscribe(g.t.Context(), "*")
	_, err := subscription.Receive(g.t.Context())
	g.must(err)
	messages := subscription.Channel(redis.WithChannelSize(10000))
	return func() (events []string) {
		g.must(cmp.Or(subscription.Close(), c.Close()))
		for message := range messages {
			events = append(events, message.Payload)
		}
		return events
	}
}

func redisStorage(t *testing.T, server string) {
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) {
		spec.Redis.InitContainers = []corev1.Container{{Name: "late", Image: image(server), Command: []string{"sh", "-c", "[ ! -e /data/late ] || { rm /data/late; sleep 5; }"},
			VolumeMounts: []corev1.VolumeMount{{Name: "redis-data", MountPath: "/data"}}}}
		spec.Redis.Storage = v1.RedisStorage{KeepAfterDeletion: true, PersistentVolumeClaim: smallClaim()}
		// Deleting the object leaves no one to take over from the master, which would wait half of this.
		spec.Redis.TerminationGracePeriod = 20
	})
	master, replicas := g.steady()
	g.step("the master's pod is deleted", func() { g.keeps(acknowledged, func() { g.Delete(&master) }) })

	g.step("every pod restarts, the most advanced last", func() {
		_, replicas = g.steady()
		best := replicas[1]
		g.unattended(func() {
			for _, pod := range g.pods("sentinel") {
				g.kill(pod)
			}
			g.must(g.do(best, "SLAVEOF", "NO", "ONE").Err())
			g.must(g.do(best, "SET", "newest", strings.Repeat("x", 100_000)).Err())
			g.promised = append(g.promised, "newest")
			run(t, "", "kubectl", "exec", "-n", g.Namespace, best.Name, "-c", "redis", "--", "touch", "/data/late")
			for _, pod := range g.pods("redis") {
				g.must(g.do(pod, "SAVE").Err())
				g.kill(pod)
			}
		})
		if g.hasPromised(); g.rf.Status.Master != best.Name {
			t.Errorf("the master is %s, and not %s", g.rf.Status.Master, best.Name)
		}
	})
	g.step("a new object gets the kept snapshot, although it asks for an append-only file", func() {
		g.recreate(func(spec *v1.RedisFailoverSpec) {
			spec.Redis.CustomConfig = append(spec.Redis.CustomConfig, "appendonly yes")
		})
		g.hasPromised()
		for _, pod := range g.pods("redis") {
			g.must(expect(g.do(pod, "INFO", "persistence"), "aof_enabled:1"))
		}
	})
}

func redisNeighbours(t *testing.T, server string) {
	g := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) { spec.Redis.Replicas = 2 })
	other := newRedisGroup(t, server, func(spec *v1.RedisFailoverSpec) { spec.Redis.Replicas, spec.Sentinel.Replicas = 1, 2 })
	master, _ := g.steady()
	otherMaster, _ := other.steady()
	g.must(other.do(otherMaster, "SET", "the other's", 1).Err())
	other.promised = []string{"the other's"}

	// This is where a Sentinel finds itself when its dead master's address goes to another group's.
	g.step("an address is reused", func() {
		g.keeps(acknowledged, func() {
			astray := other.pods("sentinel")[0]
			g.unattended(func() {
				other.unattended(func() {
					g.must(other.do(astray, "SENTINEL", "REMOVE", "mymaster").Err())
					g.must(other.do(astray, "SENTINEL", "MONITOR", "mymaster", master.Status.PodIP, 6379, 2).Err())
					g.Eventually(func() error {
						return expect(g.do(g.pods("sentinel")[0], "SENTINEL", "SENTINELS", "mymaster"), astray.Status.PodIP+" ")
					})
				})
			})
			other.hasPromised()
		})
	})
	g.step("a Sentinel dies", func() { g.keeps(acknowledged, func() { g.kill(g.pods("sentinel")[0]) }) })
	g.step("one group bootstraps from the other", func() {
		host, port, _ := strings.Cut(g.serviceAddr("rfrm-db"), ":")
		other.Edit(other.rf, func() { other.rf.Spec.BootstrapNode = &v1.BootstrapSettings{Host: host, Port: port} })
		other.WaitReady(other.rf)
		g.must(expect(other.do(otherMaster, "INFO", "replication"), "master_link_status:up", "slave_priority:0"))
		other.Edit(other.rf, func() { other.rf.Spec.BootstrapNode = nil })
		other.promised = g.promised
		other.hasPromised()
		g.hasPromised()
	})
}
