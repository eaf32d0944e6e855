package render

import (
	"iter"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/settle-k8s/settle/internal/controller/bounds"
)

// The time of a strategic merge grows with the square of a list's length: 2,000 items take
// under a second, and 10,000 take twelve. Each repeat of a container merges its lists again.
const (
	maxPatchItems = 2000
	maxRepeats    = 3
)

// listsOfLists are the lists whose items have lists of their own to merge.
var listsOfLists = []reflect.Type{reflect.TypeFor[[]corev1.Container](), reflect.TypeFor[[]corev1.EphemeralContainer](), reflect.TypeFor[[]corev1.Volume]()}

// checkPatchLimits refuses a podTemplate that would take too long to merge or to decode.
// The CRD's schema guards the quantities in all other fields.
func checkPatchLimits(patch map[string]any) error {
	if excess := bounds.Lists("spec.podTemplate", patch, maxPatchItems); excess != nil {
		return &FieldError{excess.Field, excess.Message}
	}
	for f := range patchFields(patch) {
		if f.IsHugeQuantity() {
			return fieldError(f.Path.String(), "it %s", bounds.QuantityLimit)
		}
		if !slices.Contains(listsOfLists, f.Type) {
			continue
		}
		seen := map[string]int{}
		for i, item := range mapsIn(f.Value) {
			name, _ := item["name"].(string)
			if seen[name]++; seen[name] > maxRepeats {
				return fieldError(f.Path.Index(i).String(), "its name is in the list more than %d times: give each item a name of its own", maxRepeats)
			}
		}
	}
	return nil
}

func patchFields(patch map[string]any) iter.Seq[bounds.Field] {
	return bounds.Fields(field.NewPath("spec", "podTemplate"), patch, reflect.TypeFor[corev1.PodTemplateSpec]())
}
