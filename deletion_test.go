package settle_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// recreating applies the object that the Widget's value holds, marked Recreate.
func recreating(env *settletest.Env) *settletest.Controller {
	return runWith(env, func(b *settle.Builder[*Widget]) { b.Owns(custom("Route", "r", "{}"), &corev1.Pod{}) },
		func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			return pass.Apply(ctx, settle.Recreate(settle.Object(fromYAML(w.Spec.Value))))
		})
}

// change gives the widget another child, and reports whether the old one was deleted for it.
// reason is the one that the widget is expected to end with.
func change(env *settletest.Env, w *Widget, to, reason string) (replaced bool) {
	old := fromYAML(w.Spec.Value)
	env.Get(old.GetName(), old)
	set(env, w, to)
	status := metav1.ConditionFalse
	if reason == "Succeeded" {
		status = metav1.ConditionTrue
	}
	env.WaitCondition(w, "Ready", status, reason)
	now := fromYAML(to)
	err := env.Client.Get(context.Background(), client.ObjectKeyFromObject(old), now)
	return err != nil || now.GetUID() != old.GetUID()
}

func TestGuarantee5RecreateNeedsAValidReplacement(t *testing.T) {
	t.Parallel()
	const (
		configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, immutable: true, data: %s}`
		route     = `{apiVersion: test.settle.dev/v1, kind: Route, metadata: {name: r}, spec: %s}`
	)
	for name, c := range map[string]struct {
		format, from, to, reason string
	}{
		"an invalid replacement":     {configMap, `{a: one}`, `{"not a key": two}`, "InvalidChild"},
		"a rule in other words":      {route, `{class: a}`, `{class: b}`, "Succeeded"},
		"that rule, and a mistake":   {route, `{class: a}`, `{class: b, redirect: x, rewrite: z}`, "InvalidChild"},
		"a mistake and nothing else": {route, `{class: a}`, `{class: a, redirect: x, rewrite: z}`, "InvalidChild"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			recreating(env)
			w := widget("w", fmt.Sprintf(c.format, c.from))
			env.Create(w)
			env.WaitReady(w)
			equal(t, "replaced", c.reason == "Succeeded", change(env, w, fmt.Sprintf(c.format, c.to), c.reason))
		})
	}
}

func TestGuarantee5APolicysWordingDeletesNothing(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	recreating(env)
	const child = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {value: %s}}`
	w, c := widget("w", fmt.Sprintf(child, "one")), &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("c", c)
	forbid(env, `oldObject == null || object.data == oldObject.data`, "data is immutable during the freeze", func() error {
		c.Data["value"] = "probe"
		return env.Client.Update(t.Context(), c, client.DryRunAll)
	})
	equal(t, "replaced", false, change(env, w, fmt.Sprintf(child, "two"), "InvalidChild"))
	contains(t, w.Status.Conditions[0].Message, "during the freeze")
}

func TestGuarantee5AnotherManagersObjectionDeletesNothing(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	recreating(env)
	child := func(podSpec string) string { text, _ := deploymentOf(podSpec).MarshalJSON(); return string(text) }
	w := widget("w", child(`{volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: "app:1"}]}`))
	env.Create(w)
	env.WaitReady(w)
	patchAs(t, env, "injector", &appsv1.Deployment{ObjectMeta: named("d")}, types.StrategicMergePatchType,
		`{spec: {template: {spec: {containers: [{name: sidecar, image: "proxy:1", volumeMounts: [{name: v, mountPath: /v}]}]}}}}`)
	equal(t, "replaced", false, change(env, w, child(plainPod), "InvalidChild"))
}

func TestGuarantee5RecreateIsNotStoppedByTheOldChildsNodePort(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	recreating(env)
	const service = `{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: LoadBalancer, loadBalancerClass: example.com/%s, ports: [%s]}}`
	w, s := widget("w", fmt.Sprintf(service, "a", `{port: 80}`)), &corev1.Service{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("s", s)
	port := fmt.Sprintf("port: 80, nodePort: %d", s.Spec.Ports[0].NodePort)
	equal(t, "replaced by an invalid one", false, change(env, w, fmt.Sprintf(service, "b", `{name: "Not a name", `+port+`}`), "InvalidChild"))
	equal(t, "replaced by a valid one", true, change(env, w, fmt.Sprintf(service, "b", `{`+port+`}`), "Succeeded"))
}

func TestGuarantee5RecreateCountsTheQuotaThatTheOldChildFrees(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	quota := &corev1.ResourceQuota{ObjectMeta: named("q"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{
		"pods": resource.MustParse("1"), "requests.cpu": resource.MustParse("300m"),
	}}}
	env.Create(quota)
	env.WaitUntil(quota, "be counted", func() bool { return len(quota.Status.Used) > 0 })
	recreating(env)
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {terminationGracePeriodSeconds: 0,
		containers: [{name: app, image: "app:1", args: [%[1]s], resources: {requests: {cpu: %[1]s}}}]}}`
	w := widget("w", fmt.Sprintf(pod, "200m"))
	env.Create(w)
	env.WaitReady(w)
	equal(t, "replaced by one that cannot fit", false, change(env, w, fmt.Sprintf(pod, "400m"), "InvalidChild"))
	contains(t, w.Status.Conditions[0].Message, "exceeded quota")
	equal(t, "replaced by one that fits", true, change(env, w, fmt.Sprintf(pod, "300m"), "Succeeded"))
}

func TestGuarantee6ACopyInAnotherNamespaceIsNotAChild(t *testing.T) {
	t.Parallel()
	source, env := cluster.Namespace(t), cluster.Namespace(t)
	run(source, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		return errors.Join(replicate(ctx, pass, widget("", "2")), each(ctx, pass, w))
	})
	w := widget("w", "a")
	source.Create(w)
	source.WaitReady(w)
	var originals corev1.ConfigMapList
	if err := source.Client.List(t.Context(), &originals, client.InNamespace(source.Namespace), client.HasLabels{settle.ControllerLabel}); err != nil || len(originals.Items) < 2 {
		t.Fatalf("%d originals: %v", len(originals.Items), err)
	}
	for _, original := range originals.Items {
		env.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: original.Name, Labels: original.Labels, Annotations: original.Annotations}})
	}
	// This is a copy of a child of release c893d0d, which did not record the namespace.
	unmarked := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: "unmarked", Labels: map[string]string{settle.ControllerLabel: "widget"}, Annotations: consent("w", "unmarked"),
	}}
	unmarked.Annotations["settle.dev/hash"] = "0123456789abcdef0123"
	env.Create(unmarked)

	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		children, err := settle.Children[corev1.ConfigMap](ctx, pass)
		w.Status.Note = fmt.Sprint(len(children))
		return err
	})
	namesake := widget("w", "")
	env.Create(namesake)
	env.WaitReady(namesake)
	equal(t, "writes", []string{"patch widgets/status w"}, ctl.Settle().Writes().Strings())
	equal(t, "children other than marked copies", "1", namesake.Status.Note)
	env.Eventually(func() error {
		if !slices.ContainsFunc(env.Events(namesake), func(e corev1.Event) bool { return e.Reason == "NotPruned" && strings.Contains(e.Message, "unmarked") }) {
			return errors.New("no event names the object that was kept in doubt")
		}
		return nil
	})
}

func TestGuarantee6AClusterScopedParentPrunesNoCopy(t *testing.T) {
	t.Parallel()
	env, elsewhere := cluster.Namespace(t), cluster.Namespace(t)
	ctl := env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Tenant{}).Owns(&corev1.ConfigMap{}).Run(func(ctx context.Context, pass *settle.Pass, _ *Tenant) error {
			return pass.Apply(ctx, configMap("c", "").WithNamespace(env.Namespace))
		})
	}, settletest.WithManager(func(o *manager.Options) {
		o.Cache.DefaultNamespaces = map[string]cache.Config{env.Namespace: {}, elsewhere.Namespace: {}}
	}))
	tenant, original := &Tenant{*widget("t", "")}, &corev1.ConfigMap{}
	env.Create(tenant)
	defer env.Delete(tenant)
	env.WaitReady(tenant)
	env.Get("c", original)
	ctl.Settle()

	// Under a cluster-scoped parent, even the owner reference is valid on a copy.
	for _, owners := range [][]metav1.OwnerReference{nil, original.OwnerReferences} {
		copied := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "c", Labels: original.Labels, Annotations: original.Annotations, OwnerReferences: owners}}
		elsewhere.Create(copied)
		equal(t, "writes", nil, ctl.Settle().Writes().Strings())
		elsewhere.Delete(copied)
	}
}

func TestGuarantee6ARestoredChildThatIsNoLongerWantedIsPruned(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, each)
	w := widget("w", "a")
	env.Create(w)
	env.WaitReady(w)
	ctl.Stop()
	set(env, w, "")
	restore(t, env, true, custom("Widget", "w", "{}"), fromYAML(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`))
	run(env, each)
	env.WaitGone(&corev1.ConfigMap{ObjectMeta: named("a")})
}

func TestGuarantee6PruneSeesAKeepAnnotationThatTheCacheLacks(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, each)
	w, a := widget("w", "a"), &corev1.ConfigMap{ObjectMeta: named("a")}
	env.Create(w)
	env.WaitReady(w)
	ctl.Settle()
	defer ctl.HoldWatches("configmaps")()
	env.Edit(a, func() { a.Annotations[settle.KeepAnnotation] = "true" })
	set(env, w, "")
	env.WaitReady(w)
	if err := env.Client.Get(t.Context(), client.ObjectKeyFromObject(a), a); err != nil {
		t.Error(err)
	}
}

func TestGuarantee6AKeptChildLosesItsOwnerReference(t *testing.T) {
	t.Parallel()
	for name, refused := range map[string]bool{"with a valid spec": false, "though the spec is refused": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			w := widget("w", "")
			env.Create(w)
			owner := []metav1.OwnerReference{*metav1.NewControllerRef(w, testGroup.WithKind("Widget"))}
			kept := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "kept", OwnerReferences: owner}}
			collected := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "collected", OwnerReferences: owner}}
			createAs(t, env, "old-operator", kept)
			createAs(t, env, "old-operator", collected)

			run(env, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
				first := configMap("first", "")
				if refused {
					first.WithData(map[string]string{"not a key": ""})
				}
				return pass.Apply(ctx, first, settle.Keep(configMap("kept", "")))
			})
			observed(env, w)
			env.Get("kept", kept)
			equal(t, "owners", nil, kept.OwnerReferences)
			env.Delete(w)
			env.WaitGone(collected)
			env.Get("kept", kept)
		})
	}
}

func TestGuarantee6KeepInARefusedEditLeavesNoTraceOnceReverted(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		if w.Spec.Value == "typo" {
			return pass.Apply(ctx, settle.Keep(configMap("c", "").WithData(map[string]string{"not a key": ""})))
		}
		return pass.Apply(ctx, configMap("c", ""))
	})
	w, before, after := widget("w", ""), &corev1.ConfigMap{}, &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("c", before)
	set(env, w, "typo")
	env.WaitCondition(w, "Stalled", "True", "InvalidChild")
	env.Get("c", after)
	equal(t, "owners while it is to be kept", nil, after.OwnerReferences)

	set(env, w, "")
	env.WaitReady(w)
	env.Get("c", after)
	equal(t, "owners", before.OwnerReferences, after.OwnerReferences)
	equal(t, "annotations", before.Annotations, after.Annotations)
}

func TestGuarantee6APassOverAnOldParentDeletesNothing(t *testing.T) {
	t.Parallel()
	immutable := func(value string) *unstructured.Unstructured {
		return fromYAML(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, immutable: true, data: {value: ` + value + `}}`)
	}
	withChild := func(do func(context.Context, *settle.Pass, *corev1.ConfigMap) error) func(context.Context, *settle.Pass) error {
		return func(ctx context.Context, pass *settle.Pass) error {
			child, err := settle.Child[corev1.ConfigMap](ctx, pass, "c")
			if child == nil {
				return err
			}
			return do(ctx, pass, child)
		}
	}
	deletions := map[string]func(context.Context, *settle.Pass) error{
		"prune": func(context.Context, *settle.Pass) error { return nil },
		"Recreate": func(ctx context.Context, pass *settle.Pass) error {
			return pass.Apply(ctx, settle.Recreate(settle.Object(immutable("other"))))
		},
		"Delete": withChild(func(ctx context.Context, pass *settle.Pass, c *corev1.ConfigMap) error { return pass.Delete(ctx, c) }),
		"DeleteMany": withChild(func(ctx context.Context, pass *settle.Pass, c *corev1.ConfigMap) error {
			return settle.DeleteMany(ctx, pass, []*corev1.ConfigMap{c})
		}),
	}
	changes := map[string]func(*settletest.Env, *Widget){
		"reverted": func(env *settletest.Env, w *Widget) { set(env, w, "") },
		"paused": func(env *settletest.Env, w *Widget) {
			env.Edit(w, func() { w.Labels = map[string]string{"reconciler": "ignore"} })
		},
		"deleted with orphans": func(env *settletest.Env, w *Widget) {
			env.Delete(w, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		},
	}
	for name, deletion := range deletions {
		for how, change := range changes {
			t.Run(name+" when "+how, func(t *testing.T) {
				t.Parallel()
				env, g := cluster.Namespace(t), newGate()
				ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
					if w.Spec.Value == "" {
						return pass.Apply(ctx, settle.Object(immutable("first")))
					}
					g.wait(ctx)
					return deletion(ctx, pass)
				})
				w := widget("w", "")
				env.Create(w)
				env.WaitReady(w)
				set(env, w, "delete")
				atLeast(env, &g.entered, 1)
				change(env, w)
				close(g.open)
				equal(t, "deletes", 0, ctl.Settle().Count("delete", ""))
			})
		}
	}
}
