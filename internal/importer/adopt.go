package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp"
)

const (
	// fieldManager is not one of those that an adoption takes over, so the marks outlast it.
	fieldManager = "settle-import"

	helmPolicy  = "helm.sh/resource-policy"
	argoOptions = "argocd.argoproj.io/sync-options"
)

// mark is an object that must outlive its chart or repository.
type mark struct {
	kind schema.GroupVersionKind
	key  client.ObjectKey
	app  string // the app that may adopt it, if any
}

// Adopt marks the objects in the cluster: those that the apps replace get consent,
// and all get what keeps Helm, Argo CD and Flux from deleting them. It marks none if one is someone else's.
func (r *Result) Adopt(ctx context.Context, c client.Client) (notes []string, err error) {
	var patches []*unstructured.Unstructured
	releases := map[client.ObjectKey][]mark{}
	for _, m := range r.marks {
		live := &metav1.PartialObjectMetadata{}
		live.SetGroupVersionKind(m.kind)
		err := c.Get(ctx, m.key, live)
		if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
			notes = append(notes, fmt.Sprintf("%s %s is not in the cluster, in namespace %s: nothing to mark", m.kind.Kind, m.key.Name, m.key.Namespace))
			continue
		} else if err != nil {
			return notes, fmt.Errorf("reading %s %s: %w", m.kind.Kind, m.key.Name, err)
		}
		if owner := metav1.GetControllerOf(live); owner != nil {
			if m.app != "" && (owner.Kind != "MyApp" || owner.Name != m.app) {
				return notes, fmt.Errorf("%s %s is controlled by %s %s, so no app can take it over: nothing was marked", m.kind.Kind, m.key.Name, owner.Kind, owner.Name)
			}
			if m.app == "" {
				continue
			}
		}
		patches = append(patches, m.patch(live))
		if name := live.Annotations["meta.helm.sh/release-name"]; name != "" {
			release := client.ObjectKey{Namespace: live.Annotations["meta.helm.sh/release-namespace"], Name: name}
			releases[release] = append(releases[release], m)
		}
	}

	for _, patch := range patches {
		if err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(patch), client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
			return notes, fmt.Errorf("marking %s %s: %w", patch.GetKind(), patch.GetName(), err)
		}
		notes = append(notes, fmt.Sprintf("marked %s %s", patch.GetKind(), patch.GetName()))
	}
	for _, release := range slices.SortedFunc(maps.Keys(releases), func(a, b client.ObjectKey) int { return strings.Compare(a.String(), b.String()) }) {
		note, err := keepInRelease(ctx, c, release, releases[release])
		if err != nil {
			return notes, fmt.Errorf("marking the objects in Helm release %s, which `helm uninstall` would still delete: %w", release.Name, err)
		}
		notes = append(notes, note)
	}
	return notes, nil
}

func (m mark) patch(live *metav1.PartialObjectMetadata) *unstructured.Unstructured {
	options := slices.DeleteFunc(strings.Split(live.Annotations[argoOptions], ","), func(option string) bool {
		return option == "" || strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
	})
	annotations := map[string]string{
		helmPolicy:                          "keep",
		argoOptions:                         strings.Join(append(options, "Prune=false", "Delete=false"), ","),
		"kustomize.toolkit.fluxcd.io/prune": "disabled",
	}
	if m.app != "" {
		annotations[settle.OwnerAnnotation] = myapp.Consent(m.app, m.kind.Kind, m.key.Name)
		annotations["argocd.argoproj.io/compare-options"] = "IgnoreExtraneous"
	}
	patch := &unstructured.Unstructured{}
	patch.SetGroupVersionKind(m.kind)
	patch.SetNamespace(live.Namespace)
	patch.SetName(live.Name)
	patch.SetUID(live.UID) // so that it cannot create the object
	patch.SetAnnotations(annotations)
	return patch
}
