package main

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// fields is a transformer configuration. kustomize keeps its own type for that internal.
type fields struct {
	Images        []types.FieldSpec `json:"images"`
	Replicas      []types.FieldSpec `json:"replicas"`
	NameReference []reference       `json:"nameReference"`
}

type reference struct {
	resid.Gvk
	FieldSpecs []types.FieldSpec `json:"fieldSpecs"`
}

var (
	configMap = resid.Gvk{Version: "v1", Kind: "ConfigMap"}
	secret    = resid.Gvk{Version: "v1", Kind: "Secret"}
	claim     = resid.Gvk{Version: "v1", Kind: "PersistentVolumeClaim"}
	account   = resid.Gvk{Version: "v1", Kind: "ServiceAccount"}

	// targets has the kinds that a field names, by the word for the field, apart from those that say ConfigMap or Secret.
	targets = map[string][]resid.Gvk{
		"ignoreChangesTo": {configMap, secret}, "claim": {claim}, "claimName": {claim}, "serviceAccount": {account}, "serviceAccountName": {account},
		"priorityClassName": {{Group: "scheduling.k8s.io", Version: "v1", Kind: "PriorityClass"}},
		"className":         {{Group: "apps.settle.dev", Kind: "AppClass"}},
		"app":               {{Group: "apps.settle.dev", Kind: "MyApp"}},
		"secretFile":        nil,
	}
)

func targetsOf(path []string) []resid.Gvk {
	word := path[len(path)-1]
	if word == "name" {
		word = path[len(path)-2]
	}
	switch kinds, listed := targets[word]; {
	case listed:
		return kinds
	case strings.Contains(strings.ToLower(word), "configmap"):
		return []resid.Gvk{configMap}
	case strings.Contains(strings.ToLower(word), "secret"):
		return []resid.Gvk{secret}
	}
	return nil
}

func fieldsOf(kinds []kind, builtin spec.Definitions) (f fields) {
	for _, k := range kinds {
		at := func(path ...string) types.FieldSpec {
			return types.FieldSpec{Gvk: resid.Gvk{Group: k.Group, Kind: k.Kind}, Path: strings.Join(path, "/")}
		}
		if _, has := k.schema.Properties["spec"].Properties["replicas"]; has {
			f.Replicas = append(f.Replicas, at("spec", "replicas"))
			f.Replicas[len(f.Replicas)-1].CreateIfNotPresent = true
		}
		eachString([]string{"spec"}, k.schema.Properties["spec"], builtin, func(path []string) {
			// kustomize finds the images in any list that is called containers or initContainers, and would add a tagSuffix twice.
			if parent := path[len(path)-2]; path[len(path)-1] == "image" && (parent == "spec" || parent == "sidecars") {
				f.Images = append(f.Images, at(path...))
			}
			for _, target := range targetsOf(path) {
				i := slices.IndexFunc(f.NameReference, func(r reference) bool { return r.Gvk == target })
				if i < 0 {
					i, f.NameReference = len(f.NameReference), append(f.NameReference, reference{Gvk: target})
				}
				f.NameReference[i].FieldSpecs = append(f.NameReference[i].FieldSpecs, at(path...))
			}
		})
	}
	return f
}

// eachString visits the path of each string in a schema. As in kustomize, a path does not show the lists on it.
func eachString(path []string, s spec.Schema, builtin spec.Definitions, visit func(path []string)) {
	switch {
	case nameOf(s) != "":
		eachString(path, builtin[nameOf(s)], builtin, visit)
	case s.Items != nil:
		eachString(path, *s.Items.Schema, builtin, visit)
	case s.Type.Contains("string"):
		visit(path)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		eachString(append(slices.Clip(path), name), s.Properties[name], builtin, visit)
	}
}
