// Package bounds finds input that would take too much time or memory to process:
// quantities with huge exponents, and very long lists. The controllers and the
// readers of files share it, so that they refuse the same things.
package bounds

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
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

// QuantityLimit says what [HugeQuantity] refuses, after the name of a field.
const QuantityLimit = "must be a quantity such as 500m or 128Mi, of at most 100 characters and with an exponent of at most 3 digits"

const maxQuantityLength = 100

var longExponent = regexp.MustCompile(`^[+-]?[0-9.]*[eE][+-]?0*[1-9][0-9]{3,}$`)

// HugeQuantity reports text that must not be parsed as a quantity. Kubernetes' parser
// works out every digit, which for 1e-999999999 takes hours and cannot be cancelled.
func HugeQuantity(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > maxQuantityLength || strings.ContainsAny(text, "eE") && longExponent.MatchString(text)
}

// IsQuantity reports whether the field is meant for a quantity.
func (f Field) IsQuantity() bool { return f.Type == reflect.TypeFor[resource.Quantity]() }

// IsHugeQuantity reports whether decoding the field would parse a [HugeQuantity].
func (f Field) IsHugeQuantity() bool {
	text, _ := f.Value.(string)
	return f.IsQuantity() && HugeQuantity(text)
}

// MaxItems is how many items all the lists of an app or a class may hold together.
const MaxItems = 20_000

// Excess says that the lists in a value hold too many items.
type Excess struct {
	// Field is the path of the longest list.
	Field   string
	Message string
}

// Lists returns nil if the lists in a typed or unstructured value, which is at path, hold at most limit items together.
func Lists(path string, value any, limit int) *Excess {
	c := count(reflect.ValueOf(value))
	if c.total <= limit {
		return nil
	}
	return &Excess{
		Field:   strings.TrimPrefix(path+c.path, "."),
		Message: fmt.Sprintf("it has %d items, and the lists in %s may have %d in all: move long data to a ConfigMap", c.longest, path, limit),
	}
}

// tally counts the items of lists. path leads to the longest one.
type tally struct {
	total, longest int
	path           string
}

func (t *tally) add(inner tally, step func() string) {
	t.total += inner.total
	if inner.longest > t.longest {
		t.longest, t.path = inner.longest, step()+inner.path
	}
}

func count(v reflect.Value) (t tally) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return count(v.Elem())
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return t
		}
		t.total, t.longest = v.Len(), v.Len()
		for i := range v.Len() {
			t.add(count(v.Index(i)), func() string { return fmt.Sprintf("[%d]", i) })
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			t.add(count(entry.Value()), func() string { return "." + entry.Key().String() })
		}
	case reflect.Struct:
		for i := range v.NumField() {
			t.add(count(v.Field(i)), func() string { return strings.TrimSuffix("."+jsonName(v.Type().Field(i)), ".") })
		}
	}
	return t
}
