package ssa

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/lru"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// Schema holds the rules by which the API server merges objects of one kind.
type Schema struct {
	root typed.ParseableType
	// goType is an empty object of a built-in kind, and nil for a custom one.
	goType runtime.Object
	// shapes holds the latest results of ShapeOf by their outline. It is nil for a custom kind.
	shapes *lru.Cache
}

// Unknown stands in for a schema that the server does not publish. With it, every list counts as atomic.
var Unknown = Schema{root: typed.DeducedParseableType}

var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(clientgoscheme.Scheme)
})

// IsBuiltin reports whether client-go has a type and a schema for a kind.
// Its scheme alone does not say, since programs add their own kinds to that.
func IsBuiltin(gvk schema.GroupVersionKind) bool {
	goType, err := clientgoscheme.Scheme.New(gvk)
	return err == nil && strings.HasPrefix(reflect.TypeOf(goType).Elem().PkgPath(), "k8s.io/api/")
}

// Builtin returns the schema of a kind for which [IsBuiltin] is true.
func Builtin(gvk schema.GroupVersionKind) (Schema, error) {
	s, err := schemaIn(builtinTypes(), gvk)
	if err == nil {
		s.shapes = lru.New(MaxShapes)
		s.goType, err = clientgoscheme.Scheme.New(gvk)
	}
	return s, err
}

// FromOpenAPI returns the schema of a kind from the OpenAPI v3 definitions of its group and version.
func FromOpenAPI(definitions map[string]*spec.Schema, gvk schema.GroupVersionKind) (Schema, error) {
	converter, err := managedfields.NewTypeConverter(definitions, false)
	if err != nil {
		return Schema{}, fmt.Errorf("reading the schemas of %s: %w", gvk.GroupVersion(), err)
	}
	return schemaIn(converter, gvk)
}

func schemaIn(converter managedfields.TypeConverter, gvk schema.GroupVersionKind) (Schema, error) {
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(gvk)
	value, err := converter.ObjectToTyped(empty)
	if err != nil {
		return Schema{}, err
	}
	return Schema{root: typed.ParseableType{Schema: value.Schema(), TypeRef: value.TypeRef()}}, nil
}

// resolve returns the rules for a type. They are empty for a field that the schema lacks.
func (s Schema) resolve(ref smd.TypeRef) smd.Atom {
	if ref.NamedType == nil && ref.Inlined == (smd.Atom{}) {
		return smd.Atom{}
	}
	atom, _ := s.root.Schema.Resolve(ref)
	return atom
}

// fieldOf returns the rules for one key of a struct or map.
func fieldOf(m *smd.Map, name string) smd.StructField {
	if m == nil {
		return smd.StructField{}
	}
	if field, ok := m.FindField(name); ok {
		return field
	}
	return smd.StructField{Type: m.ElementType}
}

// isStruct tells a type with named fields from a map with free keys.
func isStruct(atom smd.Atom) bool { return atom.Map != nil && len(atom.Map.Fields) > 0 }

// respell passes an object through a Go type, which spells values as the server does and
// drops unknown fields. It returns the object as it is if the type cannot hold it.
func respell(fields map[string]any, goType runtime.Object) map[string]any {
	if _, raw := goType.(runtime.Unstructured); raw || goType == nil {
		return fields
	}
	obj := goType.DeepCopyObject()
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, obj) != nil {
		return fields
	}
	spelled, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return fields
	}
	return spelled
}

// pathsIn returns the path of every value in an object, and of every struct and list item above one.
func (s Schema) pathsIn(fields map[string]any) (*fieldpath.Set, error) {
	set, err := s.leavesIn(fields, typed.AllowDuplicates)
	if err != nil {
		return nil, err
	}
	return s.withStructs(set), nil
}

// leavesIn returns the paths that an apply of an object would own: those of its values and list items.
func (s Schema) leavesIn(fields map[string]any, opts ...typed.ValidationOptions) (*fieldpath.Set, error) {
	value, err := s.root.FromUnstructured(fields, opts...)
	if err != nil {
		return nil, err
	}
	return value.ToFieldSet()
}

// withStructs adds to a set the paths of the structs that hold its members.
func (s Schema) withStructs(set *fieldpath.Set) *fieldpath.Set {
	return set.EnsureNamedFieldsAreMembers(s.root.Schema, s.root.TypeRef)
}
