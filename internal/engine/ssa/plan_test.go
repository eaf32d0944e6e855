package ssa

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"
)

// The tests in the root package show that the API server answers as these tables say.

func parse(text string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), obj); err != nil {
		panic(fmt.Sprint(text, ": ", err))
	}
	return obj
}

const (
	hashed     = `annotations: {settle.dev/hash: h}, `
	controlled = `ownerReferences: [{apiVersion: v1, kind: Widget, name: w, uid: parent, controller: true}], `
	ours       = hashed + controlled

	app      = `{name: app, image: "app:1"}`
	newer    = `{name: app, image: "app:2"}`
	withEnv  = `{name: app, image: "app:1", env: [{name: OLD}]}`
	onlyEnv  = `{name: app, env: [{name: OLD}]}`
	sidecar  = `{name: sidecar, image: "proxy:1"}`
	probed   = `{name: app, image: "app:1", readinessProbe: {httpGet: {port: 80}}}`
	tcpProbe = `readinessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 7}`
)

func deployment(metadata, containers string) *unstructured.Unstructured {
	return parse(`{apiVersion: apps/v1, kind: Deployment, metadata: {` + metadata + `name: d}, spec: {template: {spec: {containers: [` + containers + `]}}}}`)
}

// manager is an entry of managedFields that holds the fields of an object.
type manager struct {
	name      string
	operation metav1.ManagedFieldsOperationType
	has       *unstructured.Unstructured
}

func applies(name, metadata, containers string) manager {
	return manager{name, metav1.ManagedFieldsOperationApply, deployment(metadata, containers)}
}

func updates(name, metadata, containers string) manager {
	return manager{name, metav1.ManagedFieldsOperationUpdate, deployment(metadata, containers)}
}

// script is a server that answers dry runs by rules.
type script struct {
	update, create func(text string) error
	calls          int
}

func (s *script) ask(rule func(string) error, obj *unstructured.Unstructured) error {
	if s.calls++; rule == nil {
		return nil
	}
	text, _ := obj.MarshalJSON()
	return rule(string(text))
}

func (s *script) Update(_, after *unstructured.Unstructured) error { return s.ask(s.update, after) }

func (s *script) Create(obj *unstructured.Unstructured) error {
	if err := s.ask(s.create, obj); err != nil {
		return err
	}
	return apierrors.NewAlreadyExists(schema.GroupResource{}, obj.GetName())
}

func invalid(causes ...*field.Error) error {
	return apierrors.NewInvalid(schema.GroupKind{}, "d", causes)
}

func always(err error) func(string) error { return func(string) error { return err } }

// whenItHas refuses an object whose JSON holds a word.
func whenItHas(word string, err error) func(string) error {
	return func(text string) error {
		if strings.Contains(text, word) {
			return err
		}
		return nil
	}
}

func overQuota(requested, used, limited string) error {
	return apierrors.NewForbidden(schema.GroupResource{Resource: "deployments"}, "d",
		fmt.Errorf("exceeded quota: q, requested: %s, used: %s, limited: %s", requested, used, limited))
}

func TestDecide(t *testing.T) {
	container := field.NewPath("spec", "template", "spec", "containers").Index(0)
	var (
		typo      = field.Invalid(container.Child("image"), "", "is wrong")
		twoProbes = field.Forbidden(container.Child("readinessProbe", "tcpSocket"), "may not specify more than 1 handler type")
		fixed     = invalid(field.Invalid(field.NewPath("spec", "template"), "", "any words"))
		policy    = &apierrors.StatusError{ErrStatus: metav1.Status{Code: 422, Reason: metav1.StatusReasonInvalid,
			Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Message: "the field is immutable"}}}}}
		outage = errors.New("connection refused")
		us     = applies("widget", ours, app)
	)
	type outcome struct {
		Action    Action
		Immutable []string
		// Containers is what the apply leaves, if it follows a takeover.
		Containers string
		Error      bool
	}
	for name, c := range map[string]struct {
		live     *unstructured.Unstructured
		managers []manager
		want     string
		recreate bool
		refusal  error
		server   script
		outcome  outcome
	}{
		"it matches": {
			live: deployment(ours, app+","+sidecar), managers: []manager{us, updates("injector", "", sidecar)}, want: app,
			outcome: outcome{Action: Nothing}},
		"a plain change": {
			live: deployment(ours, app), managers: []manager{us}, want: newer,
			outcome: outcome{Action: Apply}},

		"handed over from a tool": {
			live: deployment("", withEnv+","+sidecar), managers: []manager{updates("helm", "", withEnv), updates("injector", "", sidecar)}, want: app,
			outcome: outcome{Action: Apply, Containers: app + "," + sidecar}},
		"handed over to a spec that is refused": {
			live: deployment("", withEnv), managers: []manager{updates("helm", "", withEnv)}, want: app,
			server: script{update: always(invalid(typo)), create: always(invalid(typo))}, outcome: outcome{Action: Refuse}},
		"made by the earlier code": {
			live: deployment(controlled, withEnv+","+sidecar), managers: []manager{updates("old", controlled, withEnv), updates("kubectl-edit", "", sidecar)}, want: app,
			outcome: outcome{Action: Apply, Containers: app + "," + sidecar}},
		"adopted again": {
			live: deployment(hashed, app+","+sidecar), managers: []manager{us, updates("kubectl-patch", "", sidecar)}, want: app,
			outcome: outcome{Action: Apply}},
		"restored without managedFields": {
			live: deployment(hashed, app+","+sidecar), managers: []manager{updates("velero", hashed, app+","+sidecar)}, want: app,
			outcome: outcome{Action: Apply, Containers: app + "," + sidecar}},
		"the hash is shared": {
			live: deployment(ours, app+","+sidecar), managers: []manager{us, applies("kubectl", ours, app+","+sidecar)}, want: newer,
			outcome: outcome{Action: Apply}},
		"rolled back": {
			live: deployment(ours, withEnv), managers: []manager{applies("widget", controlled, app), updates("kubectl", hashed, onlyEnv)}, want: newer,
			outcome: outcome{Action: Apply, Containers: newer}},
		"the hash is edited by hand": {
			live: deployment(ours, withEnv), managers: []manager{applies("widget", controlled, app), updates("kubectl-edit", hashed, onlyEnv)}, want: newer,
			outcome: outcome{Action: Apply}},

		"a typo": {
			live: deployment(ours, app+","+sidecar), managers: []manager{us, updates("injector", "", sidecar)}, want: newer, recreate: true,
			refusal: invalid(typo), server: script{update: always(invalid(typo)), create: always(invalid(typo))}, outcome: outcome{Action: Refuse}},
		"a clash": {
			live:     deployment(ours, `{name: app, image: "app:1", `+tcpProbe+`}`),
			managers: []manager{us, updates("kubectl-edit", "", `{name: app, `+tcpProbe+`}`)}, want: probed, recreate: true,
			refusal: invalid(twoProbes), server: script{update: whenItHas("tcpSocket", invalid(twoProbes)), create: whenItHas("tcpSocket", invalid(twoProbes))},
			outcome: outcome{Action: Apply, Containers: `{name: app, image: "app:1", readinessProbe: {httpGet: {port: 80}, timeoutSeconds: 7}}`}},
		"a clash and a typo": {
			live:     deployment(ours, `{name: app, image: "app:1", `+tcpProbe+`}`),
			managers: []manager{us, updates("kubectl-edit", "", `{name: app, `+tcpProbe+`}`)}, want: probed,
			refusal: invalid(twoProbes, typo), server: script{update: always(invalid(typo)), create: always(invalid(twoProbes, typo))},
			outcome: outcome{Action: Refuse}},

		"an immutable field": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, refusal: fixed,
			outcome: outcome{Action: Refuse, Immutable: []string{"spec.template"}}},
		"an immutable field, with Recreate": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: fixed,
			outcome: outcome{Action: Replace}},
		"an invalid replacement": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: fixed,
			server: script{create: always(invalid(typo))}, outcome: outcome{Action: Refuse}},
		"a replacement that a policy refuses": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: fixed,
			server: script{update: always(fixed), create: always(policy)}, outcome: outcome{Action: Refuse}},
		"a policy that says immutable": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: policy,
			outcome: outcome{Action: Refuse}},
		"a count that the old child fills": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: fixed,
			server:  script{create: always(overQuota("count/deployments.apps=1", "count/deployments.apps=3", "count/deployments.apps=3"))},
			outcome: outcome{Action: Replace}},
		"a quota that the old child does not fill": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: fixed,
			server: script{create: whenItHas("app:2", overQuota("cpu=2", "cpu=1", "cpu=2"))}, outcome: outcome{Action: Refuse}},
		"no answer to a dry run": {
			live: deployment(ours, app), managers: []manager{us}, want: newer, recreate: true, refusal: fixed,
			server: script{create: always(outage)}, outcome: outcome{Error: true}},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Builtin(c.live.GroupVersionKind())
			must(t, err)
			c.live.SetManagedFields(entriesOf(t, s, c.managers))
			child := Child{Want: deployment(ours, c.want), Live: c.live, Schema: s, Manager: "widget", Parent: "parent", Recreate: c.recreate}
			untouched := c.live.DeepCopy()

			plan, err := Decide(child, c.refusal, &c.server)
			if diff := cmp.Diff(c.outcome, outcome{plan.Action, plan.Immutable, c.outcome.Containers, err != nil}, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("outcome (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(untouched, c.live); diff != "" {
				t.Errorf("Decide has changed the live object:\n%s", diff)
			}
			if takes := plan.ManagedFields != nil; takes != (c.outcome.Containers != "") || takes && c.server.calls == 0 {
				t.Fatalf("after %d dry runs, the plan has the managedFields %v", c.server.calls, plan.ManagedFields)
			} else if !takes {
				return
			}
			child.Live.SetManagedFields(plan.ManagedFields)
			o, err := readOwners(child.Live, "widget")
			must(t, err)
			_, after, err := child.preview(o)
			must(t, err)
			if diff := cmp.Diff(respell(deployment("", c.outcome.Containers).Object, s.goType)["spec"], respell(after.Object, s.goType)["spec"]); diff != "" {
				t.Errorf("after the apply (-want +got):\n%s", diff)
			}
		})
	}
}

// entriesOf returns the managedFields that these managers would have.
func entriesOf(t *testing.T, s Schema, managers []manager) (entries []metav1.ManagedFieldsEntry) {
	for _, m := range managers {
		value, err := s.root.FromUnstructured(m.has.Object)
		must(t, err)
		paths, err := value.ToFieldSet()
		must(t, err)
		paths = filter(paths, func(path fieldpath.Path) bool {
			return !slices.Contains([]string{".apiVersion", ".kind", ".metadata.name"}, path.String())
		})
		raw, err := paths.ToJSON()
		must(t, err)
		entries = append(entries, metav1.ManagedFieldsEntry{Manager: m.name, Operation: m.operation, APIVersion: "apps/v1", FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(string(raw))})
	}
	return entries
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
