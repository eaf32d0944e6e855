package settle_test

import (
	"context"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/settletest"
)

// podSpec applies a Deployment of no pods, whose pod spec is the Widget's value.
func podSpec(ctx context.Context, pass *settle.Pass, w *Widget) error {
	return pass.Apply(ctx, settle.Object(deploymentOf(w.Spec.Value)))
}

func deploymentOf(podSpec string) *unstructured.Unstructured {
	return fromYAML(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: d},
  spec: {replicas: 0, selector: {matchLabels: {app: d}}, template: {metadata: {labels: {app: d}}, spec: ` + podSpec + `}}}`)
}

const (
	plainPod   = `{containers: [{name: app, image: "app:1", env: [{name: A, value: "1"}]}]}`
	addSidecar = `{spec: {template: {spec: {containers: [{name: sidecar, image: "proxy:1"}]}}}}`
)

// contents lists the containers of a Deployment, each with its environment.
func contents(env *settletest.Env) map[string]string {
	d, out := &appsv1.Deployment{}, map[string]string{}
	env.Get("d", d)
	for _, c := range d.Spec.Template.Spec.Containers {
		var names []string
		for _, v := range c.Env {
			names = append(names, v.Name)
		}
		out[c.Name] = strings.Join(names, " ")
	}
	return out
}

func TestGuarantee5ARefusedEditTakesNoFieldFromAnotherManager(t *testing.T) {
	t.Parallel()
	const good = `{volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: "app:1"}]}`
	for name, typo := range map[string]string{
		"in the pod":                        `{restartPolicy: Sometimes, volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: "app:1"}]}`,
		"in our container":                  `{volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: "app:1", imagePullPolicy: Often}]}`,
		"a request above their limit":       `{volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100}}}]}`,
		"a volume that their sidecar needs": `{containers: [{name: app, image: "app:1"}]}`,
		"beside a real clash":               `{volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: "", readinessProbe: {httpGet: {port: 80}}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			run(env, podSpec)
			w, d := widget("w", good), &appsv1.Deployment{ObjectMeta: named("d")}
			env.Create(w)
			env.WaitReady(w)
			patchAs(t, env, "injector", d, types.StrategicMergePatchType, `{spec: {template: {spec: {nodeSelector: {pool: a}, containers: [
				{name: app, env: [{name: THEIRS, value: "1"}], resources: {limits: {cpu: 1}}, readinessProbe: {tcpSocket: {port: 80}}},
				{name: sidecar, image: "proxy:1", volumeMounts: [{name: v, mountPath: /v}]}]}}}}`)
			want := d.Spec.Template.DeepCopy()
			want.Spec.Containers[0].Image = "app:2"

			set(env, w, typo)
			env.WaitCondition(w, "Stalled", "True", "InvalidChild")
			set(env, w, strings.Replace(good, "app:1", "app:2", 1))
			env.WaitReady(w)
			env.Get("d", d)
			equal(t, "template", want, &d.Spec.Template)
		})
	}
}

func TestGuarantee5AClashTakesOnlyTheFieldThatClashes(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, podSpec)
	w, d := widget("w", plainPod), &appsv1.Deployment{ObjectMeta: named("d")}
	env.Create(w)
	env.WaitReady(w)
	patchAs(t, env, "kubectl-edit", d, types.StrategicMergePatchType,
		`{spec: {template: {spec: {containers: [{name: app, readinessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 7}}]}}}}`)
	set(env, w, `{containers: [{name: app, image: "app:1", readinessProbe: {httpGet: {port: 80}}}]}`)
	env.WaitReady(w)
	env.Get("d", d)
	if probe := d.Spec.Template.Spec.Containers[0].ReadinessProbe; probe.TCPSocket != nil || probe.HTTPGet == nil || probe.TimeoutSeconds != 7 {
		t.Errorf("the probe is %v, want ours with their timeout", probe)
	}

	// Their timeout is no probe on its own, so it goes with ours.
	set(env, w, plainPod)
	env.WaitReady(w)
	env.Get("d", d)
	equal(t, "probe", nil, d.Spec.Template.Spec.Containers[0].ReadinessProbe)
}

func TestGuarantee5AnAccountThatIsNoLongerAppliedIsRemoved(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ ours, theirs, want string }{
		"by its name":                   {ours: "serviceAccountName: admin,"},
		"by its deprecated name":        {ours: "serviceAccount: admin,"},
		"but not if another has set it": {theirs: "serviceAccountName: mesh", want: "mesh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			run(env, podSpec)
			w, d := widget("w", `{`+c.ours+` containers: [{name: app, image: "app:0"}]}`), &appsv1.Deployment{ObjectMeta: named("d")}
			env.Create(w)
			env.WaitReady(w)
			patchAs(t, env, "injector", d, types.MergePatchType, `{spec: {template: {spec: {`+c.theirs+`}}}}`)

			set(env, w, plainPod)
			env.WaitReady(w)
			env.Get("d", d)
			equal(t, "image", "app:1", d.Spec.Template.Spec.Containers[0].Image)
			equal(t, "account", c.want, d.Spec.Template.Spec.ServiceAccountName)
		})
	}
}

func TestGuarantee5AManagerThatSharesOurFieldsKeepsItsOwn(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, podSpec)
	w, d := widget("w", plainPod), deploymentOf(plainPod)
	env.Create(w)
	env.WaitReady(w)

	// This is "kubectl get -o yaml", an edit, and "kubectl apply --server-side".
	env.Get("d", d)
	d.SetManagedFields(nil)
	d.SetResourceVersion("")
	containers, _, _ := unstructured.NestedSlice(d.Object, "spec", "template", "spec", "containers")
	containers = append(containers, map[string]any{"name": "sidecar", "image": "proxy:1"})
	if err := unstructured.SetNestedSlice(d.Object, containers, "spec", "template", "spec", "containers"); err != nil {
		t.Fatal(err)
	}
	if err := env.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(d), client.FieldOwner("kubectl"), client.ForceOwnership); err != nil {
		t.Fatal(err)
	}

	ctl.Stop()
	set(env, w, strings.Replace(plainPod, "app:1", "app:2", 1))
	run(env, podSpec)
	env.WaitReady(w)
	equal(t, "containers", map[string]string{"app": "A", "sidecar": ""}, contents(env))
}

func TestGuarantee7ARestoreKeepsOtherManagersFields(t *testing.T) {
	t.Parallel()
	for name, managedFields := range map[string]bool{"with managedFields": true, "without managedFields": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			ctl := run(env, podSpec)
			w, d := widget("w", plainPod), deploymentOf(plainPod)
			env.Create(w)
			env.WaitReady(w)
			patchAs(t, env, "kubectl-patch", d, types.StrategicMergePatchType, addSidecar)
			ctl.Stop()
			restore(t, env, managedFields, custom("Widget", "w", "{}"), d)

			run(env, podSpec)
			w = widget("w", "")
			env.WaitReady(w)
			equal(t, "containers", map[string]string{"app": "A", "sidecar": ""}, contents(env))
			// What is ours is ours again, so that it can be dropped.
			set(env, w, strings.Replace(plainPod, "name: A", "name: B", 1))
			env.WaitReady(w)
			equal(t, "containers", map[string]string{"app": "B", "sidecar": ""}, contents(env))
		})
	}
}

// restore saves the objects, deletes them, and makes them again as a backup tool would.
// The controller must be stopped. The first object is the parent.
func restore(t *testing.T, env *settletest.Env, managedFields bool, objects ...*unstructured.Unstructured) {
	t.Helper()
	for _, obj := range objects {
		env.Get(obj.GetName(), obj)
	}
	for _, obj := range append(objects[1:len(objects):len(objects)], objects[0]) {
		env.Delete(obj)
		env.WaitGone(obj)
		if !managedFields {
			obj.SetManagedFields(nil)
		}
	}
	if refusals := apply.Restore(t.Context(), client.WithFieldOwner(env.Client, "velero"), objects, false); len(refusals) > 0 {
		t.Fatal(refusals)
	}
}

func TestGuarantee7FieldsOfTheEarlierCodeAreTakenOver(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		manager string
		mark    func(w *Widget, d client.Object)
	}{
		"by its owner reference": {"old-operator", func(w *Widget, d client.Object) {
			d.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(w, testGroup.WithKind("Widget"))})
		}},
		"by consent and the program's name": {"settle.test", func(_ *Widget, d client.Object) {
			d.SetAnnotations(map[string]string{settle.OwnerAnnotation: settle.Consent(testGroup.WithKind("Widget").GroupKind(), "w", "Deployment", "d")})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			w, d := widget("w", `{containers: [{name: app, image: ""}]}`), deploymentOf(`{containers: [{name: app, image: "app:1", env: [{name: OLD}, {name: A}]}]}`)
			env.Create(w)
			c.mark(w, d)
			createAs(t, env, c.manager, d)
			patchAs(t, env, "injector", d, types.StrategicMergePatchType, addSidecar)

			// While the spec is refused, the child is not touched at all.
			run(env, podSpec)
			env.WaitCondition(w, "Stalled", "True", "InvalidChild")
			env.Get("d", d)
			for _, entry := range d.GetManagedFields() {
				if entry.Manager == "widget" {
					t.Error("fields were taken over for a spec that is refused")
				}
			}

			set(env, w, plainPod)
			env.WaitReady(w)
			equal(t, "containers", map[string]string{"app": "A", "sidecar": ""}, contents(env))
			set(env, w, `{containers: [{name: app, image: "app:1"}]}`)
			env.WaitReady(w)
			equal(t, "containers", map[string]string{"app": "", "sidecar": ""}, contents(env))
		})
	}
}

func runRoutes(env *settletest.Env) *settletest.Controller {
	return runWith(env, func(b *settle.Builder[*Widget]) { b.Owns(custom("Route", "r", "{}")) }, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		return pass.Apply(ctx, settle.Recreate(settle.Object(custom("Route", "r", w.Spec.Value))))
	})
}

func TestGuarantee5DriftInACustomKindFollowsItsSchema(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := runRoutes(env)
	w, r := widget("w", `{backends: [{name: ours}], listeners: [{port: 80}], redirect: here}`), custom("Route", "r", "{}")
	env.Create(w)
	env.WaitReady(w)
	want := custom("Route", "r", `{backends: [{name: ours, weight: 1}], listeners: [{port: 80}, {port: 81}], redirect: here}`).Object["spec"]
	patchAs(t, env, "other", r, types.JSONPatchType, `[{op: add, path: /spec/listeners/-, value: {port: 81}}]`)
	for _, edit := range []string{
		`[{op: add, path: /spec/backends/-, value: {name: theirs}}]`,
		`[{op: add, path: /spec/backends/0/filter, value: mirror}]`,
		`[{op: replace, path: /spec/backends/0/weight, value: 0}]`,
		`[{op: remove, path: /spec/redirect}, {op: add, path: /spec/rewrite, value: there}]`,
	} {
		patchAs(t, env, "other", r, types.JSONPatchType, edit)
		edited := r.GetGeneration()
		env.WaitUntil(r, "be repaired after "+edit, func() bool { return r.GetGeneration() > edited })
		equal(t, edit, want, r.Object["spec"])
	}

	// A default, and another manager's item in a list that is merged, are not drift.
	ctl.Settle()
	ctl.Stop()
	equal(t, "writes after a restart", nil, runRoutes(env).Settle().Writes().Strings())
}

func secretOf(ctx context.Context, pass *settle.Pass, w *Widget) error {
	return pass.Apply(ctx, corev1ac.Secret("s", "").WithStringData(*parse[map[string]string](w.Spec.Value)))
}

func TestGuarantee5ASecretsHashDoesNotDependOnItsValues(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start := func() *settletest.Controller {
		return runWith(env, func(b *settle.Builder[*Widget]) { b.Owns(&corev1.Secret{}) }, secretOf)
	}
	ctl := start()
	w, s := widget("w", `{password: hunter2, old: x}`), &corev1.Secret{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("s", s)
	before := s.Annotations

	set(env, w, `{password: hunter3, old: x}`)
	env.WaitReady(w)
	env.Get("s", s)
	equal(t, "password", "hunter3", string(s.Data["password"]))
	equal(t, "annotations", before, s.Annotations)

	for _, value := range []string{`{password: hunter4, old: x}`, `{password: hunter4}`} {
		ctl.Stop()
		set(env, w, value)
		ctl = start()
		env.WaitReady(w)
		env.Get("s", s)
		got := map[string]string{}
		for key, data := range s.Data {
			got[key] = string(data)
		}
		equal(t, "data after an edit while the controller was down", *parse[map[string]string](value), got)
	}
}
