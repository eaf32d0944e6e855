package settle_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
)

// each applies a ConfigMap for each word of the value. "fail" ends the pass early.
func each(ctx context.Context, pass *settle.Pass, w *Widget) error {
	var children []runtime.ApplyConfiguration
	for word := range strings.FieldsSeq(w.Spec.Value) {
		switch word {
		case "fail":
			return errors.New("failed half-way")
		case "kept":
			children = append(children, settle.Keep(configMap(word, "")))
		default:
			children = append(children, configMap(word, ""))
		}
	}
	return pass.Apply(ctx, children...)
}

func consent(parent, child string) map[string]string {
	return map[string]string{settle.OwnerAnnotation: settle.Consent(testGroup.WithKind("Widget").GroupKind(), parent, "ConfigMap", child)}
}

func TestGuarantee6PruneFollowsOnlyAWholePass(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, each)
	w, b, kept := widget("w", "a b kept"), &corev1.ConfigMap{}, &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("b", b)
	env.Get("kept", kept)
	set(env, w, "a fail")
	env.WaitCondition(w, "Ready", "False", "Error")
	ctl.Stop()
	equal(t, "deletes after a failed pass", 0, ctl.Requests().Count("delete", ""))

	// A new process needs no inventory.
	set(env, w, "a")
	ctl = run(env, each)
	env.WaitGone(b)
	env.WaitReady(w)
	equal(t, "writes", []string{"delete configmaps b", "patch widgets/status w"}, ctl.Settle().Writes().Strings())

	env.Delete(w)
	env.WaitGone(&corev1.ConfigMap{ObjectMeta: named("a")})
	again := widget("w", "kept")
	env.Create(again)
	env.WaitReady(again)
	equal(t, "applies to the kept child", 0, ctl.Settle().Count("apply", ""))
}

func TestGuarantee6PruneSparesANewerObjectOfTheName(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, each)
	w, theirs := widget("w", "a"), &corev1.ConfigMap{ObjectMeta: named("a")}
	env.Create(w)
	env.WaitReady(w)
	ctl.Settle()
	defer ctl.HoldWatches("configmaps")()
	env.Delete(theirs)
	env.Create(theirs)
	uid := theirs.UID
	set(env, w, "")
	env.WaitReady(w)
	env.Get("a", theirs)
	equal(t, "UID", uid, theirs.UID)
}

func TestGuarantee6APassOverAnOldSpecPrunesNothing(t *testing.T) {
	t.Parallel()
	env, g := cluster.Namespace(t), newGate()
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		if w.Spec.Value == "" {
			g.wait(ctx)
		}
		return each(ctx, pass, w)
	})
	w := widget("w", "a")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "")
	atLeast(env, &g.entered, 1)
	set(env, w, "a")
	close(g.open)
	env.WaitReady(w)
	equal(t, "deletes", 0, ctl.Settle().Count("delete", ""))
}

func TestGuarantee6RetiredKindsArePruned(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, mirror)
	w, child := widget("w", ""), &corev1.ConfigMap{}
	env.Create(w)
	env.Get("w", child)
	ctl.Stop()
	env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Widget{}).Retired(&corev1.ConfigMap{}).Run(func(context.Context, *settle.Pass, *Widget) error { return nil })
	})
	env.WaitGone(child)
}

func TestGuarantee7SomeoneElsesObjectIsLeftAlone(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, each)
	first, original := widget("first", "original"), &corev1.ConfigMap{}
	env.Create(first)
	env.WaitReady(first)
	env.Get("original", original)
	ctl.Settle()

	// A copy with all labels and annotations is neither pruned nor taken.
	copied := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "copy", Labels: original.Labels, Annotations: original.Annotations}}
	owned := &corev1.ConfigMap{ObjectMeta: *copied.ObjectMeta.DeepCopy()}
	owned.Name, owned.OwnerReferences = "copy-with-owner", original.OwnerReferences
	plain := &corev1.ConfigMap{ObjectMeta: named("plain"), Data: map[string]string{"old": "by helm"}}
	env.Create(copied, owned)
	plain.Namespace = env.Namespace
	if err := env.Client.Create(t.Context(), plain, client.FieldOwner("helm")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"copy", "original", "plain"} {
		w := widget("wants-"+name, "free "+name)
		env.Create(w)
		contains(t, env.WaitCondition(w, "Stalled", "True", "NotOwned").Message, "ConfigMap "+name)
	}
	requests := ctl.Settle().Writes()
	equal(t, "writes other than status", len(requests), requests.Count("patch", "widgets/status"))

	// Consent wakes the parent, though the cache does not hold the object.
	env.Edit(plain, func() { plain.Annotations = consent("wants-plain", "plain") })
	w := widget("wants-plain", "")
	env.WaitReady(w)
	env.Get("plain", plain)
	equal(t, "data", map[string]string{"value": ""}, plain.Data)
	equal(t, "controlled", true, metav1.IsControlledBy(plain, w))
}

func TestGuarantee7AnObjectThatAppearsAtTheLastMomentIsNotOverwritten(t *testing.T) {
	t.Parallel()
	for _, fast := range []bool{false, true} {
		env, g := cluster.Namespace(t), newGate()
		runWith(env, withOptions(settle.Options{FastCreate: fast}), func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			if _, err := settle.Child[corev1.ConfigMap](ctx, pass, w.Name); err != nil {
				return err
			}
			g.wait(ctx)
			return mirror(ctx, pass, w)
		})
		w, theirs := widget("w", "ours"), &corev1.ConfigMap{ObjectMeta: named("w")}
		env.Create(w)
		atLeast(env, &g.entered, 1)
		env.Create(theirs)
		close(g.open)
		env.WaitCondition(w, "Stalled", "True", "NotOwned")
		env.Get("w", theirs)
		equal(t, "data", nil, theirs.Data)
	}
}

func TestGuarantee7ChildrenAreAdoptedAfterARestore(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
		return pass.Apply(ctx, deployment("d", container("app:1")))
	})
	w, d := widget("w", ""), &appsv1.Deployment{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("d", d)
	ctl.Settle()

	// Orphaning leaves what a restore does. The controller's stale parent must not adopt it back.
	release := ctl.HoldWatches("widgets")
	env.Delete(w, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	env.WaitGone(w)
	equal(t, "writes", nil, ctl.Settle().Writes().Strings())
	release()

	uid, generation := d.UID, d.Generation
	w = widget("w", "")
	env.Create(w)
	env.WaitReady(w)
	env.Get("d", d)
	if !metav1.IsControlledBy(d, w) || d.UID != uid || d.Generation != generation {
		t.Errorf("owners %v, UID %s, generation %d; want the new parent, %s and %d", d.OwnerReferences, d.UID, d.Generation, uid, generation)
	}
}

func TestGuarantee7AChildWithAStaleOwnerIsMadeAgain(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, mirror)
	stale := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: "w", Annotations: consent("w", "w"), Finalizers: []string{"test.settle.dev/hold"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: testGroup.String(), Kind: "Widget", Name: "w", UID: "from-the-backup", Controller: new(true)}},
	}}
	w := widget("w", "")
	env.Create(stale, w)
	env.WaitCondition(w, "Reconciling", "True", "FormerOwner")
	env.Edit(stale, func() { stale.Finalizers = nil })
	env.WaitReady(w)
	env.Get("w", stale)
	equal(t, "controlled", true, metav1.IsControlledBy(stale, w))
}
