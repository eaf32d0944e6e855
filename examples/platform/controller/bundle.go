package controller

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle"
)

// Whoever may create a Bundle can make, in its namespace, any kind that the controller may. Add the kinds that you want to offer.
//
// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete

// SetupBundles adds the Bundle controller, which does not know the kinds of its children beforehand.
func SetupBundles(mgr manager.Manager) error {
	return settle.For(mgr, &platformv1.Bundle{}).
		Owns(settle.AnyKind()).
		Run(reconcileBundle)
}

func reconcileBundle(ctx context.Context, pass *settle.Pass, bundle *platformv1.Bundle) error {
	source, err := settle.Get[corev1.ConfigMap](ctx, pass, bundle.Spec.ConfigMap)
	if err != nil {
		return err
	}
	// kubectl puts a file there that is not UTF-8. To skip it would prune what it holds.
	if keys := slices.Sorted(maps.Keys(source.BinaryData)); len(keys) > 0 {
		return settle.Stalled("InvalidManifest", "the key %s of ConfigMap %s is not UTF-8 text: save the file as UTF-8", keys[0], source.Name)
	}
	var objects []client.Object
	for _, key := range slices.Sorted(maps.Keys(source.Data)) {
		found, err := decode(source.Data[key])
		if err != nil {
			// The pass ends here, so a typo prunes nothing.
			return settle.Stalled("InvalidManifest", "the key %s of ConfigMap %s cannot be read: %v", key, source.Name, err)
		}
		objects = append(objects, found...)
	}
	return pass.Apply(ctx, settle.Objects(objects...))
}

// decode returns the objects in YAML or JSON documents, and the items of each list.
func decode(text string) (objects []client.Object, err error) {
	add := func(obj runtime.Object) error { objects = append(objects, obj.(client.Object)); return nil }
	for documents := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); err == nil; {
		obj := &unstructured.Unstructured{}
		switch err = documents.Decode(&obj); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil, obj == nil, obj.Object == nil:
		case obj.IsList():
			err = obj.EachListItem(add)
		default:
			err = add(obj)
		}
	}
	return nil, err
}
