package settle_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle-k8s/settle"
)

func TestGuarantee4APassSeesItsPatchOfAChild(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		child, err := settle.Child[corev1.ConfigMap](ctx, pass, "once")
		if err != nil {
			return err
		} else if child == nil {
			return pass.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("once")})
		}
		if err := settle.Patch(ctx, pass, child, func(c *corev1.ConfigMap) { c.Labels["value"] = w.Spec.Value }); err != nil {
			return err
		}
		child, err = settle.Child[corev1.ConfigMap](ctx, pass, "once")
		if err == nil {
			w.Status.Note = child.Labels["value"]
		}
		return err
	})
	w := widget("w", "1")
	env.Create(w)
	env.WaitUntil(w, "see its patch", func() bool { return w.Status.Note == "1" })
	equal(t, "patches", 1, ctl.Settle().Count("patch", "configmaps"))

	// The cache shows neither the other writer's change nor the patch.
	defer ctl.HoldWatches("configmaps")()
	child := &corev1.ConfigMap{ObjectMeta: named("once")}
	env.Edit(child, func() { child.Data = map[string]string{"from": "someone else"} })
	set(env, w, "2")
	env.WaitReady(w)
	env.Get("once", child)
	equal(t, "note, label and data", []string{"2", "2", "someone else"}, []string{w.Status.Note, child.Labels["value"], child.Data["from"]})
}

func TestGuarantee10APatchOfTheParentsMetadataStartsNoPass(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var passes atomic.Int32
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
		n := fmt.Sprint(passes.Add(1))
		return pass.PatchMetadata(ctx, func(labels, annotations map[string]string) { labels["pass"], annotations["pass"] = n, n })
	})
	w := widget("w", "")
	env.Create(w)
	env.WaitReady(w)
	ctl.Settle()
	env.Get("w", w)
	equal(t, "label and annotation", []string{"1", "1"}, []string{w.Labels["pass"], w.Annotations["pass"]})
}

func TestGuarantee6APatchOfTheParentsMetadataDoesNotHideAPause(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	g := newGate()
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		if w.Spec.Value == "wanted" {
			return mirror(ctx, pass, w)
		}
		g.wait(ctx)
		return pass.PatchMetadata(ctx, func(_, annotations map[string]string) { annotations["note"] = "stored" })
	})
	w := widget("w", "wanted")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "dropped")
	atLeast(env, &g.entered, 1)
	env.Edit(w, func() { w.Labels = map[string]string{"reconciler": "ignore"} })
	close(g.open)
	env.WaitCondition(w, "Paused", "True", "Paused")
	equal(t, "annotation", "stored", w.Annotations["note"])
	equal(t, "deletes", 0, ctl.Settle().Count("delete", "configmaps"))
}
