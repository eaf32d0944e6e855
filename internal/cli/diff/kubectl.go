package diff

import (
	"cmp"
	"context"
	"errors"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/manifest"
)

// strict is kubectl's default: a misspelt field is refused.
const strict = client.FieldValidation(metav1.FieldValidationStrict)

// objection is a refusal that does not come from the API server.
type objection struct{ error }

func (o objection) Unwrap() error { return o.error }

// isRefusal reports whether the write was refused, as opposed to a failure to reach the API server.
func isRefusal(err error) bool {
	return errors.As(err, &objection{}) || ssa.Invalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) ||
		apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsMethodNotSupported(err)
}

// object works out what kubectl does with one of the files' objects. Like kubectl, it goes on after a refusal.
func (d *comparison) object(ctx context.Context, o manifest.Object) error {
	refuse := func(err error) error { d.report.refuse(err); return nil }
	want := o.DeepCopy()
	namespaced, err := d.client.IsObjectNamespaced(want)
	switch {
	case meta.IsNoMatchError(err):
		return refuse(o.Errorf("kind", "the cluster has no kind %s in %s: correct that, or apply its CRD before these files", o.GetKind(), o.GetAPIVersion()))
	case err != nil:
		return o.Errorf("kind", "%v", err)
	case want.GetName() == "":
		return refuse(o.Errorf("metadata.name", "metadata.name is missing, and an apply cannot use generateName"))
	case !namespaced:
		want.SetNamespace("")
	case want.GetNamespace() == "":
		want.SetNamespace(d.Namespace)
	case d.OnlyNamespace && want.GetNamespace() != d.Namespace:
		return refuse(o.Errorf("metadata.namespace", "its namespace is %s, and --namespace says %s: leave one of them out", want.GetNamespace(), d.Namespace))
	}

	live, after, err := d.dryRunAgainstLive(ctx, want, func(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return d.inSequence(ctx, &d.report, want, live, d.kubectlApply)
	})
	if err != nil && !isRefusal(err) {
		return o.Refusal(err)
	}
	// Our own check of the fields suggests what was meant. It also runs when no dry run could be made,
	// because the diff would otherwise show the value under a Secret's misspelt field.
	if err != nil || live == nil && after.GetUID() == "" {
		if fault := manifest.NewSchemas(clientgoscheme.Scheme).Check(o); fault != nil {
			return refuse(fault)
		}
	}
	if err != nil {
		return refuse(o.Refusal(err))
	}
	if tool := otherTool(live); tool != "" && !d.ServerSide {
		d.report.warn("%s applied some of the objects, and `kubectl apply` would not remove the fields that their files have dropped since; "+
			"if it applies server-side, pass --server-side --field-manager=%[1]s", tool)
	}

	r := &result{o, live, after}
	if earlier := d.byID[identityOf(want)]; earlier != nil {
		d.report.warn("%v", o.Errorf("", "it is also at %s, and the later one counts", earlier.source.Place()))
		*earlier = *r
		return nil
	}
	d.results, d.byID[identityOf(want)] = append(d.results, r), r
	return nil
}

// kubectlApply sends, as a dry run, the request that `kubectl apply` would.
func (d *comparison) kubectlApply(ctx context.Context, want, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	after := want.DeepCopy()
	if d.ServerSide {
		body, err := want.MarshalJSON()
		if err != nil {
			return nil, err
		}
		options := []client.PatchOption{client.DryRunAll, strict, client.FieldOwner(cmp.Or(d.FieldManager, "kubectl"))}
		if d.ForceConflicts {
			options = append(options, client.ForceOwnership)
		}
		return after, d.client.Patch(ctx, after, client.RawPatch(types.ApplyPatchType, body), options...)
	}

	manager := client.FieldOwner(cmp.Or(d.FieldManager, "kubectl-client-side-apply"))
	if err := recordApplied(after); err != nil {
		return nil, err
	}
	if live == nil {
		after.SetResourceVersion("")
		return after, d.client.Create(ctx, after, client.DryRunAll, strict, manager)
	}
	kind, patch, err := threeWayPatch(after, live)
	if err != nil || string(patch) == "{}" {
		return live, err
	}
	return after, d.client.Patch(ctx, after, client.RawPatch(kind, patch), client.DryRunAll, strict, manager)
}

// recordApplied adds the annotation in which kubectl keeps a copy of the file. It counts towards the limit on annotations.
func recordApplied(obj *unstructured.Unstructured) error {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "metadata", "annotations")
	annotations, isMap := value.(map[string]any)
	if value == nil {
		annotations = map[string]any{}
		obj.Object["metadata"].(map[string]any)["annotations"] = annotations // It has a name, so it has metadata.
	} else if !isMap {
		return objection{errors.New("metadata.annotations must be a map")}
	}
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	text, err := obj.MarshalJSON()
	annotations[corev1.LastAppliedConfigAnnotation] = string(text)
	return err
}

// threeWayPatch sets what the file has, and removes what only the last applied file had.
func threeWayPatch(want, live *unstructured.Unstructured) (kind types.PatchType, patch []byte, err error) {
	original := []byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation])
	modified, modifiedErr := want.MarshalJSON()
	current, currentErr := live.MarshalJSON()
	if err := errors.Join(modifiedErr, currentErr); err != nil {
		return "", nil, err
	}
	if gvk := want.GroupVersionKind(); ssa.IsBuiltin(gvk) {
		goType, _ := clientgoscheme.Scheme.New(gvk)
		var rules strategicpatch.PatchMetaFromStruct
		if rules, err = strategicpatch.NewPatchMetaFromStruct(goType); err == nil {
			patch, err = strategicpatch.CreateThreeWayMergePatch(original, modified, current, rules, true)
		}
		kind = types.StrategicMergePatchType
	} else {
		patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		kind = types.MergePatchType
	}
	if err != nil { // Its text quotes whole lists, which may hold secrets.
		return "", nil, objection{errors.New("kubectl cannot merge it with the live object: look for a list item with no name, or with the name of another")}
	}
	return kind, patch, nil
}

var deployTools = regexp.MustCompile(`^(kubectl|settle-dev|helm|helm-controller|kustomize-controller|argocd-controller)$`)

// otherTool names the field manager that has deployed an object without leaving kubectl's copy of the file, if one has.
func otherTool(live *unstructured.Unstructured) string {
	if live == nil || live.GetAnnotations()[corev1.LastAppliedConfigAnnotation] != "" {
		return ""
	}
	for _, e := range live.GetManagedFields() {
		if e.Subresource == "" && deployTools.MatchString(e.Manager) {
			return e.Manager
		}
	}
	return ""
}
