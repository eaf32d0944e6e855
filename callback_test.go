package settle_test

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle"
)

// Without the guards, each case ends the test's process.
func TestGuarantee3APanicInACallbackConcernsOneObject(t *testing.T) {
	t.Parallel()
	trip := func(obj client.Object) {
		if w, ok := obj.(*Widget); ok && w.Spec.Value == "boom" || obj.GetName() == "boom" {
			panic("boom")
		}
	}
	for name, edit := range map[string]func(*settle.External[*Widget, bucket]){
		"ID":    func(x *settle.External[*Widget, bucket]) { x.ID = func(w *Widget) string { trip(w); return w.Name } },
		"Owned": func(x *settle.External[*Widget, bucket]) { x.Owned = func(w *Widget) bool { trip(w); return false } },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, cloud := cluster.Namespace(t), newCloud()
			cloud.edit = edit
			ctl := cloud.run(env, settle.Options{}, nil)
			bad, good := widget("bad", "boom"), widget("good", "x")
			env.Create(bad, good)
			env.WaitCondition(bad, "Ready", "False", "Panic")
			env.WaitReady(good)
			contains(t, ctl.Log(), "The controller panicked", `"name"="bad"`)
			set(env, bad, "corrected")
			env.WaitReady(bad)
		})
	}

	t.Run("Refs", func(t *testing.T) {
		t.Parallel()
		env := cluster.Namespace(t)
		runWith(env, func(b *settle.Builder[*Widget]) {
			b.HeldBy(settle.Refs[*Widget](func(w *Widget) []client.ObjectKey { trip(w); return nil }))
		}, mirror)
		bad, target := widget("bad", "boom"), widget("target", "")
		env.Create(bad, target)
		env.WaitReady(target)
		// Nobody can tell whether the bad one uses the target, so that stays.
		env.Delete(target)
		contains(t, env.WaitCondition(target, "Ready", "False", "Panic").Message, "Widget bad")
		set(env, bad, "corrected")
		env.WaitGone(target)
	})

	t.Run("Watches", func(t *testing.T) {
		t.Parallel()
		env := cluster.Namespace(t)
		wakeW := func(_ context.Context, obj client.Object) []reconcile.Request {
			trip(obj)
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: env.Namespace, Name: "w"}}}
		}
		g := newGate()
		close(g.open)
		ctl := runWith(env, func(b *settle.Builder[*Widget]) {
			b.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(wakeW))
			b.Watches(&corev1.Secret{}, &handler.EnqueueRequestForObject{}, predicate.NewPredicateFuncs(func(obj client.Object) bool { trip(obj); return false }))
		}, func(ctx context.Context, _ *settle.Pass, _ *Widget) error { g.wait(ctx); return nil })
		w := widget("w", "")
		env.Create(w)
		env.WaitReady(w)
		ctl.Settle()
		before := g.entered.Load()
		env.Create(&corev1.Secret{ObjectMeta: named("boom")}, &corev1.Secret{ObjectMeta: named("fine")})
		atLeast(env, &g.entered, before+1)
		contains(t, ctl.Log(), `"name"="boom"`)
	})
}
