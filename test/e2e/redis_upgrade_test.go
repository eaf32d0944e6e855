//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

// It changes the operator, so it is not parallel.
func TestAGroupOfTheLastReleaseRunsOnAndGetsTheFixesAtItsNextRollout(t *testing.T) {
	if os.Getenv("E2E_RELEASE") == "" {
		t.Skip("make redis-upgrade builds the last release, and runs this test")
	}
	env := cluster.Namespace(t)
	useOperator := func(tag string) {
		run(t, "", "helm", "upgrade", "settle", "../../charts/settle", "-n", operatorNamespace, "--reuse-values", "--set", "image.tag="+tag, "--wait", "--timeout=3m")
		// A pod that is terminating may still be the leader.
		env.Eventually(func() error {
			images := run(t, "", "kubectl", "get", "pods", "-n", operatorNamespace, "-o", "jsonpath={.items[*].spec.containers[*].image}")
			if slices.ContainsFunc(strings.Fields(images), func(name string) bool { return name != image("settle:"+tag) }) {
				return fmt.Errorf("the operator's pods have the images %s", images)
			}
			return nil
		})
	}
	useOperator("release")
	defer useOperator("e2e")
	g := newRedisGroup(t, redis6, func(spec *v1.RedisFailoverSpec) {
		spec.Auth.SecretPath, spec.Redis.Replicas, spec.Redis.Storage.PersistentVolumeClaim = "auth", 2, smallClaim()
		spec.Redis.ExtraContainers = []corev1.Container{{Name: "sidecar", Image: spec.Redis.Image}}
	})
	g.setPassword("it's old")
	g.steady()
	if len(g.rf.Finalizers) > 0 {
		t.Fatalf("the group was not made by the release: it has the finalizers %q", g.rf.Finalizers)
	}
	pods := func() string {
		return run(t, "", "kubectl", "get", "pods", "-n", g.Namespace, "-o", "jsonpath={..metadata.uid} {..restartCount} {..redisfailovers-role}")
	}
	variables := func() string {
		return run(t, "", "kubectl", "exec", "-n", g.Namespace, "rfr-db-0", "-c", "sidecar", "--", "env")
	}

	g.step("the upgrade replaces no pod", func() {
		before := pods()
		g.keeps(acknowledged, func() {
			useOperator("e2e")
			g.WaitUntil(g.rf, "be seen by the new operator", func() bool { return g.rf.Annotations["settle.dev/renderer-redis"] != "" })
			g.Edit(g.rf, func() { g.rf.Spec.Redis.CustomConfig = append(g.rf.Spec.Redis.CustomConfig, "hz 20") })
		})
		if after := pods(); after != before || strings.Contains(variables(), "REDIS_ADDR") {
			t.Errorf("the pods were %s and are %s", before, after)
		}
		// What needs no new pod is there at once.
		sentinel := g.pods("sentinel")[0]
		g.crash(sentinel)
		g.awaitRestart(sentinel)
	})
	g.step("the next rollout brings the fixes", func() {
		g.keeps(acknowledged, func() { g.Edit(g.rf, func() { g.rf.Spec.Redis.PodAnnotations = map[string]string{"rollout": "1"} }) })
		if !strings.Contains(variables(), "REDIS_ADDR") {
			t.Error("the sidecar lacks REDIS_ADDR")
		}
	})
	g.step("the newest spec decides about the release's claims", func() {
		g.Edit(g.rf, func() {
			storage := &g.rf.Spec.Redis.Storage
			storage.KeepAfterDeletion, storage.PersistentVolumeClaim.Spec.StorageClassName = true, new("other")
		})
		g.recreate(func(spec *v1.RedisFailoverSpec) { spec.Redis.Storage.PersistentVolumeClaim = smallClaim() })
		g.hasPromised()
	})
}
