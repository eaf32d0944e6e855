package diff

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// dryRun returns what a write of want over live, which may be nil, gives.
type dryRun func(ctx context.Context, want, live *unstructured.Unstructured) (*unstructured.Unstructured, error)

// inSequence makes a dry run. A dry run does not see the earlier objects of the files, so a refusal that one of
// them would prevent is only a warning.
func (d *comparison) inSequence(ctx context.Context, report *Report, want, live *unstructured.Unstructured, try dryRun) (*unstructured.Unstructured, error) {
	if live == nil && d.creates(schema.GroupKind{Kind: "Namespace"}, "", want.GetNamespace()) {
		return d.inNewNamespace(ctx, report, want, try)
	}
	after, err := try(ctx, want, live)
	if !isRefusal(err) {
		return after, err
	}
	if needed := d.newPrerequisite(want, err); needed != "" {
		report.warn("%s could not be checked, since it needs %s, which the files bring", nameOf(want), needed)
		return unchecked(want, live), nil
	}
	return nil, err
}

// creates reports whether one of the objects so far is this one, and is new.
func (d *comparison) creates(kind schema.GroupKind, namespace, name string) bool {
	r := d.byID[identity{kind, client.ObjectKey{Namespace: namespace, Name: name}}]
	return r != nil && r.live == nil
}

// inNewNamespace has the API server validate an object in a namespace that exists. Only
// an objection to the object's own fields counts, since quotas and policies may differ there.
func (d *comparison) inNewNamespace(ctx context.Context, report *Report, want *unstructured.Unstructured, try dryRun) (*unstructured.Unstructured, error) {
	elsewhere := want.DeepCopy()
	elsewhere.SetNamespace(metav1.NamespaceDefault)
	// A server-side apply would merge with an object of the same name there. A create validates first, and only then finds the name taken.
	sameName, err := d.get(ctx, elsewhere)
	if sameName != nil {
		err = d.client.Create(ctx, elsewhere, client.DryRunAll, strict)
	} else if err == nil {
		_, err = try(ctx, elsewhere, nil)
	}
	switch {
	case err == nil, apierrors.IsAlreadyExists(err):
	case errors.As(err, &objection{}), apierrors.IsBadRequest(err) && !byPolicy(err), ssa.Invalid(err) && !byPolicy(err), !isRefusal(err):
		return nil, err
	default:
		report.warn("%s could not be checked, since its namespace does not exist yet", nameOf(want))
	}
	return unchecked(want, nil), nil
}

// byPolicy reports a refusal from admission, which can use the same status codes as validation.
func byPolicy(err error) bool {
	return strings.Contains(err.Error(), "admission webhook") || strings.Contains(err.Error(), "ValidatingAdmissionPolicy")
}

// newPrerequisite names an earlier object that may be the reason for a refusal, and that would be in place by the time of the real write.
func (d *comparison) newPrerequisite(want *unstructured.Unstructured, refusal error) string {
	gvk, namespace := want.GroupVersionKind(), want.GetNamespace()
	if apierrors.IsForbidden(refusal) || apierrors.IsNotFound(refusal) {
		const rbac = "rbac.authorization.k8s.io"
		for _, needed := range []struct{ group, kind, namespace, name string }{
			{"", "ServiceAccount", namespace, ready.Text(want.Object, "spec", "serviceAccountName")},
			{"scheduling.k8s.io", "PriorityClass", "", ready.Text(want.Object, "spec", "priorityClassName")},
			{"node.k8s.io", "RuntimeClass", "", ready.Text(want.Object, "spec", "runtimeClassName")},
			{rbac, "Role", namespace, ready.Text(want.Object, "roleRef", "name")},
			{rbac, "ClusterRole", "", ready.Text(want.Object, "roleRef", "name")},
		} {
			if d.creates(schema.GroupKind{Group: needed.group, Kind: needed.kind}, needed.namespace, needed.name) && strings.Contains(refusal.Error(), needed.name) {
				return needed.kind + " " + needed.name
			}
		}
		return ""
	}
	for _, r := range d.results {
		if r.after.GetKind() == "CustomResourceDefinition" && r.changes("spec") &&
			ready.Text(r.after.Object, "spec", "group") == gvk.Group && ready.Text(r.after.Object, "spec", "names", "kind") == gvk.Kind {
			return "the new form of the CRD " + r.after.GetName()
		}
	}
	return ""
}

// unchecked stands in for the result of a dry run that cannot be made. A new object has no UID.
func unchecked(want, live *unstructured.Unstructured) *unstructured.Unstructured {
	after := want.DeepCopy()
	after.SetUID("")
	after.SetCreationTimestamp(metav1.Now())
	if live != nil {
		after.SetUID(live.GetUID())
		after.SetResourceVersion(live.GetResourceVersion())
		after.SetCreationTimestamp(live.GetCreationTimestamp())
	}
	return after
}
