package bounds

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Field is a JSON value that has not been decoded yet, with the Go type that it is meant for.
type Field struct {
	Path  *field.Path
	Value any
	Type  reflect.Type
	// MergeKey is the field by which a strategic merge matches the items of this list, if it does.
	MergeKey string
}

// DecodesItself reports a type, such as a quantity or a time, whose JSON does not follow its Go fields.
func (f Field) DecodesItself() bool {
	return reflect.PointerTo(f.Type).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// Fields yields the values inside a JSON value that t has a place for, in a fixed order.
func Fields(path *field.Path, value any, t reflect.Type) iter.Seq[Field] {
	return func(yield func(Field) bool) { walk(Field{Path: path, Value: value, Type: t}, yield) }
}

func walk(f Field, yield func(Field) bool) bool {
	if f.Value == nil {
		return true
	}
	for f.Type.Kind() == reflect.Pointer {
		f.Type = f.Type.Elem()
	}
	if !yield(f) {
		return false
	}
	if f.DecodesItself() {
		return true
	}
	entries, _ := f.Value.(map[string]any)
	switch f.Type.Kind() {
	case reflect.Slice:
		items, _ := f.Value.([]any)
		for i, item := range items {
			if !walk(Field{Path: f.Path.Index(i), Value: item, Type: f.Type.Elem()}, yield) {
				return false
			}
		}
	case reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !walk(Field{Path: f.Path.Child(key), Value: entries[key], Type: f.Type.Elem()}, yield) {
				return false
			}
		}
	case reflect.Struct:
		for member := range f.Type.Fields() {
			child := Field{Path: f.Path, Value: f.Value, Type: member.Type}
			if name := jsonName(member); name != "" {
				child = Field{f.Path.Child(name), entries[name], member.Type, member.Tag.Get("patchMergeKey")}
			} else if !member.Anonymous {
				continue
			}
			if !walk(child, yield) {
				return false
			}
		}
	}
	return true
}

func jsonName(member reflect.StructField) string {
	name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
	return name
}
