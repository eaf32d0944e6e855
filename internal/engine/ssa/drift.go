package ssa

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// Drift lists the fields of a live object that an apply would change.
type Drift []difference

type difference struct {
	path string
	live any
}

// Paths names the fields. Their values stay private, since they may be secret.
func (d Drift) Paths() []string {
	var paths []string
	for _, diff := range d {
		paths = append(paths, strings.TrimPrefix(diff.path, "."))
	}
	return paths
}

// Equal reports whether the same fields differ, with the same live values.
func (d Drift) Equal(other Drift) bool { return reflect.DeepEqual(d, other) }

// Compare finds drift as server-side apply would. Fields that want does not set are
// ignored, except inside a map or list that an apply replaces as a whole.
//
// goType is an empty object of the type that live was decoded into. It says how values
// are spelled there: 0.5 becomes "500m", and an empty list disappears.
func (s Schema) Compare(want, live map[string]any, goType runtime.Object) Drift {
	if s.goType != nil {
		goType = s.goType
	}
	c := comparison{Schema: s}
	c.value("", s.root.TypeRef, want, respell(want, goType), live, false)
	slices.SortFunc(c.drift, func(a, b difference) int { return strings.Compare(a.path, b.path) })
	return c.drift
}

// builtinDefaults are fields that the API server fills in inside atomic values of built-in
// kinds, whose schemas do not say so. Nil stands for any value.
var builtinDefaults = map[string]any{
	"apiVersion": nil, "kind": nil, "apiGroup": nil, "status": nil, "divisor": "0",
	"protocol": "TCP", "volumeMode": "Filesystem", "expirationSeconds": int64(3600),
}

type comparison struct {
	Schema
	drift Drift
}

// value compares one field. set is what we send, and want the same as the server would spell it.
func (c *comparison) value(path string, ref smd.TypeRef, set, want, have any, atomic bool) {
	atom := c.resolve(ref)
	differs := false
	switch want := want.(type) {
	case map[string]any:
		fields, ok := have.(map[string]any)
		// An empty struct can mean something, as in "emptyDir: {}".
		if differs = !ok && (len(want) > 0 || isStruct(atom)); !differs {
			sent, _ := set.(map[string]any)
			c.fields(path, atom, sent, want, fields, atomic)
		}
	case []any:
		sent, _ := set.([]any)
		items, _ := have.([]any)
		differs = len(sent) != len(want) || !c.items(path, atom.List, sent, want, items, atomic)
	case nil: // We send a zero, which the server drops.
		_, isMap := set.(map[string]any)
		_, isList := set.([]any)
		differs = !isZero(have) && set != nil && (!isMap && !isList || atomic ||
			isMap && atom.Map != nil && atom.Map.ElementRelationship == smd.Atomic ||
			isList && atom.List != nil && atom.List.ElementRelationship == smd.Atomic)
	default:
		differs = want != have && fmt.Sprint(want) != fmt.Sprint(have)
	}
	if differs {
		c.drift = append(c.drift, difference{path, have})
	}
}

func (c *comparison) fields(path string, atom smd.Atom, set, want, have map[string]any, atomic bool) {
	atomic = atomic || atom.Map != nil && atom.Map.ElementRelationship == smd.Atomic
	for name, sent := range set {
		c.value(path+"."+name, fieldOf(atom.Map, name).Type, sent, want[name], have[name], atomic)
	}
	if !atomic {
		return
	}
	for name, extra := range have {
		if _, sent := set[name]; !sent && (!isStruct(atom) || !c.isDefault(fieldOf(atom.Map, name), extra)) {
			c.drift = append(c.drift, difference{path + "." + name, extra})
		}
	}
}

// isDefault reports whether a field of a struct would have this value if nobody set it.
func (c *comparison) isDefault(field smd.StructField, value any) bool {
	if c.goType != nil {
		filled, known := builtinDefaults[field.Name]
		return isZero(value) || known && (filled == nil || filled == value)
	}
	if field.Default == nil {
		return isZero(value)
	}
	inner := comparison{Schema: c.Schema}
	inner.value("", field.Type, field.Default, field.Default, value, true)
	return len(inner.drift) == 0
}

// items reports whether the list has our items, in our order.
func (c *comparison) items(path string, list *smd.List, set, want, have []any, atomic bool) bool {
	if list == nil {
		list = &smd.List{}
	}
	if atomic || list.ElementRelationship != smd.Associative {
		if len(want) != len(have) {
			return false
		}
		for i := range want {
			c.value(fmt.Sprintf("%s[%d]", path, i), list.ElementType, set[i], want[i], have[i], true)
		}
		return true
	}
	for i, item := range want {
		at := slices.IndexFunc(have, func(other any) bool { return sameItem(list.Keys, item, other) })
		if at < 0 {
			return false
		}
		c.value(fmt.Sprintf("%s[%d]", path, i), list.ElementType, set[i], item, have[at], false)
		have = have[at+1:] // Order counts: an env var can refer to an earlier one.
	}
	return true
}

func sameItem(keys []string, want, have any) bool {
	a, isMap := want.(map[string]any)
	if !isMap {
		return reflect.DeepEqual(want, have)
	}
	b, _ := have.(map[string]any)
	// A key that we leave out, such as a port's protocol, is defaulted.
	return !slices.ContainsFunc(keys, func(key string) bool { return a[key] != nil && !reflect.DeepEqual(a[key], b[key]) })
}

func isZero(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case map[string]any:
		for _, field := range value {
			if !isZero(field) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return reflect.ValueOf(value).IsZero()
}
