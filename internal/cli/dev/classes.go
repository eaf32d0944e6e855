package dev

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// simulatedDriver is the provisioner of the cluster's own storage class.
const simulatedDriver = "simulated.settle.dev"

// classKind is a kind of class that a cluster's administrators define, and that manifests only name.
type classKind struct {
	schema.GroupKind
	// fields are the keys under which a manifest names one.
	fields []string
	// content is that of a placeholder.
	content map[string]any
}

var classKinds = []classKind{
	{schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}, []string{"priorityClassName"}, map[string]any{"value": int64(0)}},
	{schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}, []string{"runtimeClassName"}, map[string]any{"handler": "simulated"}},
	{schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}, []string{"storageClassName", corev1.BetaStorageClassAnnotation},
		map[string]any{"provisioner": simulatedDriver, "allowVolumeExpansion": true}},
}

// namedIn returns the classes of this kind that the objects need.
func (k classKind) namedIn(objects []*unstructured.Unstructured) []string {
	named, static := sets.New[string](), sets.New[string]()
	for _, o := range objects {
		eachMap([]any{o.Object["metadata"], o.Object["spec"]}, func(fields map[string]any) {
			for _, field := range k.fields {
				switch name, _ := fields[field].(string); {
				case len(validation.IsDNS1123Subdomain(name)) > 0, k.Kind == "PriorityClass" && strings.HasPrefix(name, "system-"):
					// The name is invalid or reserved, so no cluster could define such a class.
				case o.GetKind() == "PersistentVolume":
					static.Insert(name) // Claims bind to this volume by the class's name. A real class would provision another volume.
				default:
					named.Insert(name)
				}
			}
		})
	}
	return sets.List(named.Difference(static))
}

func (s *session) missingClasses(ctx context.Context, specs []*unstructured.Unstructured) ([]placeholder, error) {
	var missing []placeholder
	for _, k := range classKinds {
		kind, _ := s.client.Kinds.Preferred(k.GroupKind)
		for _, name := range k.namedIn(specs) {
			class := &unstructured.Unstructured{Object: maps.Clone(k.content)}
			class.SetGroupVersionKind(kind.GroupVersionKind)
			class.SetName(name)
			class.SetLabels(map[string]string{placeholderLabel: "true"})
			if _, err := s.client.Get(ctx, kind, "", name); apierrors.IsNotFound(err) {
				missing = append(missing, s.objectPlaceholder("the "+k.Kind+" "+name, "", class))
			} else if err != nil {
				return nil, fmt.Errorf("reading the %s %s: %w", k.Kind, name, err)
			}
		}
	}
	return missing, nil
}

// deleteReplacedClasses deletes the placeholder classes that the items define, and the cluster's own
// storage class if they define that. The fields of a class cannot be changed.
func (s *session) deleteReplacedClasses(ctx context.Context, items []item) error {
	for _, i := range items {
		if !slices.ContainsFunc(classKinds, func(k classKind) bool { return k.GroupKind == i.kind.GroupKind() }) || i.object.GetName() == "" {
			continue
		}
		live := i.object.DeepCopy()
		err := s.client.Objects.Get(ctx, client.ObjectKeyFromObject(live), live)
		if err == nil && isSimulatedClass(live) && !isSimulatedClass(i.object) {
			err = s.client.Objects.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())})
		}
		if client.IgnoreNotFound(err) != nil {
			return i.source.Errorf("", "replacing the simulated class of this name: %v", err)
		}
	}
	return nil
}

func isSimulatedClass(class *unstructured.Unstructured) bool {
	return class.GetLabels()[placeholderLabel] == "true" || class.Object["provisioner"] == simulatedDriver
}
