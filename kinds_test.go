package settle_test

import (
	"errors"
	"fmt"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle/settletest"
)

// Tenant is a parent that is cluster-scoped.
type Tenant struct {
	Widget `json:",inline"`
}

type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tenant `json:"items"`
}

func (t *Tenant) DeepCopyObject() runtime.Object {
	return &Tenant{*t.Widget.DeepCopyObject().(*Widget)}
}

func (l *TenantList) DeepCopyObject() runtime.Object {
	out := *l
	out.Items = nil
	for _, item := range l.Items {
		out.Items = append(out.Items, *item.DeepCopyObject().(*Tenant))
	}
	return &out
}

// testCRDs returns the parents' kinds, and two kinds of children. A Database has a status that
// the tests write by hand. A Route has none, and has the sorts of fields that an HTTPRoute has.
func testCRDs() []*apiextensionsv1.CustomResourceDefinition {
	widgets, tenants, routes := crd("Widget"), crd("Tenant"), crd("Route")
	tenants.Spec.Scope = apiextensionsv1.ClusterScoped
	widgets.Spec.Versions[0].Schema.OpenAPIV3Schema = parse[apiextensionsv1.JSONSchemaProps](`
type: object
x-kubernetes-preserve-unknown-fields: true
properties:
  status: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {note: {type: string, maxLength: 100}}}`)
	routes.Spec.Versions[0].Subresources = nil
	routes.Spec.Versions[0].Schema.OpenAPIV3Schema = parse[apiextensionsv1.JSONSchemaProps](`
type: object
properties:
  spec:
    type: object
    x-kubernetes-validations: [{rule: "!has(self.redirect) || !has(self.rewrite)", message: choose one}]
    properties:
      class: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is set once}]}
      redirect: {type: string}
      rewrite: {type: string}
      backends:
        type: array
        items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}, filter: {type: string}}}
      listeners:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [port]
        items: {type: object, required: [port], properties: {port: {type: integer}}}`)
	return []*apiextensionsv1.CustomResourceDefinition{widgets, tenants, routes, crd("Database")}
}

func parse[T any](text string) *T {
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		panic(err)
	}
	return &value
}

// custom returns an object of one of the test kinds.
func custom(kind, name, spec string) *unstructured.Unstructured {
	return fromYAML(fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: %s}`, testGroup, kind, name, spec))
}

// patchAs sends a patch, written as YAML, under another field manager's name.
func patchAs(t *testing.T, env *settletest.Env, manager string, obj client.Object, patchType types.PatchType, text string) {
	t.Helper()
	body, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		obj.SetNamespace(env.Namespace)
		err = env.Client.Patch(t.Context(), obj, client.RawPatch(patchType, body), client.FieldOwner(manager))
	}
	if err != nil {
		t.Fatalf("patching %s as %s: %v", obj.GetName(), manager, err)
	}
}

// createAs creates an object under another field manager's name.
func createAs(t *testing.T, env *settletest.Env, manager string, obj client.Object) {
	t.Helper()
	obj.SetNamespace(env.Namespace)
	if err := env.Client.Create(t.Context(), obj, client.FieldOwner(manager)); err != nil {
		t.Fatal(err)
	}
}

// forbid makes a policy that refuses the namespace's ConfigMaps unless the expression holds.
// It waits until the dry run that probe makes is refused, and returns the policy's binding.
func forbid(env *settletest.Env, expression, message string, probe func() error) client.Object {
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: named(env.Namespace), Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: env.Namespace}},
			ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{"CREATE", "UPDATE"},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
			}}},
		},
		Validations: []admissionv1.Validation{{Expression: expression, Message: message}},
	}}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: named(env.Namespace), Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: policy.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}}
	env.Create(policy, binding)
	env.Eventually(func() error {
		if err := probe(); !apierrors.IsInvalid(err) {
			return errors.Join(errors.New("the policy has no effect"), err)
		}
		return nil
	})
	return binding
}

// observed waits until the controller has finished a pass over the widget's present spec.
func observed(env *settletest.Env, w *Widget) {
	env.WaitUntil(w, "be observed", func() bool { return w.Status.ObservedGeneration == w.Generation })
}
