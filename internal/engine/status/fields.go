package status

import (
	"encoding/json"
	"fmt"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Fields reaches into a kind's status by reflection, so that API packages
// need no methods and no import of the library.
type Fields struct{ status, conditionsField, generationField []int }

// FindFields says what is missing if a kind's status lacks the fields that the library needs.
func FindFields(obj client.Object) (Fields, error) {
	if status, ok := reflect.TypeOf(obj).Elem().FieldByName("Status"); ok && status.Type.Kind() == reflect.Struct {
		conditions, _ := status.Type.FieldByName("Conditions")
		generation, _ := status.Type.FieldByName("ObservedGeneration")
		if conditions.Type == reflect.TypeFor[[]metav1.Condition]() &&
			(generation.Type == reflect.TypeFor[int64]() || generation.Type == reflect.TypeFor[*int64]()) {
			return Fields{status.Index, conditions.Index, generation.Index}, nil
		}
	}
	return Fields{}, fmt.Errorf(`%T needs a Status struct with the fields "Conditions []metav1.Condition" and "ObservedGeneration int64"`, obj)
}

func (f Fields) of(obj client.Object) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByIndex(f.status)
}

// Equal reports whether two objects have the same status.
func (f Fields) Equal(a, b client.Object) bool {
	return equality.Semantic.DeepEqual(f.of(a).Addr().Interface(), f.of(b).Addr().Interface())
}

// Patch returns a merge patch from one status to another. The API server refuses it unless it has the version of before.
func (f Fields) Patch(before, after client.Object) ([]byte, error) {
	to, err := json.Marshal(map[string]any{
		"metadata": map[string]string{"resourceVersion": before.GetResourceVersion()}, "status": f.of(after).Addr().Interface(),
	})
	// A missing status decodes to zero values. A patch against those would leave out the fields that are
	// still empty, which the CRD may require.
	if err != nil || f.of(before).IsZero() {
		return to, err
	}
	from, err := json.Marshal(map[string]any{"status": f.of(before).Addr().Interface()})
	if err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(from, to)
}

// Conditions returns a pointer to the conditions of obj.
func (f Fields) Conditions(obj client.Object) *[]metav1.Condition {
	return f.of(obj).FieldByIndex(f.conditionsField).Addr().Interface().(*[]metav1.Condition)
}

// HasOtherVerdict reports whether obj has a Ready condition that an earlier version of it lacks.
func (f Fields) HasOtherVerdict(obj, earlier client.Object) bool {
	ready := meta.FindStatusCondition(*f.Conditions(obj), ConditionReady)
	return ready != nil && !equality.Semantic.DeepEqual(ready, meta.FindStatusCondition(*f.Conditions(earlier), ConditionReady))
}

// ObservedGeneration returns 0 if the field is not set.
func (f Fields) ObservedGeneration(obj client.Object) int64 {
	if v := reflect.Indirect(f.of(obj).FieldByIndex(f.generationField)); v.IsValid() {
		return v.Int()
	}
	return 0
}

func (f Fields) setObservedGeneration(obj client.Object, generation int64) {
	if v := f.of(obj).FieldByIndex(f.generationField); v.Kind() == reflect.Pointer {
		v.Set(reflect.ValueOf(&generation))
	} else {
		v.SetInt(generation)
	}
}

// Change is what a reconcile does to a status.
type Change struct {
	// Before is the object as the controller was given it, and After as the controller has left it.
	Before, After client.Object
	Verdict       Verdict
	// Declared are the controller's own condition types, and Conditions are those of them that it has set.
	Declared   []string
	Conditions []metav1.Condition
}

// Merge makes the change in target, which after a conflict is newer than c.Before.
// So it takes only the fields that the controller has changed.
func (f Fields) Merge(target client.Object, c Change) {
	from, was, to := f.of(c.After.DeepCopyObject().(client.Object)), f.of(c.Before), f.of(target)
	stored := *f.Conditions(target)
	for i := range from.NumField() {
		if to.Field(i).CanSet() && !equality.Semantic.DeepEqual(from.Field(i).Interface(), was.Field(i).Interface()) {
			to.Field(i).Set(from.Field(i))
		}
	}
	generation := f.ObservedGeneration(c.Before)
	if c.Verdict.State != StatePaused {
		generation = c.After.GetGeneration()
		f.setObservedGeneration(target, generation)
	}
	*f.Conditions(target) = mergeConditions(stored, c.Declared, append(c.Verdict.conditions(), c.Conditions...), generation)
}
