package settle_test

import (
	"context"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle"
)

func TestGuarantee2ReadyWhenReplacesTheJudgement(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	runWith(env, func(b *settle.Builder[*Widget]) { b.Owns(custom("Database", "db", "{}")) }, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		switch w.Name {
		case "wrong-type":
			return pass.Apply(ctx, settle.ReadyWhen(configMap(w.Name, ""), func(*corev1.Secret) bool { return true }))
		case "panics":
			return pass.Apply(ctx, settle.ReadyWhen(configMap(w.Name, ""), func(*corev1.ConfigMap) bool { panic("boom") }))
		}
		return pass.Apply(ctx,
			settle.ReadyWhen(deployment("d", container("app:sim-unready")), func(*appsv1.Deployment) bool { return true }),
			settle.Keep(settle.ReadyWhen(settle.Object(custom("Database", "db", "{}")), func(db *unstructured.Unstructured) bool {
				state, _, _ := unstructured.NestedString(db.Object, "status", "state")
				return state == "Serving"
			})))
	})
	w, wrongType, panics := widget("w", ""), widget("wrong-type", ""), widget("panics", "")
	env.Create(w, wrongType, panics)
	equal(t, "message", "waiting for Database db", env.WaitCondition(w, "Ready", "False", "Progressing").Message)
	report(t, env, `{"state": "Serving"}`)
	env.WaitReady(w)
	report(t, env, `{"state": "Down", "conditions": [{"type": "Ready", "status": "True"}]}`)
	env.WaitCondition(w, "Ready", "False", "Progressing")

	contains(t, env.WaitCondition(wrongType, "Stalled", "True", "InvalidChild").Message, "*v1.Secret", "*v1.ConfigMap")
	env.WaitCondition(panics, "Ready", "False", "Panic")
}

func TestGuarantee2PassReadyIsAboutTheChildThatItIsGiven(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		first := deployment("first", container(w.Spec.Value))
		if err := pass.Apply(ctx, settle.Keep(first)); err != nil {
			return err
		}
		live, err := settle.Child[appsv1.Deployment](ctx, pass, "first")
		if err != nil {
			return err
		}
		w.Status.Note = fmt.Sprintf("live: %v; other: %v", pass.Ready(ctx, settle.Object(live)), pass.Ready(ctx, deployment("first", container("other:1"))))
		if err := pass.Ready(ctx, first); err != nil {
			return err
		}
		return pass.Apply(ctx, configMap("second", w.Spec.Value))
	})
	w, second := widget("w", "app:sim-unready"), &corev1.ConfigMap{}
	env.Create(w)
	equal(t, "message", "waiting for Deployment first", env.WaitCondition(w, "Ready", "False", "Progressing").Message)
	equal(t, "applies of the second child", 0, ctl.Settle().Count("apply", "configmaps"))

	set(env, w, "app:1")
	env.WaitReady(w)
	env.Get("second", second)
	equal(t, "value", "app:1", second.Data["value"])
	equal(t, "note", "live: <nil>; other: waiting for Deployment first to be updated", w.Status.Note)
}
