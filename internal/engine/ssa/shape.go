package ssa

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// MaxShapes is how many shapes of one kind are remembered.
const MaxShapes = 128

// Shape is the paths of the fields in an object, without their values and without its reference to its parent.
// Equal shapes share their memory. The zero value is an unknown shape.
type Shape struct{ encoded unique.Handle[string] }

// ShapeOf returns the shape of what a controller applies. It is unknown if the API server would refuse to
// apply the object, since that has an unknown field or a list with a repeated key.
func (s Schema) ShapeOf(fields map[string]any, parent types.UID) Shape {
	if s.shapes == nil {
		return s.computeShape(fields, parent)
	}
	key := outline{s, parent}.of(s.root.TypeRef, fields, 0)
	if shape, found := s.shapes.Get(key); found {
		return shape.(Shape)
	}
	shape := s.computeShape(fields, parent)
	s.shapes.Add(key, shape)
	return shape
}

func (s Schema) computeShape(fields map[string]any, parent types.UID) Shape {
	paths, err := s.leavesIn(fields)
	if err != nil {
		return Shape{}
	}
	encoded, err := paths.RecursiveDifference(fieldpath.NewSet(ownerField(parent))).ToJSON()
	if err != nil {
		return Shape{}
	}
	return Shape{unique.Make(string(encoded))}
}

// Known reports whether s is not the zero value.
func (s Shape) Known() bool { return s != Shape{} }

// Covers reports whether s is known to have every path of an earlier shape.
func (s Shape) Covers(earlier Shape) bool {
	return s.Known() && earlier.Known() && (s == earlier || earlier.paths().Difference(s.paths()).Empty())
}

func (s Shape) paths() *fieldpath.Set {
	paths := fieldpath.NewSet()
	_ = paths.FromJSON(strings.NewReader(s.encoded.Value())) // ShapeOf has written it.
	return paths
}

// outline hashes all that a shape depends on: the names of the fields, the types of their values, and the keys of list items.
// Most children of one kind differ only in their other values, and hashing is much cheaper than computing the shape.
type outline struct {
	Schema
	parent types.UID
}

var (
	outlineSeed = maphash.MakeSeed()
	ownersPath  = extend(extend(0, "metadata"), "ownerReferences")
)

// extend returns the hash of a path with one more step.
func extend[T comparable](path uint64, step T) uint64 {
	return maphash.Comparable(outlineSeed, struct {
		path uint64
		step T
	}{path, step})
}

// of adds up the hashes of all paths in a value, so the order in which a map is visited does not matter.
func (o outline) of(ref smd.TypeRef, value any, path uint64) uint64 {
	sum := extend(path, reflect.TypeOf(value))
	switch value := value.(type) {
	case map[string]any:
		rules := o.resolve(ref).Map
		for name, field := range value {
			var ref smd.TypeRef
			if !isScalar(field) { // Looking a field up costs more than hashing it.
				ref = fieldOf(rules, name).Type
			}
			sum += o.of(ref, field, extend(path, name))
		}
	case []any:
		var rules smd.List
		if list := o.resolve(ref).List; list != nil {
			rules = *list
		}
		for i, item := range value {
			sum += o.of(rules.ElementType, item, extend(extend(path, i), o.keyOf(rules, item, path)))
		}
	}
	return sum
}

// keyOf returns what tells an item from the others in its list, or "" if the shape does not hold that.
func (o outline) keyOf(list smd.List, item any, path uint64) (key string) {
	fields, _ := item.(map[string]any)
	switch {
	case list.ElementRelationship != smd.Associative, path == ownersPath && fields["uid"] == string(o.parent):
		return ""
	case len(list.Keys) == 0:
		return fmt.Sprintf("%#v", item)
	}
	for _, name := range list.Keys {
		key += fmt.Sprintf("%#v,", fields[name])
	}
	return key
}

func isScalar(value any) bool {
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	return !isMap && !isList
}
