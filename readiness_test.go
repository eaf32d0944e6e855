package settle_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// anyChild applies the object that the Widget's value holds.
func anyChild(env *settletest.Env) *settletest.Controller {
	return runWith(env, func(b *settle.Builder[*Widget]) {
		b.Owns(custom("Database", "db", "{}"), &corev1.Pod{}, &appsv1.StatefulSet{})
	},
		func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			return pass.Apply(ctx, settle.Object(fromYAML(w.Spec.Value)))
		})
}

// report writes a Database's status, as its own controller would.
func report(t *testing.T, env *settletest.Env, status string) {
	t.Helper()
	db := custom("Database", "db", "{}")
	env.Get("db", db)
	if err := env.Client.Status().Patch(t.Context(), db, client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))); err != nil {
		t.Fatal(err)
	}
}

func TestGuarantee2ACustomChildNeedsAStatusForItsGeneration(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	anyChild(env)
	w := widget("w", `{apiVersion: test.settle.dev/v1, kind: Database, metadata: {name: db}, spec: {size: 1}}`)
	env.Create(w)
	observed(env, w)
	equal(t, "message", "waiting for Database db (it has no status yet)", w.Status.Conditions[0].Message)
	report(t, env, `{"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]}`)
	env.WaitReady(w)

	set(env, w, `{apiVersion: test.settle.dev/v1, kind: Database, metadata: {name: db}, spec: {size: 2}}`)
	observed(env, w)
	equal(t, "message", "waiting for Database db", w.Status.Conditions[0].Message)
	report(t, env, `{"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 2}]}`)
	env.WaitReady(w)
}

func TestGuarantee2AFailedPodStallsItsParent(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	anyChild(env)
	w := widget("w", `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: c, image: "app:sim-fail"}]}}`)
	env.Create(w)
	contains(t, env.WaitCondition(w, "Stalled", "True", "ChildFailed").Message, "Pod p failed")
}

func TestAFailedChildDoesNotStopTheTimer(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var mended atomic.Bool // It stands for something outside the cluster, such as the head of a branch.
	ctl := runWith(env, func(b *settle.Builder[*Widget]) {
		b.Owns(&corev1.Pod{}).WithOptions(settle.Options{Interval: time.Minute})
	}, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
		if mended.Load() {
			return nil
		}
		return pass.Apply(ctx, corev1ac.Pod("p", "").WithSpec(corev1ac.PodSpec().WithRestartPolicy("Never").WithContainers(container("app:sim-fail"))))
	})
	w := widget("w", "")
	env.Create(w)
	env.WaitCondition(w, "Stalled", "True", "ChildFailed")
	ctl.Settle()
	mended.Store(true)
	ctl.Advance(time.Hour)
	env.WaitReady(w)
}

func TestGuarantee2AnOnDeleteStatefulSetNeedsReadyPods(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := anyChild(env)
	of := func(image string) string {
		return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s}, spec: {replicas: 2, podManagementPolicy: Parallel, updateStrategy: {type: OnDelete},
			selector: {matchLabels: {app: s}}, template: {metadata: {labels: {app: s}}, spec: {terminationGracePeriodSeconds: 0, containers: [{name: c, image: "` + image + `"}]}}}}`
	}
	w, s := widget("w", of("app:sim-unready")), &appsv1.StatefulSet{ObjectMeta: named("s")}
	env.Create(w)
	env.WaitUntil(s, "have its pods", func() bool { return s.Status.UpdatedReplicas == 2 })
	ctl.Settle()
	observed(env, w)
	equal(t, "conditions", []string{"Ready=False", "Reconciling=True"}, conditionsOf(w))

	set(env, w, of("app:1"))
	env.WaitUntil(s, "see the new template", func() bool { return s.Status.ObservedGeneration == 2 })
	env.Delete(&corev1.Pod{ObjectMeta: named("s-0")})
	env.Delete(&corev1.Pod{ObjectMeta: named("s-1")})
	env.WaitReady(w)
}

func TestGuarantee2AnIgnoredRefusalIsNotReady(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		_ = pass.Apply(ctx, configMap("c", w.Spec.Value).WithImmutable(true))
		return nil
	})
	w := widget("w", "one")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "two")
	env.WaitCondition(w, "Stalled", "True", "ImmutableField")
}
