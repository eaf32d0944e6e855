package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle/internal/controller/bounds"
)

// form is the JSON type of a value, in the words of an error message.
type form string

const (
	anything  form = ""
	aMap      form = "a map"
	aList     form = "a list"
	aString   form = "text"
	integer   form = "a whole number"
	number    form = "a number"
	boolean   form = "true or false"
	intOrText form = "a whole number or text"
	quantity  form = "a quantity such as 500m or 128Mi"
)

// shape is what Go types and CRD schemas have in common.
type shape struct {
	form   form
	fields map[string]*shape
	// rest is the shape of a list's items, or of the map entries that are not in fields. A map
	// without it has no other entries.
	rest *shape
}

var (
	open        = &shape{}
	unmarshaler = reflect.TypeFor[json.Unmarshaler]()
)

func (s *Schemas) shapeOfType(t reflect.Type) *shape {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if known := s.types[t]; known != nil {
		return known
	}
	result := &shape{}
	s.types[t] = result // before its fields, since types may be recursive
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[resource.Quantity]():
		result.form = quantity
	case t == reflect.TypeFor[intstr.IntOrString]():
		result.form = intOrText
	case reflect.PointerTo(t).Implements(unmarshaler):
	case kind == reflect.String, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		result.form = aString
	case kind == reflect.Bool:
		result.form = boolean
	case kind >= reflect.Int && kind <= reflect.Uint64:
		result.form = integer
	case kind == reflect.Float32, kind == reflect.Float64:
		result.form = number
	case kind == reflect.Slice:
		result.form, result.rest = aList, s.shapeOfType(t.Elem())
	case kind == reflect.Map:
		result.form, result.rest = aMap, s.shapeOfType(t.Elem())
	case kind == reflect.Struct:
		result.form, result.fields = aMap, map[string]*shape{}
		for field := range t.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				maps.Copy(result.fields, s.shapeOfType(field.Type).fields)
			case name == "-" || !field.IsExported():
			case name == "":
				result.fields[field.Name] = s.shapeOfType(field.Type)
			default:
				result.fields[name] = s.shapeOfType(field.Type)
			}
		}
	}
	return result
}

var schemaForms = map[string]form{"object": aMap, "array": aList, "string": aString, "integer": integer, "number": number, "boolean": boolean}

func (s *Schemas) shapeOfSchema(props *apiextensionsv1.JSONSchemaProps, isResource bool) *shape {
	if props == nil {
		return open
	}
	result := &shape{form: schemaForms[props.Type]}
	switch {
	case props.XIntOrString:
		result.form = intOrText
	case result.form == aList:
		result.rest = open
		if props.Items != nil {
			result.rest = s.shapeOfSchema(props.Items.Schema, false)
		}
	case result.form == aMap:
		result.fields = make(map[string]*shape, len(props.Properties))
		for name, property := range props.Properties {
			result.fields[name] = s.shapeOfSchema(&property, false)
		}
		if isResource || props.XEmbeddedResource {
			maps.Copy(result.fields, s.shapeOfType(reflect.TypeFor[metav1.PartialObjectMetadata]()).fields)
		}
		if more := props.AdditionalProperties; more != nil && (more.Allows || more.Schema != nil) {
			result.rest = s.shapeOfSchema(more.Schema, false)
		} else if keep := props.XPreserveUnknownFields; keep != nil && *keep {
			result.rest = open
		}
	}
	return result
}

// fits reports whether a value is of the form. Null is: it leaves the field unset.
func (f form) fits(value any) bool {
	got := formOf(value)
	switch f {
	case number:
		return got == number || got == integer || value == nil
	case intOrText:
		return got == integer || got == aString || value == nil
	case quantity:
		if s, ok := value.(string); ok {
			if bounds.HugeQuantity(s) {
				return false
			}
			_, err := resource.ParseQuantity(strings.TrimSpace(s))
			return err == nil
		}
		return number.fits(value)
	}
	return f == anything || f == got || value == nil
}

func formOf(value any) form {
	switch value.(type) {
	case map[string]any:
		return aMap
	case []any:
		return aList
	case string:
		return aString
	case int64:
		return integer
	case float64:
		return number
	case bool:
		return boolean
	}
	return anything
}
