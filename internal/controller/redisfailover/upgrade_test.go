package redisfailover

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/settletest"
)

// createAsReleased makes a group of three Redis from the workloads that the first release rendered, and waits for its pods.
func createAsReleased(t *testing.T, env *settletest.Env) *v1.RedisFailover {
	read := func(path string, into any) {
		data, err := os.ReadFile("render/testdata/" + path)
		must(t, err)
		must(t, yaml.Unmarshal(data, into))
	}
	rf := &v1.RedisFailover{}
	read("sidecars.yaml", rf)
	rf.Namespace, rf.Spec.Redis.Replicas = env.Namespace, 3
	g, err := render.New(rf, render.Running{})
	must(t, err)
	env.Create(rf)
	secret := g.Secret(render.Passwords{})
	var children []map[string]any
	read("sidecars.v0.golden", &children)
	owner := []metav1.OwnerReference{*metav1.NewControllerRef(rf, v1.SchemeGroupVersion.WithKind("RedisFailover"))}
	secret.OwnerReferences = owner
	env.Create(secret)
	for _, child := range children {
		obj := &unstructured.Unstructured{Object: child}
		if _, isWorkload, _ := unstructured.NestedMap(child, "spec", "template"); isWorkload {
			obj.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(map[string]string{"rfr-db": "StatefulSet", "rfs-db": "Deployment"}[obj.GetName()]))
		} else if child["data"] != nil {
			obj.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
		} else {
			continue
		}
		obj.SetNamespace(env.Namespace)
		obj.SetOwnerReferences(owner)
		must(t, env.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner(render.Controller)))
	}
	set, deployment := &appsv1.StatefulSet{ObjectMeta: named("rfr-db")}, &appsv1.Deployment{ObjectMeta: named("rfs-db")}
	env.WaitUntil(set, "have its pods", func() bool { return set.Status.ReadyReplicas == 3 })
	env.WaitUntil(deployment, "have its pod", func() bool { return deployment.Status.ReadyReplicas == 1 })
	return rf
}

func podsIn(t *testing.T, env *settletest.Env) (uids []string, hasFixes []bool) {
	var pods corev1.PodList
	must(t, env.Client.List(t.Context(), &pods, client.InNamespace(env.Namespace)))
	for _, pod := range pods.Items {
		uids, hasFixes = append(uids, string(pod.UID)), append(hasFixes, pod.Spec.Containers[0].SecurityContext.RunAsUser != nil)
	}
	return uids, hasFixes
}

func TestAnUpgradeReplacesNoPodAndTheNextRolloutBringsTheFixes(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	rf := createAsReleased(t, env)
	before, _ := podsIn(t, env)
	controller := start(env)
	awaitSimulated(env, rf)
	env.Edit(rf, func() { rf.Spec.Redis.CustomConfig = []string{"hz 20"} })
	awaitSimulated(env, rf)
	controller.Settle()
	if after, _ := podsIn(t, env); !slices.Equal(before, after) {
		t.Fatalf("the pods were %q and are %q", before, after)
	}

	// As in a restore, the parent is there before its StatefulSet.
	set, again := &appsv1.StatefulSet{}, &appsv1.StatefulSet{ObjectMeta: named("rfr-db")}
	env.Get("rfr-db", set)
	env.Delete(set, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	env.WaitUntil(again, "be made again", func() bool { return again.UID != set.UID })
	if diff := cmp.Diff(set.Spec.Template, again.Spec.Template); diff != "" {
		t.Errorf("the template has changed (-before +after):\n%s", diff)
	}

	env.Edit(rf, func() { rf.Spec.Redis.Image = "redis:8" })
	awaitSimulated(env, rf)
	if _, hasFixes := podsIn(t, env); !slices.Equal(hasFixes, []bool{true, true, true, false}) {
		t.Errorf("of three Redis and a Sentinel, these have the fixes: %v", hasFixes)
	}
	if env.Get("db", rf); strings.HasPrefix(rf.Annotations["settle.dev/renderer-redis"], "0/") || !strings.HasPrefix(rf.Annotations["settle.dev/renderer-sentinel"], "0/") {
		t.Errorf("the parent has %v", rf.Annotations)
	}
}

func TestTheNewestSpecDecidesAboutTheReleasesClaims(t *testing.T) {
	t.Parallel()
	for name, kept := range map[string]bool{"kept": true, "deleted": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			rf, claims := createAsReleased(t, env), []*corev1.PersistentVolumeClaim{claimOf("db", 0), claimOf("db", 2)}
			for _, claim := range claims {
				env.WaitUntil(claim, "have an owner", func() bool { return len(claim.OwnerReferences) > 0 })
			}
			// Kubernetes no longer looks after the owner reference of a claim whose pod is gone.
			set := &appsv1.StatefulSet{ObjectMeta: named("rfr-db")}
			env.Edit(set, func() { set.Spec.Replicas = new(int32(2)) })
			env.WaitGone(&corev1.Pod{ObjectMeta: named("rfr-db-2")})
			env.Edit(rf, func() {
				keepWithAnotherClass(rf)
				rf.Spec.Redis.Storage.KeepAfterDeletion = kept
			})

			controller := start(env)
			env.WaitCondition(rf, "Stalled", metav1.ConditionTrue, "InvalidSpec")
			controller.Settle()
			env.Delete(rf, client.PropagationPolicy(metav1.DeletePropagationForeground))
			if kept {
				checkKept(t, env, rf, claims...)
			} else {
				env.WaitGone(claims[0])
				env.WaitGone(claims[1])
			}
		})
	}
}
