package render

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/settle-k8s/settle/internal/controller/bounds"
)

// explainPatch says why a podTemplate could not be merged or decoded. It never passes on
// the cause's own text, which can quote a whole container with the secrets in its env.
func explainPatch(patch map[string]any, cause error) error {
	for f := range patchFields(patch) {
		if want := wantedForm(f); want != "" {
			return fieldError(f.Path.String(), "it must be %s", want)
		}
		items, _ := f.Value.([]any)
		for i, item := range items {
			if m, isMap := item.(map[string]any); isMap && f.MergeKey != "" && m[f.MergeKey] == nil && m["$patch"] == nil {
				return fieldError(f.Path.Index(i).String(), "it has no %s, which the merge needs to tell the items apart", f.MergeKey)
			}
		}
	}
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(cause, &wrong) {
		return fieldError("spec.podTemplate", "%s has a value of the wrong type, or one that is out of range", wrong.Field)
	}
	return fieldError("spec.podTemplate", "it cannot be merged into the pod template: check its directives, such as $patch, and the types of its values")
}

// wantedForm returns what a value should have been, or "" if it sees nothing wrong.
func wantedForm(f bounds.Field) string {
	text, isText := f.Value.(string)
	_, isMap := f.Value.(map[string]any)
	_, isList := f.Value.([]any)
	switch kind := f.Type.Kind(); {
	case strings.Contains(f.Path.String(), ".$"): // A directive is no value.
	case f.IsQuantity() && isText:
		if _, err := resource.ParseQuantity(strings.TrimSpace(text)); err != nil {
			return "a quantity such as 500m or 128Mi"
		}
	case f.DecodesItself():
	case kind == reflect.String && !isText:
		return "text: put the value in quotes"
	case kind == reflect.Slice && !isList:
		return "a list"
	case (kind == reflect.Struct || kind == reflect.Map) && !isMap:
		return "a map"
	}
	return ""
}
