package settle_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

var modelSequences = flag.Int("sequences", 12, "how many sequences of edits the model test runs, each with and without FastCreate")

// The model: however the children got where they are, they equal those of the last spec
// applied fresh, plus everything that other managers have added. Each subtest is one seed.
func TestGuarantee5TheChildrenDependOnlyOnTheLastSpec(t *testing.T) {
	t.Parallel()
	for i := range 2 * *modelSequences {
		seed, options := i/2, settle.Options{FastCreate: i%2 == 1}
		t.Run(fmt.Sprint("seed ", seed, " FastCreate ", options.FastCreate), func(t *testing.T) {
			t.Parallel()
			sequence := sequences.Example(seed)
			m := &model{t: t, env: cluster.Namespace(t), w: widget("w", ""), spec: sequence.first, options: options}
			m.w.Spec.Value = m.spec.String()
			m.env.Create(m.w)
			m.start()
			for _, step := range sequence.steps {
				t.Log(step.action, step.number, step.spec)
				actions[step.action](m, step)
			}
			m.finish(sequence.last)
		})
	}
}

// modelSpec is what the model's controller renders. A spec with a Mistake is refused by the API server.
type modelSpec struct {
	Image, Probe, Strategy, Sealed, Mistake string
	Env, Keys                               []string
	EnvFromField, Optional                  bool
	Port                                    int
}

func (s modelSpec) String() string { text, _ := json.Marshal(s); return string(text) }

// additions are what other managers have put into the children. They must all be there in the end.
type additions struct{ sidecars, env, keys, ports []string }

// children renders a spec. With additions, it gives what the model expects.
func (s modelSpec) children(add additions) []*unstructured.Unstructured {
	each := func(names []string, format string) string {
		var items []string
		for _, name := range names {
			items = append(items, fmt.Sprintf(format, name)+",")
		}
		return strings.Join(items, " ")
	}
	when := func(mistake, wrong, right string) string {
		if s.Mistake == mistake {
			return wrong
		}
		return right
	}
	ownEnv := each(s.Env, `{name: %s, value: "1"}`)
	if s.EnvFromField {
		ownEnv = each(s.Env, `{name: %s, valueFrom: {fieldRef: {fieldPath: metadata.name}}}`)
	}
	app := fmt.Sprintf(`{name: app, image: %q, env: [{name: FIXED, value: "1"}, %s %s], %s %s}`, when("image", "", s.Image), ownEnv, each(add.env, `{name: %s, value: "1"}`),
		map[string]string{"http": `readinessProbe: {httpGet: {port: 80}},`, "tcp": `readinessProbe: {tcpSocket: {port: 80}},`}[s.Probe],
		when("resources", `resources: {requests: {cpu: 2}, limits: {cpu: 1}}`, ""))
	d := deploymentOf(fmt.Sprintf(`{restartPolicy: %s, containers: [%s, %s]}`, when("restartPolicy", "Sometimes", "Always"), app, each(add.sidecars, `{name: %s, image: "proxy:1"}`)))
	_ = unstructured.SetNestedField(d.Object, s.Strategy, "spec", "strategy", "type")

	children := []*unstructured.Unstructured{
		d,
		fromYAML(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {clusterIP: None, ports: [{name: http, port: %d, protocol: %s}, %s]}}`,
			s.Port, when("protocol", "Pigeon", "TCP"), each(add.ports, `{name: p%[1]s, port: %[1]s}`))),
		fromYAML(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: k}, stringData: {fixed: %q, %s}}`, s.Image, each(slices.Concat(s.Keys, add.keys), `%s: x`))),
		custom("Route", "r", fmt.Sprintf(`{backends: [%s]}`, each(slices.Concat([]string{"fixed"}, s.Keys), `{name: %s}`))),
		fromYAML(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: sealed}, immutable: true, data: {%s: %s}}`, when("key", "not a key", "value"), s.Sealed)),
	}
	if s.Optional {
		children = append(children, fromYAML(`{apiVersion: v1, kind: ConfigMap, metadata: {name: optional}}`))
	}
	return children
}

// reconcileModel marks every child Recreate, so that a wrong idea of what is immutable loses the additions.
func reconcileModel(ctx context.Context, pass *settle.Pass, w *Widget) error {
	var children []runtime.ApplyConfiguration
	for _, child := range parse[modelSpec](w.Spec.Value).children(additions{}) {
		children = append(children, settle.Recreate(settle.Object(child)))
	}
	return pass.Apply(ctx, children...)
}

type step struct {
	action string
	number int        // makes the names of additions unique, and chooses among variants
	spec   *modelSpec // for an edit
}

type sequence struct {
	first, last modelSpec
	steps       []step
}

var validSpecs = rapid.Custom(func(t *rapid.T) modelSpec {
	oneOf := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	someOf := func(label string, choices ...string) []string {
		return rapid.SliceOfDistinct(rapid.SampledFrom(choices), rapid.ID).Draw(t, label)
	}
	return modelSpec{
		Image: oneOf("image", "app:1", "app:2", "app:3"), Probe: oneOf("probe", "http", "tcp", ""), Strategy: oneOf("strategy", "RollingUpdate", "Recreate"),
		Sealed: oneOf("sealed", "one", "two"), Env: someOf("env", "A", "B", "C"), Keys: someOf("keys", "a", "b", "c"),
		EnvFromField: rapid.Bool().Draw(t, "from field"), Optional: rapid.Bool().Draw(t, "optional"), Port: rapid.IntRange(80, 82).Draw(t, "port"),
	}
})

var sequences = rapid.Custom(func(t *rapid.T) sequence {
	s := sequence{first: validSpecs.Draw(t, "first"), last: validSpecs.Draw(t, "last")}
	// rapid favours the start of a list, and a permutation gives every action the same chance.
	deck := slices.Concat(slices.Sorted(maps.Keys(actions)), []string{"edit", "edit", "make a mistake", "make a mistake", "add a sidecar"})
	for i, action := range rapid.Permutation(deck).Draw(t, "actions")[:rapid.IntRange(8, 14).Draw(t, "length")] {
		next := step{action: action, number: 10*i + rapid.IntRange(0, 9).Draw(t, "variant")}
		if action == "edit" || action == "make a mistake" {
			next.spec = new(validSpecs.Draw(t, "spec"))
		}
		if action == "make a mistake" {
			next.spec.Mistake = rapid.SampledFrom([]string{"restartPolicy", "image", "resources", "protocol", "key"}).Draw(t, "mistake")
		}
		s.steps = append(s.steps, next)
	}
	return s
})

// model is one run of a sequence.
type model struct {
	t     *testing.T
	env   *settletest.Env
	ctl   *settletest.Controller // nil while the controller is down
	w     *Widget
	spec  modelSpec
	added additions

	options settle.Options
}

var actions = map[string]func(*model, step){
	"edit":           func(m *model, s step) { m.edit(*s.spec) },
	"make a mistake": func(m *model, s step) { m.edit(*s.spec) },
	"stop":           func(m *model, _ step) { m.stop() },
	"restart":        func(m *model, _ step) { m.stop(); m.start() },

	"add a sidecar": func(m *model, s step) {
		m.added.sidecars = append(m.added.sidecars, fmt.Sprint("sidecar-", s.number))
		m.patchPod(s, `{name: sidecar-%d, image: "proxy:1"}`, s.number)
	},
	"add a variable": func(m *model, s step) {
		m.added.env = append(m.added.env, fmt.Sprint("THEIRS_", s.number))
		m.patchPod(s, `{name: app, env: [{name: THEIRS_%d, value: "1"}]}`, s.number)
	},
	"add a key and a port": func(m *model, s step) {
		key, port := fmt.Sprint("theirs-", s.number), fmt.Sprint(9000+s.number)
		m.added.keys, m.added.ports = append(m.added.keys, key), append(m.added.ports, port)
		patchAs(m.t, m.env, s.manager(), &corev1.Secret{ObjectMeta: named("k")}, types.MergePatchType, `{data: {`+key+`: eA==}}`)
		patchAs(m.t, m.env, s.manager(), &corev1.Service{ObjectMeta: named("s")}, types.StrategicMergePatchType, `{spec: {ports: [{name: p`+port+`, port: `+port+`}]}}`)
	},
	// This manager applies a sidecar together with some of our fields, and so shares them.
	"share fields": func(m *model, s step) {
		d := &appsv1.Deployment{}
		m.env.Get("d", d)
		m.added.sidecars = append(m.added.sidecars, fmt.Sprint("sidecar-", s.number))
		shared := fromYAML(fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: app, image: %q}, {name: sidecar-%d, image: "proxy:1"}]}}}}`,
			d.Spec.Template.Spec.Containers[slices.IndexFunc(d.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == "app" })].Image, s.number))
		shared.SetNamespace(d.Namespace)
		shared.SetName(d.Name)
		shared.SetAnnotations(map[string]string{"settle.dev/hash": d.Annotations["settle.dev/hash"]})
		if err := m.env.Client.Apply(m.t.Context(), client.ApplyConfigurationFromUnstructured(shared), client.FieldOwner("kubectl"), client.ForceOwnership); err != nil {
			m.t.Fatal(err)
		}
	},
	"change our fields": func(m *model, s step) {
		m.patchPod(s, `{name: app, image: "theirs:%d"}`, s.number)
		patchAs(m.t, m.env, s.manager(), custom("Route", "r", "{}"), types.JSONPatchType, `[{op: add, path: /spec/backends/-, value: {name: theirs}}]`)
	},
	// These changes clash with what the controller applies. If the spec moved on before the
	// repair, they would be the other manager's additions, so the repair is awaited.
	"make a clash": func(m *model, s step) {
		m.converge()
		d, service := &appsv1.Deployment{ObjectMeta: named("d")}, &corev1.Service{ObjectMeta: named("s")}
		m.env.Edit(service, func() {
			service.Spec.Ports[slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == "http" })].Port = 8080
		}, client.FieldOwner(s.manager()))
		if m.spec.Probe != "" {
			patchAs(m.t, m.env, s.manager(), d, types.StrategicMergePatchType,
				`{spec: {template: {spec: {containers: [{name: app, readinessProbe: {httpGet: null, tcpSocket: null, exec: {command: [check]}}}]}}}}`)
		}
		m.converge()
	},

	"restore": func(m *model, _ step) { m.restore(true) },
	// Without managedFields, the library can recognise its fields only by the spec that they come from.
	"restore without managedFields": func(m *model, _ step) {
		m.converge()
		m.restore(false)
		m.converge()
	},
}

func (s step) manager() string {
	return []string{"kubectl-patch", "kubectl-edit", "injector", "helm", "kubectl-client-side-apply"}[s.number%5]
}

func (m *model) patchPod(s step, container string, args ...any) {
	patchAs(m.t, m.env, s.manager(), &appsv1.Deployment{ObjectMeta: named("d")}, types.StrategicMergePatchType,
		`{spec: {template: {spec: {containers: [`+fmt.Sprintf(container, args...)+`]}}}}`)
}

func (m *model) start() {
	m.ctl = runWith(m.env, func(b *settle.Builder[*Widget]) {
		b.Owns(&corev1.Secret{}, custom("Route", "r", "{}")).WithOptions(m.options)
	}, reconcileModel)
	m.awaitPass()
}

func (m *model) stop() {
	if m.ctl != nil {
		m.ctl.Stop()
		m.ctl = nil
	}
}

func (m *model) edit(spec modelSpec) {
	m.spec = spec
	set(m.env, m.w, spec.String())
	if m.ctl != nil {
		m.awaitPass()
	}
}

// awaitPass waits for the verdict on the present spec. A mistake must stall the parent, and nothing else may.
func (m *model) awaitPass() {
	if m.spec.Mistake != "" {
		m.env.WaitCondition(m.w, "Stalled", "True", "InvalidChild")
		return
	}
	observed(m.env, m.w)
	if stall := meta.FindStatusCondition(m.w.Status.Conditions, "Stalled"); stall != nil {
		m.t.Fatalf("a valid spec has stalled: %s", stall.Message)
	}
}

// converge corrects any mistake, and waits until the children are as the model expects.
func (m *model) converge() {
	if m.spec.Mistake != "" {
		m.spec.Mistake = ""
		m.edit(m.spec)
	}
	if m.ctl == nil {
		m.start()
	}
	// A dry run under another name gives each child as the API server would store it fresh.
	want := map[string]any{}
	for _, child := range m.spec.children(m.added) {
		name := child.GetName()
		child.SetNamespace(m.env.Namespace)
		child.SetName("fresh")
		if err := m.env.Client.Create(m.t.Context(), child, client.DryRunAll); err != nil {
			m.t.Fatal(err)
		}
		want[name] = contentOf(child)
	}
	m.env.Eventually(func() error {
		got := map[string]any{}
		for _, child := range m.existing() {
			if got[child.GetName()] = contentOf(child); !metav1.IsControlledBy(child, m.w) {
				return fmt.Errorf("%s is not controlled by the parent", child.GetName())
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Errorf("children (-want +got):\n%s", diff)
		}
		return nil
	})
}

// existing returns the children that are there now.
func (m *model) existing() (children []*unstructured.Unstructured) {
	for _, child := range (modelSpec{Optional: true, Sealed: "any"}).children(additions{}) {
		err := m.env.Client.Get(m.t.Context(), client.ObjectKey{Namespace: m.env.Namespace, Name: child.GetName()}, child)
		if err == nil {
			children = append(children, child)
		} else if client.IgnoreNotFound(err) != nil {
			m.t.Fatal(err)
		}
	}
	return children
}

// contentOf leaves out an object's metadata and status, and where the additions stand among our items.
func contentOf(obj *unstructured.Unstructured) any {
	var normalize func(any) any
	normalize = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			for key, field := range value {
				value[key] = normalize(field)
			}
		case []any:
			theirs := func(item any) string {
				fields, _ := item.(map[string]any)
				if name := fmt.Sprint(fields["name"]); strings.ContainsAny(name, "0123456789") {
					return name
				}
				return ""
			}
			slices.SortStableFunc(value, func(a, b any) int { return strings.Compare(theirs(a), theirs(b)) })
			for _, item := range value {
				normalize(item)
			}
		}
		return value
	}
	content := obj.DeepCopy().Object
	delete(content, "metadata")
	delete(content, "status")
	return normalize(content)
}

func (m *model) restore(managedFields bool) {
	running := m.ctl != nil
	m.stop()
	restore(m.t, m.env, managedFields, append([]*unstructured.Unstructured{custom("Widget", "w", "{}")}, m.existing()...)...)
	if m.env.Get("w", m.w); running {
		m.start()
	}
}

func (m *model) finish(last modelSpec) {
	m.t.Log("edit", last)
	m.edit(last)
	m.converge()
	m.env.WaitReady(m.w)
}
