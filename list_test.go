package settle_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

func labelled(name, team string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"team": team}}}
}

// listTeam notes the ConfigMaps of the team in the Widget's value. A Widget's name can choose another option.
func listTeam(ctx context.Context, pass *settle.Pass, w *Widget) error {
	options := []client.ListOption{client.MatchingLabels{"team": w.Spec.Value}}
	switch w.Name {
	case "everywhere":
		options = append(options, client.InNamespace(""))
	case "nothing":
		options = []client.ListOption{client.MatchingLabelsSelector{Selector: labels.Nothing()}}
	case "limited":
		options = append(options, client.Limit(1))
	}
	found, err := settle.List[corev1.ConfigMap](ctx, pass, options...)
	var names []string
	for _, c := range found {
		names = append(names, c.Name+c.Data["value"])
	}
	w.Status.Note = "[" + strings.Join(names, " ") + "]"
	return err
}

func notes(env *settletest.Env, w *Widget, note string) {
	env.WaitUntil(w, "note "+note, func() bool { return w.Status.Note == note })
}

func TestGuarantee9AListIsWatchedAndNoCacheFilterShortensIt(t *testing.T) {
	t.Parallel()
	env, other := cluster.Namespace(t), cluster.Namespace(t)
	team := env.Namespace
	var passes atomic.Int32
	// The manager's cache holds only this namespace, and there only the ConfigMaps that are children.
	ctl, w, a, b := run(env, counted(&passes, listTeam)), widget("w", team), labelled("a", team), labelled("b", team)
	env.Create(b, w)
	other.Create(labelled("far", team))
	notes(env, w, "[b]")
	env.Create(a)
	notes(env, w, "[a b]")
	env.Edit(a, func() { a.Data = map[string]string{"value": "1"} })
	notes(env, w, "[a1 b]")
	env.Edit(a, func() { a.Labels["team"] = "other" })
	notes(env, w, "[b]")

	set(env, w, "other")
	notes(env, w, "[a1]")
	ctl.Settle()
	before := passes.Load()
	env.Delete(b)
	equal(t, "requests", nil, ctl.Settle().Strings())
	equal(t, "passes for an object that is no longer selected", before, passes.Load())
	env.Delete(a)
	notes(env, w, "[]")

	everywhere, nothing, limited := widget("everywhere", team), widget("nothing", ""), widget("limited", "")
	env.Create(everywhere, nothing, limited)
	notes(env, everywhere, "[far]")
	notes(env, nothing, "[]")
	env.WaitCondition(limited, settle.ConditionStalled, "True", settle.ReasonInvalidReference)
}

func TestGuarantee9ParentsShareTheWatchOfAList(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := env.Run(func(mgr manager.Manager) error { return settle.For(mgr, &Widget{}).Run(listTeam) })
	for i := range 5 {
		w := widget(fmt.Sprint("w", i), fmt.Sprint("team", i))
		env.Create(w)
		env.WaitReady(w)
	}
	equal(t, "watches", 1, ctl.Settle().Count("watch", "configmaps"))
}

func TestGuarantee13AListThatRBACForbidsSaysSo(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	env.Run(func(mgr manager.Manager) error { return settle.For(mgr, &Widget{}).Run(listTeam) },
		settletest.WithRules(rbacv1.PolicyRule{APIGroups: []string{testGroup.Group}, Resources: []string{"*"}, Verbs: []string{"*"}}))
	w := widget("w", "team")
	env.Create(w)
	contains(t, env.WaitCondition(w, settle.ConditionReady, "False", settle.ReasonError).Message, "RBAC", "list and watch configmaps")
}

func TestGuarantee10ShardsShareAKindAndHandAnObjectOver(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	shard := func(name string) *settletest.Controller {
		return runWith(env, withOptions(settle.Options{Selector: labels.Set{"shard": name}.AsSelector()}), func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			w.Status.Note = name
			return mirror(ctx, pass, w)
		})
	}
	a, b, w, nobodys := shard("a"), shard("b"), widget("w", "1"), widget("nobodys", "1")
	w.Labels = map[string]string{"shard": "a"}
	env.Create(nobodys, w)
	env.WaitReady(w)
	equal(t, "writes of a", []string{"apply configmaps w", "patch widgets/status w"}, a.Settle().Writes().Strings())
	equal(t, "writes of b", nil, b.Settle().Writes().Strings())

	env.Edit(w, func() { w.Labels["shard"] = "b" })
	notes(env, w, "b")
	child := holdsValue(env, "w", "1")
	env.Edit(child, func() { child.Data["value"] = "drift" })
	holdsValue(env, "w", "1")
	equal(t, "writes of a", nil, a.Settle().Writes().Strings())
	equal(t, "writes of b", []string{"patch widgets/status w", "apply configmaps w"}, b.Settle().Writes().Strings())
}

func TestGuarantee10AShardWritesNoStatusToAnObjectThatHasLeftIt(t *testing.T) {
	t.Parallel()
	env, slow := cluster.Namespace(t), newGate()
	ctl := runWith(env, withOptions(settle.Options{Selector: labels.Set{"shard": "a"}.AsSelector()}), func(ctx context.Context, _ *settle.Pass, _ *Widget) error {
		slow.wait(ctx)
		return nil
	})
	w := widget("w", "1")
	w.Labels = map[string]string{"shard": "a"}
	env.Create(w)
	atLeast(env, &slow.entered, 1)
	env.Edit(w, func() { w.Labels["shard"] = "b" })
	close(slow.open)
	ctl.ExpectWrites(func() {})
	env.Get("w", w)
	equal(t, "conditions", nil, conditionsOf(w))
}

func TestOutcomesCanBeTold(t *testing.T) {
	t.Parallel()
	waiting, stalled, transient := settle.Waiting("A", "a"), settle.Stalled("B", "b"), errors.New("c")
	for _, c := range []struct {
		err              error
		waiting, stalled bool
	}{
		{nil, false, false}, {transient, false, false}, {waiting, true, false}, {fmt.Errorf("wrapped: %w", stalled), false, true},
		{errors.Join(waiting, stalled), false, true}, {errors.Join(stalled, transient), false, false},
	} {
		equal(t, fmt.Sprint(c.err), []bool{c.waiting, c.stalled}, []bool{settle.IsWaiting(c.err), settle.IsStalled(c.err)})
	}
}
