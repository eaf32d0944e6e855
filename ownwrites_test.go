package settle_test

import (
	"context"
	"net/http"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// replicate keeps as many ConfigMaps, with generated names, as the value says.
func replicate(ctx context.Context, pass *settle.Pass, w *Widget) error {
	want, _ := strconv.Atoi(w.Spec.Value)
	children, err := settle.Children[corev1.ConfigMap](ctx, pass)
	if err != nil {
		return err
	}
	have := 0
	for _, child := range children {
		if child.DeletionTimestamp != nil {
			continue
		}
		if have++; have > want {
			if err := pass.Delete(ctx, child); err != nil {
				return err
			}
		}
	}
	for ; have < want; have++ {
		if err := pass.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "copy-"}}); err != nil {
			return err
		}
	}
	return nil
}

func TestGuarantee4APassSeesItsOwnWrites(t *testing.T) {
	t.Parallel()
	for name, faults := range map[string][]settletest.RunOption{
		"stale cache":       nil,
		"lost create reply": {loseFirstReply(http.MethodPost, "configmaps")},
		"lost delete reply": {loseFirstReply(http.MethodDelete, "configmaps")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			ctl := run(env, replicate, faults...)
			ctl.Settle()
			release := ctl.HoldWatches("configmaps")
			w := widget("w", "0")
			env.Create(w)
			for _, count := range []string{"3", "5", "2", "1"} {
				set(env, w, count)
				env.WaitReady(w)
			}
			release()
			requests := ctl.Settle()
			equal(t, "creates", 5, requests.Count("create", "configmaps"))
			equal(t, "deletes", 4, requests.Count("delete", "configmaps"))
			var left corev1.ConfigMapList
			if err := env.Client.List(t.Context(), &left, client.InNamespace(env.Namespace), client.HasLabels{settle.ControllerLabel}); err != nil {
				t.Fatal(err)
			}
			equal(t, "children", 1, len(left.Items))
		})
	}
}

func TestGuarantee4AStaleCacheCausesNoSecondApplyOrStatusWrite(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
		source, err := settle.GetMetadata[corev1.Secret](ctx, pass, "trigger")
		if err != nil {
			return err
		}
		return pass.Apply(ctx, configMap("c", source.Labels["value"]))
	})
	w, trigger := widget("w", ""), &corev1.Secret{ObjectMeta: named("trigger")}
	env.Create(w)
	env.WaitCondition(w, "Ready", "False", "SecretNotFound")
	ctl.Settle()

	defer ctl.HoldWatches("widgets", "configmaps")()
	env.Create(trigger)
	env.WaitReady(w)
	env.Edit(trigger, func() { trigger.Labels = map[string]string{"other": "x"} })
	equal(t, "writes", []string{"apply configmaps c", "patch widgets/status w"}, ctl.Settle().Writes().Strings())

	// Going back to what the stale cache shows must still be sent.
	child := &corev1.ConfigMap{ObjectMeta: named("c")}
	for _, value := range []string{"a", ""} {
		env.Edit(trigger, func() { trigger.Labels = map[string]string{"value": value} })
		env.WaitUntil(child, "follow", func() bool { return child.Data["value"] == value })
	}
}
