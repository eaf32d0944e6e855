package settle_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle"
)

func fromYAML(text string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), u); err != nil {
		panic(err)
	}
	return u
}

// awkward applies children in every accepted form, with values that the server respells.
func awkward(ctx context.Context, pass *settle.Pass, _ *Widget) error {
	return pass.Apply(ctx,
		nil, (*corev1ac.ServiceApplyConfiguration)(nil),
		configMap("c", ""),
		settle.Object(&corev1.Service{ObjectMeta: named("s"), Spec: corev1.ServiceSpec{
			Selector: map[string]string{"app": "d"}, Ports: []corev1.ServicePort{{Port: 80}},
		}}),
		settle.Object(fromYAML(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {selector: {matchLabels: {app: d}},
  template: {metadata: {labels: {app: d}, annotations: {}}, spec: {volumes: [], nodeSelector: {}, automountServiceAccountToken: false, containers: [{
    name: app, image: "app:1", args: [], stdin: false, resources: {requests: {cpu: 0.5, memory: 1024Mi}, limits: {}},
    ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}],
    env: [{name: A, value: ""}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}}}`)))
}

func TestGuarantee5NoRequestIfNothingChanged(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, awkward)
	w := widget("w", "")
	env.Create(w)
	env.WaitReady(w)
	equal(t, "applies", 3, ctl.Settle().Count("apply", ""))

	env.Edit(w, func() { w.Annotations = map[string]string{"poke": "1"} })
	equal(t, "requests for an unchanged object", nil, ctl.Settle().Strings())

	ctl.Stop()
	// With an ordinary cache too.
	ctl = env.Run(func(mgr manager.Manager) error { return settle.For(mgr, &Widget{}).Owns(childKinds()...).Run(awkward) })
	set(env, w, "after the restart")
	env.WaitReady(w)
	requests := ctl.Settle()
	equal(t, "writes", []string{"patch widgets/status w"}, requests.Writes().Strings())
	equal(t, "reads", 0, requests.Count("get", ""))
}

func TestGuarantee5DriftIsRepaired(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, awkward)
	w, c, s, d := widget("w", ""), &corev1.ConfigMap{}, &corev1.Service{}, &appsv1.Deployment{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("c", c)
	env.Get("s", s)
	env.Get("d", d)
	pod := &d.Spec.Template.Spec

	env.Edit(s, func() { s.Spec.Selector["extra"] = "key" })
	env.WaitUntil(s, "lose the extra key", func() bool { return len(s.Spec.Selector) == 1 })
	env.Edit(d, func() { e := pod.Containers[0].Env; e[0], e[1] = e[1], e[0] })
	env.WaitUntil(d, "get its order back", func() bool { return pod.Containers[0].Env[0].Name == "A" })
	env.Edit(d, func() { pod.AutomountServiceAccountToken = nil })
	env.WaitUntil(d, "get its false back", func() bool { return pod.AutomountServiceAccountToken != nil })
	env.Edit(d, func() { pod.Containers[0].Env[0].Value = "x" })
	env.WaitUntil(d, "get its empty value back", func() bool { return pod.Containers[0].Env[0].Value == "" })
	env.Edit(d, func() { pod.Containers[0].Resources.Requests["cpu"] = resource.MustParse("1") })
	env.WaitUntil(d, "get its request back", func() bool { return pod.Containers[0].Resources.Requests.Cpu().MilliValue() == 500 })
	env.Edit(c, func() { c.Labels = nil })
	env.WaitUntil(c, "get its label back", func() bool { return c.Labels[settle.ControllerLabel] == "widget" })
	env.Edit(c, func() { c.OwnerReferences = nil })
	env.WaitUntil(c, "get its owner back", func() bool { return metav1.IsControlledBy(c, w) })
	old := c.UID
	env.Delete(c)
	env.WaitUntil(c, "come back", func() bool { return c.UID != old })
}

func TestGuarantee5OtherManagersFieldsStay(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		return pass.Apply(ctx, deployment("d", container(w.Spec.Value)))
	})
	w, d := widget("w", "app:1"), &appsv1.Deployment{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("d", d)
	ctl.Settle()
	env.Edit(d, func() { d.Spec.Replicas = new(int32(3)) }, client.FieldOwner("autoscaler"))
	env.Edit(d, func() { d.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "now"} }, client.FieldOwner("kubectl-rollout"))
	env.Edit(d, func() {
		d.Spec.Template.Spec.Containers = append([]corev1.Container{{Name: "proxy", Image: "proxy:1"}}, d.Spec.Template.Spec.Containers...)
	}, client.FieldOwner("kubectl-edit"))
	equal(t, "applies", 0, ctl.Settle().Count("apply", ""))

	set(env, w, "app:2")
	env.WaitReady(w)
	env.Get("d", d)
	equal(t, "replicas, annotations, containers", []int{3, 1, 2}, []int{int(*d.Spec.Replicas), len(d.Spec.Template.Annotations), len(d.Spec.Template.Spec.Containers)})
}

func TestGuarantee5NoFightWithAMutatingWebhook(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	policy := &admissionv1.MutatingAdmissionPolicy{ObjectMeta: named(env.Namespace), Spec: admissionv1.MutatingAdmissionPolicySpec{
		ReinvocationPolicy: admissionv1.NeverReinvocationPolicy,
		MatchConstraints: &admissionv1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: env.Namespace}},
			ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{"CREATE", "UPDATE"},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
			}}},
		},
		Mutations: []admissionv1.Mutation{{PatchType: admissionv1.PatchTypeApplyConfiguration,
			ApplyConfiguration: &admissionv1.ApplyConfiguration{Expression: `Object{data: {"value": "mutated"}}`}}},
	}}
	env.Create(policy, &admissionv1.MutatingAdmissionPolicyBinding{ObjectMeta: named(env.Namespace),
		Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: policy.Name}})
	env.Eventually(func() error {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "probe", Namespace: env.Namespace}}
		if err := env.Client.Create(t.Context(), probe, client.DryRunAll); err != nil || probe.Data["value"] != "mutated" {
			return errors.Join(err, errors.New("the policy has no effect"))
		}
		return nil
	})

	ctl := run(env, mirror)
	w, child := widget("w", "ours"), &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("w", child)
	env.Edit(child, func() { child.Labels["other"] = "label" })
	equal(t, "applies", 1, ctl.Settle().Count("apply", ""))
}

// It is not parallel. A fight is 100 repairs in 30 seconds, which an API server that is busy with other tests may not reach.
func TestGuarantee5AFightWithAnotherControllerIsBrokenOff(t *testing.T) {
	env := cluster.Namespace(t)
	run(env, mirror)
	w, child := widget("w", "ours"), &corev1.ConfigMap{}
	env.Create(w)
	env.Get("w", child)
	env.WaitUntil(w, "give up", func() bool {
		for range 100 {
			env.Edit(child, func() { child.Data["value"] = "theirs" })
		}
		return len(w.Status.Conditions) > 0 && w.Status.Conditions[0].Reason == "Contested"
	})
}

func TestGuarantee5AnImmutableFieldStallsUnlessRecreated(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		child := configMap(w.Name, w.Spec.Value).WithImmutable(true)
		if w.Name == "recreate" {
			return pass.Apply(ctx, settle.Recreate(child))
		}
		return pass.Apply(ctx, child)
	})
	stall, recreate, child := widget("stall", "one"), widget("recreate", "one"), &corev1.ConfigMap{}
	env.Create(stall, recreate)
	env.WaitReady(stall)
	env.WaitReady(recreate)
	set(env, stall, "two")
	set(env, recreate, "two")
	contains(t, env.WaitCondition(stall, "Stalled", "True", "ImmutableField").Message, "data of ConfigMap stall")
	env.WaitReady(recreate)
	env.Get("recreate", child)
	equal(t, "value", "two", child.Data["value"])
}

func TestGuarantee5ARefusedChildStalls(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	twice := corev1ac.EnvVar().WithName("A")
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		switch w.Name {
		case "duplicate": // The API server answers with a 500.
			return pass.Apply(ctx, deployment("d", container("app:1").WithEnv(twice, twice)))
		case "invalid":
			return pass.Apply(ctx, deployment("d", container("")))
		case "undeclared":
			return pass.Apply(ctx, corev1ac.Secret("s", ""))
		case "twice":
			return pass.Apply(ctx, configMap("c", "a"), configMap("c", "b"))
		}
		return pass.Apply(ctx, corev1ac.ConfigMap("c", "default"))
	})
	for name, want := range map[string]string{
		"duplicate": "duplicate entries", "invalid": "containers[0].image", "undeclared": "add it to Owns",
		"twice": "applied twice", "elsewhere": "is in namespace default",
	} {
		w := widget(name, "")
		env.Create(w)
		contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidChild").Message, want)
	}
}

// The traps of server-side apply, each as one step of one Deployment and Service.
func TestGuarantee5ServerSideApplyTraps(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		has := func(word string) bool { return strings.Contains(w.Spec.Value, word) }
		c := container("app:1")
		if has("probe") {
			c.WithReadinessProbe(corev1ac.Probe().WithHTTPGet(corev1ac.HTTPGetAction().WithPort(intstr.FromInt32(80))))
		}
		if has("valueFrom") {
			c.WithEnv(corev1ac.EnvVar().WithName("A").WithValueFrom(corev1ac.EnvVarSource().WithFieldRef(corev1ac.ObjectFieldSelector().WithFieldPath("metadata.name"))))
		}
		d := deployment("d", c)
		if has("recreate") {
			d.Spec.WithStrategy(appsv1ac.DeploymentStrategy().WithType(appsv1.RecreateDeploymentStrategyType))
		}
		if !has("autoscaled") {
			d.Spec.WithReplicas(5)
		}
		return pass.Apply(ctx, d, corev1ac.Service("s", "").WithSpec(corev1ac.ServiceSpec().WithPorts(corev1ac.ServicePort().WithName("http").WithPort(80))))
	})
	w, d, s := widget("w", ""), &appsv1.Deployment{}, &corev1.Service{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("d", d)
	env.Get("s", s)
	app := func() *corev1.Container { return &d.Spec.Template.Spec.Containers[0] }
	step := func(word string) {
		t.Helper()
		set(env, w, w.Spec.Value+" "+word)
		env.WaitReady(w)
		env.Get("d", d)
	}

	env.Edit(d, func() {
		app().ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(80)}}}
		app().Env = []corev1.EnvVar{{Name: "A", Value: "by hand"}}
		d.Spec.Template.Spec.Containers = append(d.Spec.Template.Spec.Containers, corev1.Container{Name: "proxy", Image: "proxy:1", ReadinessProbe: app().ReadinessProbe})
	})
	step("probe")
	equal(t, "TCP probe", nil, app().ReadinessProbe.TCPSocket)
	if d.Spec.Template.Spec.Containers[1].ReadinessProbe == nil {
		t.Error("the sidecar lost its probe")
	}
	step("valueFrom")
	equal(t, "value", "", app().Env[0].Value)
	step("recreate")
	equal(t, "strategy", appsv1.DeploymentStrategy{Type: "Recreate"}, d.Spec.Strategy)
	step("autoscaled")
	equal(t, "replicas", 5, *d.Spec.Replicas)

	env.Edit(s, func() { s.Spec.Ports[0].Port = 81 })
	env.WaitUntil(s, "get its port back", func() bool { return len(s.Spec.Ports) == 1 && s.Spec.Ports[0].Port == 80 })
}

func TestGuarantee5RolloutUndoIsUndoneInFull(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		return pass.Apply(ctx, deployment("d", container("app:1").WithEnv(corev1ac.EnvVar().WithName(w.Spec.Value).WithValue("1"))))
	})
	w, old, d := widget("w", "OLD"), &appsv1.Deployment{}, &appsv1.Deployment{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("d", old)
	set(env, w, "NEW")
	env.WaitReady(w)
	env.Get("d", d)
	env.Edit(d, func() { d.Annotations, d.Spec.Template = old.Annotations, old.Spec.Template }, client.FieldOwner("kubectl"))
	env.Eventually(func() error {
		env.Get("d", d)
		if got := d.Spec.Template.Spec.Containers[0].Env; len(got) != 1 || got[0].Name != "NEW" {
			return fmt.Errorf("env is %v", got)
		}
		return nil
	})
}

func TestAKindIsPickedUpWhenItsCRDArrives(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	kind := "Gadget" + env.Namespace[len(env.Namespace)-5:] // A CRD outlives the test.
	gadget := func() *unstructured.Unstructured {
		return fromYAML(`{apiVersion: test.settle.dev/v1, kind: ` + kind + `, metadata: {name: g}, spec: {parts: [{name: a}], size: 1}}`)
	}
	ctl := runWith(env, func(b *settle.Builder[*Widget]) { b.Owns(gadget()) }, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
		return pass.Apply(ctx, settle.Object(gadget()), configMap("c", ""))
	})
	w := widget("w", "")
	env.Create(w)
	contains(t, env.WaitCondition(w, "Reconciling", "True", "MissingCRD").Message, "Gadget", "install its CRD")
	env.Get("c", &corev1.ConfigMap{})
	gadgets := crd(kind)
	gadgets.Spec.Versions[0].Subresources = nil
	env.Create(gadgets)
	env.WaitReady(w)
	equal(t, "applies", 1, ctl.Settle().Count("apply", gadgets.Spec.Names.Plural))

	g := gadget()
	env.Edit(g, func() { g.Object["spec"] = map[string]any{"size": int64(2)} })
	env.WaitUntil(g, "be repaired", func() bool { size, _, _ := unstructured.NestedInt64(g.Object, "spec", "size"); return size == 1 })
}
