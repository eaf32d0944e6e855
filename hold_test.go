package settle_test

import (
	"context"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

func TestGuarantee9ATargetInUseIsHeldAndSaysByWhom(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var finalized atomic.Int32
	start := func() *settletest.Controller {
		return runWith(env, func(b *settle.Builder[*Widget]) {
			b.HeldBy(settle.Refs[*Widget](func(w *Widget) []client.ObjectKey { return []client.ObjectKey{{Name: w.Spec.Value}} })).
				Finalize("example.com/cleanup", func(_ context.Context, _ *settle.Pass, w *Widget) error {
					if w.Name == "target" {
						finalized.Add(1)
					}
					return nil
				})
		}, mirror)
	}
	controller := start()
	target, a, b := widget("target", ""), widget("a", "target"), widget("b", "target")
	env.Create(a, b, target)
	env.WaitReady(target)
	controller.Stop()
	env.Delete(target)
	start()
	contains(t, env.WaitCondition(target, "Reconciling", metav1.ConditionTrue, "InUse").Message, "Widget a, Widget b")

	set(env, a, "another")
	env.WaitUntil(target, "name only b", func() bool {
		return target.Status.Conditions[0].Message == "the deletion waits while it is used by Widget b"
	})
	equal(t, "finalizations while held", 0, finalized.Load())
	env.Delete(b)
	env.WaitGone(target)
	atLeast(env, &finalized, 1)
}

func TestGuarantee9AReferenceToAnotherNamespaceNeedsConsent(t *testing.T) {
	t.Parallel()
	env, elsewhere := cluster.Namespace(t), cluster.Namespace(t)
	controller := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		secret, err := settle.GetShared[corev1.Secret](ctx, pass, elsewhere.Namespace, w.Spec.Value)
		if err == nil {
			w.Status.Note = string(secret.Data["key"])
		} else if apierrors.IsNotFound(err) {
			w.Status.Note = "not found"
		}
		return err
	}, settletest.WithManager(func(o *manager.Options) {
		o.Cache.DefaultNamespaces = map[string]cache.Config{env.Namespace: {}, elsewhere.Namespace: {}}
	}))
	w := widget("a", "shared")
	env.Create(w)
	env.WaitCondition(w, "Ready", metav1.ConditionFalse, "SecretNotFound")
	missing := w.Status

	secret := &corev1.Secret{ObjectMeta: named("shared"), StringData: map[string]string{"key": "value"}}
	elsewhere.Create(secret)
	controller.Settle()
	env.Get("a", w)
	equal(t, "status when refused", missing, w.Status)
	equal(t, "note", "not found", w.Status.Note)

	elsewhere.Edit(secret, func() { secret.Annotations = map[string]string{settle.AllowNamespacesAnnotation: env.Namespace} })
	env.WaitReady(w)
	equal(t, "note", "value", w.Status.Note)
	elsewhere.Edit(secret, func() { secret.Annotations = nil })
	env.WaitCondition(w, "Ready", metav1.ConditionFalse, "SecretNotFound")
}

func TestGuarantee9AUserThatTheCacheLacksHoldsTheTarget(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := runWith(env, func(b *settle.Builder[*Widget]) {
		b.HeldBy(settle.Refs[*corev1.Secret](func(s *corev1.Secret) []client.ObjectKey { return []client.ObjectKey{{Name: s.Labels["uses"]}} }))
	}, mirror)
	first, target := widget("first", ""), widget("target", "")
	env.Create(first, target)
	env.WaitReady(first)
	env.WaitReady(target)
	// This deletion starts the watch of the users, and leaves a list of them that must not be used again.
	env.Delete(first)
	env.WaitGone(first)

	defer ctl.HoldWatches("secrets")()
	user := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "user", Labels: map[string]string{"uses": "target"}}}
	env.Create(user)
	env.Delete(target)
	contains(t, env.WaitCondition(target, "Reconciling", metav1.ConditionTrue, "InUse").Message, "Secret user")
	env.Delete(user)
	env.WaitGone(target)
}
