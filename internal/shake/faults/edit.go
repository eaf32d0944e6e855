package faults

import (
	"encoding/base64"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Drifted is the value that [Edit] writes.
const Drifted = "drifted"

// Edit changes one value that a controller is expected to repair, and reports whether it found one.
func Edit(obj *unstructured.Unstructured) bool {
	firstString := func(value string, path ...string) bool {
		found, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
		fields, _ := found.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if _, ok := fields[key].(string); ok {
				fields[key] = value
				return true
			}
		}
		return false
	}
	if immutable, _, _ := unstructured.NestedBool(obj.Object, "immutable"); immutable {
		return false
	}
	switch scenario.IDOf(obj).Kind {
	case "configmap":
		return firstString(Drifted, "data")
	case "secret":
		return firstString(base64.StdEncoding.EncodeToString([]byte(Drifted)), "data")
	case "service":
		return firstString(Drifted, "spec", "selector")
	case "deployment.apps", "statefulset.apps", "daemonset.apps", "replicaset.apps":
		// The replicas are left alone, since an autoscaler may own them.
		containers, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "template", "spec", "containers")
		containers.([]any)[0].(map[string]any)["image"] = Drifted
		return true
	}
	return !scheme.Scheme.Recognizes(obj.GroupVersionKind()) && firstString(Drifted, "spec")
}

const (
	// neighbourKey is that of a neighbour's label and annotation, and neighbourName that of its sidecar.
	neighbourKey  = "shake.settle.dev/neighbour"
	neighbourName = "neighbour"
)

var containersPath = []string{"spec", "template", "spec", "containers"}

// Addition returns what another manager applies to a child in the mode [Label] or [Sidecar]. It returns nil for a
// sidecar on a kind that cannot get one.
func Addition(mode string, child *unstructured.Unstructured) *unstructured.Unstructured {
	addition := &unstructured.Unstructured{}
	addition.SetGroupVersionKind(child.GroupVersionKind())
	addition.SetNamespace(child.GetNamespace())
	addition.SetName(child.GetName())
	if mode == Label {
		addition.SetLabels(map[string]string{neighbourKey: "true"})
		addition.SetAnnotations(map[string]string{neighbourKey: "true"})
		return addition
	}
	if !slices.Contains([]string{"deployment.apps", "statefulset.apps", "daemonset.apps"}, scenario.IDOf(child).Kind) {
		return nil
	}
	sidecar := map[string]any{"name": neighbourName, "image": "example.com/neighbour:1"}
	_ = unstructured.SetNestedSlice(addition.Object, []any{sidecar}, containersPath...) // The path is still empty.
	return addition
}

// LostAddition returns the field from which an [Addition] has gone, or "" if it is all there.
func LostAddition(mode string, child *unstructured.Unstructured) string {
	isSidecar := func(container map[string]any) bool { return container["name"] == neighbourName }
	switch {
	case mode == Sidecar && !slices.ContainsFunc(ready.Items(child.Object, containersPath...), isSidecar):
		return "spec.template.spec.containers"
	case mode == Label && child.GetLabels()[neighbourKey] == "":
		return "metadata.labels"
	case mode == Label && child.GetAnnotations()[neighbourKey] == "":
		return "metadata.annotations"
	}
	return ""
}

// Lookalike returns an object that shares only its name ([SameName]) or only its labels ([SameLabels]) with a
// child. It has the child's spec, since that is known to be valid.
func Lookalike(mode string, child *unstructured.Unstructured) *unstructured.Unstructured {
	obj := child.DeepCopy()
	delete(obj.Object, "metadata")
	obj.SetNamespace(child.GetNamespace())
	if obj.SetName(child.GetName()); mode == SameLabels {
		obj.SetName(neighbourName)
		obj.SetLabels(child.GetLabels())
	}
	return obj
}
