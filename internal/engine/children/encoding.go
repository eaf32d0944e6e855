package children

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"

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
		for field, value := range v.Fields() {
			switch name, options, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case !field.IsExported():
			case name == "" && field.Anonymous:
				dropZeros(value, fields)
			case fields[name] == nil, value.IsZero() && strings.Contains(options, "omitempty"):
				delete(fields, name)
			default:
				dropZeros(value, fields[name])
			}
		}
	}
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
