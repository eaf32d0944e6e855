package children

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// foldStringData moves a Secret's stringData into data. The server would do that too,
// but then no manager would own those keys, and one that is dropped later would stay.
func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	for key, value := range plain {
		if text, ok := value.(string); ok && unstructured.SetNestedField(secret, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) == nil {
			delete(plain, key)
		}
	}
	if len(plain) == 0 {
		delete(secret, "stringData")
	}
}

// withoutValues returns a Secret with only the keys of its data. Whoever can read a digest
// of the values can test guesses of them. A changed value is found by comparing it.
func withoutValues(secret map[string]any) map[string]any {
	data, _ := secret["data"].(map[string]any)
	secret = maps.Clone(secret)
	secret["data"] = slices.Sorted(maps.Keys(data))
	return secret
}

// dropZeros removes from a struct's JSON the zero fields that encoding/json
// writes although they are optional, such as a Service's "targetPort": 0.
func dropZeros(v reflect.Value, encoded any) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		if items, ok := encoded.([]any); ok && len(items) == v.Len() {
			for i, item := range items {
				dropZeros(v.Index(i), item)
			}
		}
	case reflect.Struct:
		fields, ok := encoded.(map[string]any)
		if !ok {
			return
		}
		for _, f := range jsonFieldsOf(v.Type()) {
			switch field, written := fields[f.name]; {
			case f.inline:
				dropZeros(v.Field(f.index), fields)
			case !written:
			case field == nil, f.optional && v.Field(f.index).IsZero():
				delete(fields, f.name)
			default:
				dropZeros(v.Field(f.index), field)
			}
		}
	}
}

// jsonField is what the tag of a struct's field says.
type jsonField struct {
	index            int
	name             string
	inline, optional bool
}

var jsonFields sync.Map // by the struct's reflect.Type

func jsonFieldsOf(t reflect.Type) (fields []jsonField) {
	if known, found := jsonFields.Load(t); found {
		return known.([]jsonField)
	}
	for field := range t.Fields() {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
			fields = append(fields, jsonField{field.Index[0], name, name == "" && field.Anonymous, strings.Contains(options, "omitempty")})
		}
	}
	jsonFields.Store(t, fields)
	return fields
}

// with returns a copy of m with one more entry. Callers share maps between objects.
func with(m map[string]string, key, value string) map[string]string {
	return labels.Merge(m, labels.Set{key: value})
}

func without(m map[string]string, keys ...string) map[string]string {
	m = labels.Merge(m, nil)
	for _, key := range keys {
		delete(m, key)
	}
	return m
}
