// Package reference finds the objects that a spec names, by the conventions that most APIs follow.
package reference

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle-k8s/settle/internal/kube"
)

// Reference is one mention of another object.
type Reference struct {
	Kind            kube.Kind
	Namespace, Name string
	// Keys are the entries of a ConfigMap or Secret that are used by name.
	Keys     []string
	Optional bool
}

// byField gives the kind for fields whose name does not end in it.
var byField = map[string]schema.GroupKind{
	"claim":   {Kind: "PersistentVolumeClaim"},
	"backend": {Kind: "Service"},
	"parent":  {Group: "gateway.networking.k8s.io", Kind: "Gateway"},
}

// named are the kinds that a field may name with no Ref in its own name, as in secretName or configMap.
// For other kinds such a field is as likely to be a setting, or the name of something to make.
var named = []string{"Secret", "ConfigMap", "PersistentVolumeClaim", "ServiceAccount"}

// In returns the references in an object's spec, in a stable order.
func In(u *unstructured.Unstructured, kinds kube.Kinds) []Reference {
	f := &finder{from: u, group: u.GroupVersionKind().Group, kinds: kinds}
	f.walk("spec", u.Object["spec"])
	return f.found
}

type finder struct {
	from  *unstructured.Unstructured
	group string
	kinds kube.Kinds
	found []Reference
}

func (f *finder) walk(field string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			f.walk(field, item)
		}
	case string:
		f.consider(field, map[string]any{"name": value})
	case map[string]any:
		// Labels and schemas hold anything, and a volume's claimRef points back at its user.
		if slices.Contains([]string{"metadata", "selector", "openAPIV3Schema", "claimRef", "resourceClaims"}, field) || f.consider(field, value) {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			f.walk(key, value[key])
		}
	}
}

// consider records the field if it is a reference.
func (f *finder) consider(field string, value map[string]any) bool {
	get := func(key string) string { s, _ := value[key].(string); return s }
	name := cmp.Or(get("name"), get("secretName"), get("claimName"))
	if name == "" || strings.ContainsAny(name, "/%{$ ") {
		return false
	}
	stem, explicit := strings.CutSuffix(strings.TrimSuffix(field, "s"), "Ref")
	stem = strings.TrimSuffix(strings.TrimSuffix(stem, "Name"), "Key")

	kind, ok := f.kindOfField(stem)
	if declared := get("kind"); explicit && declared != "" {
		group := cmp.Or(get("apiGroup"), get("group"), schema.FromAPIVersionAndKind(get("apiVersion"), "").Group)
		kind, ok = f.kindNamed(declared, group)
	}
	if !ok || field == "claims" {
		return false
	}
	isClass := strings.HasSuffix(kind.Kind, "Class") && strings.HasSuffix(field, "Name")
	isBackend := field == "service" && f.from.GetKind() == "Ingress"
	if !explicit && !isClass && !isBackend && !slices.Contains(named, kind.Kind) {
		return false
	}

	r := Reference{Kind: kind, Name: name, Optional: value["optional"] == true || field == "imagePullSecrets"}
	if kind.Namespaced {
		r.Namespace = cmp.Or(get("namespace"), f.from.GetNamespace())
	}
	items, _ := value["items"].([]any)
	for _, item := range append(slices.Clone(items), value) {
		fields, _ := item.(map[string]any)
		if key, _ := fields["key"].(string); key != "" {
			r.Keys = append(r.Keys, key)
		}
	}
	if !kind.Namespaced || r.Namespace != "" {
		f.found = append(f.found, r)
	}
	return true
}

// kindOfField finds the kind that the longest run of a field's last words names: tlsSecret, speaker.
func (f *finder) kindOfField(stem string) (kube.Kind, bool) {
	if kind, ok := byField[stem]; ok {
		return f.kinds.Preferred(kind)
	}
	if stem == "class" {
		return f.kinds.Find(func(k kube.Kind) bool { return k.Group == f.group && strings.HasSuffix(k.Kind, "Class") })
	}
	for i, r := range stem {
		if i == 0 || unicode.IsUpper(r) {
			if kind, ok := f.kindNamed(stem[i:], ""); ok {
				return kind, true
			}
		}
	}
	return kube.Kind{}, false
}

// kindNamed prefers the given group, then the referrer's own, then the server's order.
func (f *finder) kindNamed(name, group string) (kube.Kind, bool) {
	kind, ok := f.kinds.Find(func(k kube.Kind) bool { return k.Group == cmp.Or(group, f.group) && strings.EqualFold(k.Kind, name) })
	if ok || group != "" {
		return kind, ok
	}
	return f.kinds.Find(func(k kube.Kind) bool { return strings.EqualFold(k.Kind, name) })
}
