package report

import (
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// Objects returns the objects of a state as YAML documents. Of a Secret's data it keeps only the keys.
func Objects(state oracle.State) (documents []byte, err error) {
	for _, o := range state {
		if o.Raw == nil {
			continue
		}
		obj := o.Raw.DeepCopy()
		obj.SetManagedFields(nil)
		if o.ID.Kind == "secret" {
			unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
			data, _ := obj.Object["data"].(map[string]any)
			for key := range data {
				data[key] = "(secret)"
			}
		}
		document, err := yaml.Marshal(obj)
		if err != nil {
			return nil, err
		}
		documents = slices.Concat(documents, []byte("---\n"), document)
	}
	return documents, nil
}

// LeastRole returns, as YAML, a ClusterRole that allows these requests and no others.
func LeastRole(requests []proxy.Request) ([]byte, error) {
	verbs := map[string][]string{}
	for _, request := range requests {
		resource := schema.GroupResource{Group: request.Resource.Group, Resource: request.Resource.Resource}
		if request.Subresource != "" {
			resource.Resource += "/" + request.Subresource
		}
		verbs[resource.String()] = append(verbs[resource.String()], request.Verb)
	}
	role := rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: "controller"},
	}
	for _, name := range slices.Sorted(maps.Keys(verbs)) {
		resource := schema.ParseGroupResource(name)
		slices.Sort(verbs[name])
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, Verbs: slices.Compact(verbs[name])})
	}
	return yaml.Marshal(role)
}
