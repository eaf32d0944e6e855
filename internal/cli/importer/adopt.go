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
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp"
)

const (
	// FieldManager writes the marks. It is not one of those that an adoption takes over, so the marks outlast it.
	FieldManager = "settle-import"

	helmPolicy  = "helm.sh/resource-policy"
	argoOptions = "argocd.argoproj.io/sync-options"
	fluxPrune   = "kustomize.toolkit.fluxcd.io/prune"
	helmRelease = "meta.helm.sh/release-name"
)

// mark is an object that must outlive its chart or repository.
type mark struct {
	kind schema.GroupVersionKind
	key  client.ObjectKey
	app  string // the app that may adopt it, if any
	// successor is that app, if the object is its Deployment.
	successor client.Object
}

// Adopt marks the objects in the cluster: those that the apps replace get consent,
// and all get what keeps Helm, Argo CD and Flux from deleting them. It marks none if one is someone else's.
// It changes the apps in r.Objects too, so call it before printing them.
func (r *Result) Adopt(ctx context.Context, c client.Client) (notes []string, err error) {
	var patches []*unstructured.Unstructured
	releases := map[client.ObjectKey]bool{}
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
		if name := live.Annotations[helmRelease]; name != "" {
			releases[client.ObjectKey{Namespace: live.Annotations["meta.helm.sh/release-namespace"], Name: name}] = true
		}
		if m.successor != nil {
			protection, err := protectionFor(ctx, c, live)
			if err != nil {
				return notes, err
			}
			if len(protection) > 0 {
				m.successor.SetAnnotations(labels.Merge(m.successor.GetAnnotations(), protection))
				notes = append(notes, fmt.Sprintf("%s: added %s to the app, so that going back to the old manifests does not delete it with its Deployment", m.app, keys(protection)))
			}
		}
	}

	for _, patch := range patches {
		if err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(patch), client.FieldOwner(FieldManager), client.ForceOwnership); err != nil {
			return notes, fmt.Errorf("marking %s %s: %w", patch.GetKind(), patch.GetName(), err)
		}
		notes = append(notes, fmt.Sprintf("marked %s %s", patch.GetKind(), patch.GetName()))
	}
	for _, release := range slices.SortedFunc(maps.Keys(releases), func(a, b client.ObjectKey) int { return strings.Compare(a.String(), b.String()) }) {
		more, err := keepInRelease(ctx, c, release, r.marks)
		if notes = append(notes, more...); err != nil {
			return notes, fmt.Errorf("marking the objects in Helm release %s, which `helm uninstall` would still delete: %w", release.Name, err)
		}
	}
	return notes, nil
}

// protectionFor returns the annotations that keep the tool of a Deployment from deleting its app.
// A rollback takes the app out of the tool's manifests, and Kubernetes would delete the children with it.
func protectionFor(ctx context.Context, c client.Client, deployment *metav1.PartialObjectMetadata) (map[string]string, error) {
	var earlier metav1.PartialObjectMetadata
	if owner := metav1.GetControllerOf(deployment); owner != nil { // The adoption has removed the signs of the tool.
		earlier.SetGroupVersionKind(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind))
		if err := c.Get(ctx, client.ObjectKeyFromObject(deployment), &earlier); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading MyApp %s: %w", owner.Name, err)
		}
	}
	managedBy := func(prefix string) bool {
		return slices.ContainsFunc(deployment.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(e.Manager, prefix) })
	}
	protection := map[string]string{}
	if deployment.Annotations[helmRelease] != "" || earlier.Annotations[helmPolicy] == "keep" {
		protection[helmPolicy] = "keep"
	}
	if managedBy("argocd") || deployment.Annotations["argocd.argoproj.io/tracking-id"] != "" || strings.Contains(earlier.Annotations[argoOptions], "Prune=false") {
		protection[argoOptions] = "Prune=false"
	}
	if managedBy("kustomize-controller") || earlier.Annotations[fluxPrune] == "disabled" {
		protection[fluxPrune] = "disabled"
	}
	return protection, nil
}

func (m mark) patch(live *metav1.PartialObjectMetadata) *unstructured.Unstructured {
	options := slices.DeleteFunc(strings.Split(live.Annotations[argoOptions], ","), func(option string) bool {
		return option == "" || strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
	})
	annotations := map[string]string{
		helmPolicy:  "keep",
		argoOptions: strings.Join(append(options, "Prune=false", "Delete=false"), ","),
		fluxPrune:   "disabled",
	}
	if m.app != "" {
		annotations[settle.OwnerAnnotation] = myapp.Consent(m.app, m.kind.Kind, m.key.Name)
		annotations["argocd.argoproj.io/compare-options"] = "IgnoreExtraneous"
	}
	patch := &unstructured.Unstructured{}
	patch.SetGroupVersionKind(m.kind)
	patch.SetNamespace(live.Namespace)
	patch.SetName(live.Name)
	patch.SetUID(live.UID) // With a UID, the apply fails instead of creating an object that was deleted.
	patch.SetAnnotations(annotations)
	return patch
}
