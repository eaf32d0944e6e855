package settle_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
)

func TestGuarantee3ARefusalEndsWhenItsCauseHasGone(t *testing.T) {
	t.Parallel()
	t.Run("a node port that was taken", func(t *testing.T) {
		t.Parallel()
		env := cluster.Namespace(t)
		holder := &corev1.Service{ObjectMeta: named("holder"), Spec: corev1.ServiceSpec{Type: "NodePort", Ports: []corev1.ServicePort{{Port: 80}}}}
		env.Create(holder)
		ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			port, _ := strconv.Atoi(w.Spec.Value)
			return pass.Apply(ctx, settle.Recreate(corev1ac.Service("s", "").WithSpec(corev1ac.ServiceSpec().WithType("NodePort").
				WithPorts(corev1ac.ServicePort().WithPort(80).WithNodePort(int32(port))))))
		})
		w := widget("w", "0")
		env.Create(w)
		env.WaitReady(w)
		set(env, w, fmt.Sprint(holder.Spec.Ports[0].NodePort))
		contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidChild").Message, "already allocated")
		ctl.Settle()

		// It stays stalled while it is tried again, with no write to its status.
		env.Eventually(func() error {
			if ctl.Requests().Count("apply", "services") == 0 {
				return fmt.Errorf("the apply is not tried again")
			}
			return nil
		})
		equal(t, "status writes", 0, ctl.Settle().Count("patch", "widgets/status"))
		env.Delete(holder)
		env.WaitReady(w)
		equal(t, "deletes", 0, ctl.Settle().Count("delete", ""))
	})

	t.Run("a policy that is withdrawn", func(t *testing.T) {
		t.Parallel()
		env := cluster.Namespace(t)
		binding := forbid(env, `!has(object.metadata.labels)`, "not today", func() error {
			probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "probe", Namespace: env.Namespace, Labels: map[string]string{"a": "b"}}}
			return env.Client.Create(t.Context(), probe, client.DryRunAll)
		})
		ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			if w.Name == "created" {
				return replicate(ctx, pass, w)
			}
			// The retry does not depend on the controller returning the library's own error.
			if err := mirror(ctx, pass, w); err != nil {
				return settle.Stalled("InvalidChild", "reworded: %v", err)
			}
			return nil
		})
		applied, created := widget("applied", ""), widget("created", "1")
		env.Create(applied, created)
		env.WaitCondition(applied, "Stalled", "True", "InvalidChild")
		env.WaitCondition(created, "Stalled", "True", "InvalidChild")
		ctl.Settle()
		env.Delete(binding)
		env.WaitReady(applied)
		env.WaitReady(created)
	})
}

func TestGuarantee1ARefusedStatusStillGivesConditions(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(_ context.Context, _ *settle.Pass, w *Widget) error {
		w.Status.Note = w.Spec.Value
		return nil
	})
	w := widget("w", strings.Repeat("x", 300))
	env.Create(w)
	contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidStatus").Message, "status.note")
	set(env, w, "short")
	env.WaitReady(w)
	equal(t, "note", "short", w.Status.Note)
}
