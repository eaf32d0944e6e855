package ssa

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// A pod template names its account in two fields, and the API server fills in each from the other. So an
// apply that drops only the one that it owns changes nothing.
const accountName, accountAlias = "serviceAccountName", "serviceAccount"

// podTemplates are the places of a pod's spec in the built-in kinds.
var podTemplates = [][]string{{"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}, {"template", "spec"}}

// DropsAccount reports whether live has a pod template with an account that want leaves out.
func DropsAccount(want, live map[string]any) bool { return droppedAccount(want, live) != nil }

// droppedAccount returns the place of that template's spec, or nil.
func droppedAccount(want, live map[string]any) []string {
	for _, pod := range podTemplates {
		text := func(obj map[string]any, field string) string {
			value, _, _ := unstructured.NestedString(obj, append(slices.Clip(pod), field)...)
			return value
		}
		if name := text(live, accountName); name != "" && name == text(live, accountAlias) && text(want, accountName)+text(want, accountAlias) == "" {
			return pod
		}
	}
	return nil
}

// takeAccount makes both fields of an account ours if we have set it and no longer send it, so that the apply removes it.
func (c Child) takeAccount(o owners) owners {
	pod := droppedAccount(c.Want.Object, c.Live.Object)
	if pod == nil {
		return o
	}
	pathOf := func(field string) (path fieldpath.Path) {
		for _, name := range append(slices.Clip(pod), field) {
			path = append(path, fieldpath.FieldNameElement(name))
		}
		return path
	}
	name, alias := pathOf(accountName), pathOf(accountAlias)
	if !o.ours.paths.Has(name) && !o.ours.paths.Has(alias) {
		return o
	}
	// The name is only shared, so it stays if another manager wants it too.
	o.ours.paths = o.ours.paths.Union(fieldpath.NewSet(name))
	return o.takeAll(fieldpath.NewSet(alias))
}
