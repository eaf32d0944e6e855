package ready

import (
	"cmp"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Field returns the value at a path, or nil if it is not there.
func Field(fields map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	return value
}

// Text returns a scalar as text, and anything else as "".
func Text(fields map[string]any, path ...string) string {
	switch value := Field(fields, path...).(type) {
	case string:
		return value
	case bool, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// Number returns 0 for what is not a whole number. It also reads one that is stored as a string.
func Number(fields map[string]any, path ...string) int64 {
	n, _ := strconv.ParseInt(Text(fields, path...), 10, 64)
	return n
}

// Items returns the maps in a list.
func Items(fields map[string]any, path ...string) (items []map[string]any) {
	list, _ := Field(fields, path...).([]any)
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			items = append(items, item)
		}
	}
	return items
}

// ObservedGeneration returns the generation that the status is about, if it says. Argo Rollouts stores it as a string.
func ObservedGeneration(obj *unstructured.Unstructured) (generation int64, reported bool) {
	generation, err := strconv.ParseInt(Text(obj.Object, "status", "observedGeneration"), 10, 64)
	return generation, err == nil
}

// Observed judges a kind whose controller always reports the generation, by that alone.
func Observed(obj *unstructured.Unstructured) Verdict {
	if observed, _ := ObservedGeneration(obj); observed < obj.GetGeneration() {
		return behind
	}
	return Verdict{State: Ready}
}

// PausedBy returns the name of the field of the spec that tells the object's controller to leave it alone, or "".
func PausedBy(obj *unstructured.Unstructured) string {
	for _, name := range []string{"suspend", "paused"} {
		if Text(obj.Object, "spec", name) == "true" {
			return name
		}
	}
	return ""
}

// Condition is one of an object's conditions.
type Condition struct {
	Type, Status, Reason, Severity, Message string
	ObservedGeneration                      int64
}

// ParseCondition reads one item of a list of conditions.
func ParseCondition(fields map[string]any) Condition {
	return Condition{
		Type: Text(fields, "type"), Status: Text(fields, "status"), Reason: Text(fields, "reason"), Severity: Text(fields, "severity"),
		Message: Text(fields, "message"), ObservedGeneration: Number(fields, "observedGeneration"),
	}
}

// Stale reports whether the condition says that it is about an earlier generation.
func (c Condition) Stale(generation int64) bool {
	return c.ObservedGeneration > 0 && c.ObservedGeneration < generation
}

func (c Condition) explain() string { return cmp.Or(c.Message, c.Reason, c.Type+" is "+c.Status) }

// conditionOf returns the zero Condition if the object has none of this type.
func conditionOf(obj *unstructured.Unstructured, conditionType string) Condition {
	for _, item := range Items(obj.Object, "status", "conditions") {
		if item["type"] == conditionType {
			return ParseCondition(item)
		}
	}
	return Condition{}
}
