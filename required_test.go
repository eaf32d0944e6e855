package settle_test

import (
	"context"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
)

// Build has a status as Kubebuilder's older scaffolds have: it is always encoded, and one of its fields is required.
type Build struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Status            struct {
		Conditions         []metav1.Condition `json:"conditions,omitempty"`
		ObservedGeneration int64              `json:"observedGeneration,omitempty"`
		Revision           string             `json:"revision"`
	} `json:"status"`
}

type BuildList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Build `json:"items"`
}

func (b *Build) DeepCopyObject() runtime.Object {
	out := *b
	b.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	out.Status.Conditions = slices.Clone(b.Status.Conditions)
	return &out
}

func (l *BuildList) DeepCopyObject() runtime.Object {
	out := *l
	out.Items = nil
	for _, item := range l.Items {
		out.Items = append(out.Items, *item.DeepCopyObject().(*Build))
	}
	return &out
}

func buildCRD() *apiextensionsv1.CustomResourceDefinition {
	builds := crd("Build")
	builds.Spec.Versions[0].Schema.OpenAPIV3Schema = parse[apiextensionsv1.JSONSchemaProps](`
type: object
properties:
  status: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [revision], properties: {revision: {type: string}}}`)
	return builds
}

func TestGuarantee1TheFirstStatusHasARequiredFieldThatIsEmpty(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Build{}).Run(func(context.Context, *settle.Pass, *Build) error {
			return settle.Waiting("NoRevision", "there is no revision yet")
		})
	})
	build := &Build{ObjectMeta: named("b")}
	env.Create(build)
	env.WaitCondition(build, "Reconciling", "True", "NoRevision")
}
