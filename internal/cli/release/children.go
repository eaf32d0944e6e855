package release

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/importer"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
)

// children returns the objects that the app controls or used to control, in the order in which to apply them. app is nil if it is gone.
func (r Release) children(ctx context.Context, app *v1.MyApp) ([]*unstructured.Unstructured, error) {
	var recorded []string
	if app != nil && app.DeletionTimestamp != nil {
		recorded = strings.Split(app.Annotations[childrenAnnotation], ",")
	}
	var children []*unstructured.Unstructured
	for _, kind := range myapp.Owned() {
		gvk, err := r.Client.GroupVersionKindFor(kind)
		if err != nil {
			return nil, err
		}
		// There is no selector, because a released child has lost our label.
		objects, err := kube.List(ctx, r.Client, gvk, r.App.Namespace)
		if err != nil && !meta.IsNoMatchError(err) {
			return nil, fmt.Errorf("listing %s objects: %w", gvk.Kind, err)
		}
		for _, obj := range objects {
			var ours bool
			if owner := metav1.GetControllerOf(obj); owner != nil {
				ours = app != nil && owner.UID == app.UID
			} else {
				// Without the label, the annotation is only consent to an adoption that has not happened.
				ours = slices.Contains(recorded, nameOf(obj)) || obj.GetLabels()[settle.ControllerLabel] == render.Controller &&
					obj.GetAnnotations()[settle.OwnerAnnotation] == myapp.Consent(r.App.Name, gvk.Kind, obj.GetName())
			}
			if ours && obj.GetDeletionTimestamp() == nil {
				children = append(children, obj)
			}
		}
	}
	return children, nil
}

func nameOf(child *unstructured.Unstructured) string { return child.GetKind() + "/" + child.GetName() }

func listOf(children []*unstructured.Unstructured) string {
	var names []string
	for _, child := range children {
		names = append(names, nameOf(child))
	}
	return strings.Join(names, ",")
}

func isMigration(child *unstructured.Unstructured) bool { return child.GetKind() == "Job" }

// releaseChild removes every trace of the app from the newest version of a child, in one write.
func (r Release) releaseChild(ctx context.Context, child *unstructured.Unstructured, options ...client.PatchOption) error {
	return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live := child.DeepCopy()
		if err := r.Client.Get(ctx, client.ObjectKeyFromObject(child), live); err != nil || live.GetUID() != child.GetUID() {
			return err
		}
		patch := client.MergeFromWithOptions(live.DeepCopy(), client.MergeFromWithOptimisticLock{})
		removeMarks(live)
		live.SetOwnerReferences(slices.DeleteFunc(live.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
			return ref.Kind == "MyApp" && ref.Name == r.App.Name
		}))
		live.SetManagedFields(othersFields(live))
		return r.Client.Patch(ctx, live, patch, append(options, client.FieldOwner(fieldManager))...)
	}))
}

// removeMarks leaves the pod template alone, since a change there would restart the pods.
func removeMarks(child *unstructured.Unstructured) {
	without := func(entries map[string]string) map[string]string {
		maps.DeleteFunc(entries, func(key, value string) bool {
			return strings.HasPrefix(key, "settle.dev/") || key == "app.kubernetes.io/managed-by" && value == "settle"
		})
		if len(entries) == 0 {
			return nil
		}
		return entries
	}
	child.SetLabels(without(child.GetLabels()))
	child.SetAnnotations(without(child.GetAnnotations()))
}

// othersFields returns the managedFields of a child without ours.
func othersFields(child *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	entries := slices.DeleteFunc(child.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == render.Controller || e.Manager == ssa.Creator(render.Controller) || e.Manager == importer.FieldManager
	})
	if len(entries) > 0 {
		return entries
	}
	// With no entry at all, the next apply would give every field to the manager "before-first-apply",
	// and conflict with that. This one has only the name, which no apply can change.
	return []metav1.ManagedFieldsEntry{{
		Manager: "handed-over", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: child.GetAPIVersion(),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{"f:name":{}}}`),
	}}
}

// manifests returns the children as they run, so that applying them changes nothing.
// It leaves out migrations, which would run again wherever they were applied.
func manifests(app *v1.MyApp, children []*unstructured.Unstructured) []*unstructured.Unstructured {
	autoscaled := app != nil && app.Spec.Autoscale != nil ||
		slices.ContainsFunc(children, func(child *unstructured.Unstructured) bool { return child.GetKind() == "HorizontalPodAutoscaler" })
	var all []*unstructured.Unstructured
	for _, child := range children {
		if isMigration(child) {
			continue
		}
		m := manifest.Object{Unstructured: child}.Desired()
		removeMarks(m)
		m.SetFinalizers(nil)
		scaledByOthers := slices.ContainsFunc(child.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "scale" })
		if m.GetKind() == "Deployment" && (autoscaled || scaledByOthers) {
			unstructured.RemoveNestedField(m.Object, "spec", "replicas")
		}
		all = append(all, m)
	}
	return all
}
