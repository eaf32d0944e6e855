// Package explore varies the spec of a custom resource. It derives edits from the CRD's schema, groups them into
// trials, orders those, and adds further trials by how the earlier ones ended. It sends no requests: package shake
// runs the trials, and package oracle judges them.
package explore

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// Risk says how likely an edit is to be refused or to break the workload, which would hide the other edits of its run.
type Risk int

// The risks, from the lowest.
const (
	Ordinary Risk = iota
	// Edge is a zero, empty or limit value.
	Edge
	// Bad is a value that Kubernetes refuses in a child or cannot run, or one that stops the controller's work.
	Bad
)

// firstItem is the element of a path that enters a list.
const firstItem = "[0]"

// Edit is one change to one field.
type Edit struct {
	Path []string
	// Variant tells the edits of a field apart.
	Variant string
	Risk    Risk
	// Value is nil if the edit removes the field.
	Value any
	// From, if set, is the value that the object is created with, in place of the step's.
	From any

	// parents has, for each element of Path, the map or list that holds it if the object has none.
	parents []any
	// class is the same for edits that probably end alike, and delay is lower for those that are more promising.
	class string
	delay int
}

// Field returns the path as text.
func (e Edit) Field() string {
	return strings.ReplaceAll(strings.Join(e.Path, "."), "."+firstItem, firstItem)
}

// Name identifies the edit among those of its object.
func (e Edit) Name() string { return e.Field() + "=" + e.Variant }

func (e Edit) String() string {
	value, _ := json.Marshal(e.Value) // The values are decoded JSON.
	from, _ := json.Marshal(e.From)
	switch {
	case e.Value == nil:
		return "removes " + e.Field()
	case e.From != nil:
		return fmt.Sprintf("changes %s from %s to %s", e.Field(), from, value)
	}
	return fmt.Sprintf("sets %s to %s", e.Field(), value)
}

// Mark returns a text that only this edit puts into the object, or "".
func (e Edit) Mark() string {
	if mark := markOf(e.Path); e.From == nil && e.Risk == Ordinary && strings.Contains(fmt.Sprint(e.Value), mark) {
		return mark
	}
	return ""
}

// shared returns how many elements the paths have in common at their start.
func (e Edit) shared(other Edit) (n int) {
	for n < min(len(e.Path), len(other.Path)) && e.Path[n] == other.Path[n] {
		n++
	}
	return n
}

// overlaps reports whether one edit could undo the other.
func (e Edit) overlaps(other Edit) bool { return e.shared(other) == min(len(e.Path), len(other.Path)) }

func (e Edit) overlapsAny(others []Edit) bool { return slices.ContainsFunc(others, e.overlaps) }

// put stores a copy of value at a path below node, and returns node.
func put(node any, path []string, parents []any, value any) any {
	if len(path) == 0 {
		return runtime.DeepCopyJSONValue(value)
	}
	if node == nil {
		node = runtime.DeepCopyJSONValue(parents[0])
	}
	switch node := node.(type) {
	case []any:
		if len(node) == 0 {
			node = []any{nil}
		}
		node[0] = put(node[0], path[1:], parents[1:], value)
		return node
	case map[string]any:
		node[path[0]] = put(node[path[0]], path[1:], parents[1:], value)
		// A server-side apply turns an object whose last field it removes into null, which the API server refuses.
		if inner, isMap := node[path[0]].(map[string]any); node[path[0]] == nil || value == nil && isMap && len(inner) == 0 {
			delete(node, path[0])
		}
	}
	return node
}
