package settle_test

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbacv1ac "k8s.io/client-go/applyconfigurations/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// watching gives the cache these namespaces and no others.
func watching(envs ...*settletest.Env) settletest.RunOption {
	return settletest.WithManager(func(o *manager.Options) {
		o.Cache.DefaultNamespaces = map[string]cache.Config{}
		for _, env := range envs {
			o.Cache.DefaultNamespaces[env.Namespace] = cache.Config{}
		}
	})
}

// runAnywhere gives each Widget a ConfigMap in far for each word of its value. The word "role" is a
// ClusterRole with the name of far, and "kept" is marked Keep.
func runAnywhere(env, far *settletest.Env, others ...*settletest.Env) *settletest.Controller {
	return env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Widget{}).OwnsAnywhere(&corev1.ConfigMap{}, &rbacv1.ClusterRole{}).Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			var children []runtime.ApplyConfiguration
			for name := range strings.FieldsSeq(w.Spec.Value) {
				child := settle.Anywhere(configMap(name, w.Namespace).WithNamespace(far.Namespace))
				switch name {
				case "role":
					child = settle.Anywhere(rbacv1ac.ClusterRole(far.Namespace))
				case "kept":
					child = settle.Keep(child)
				}
				children = append(children, child)
			}
			if err := pass.Apply(ctx, children...); err != nil {
				return err
			}
			a, err := settle.ChildIn[corev1.ConfigMap](ctx, pass, far.Namespace, "a")
			if w.Status.Note = ""; a != nil {
				w.Status.Note = a.Data["value"]
			}
			if settle.IsStalled(err) {
				return nil // It is another Widget's.
			}
			return err
		})
	}, watching(append(others, env, far)...))
}

func TestGuarantee16ARemoteChildIsRepairedPrunedAndDeletedWithItsParent(t *testing.T) {
	t.Parallel()
	env, far := cluster.Namespace(t), cluster.Namespace(t)
	ctl, w, role := runAnywhere(env, far), widget("w", "a b kept role"), &rbacv1.ClusterRole{}
	env.Create(w)
	env.WaitReady(w)
	env.Get(far.Namespace, role)
	a := holdsValue(far, "a", env.Namespace)
	equal(t, "what ChildIn has read", env.Namespace, w.Status.Note)
	equal(t, "owners", nil, a.OwnerReferences)
	equal(t, "consent", settle.Consent(schema.GroupKind{Group: testGroup.Group, Kind: "Widget"}, env.Namespace+"/w", "ConfigMap", "a"), a.Annotations[settle.OwnerAnnotation])

	far.Edit(a, func() { a.Data["value"] = "drift" })
	holdsValue(far, "a", env.Namespace)
	ctl.Stop()
	set(env, w, "a kept role")
	ctl = runAnywhere(env, far)
	far.WaitGone(&corev1.ConfigMap{ObjectMeta: named("b")})
	env.WaitReady(w)
	equal(t, "applies after the restart", 0, ctl.Settle().Count("apply", ""))

	ctl.Stop()
	env.Delete(w)
	runAnywhere(env, far)
	env.WaitGone(w)
	far.WaitGone(a)
	env.WaitGone(role)
	holdsValue(far, "kept", env.Namespace)
}

func TestGuarantee16ARemoteChildThatTheCacheLacksIsDeletedToo(t *testing.T) {
	t.Parallel()
	env, far := cluster.Namespace(t), cluster.Namespace(t)
	ctl, w := runAnywhere(env, far), widget("w", "a")
	env.Create(w)
	env.WaitReady(w)
	a := holdsValue(far, "a", env.Namespace)
	ctl.Stop()
	env.Delete(w)
	runAnywhere(env, cluster.Namespace(t))
	env.WaitGone(w)
	far.WaitGone(a)
}

func TestGuarantee16APassOverADeletedParentCreatesNoRemoteChild(t *testing.T) {
	t.Parallel()
	env, far, g := cluster.Namespace(t), cluster.Namespace(t), newGate()
	ctl := env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Widget{}).OwnsAnywhere(&corev1.ConfigMap{}).Run(func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
			g.wait(ctx)
			return pass.Apply(ctx, settle.Anywhere(configMap("a", "").WithNamespace(far.Namespace)))
		})
	}, watching(env, far))
	w := widget("w", "")
	env.Create(w)
	atLeast(env, &g.entered, 1)
	env.Edit(w, func() { w.Finalizers = nil })
	env.Delete(w)
	env.WaitGone(w)
	close(g.open)
	equal(t, "applies", 0, ctl.Settle().Count("apply", ""))
}

func TestGuarantee16ParentsOfOneNameNeverTakeEachOthersChildren(t *testing.T) {
	t.Parallel()
	env, other, far := cluster.Namespace(t), cluster.Namespace(t), cluster.Namespace(t)
	ctl := runAnywhere(env, far, other)
	first, second, local := widget("w", "a role"), widget("w", "b"), widget("w", "a")
	env.Create(first)
	other.Create(second)
	env.WaitReady(first)
	other.WaitReady(second)
	a := holdsValue(far, "a", env.Namespace)

	for _, wanted := range []string{"b a", "b role"} {
		set(other, second, wanted)
		contains(t, other.WaitCondition(second, settle.ConditionStalled, "True", settle.ReasonNotOwned).Message, other.Namespace+"/w owns")
	}
	far.Create(local)
	far.WaitCondition(local, settle.ConditionStalled, "True", settle.ReasonNotOwned)
	other.Delete(second)
	far.WaitGone(&corev1.ConfigMap{ObjectMeta: named("b")})
	ctl.Settle()
	equal(t, "version", a.ResourceVersion, holdsValue(far, "a", env.Namespace).ResourceVersion)
	env.Get(far.Namespace, &rbacv1.ClusterRole{})

	// The name is free once its owner has gone. In its own namespace, a child is an ordinary one.
	env.Delete(first)
	far.WaitReady(local)
	if a = holdsValue(far, "a", far.Namespace); !metav1.IsControlledBy(a, local) {
		t.Errorf("the child has the owners %v", a.OwnerReferences)
	}
}

func TestGuarantee16AParentWithTheKeepAnnotationLeavesItsRemoteChildren(t *testing.T) {
	t.Parallel()
	env, far := cluster.Namespace(t), cluster.Namespace(t)
	runAnywhere(env, far)
	w := widget("w", "a")
	w.Annotations = map[string]string{settle.KeepAnnotation: "true"}
	env.Create(w)
	env.WaitReady(w)
	a := holdsValue(far, "a", env.Namespace)
	env.Delete(w)
	env.WaitGone(w)

	w = widget("w", "a")
	env.Create(w)
	env.WaitReady(w)
	equal(t, "UID", a.UID, holdsValue(far, "a", env.Namespace).UID)
}

func TestGuarantee16ARemoteChildNeedsItsMarkItsDeclarationAndAWatch(t *testing.T) {
	t.Parallel()
	env, far, unwatched := cluster.Namespace(t), cluster.Namespace(t), cluster.Namespace(t)
	env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Widget{}).Owns(&corev1.Secret{}).OwnsAnywhere(&corev1.ConfigMap{}).Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			return pass.Apply(ctx, map[string]runtime.ApplyConfiguration{
				"unmarked":   configMap("c", "").WithNamespace(far.Namespace),
				"undeclared": settle.Anywhere(settle.Object(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: far.Namespace, Name: "s"}})),
				"unwatched":  settle.Anywhere(configMap("c", "").WithNamespace(unwatched.Namespace)),
			}[w.Name])
		})
	}, watching(env, far))
	for name, hint := range map[string]string{"unmarked": "apply it with Anywhere", "undeclared": "OwnsAnywhere", "unwatched": "the manager's cache"} {
		w := widget(name, "")
		env.Create(w)
		contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", "").Message, hint)
	}
}

func TestGuarantee16AnObjectCannotPassForTheChildOfAParentElsewhere(t *testing.T) {
	t.Parallel()
	env, far := cluster.Namespace(t), cluster.Namespace(t)
	forged := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: "forged", Labels: map[string]string{settle.ControllerLabel: "widget"},
		Annotations: map[string]string{settle.OwnerAnnotation: consent(env.Namespace+"/w", "forged")[settle.OwnerAnnotation], "settle.dev/hash": "1", "settle.dev/namespace": far.Namespace},
	}}
	far.Create(forged)
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		children, err := settle.Children[corev1.ConfigMap](ctx, pass)
		for _, child := range children {
			w.Status.Note += client.ObjectKeyFromObject(child).String()
		}
		return err
	}, watching(env, far))
	w := widget("w", "")
	env.Create(w)
	env.WaitReady(w)
	equal(t, "children", "", w.Status.Note)
	equal(t, "deletes", 0, ctl.Settle().Count("delete", ""))
}
