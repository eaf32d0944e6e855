package ssa

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// maxTrials bounds the dry runs that one refusal can cause.
const maxTrials = 32

// resolveClashes looks for fields that are not ours and cannot stand beside ours, as a TCP
// probe cannot beside an HTTP one. It tries them one at a time, and takes a field only if
// the server has fewer objections without it. It reports whether none is left in the end.
func (c Child) resolveClashes(o owners, wanted *fieldpath.Set, refusal error, server DryRun) (owners, bool, error) {
	for trials := 0; refusal != nil; {
		progress := false
		for _, suspect := range c.suspects(o, wanted, refusal) {
			if trials++; trials > maxTrials {
				return o, false, nil
			}
			without := o.takeAll(suspect)
			before, after, err := c.preview(without)
			if err != nil {
				continue
			}
			answer := server.Update(before, after)
			if !answered(answer) {
				return o, false, answer
			}
			if left := len(fieldCauses(answer)); answer == nil || left > 0 && left < len(fieldCauses(refusal)) {
				o, refusal, progress = without, answer, true
				break
			}
		}
		if !progress {
			return o, false, nil
		}
	}
	return o, true, nil
}

// suspects returns, for each field that may be the cause of a refusal, its path and all below it.
func (c Child) suspects(o owners, wanted *fieldpath.Set, refusal error) []*fieldpath.Set {
	before, after, err := c.preview(o)
	if err != nil {
		return nil
	}
	s := search{schema: c.Schema, merged: after.Object, wanted: wanted, owned: c.Schema.withStructs(o.ours.paths)}
	if s.all, err = c.Schema.pathsIn(after.Object); err != nil {
		return nil
	}
	if s.live, err = c.Schema.pathsIn(before.Object); err != nil {
		return nil
	}
	for _, cause := range fieldCauses(refusal) {
		s.examine(cause)
	}
	return s.found
}

// search collects the suspects in the object that an apply would give.
type search struct {
	schema Schema
	merged map[string]any
	// These are the paths in merged, in the live object, in what we apply, and in our entry of managedFields.
	all, live, wanted, owned *fieldpath.Set
	found                    []*fieldpath.Set
}

// node is a value in the merged object, with the keys and indexes that lead to it.
type node struct {
	steps []string
	value any
	atom  smd.Atom
}

// examine adds the suspects for one cause. A complaint about a value, such as a request above
// its limit, has none: that is most likely a mistake in the spec, and another manager's
// field must not go for it. Nor has a complaint about someone else's list item, such as a sidecar.
func (s *search) examine(cause metav1.StatusCause) {
	steps := pathSteps.FindAllString(cause.Field, -1)
	trail := s.follow(steps)
	if len(trail) == 1 || steps[0] == "metadata" {
		return
	}
	for i, n := range trail[1:] {
		if list, isItem := trail[i].value.([]any); isItem && i+2 == len(steps) {
			s.addTwins(trail[i], list, n, steps[i+1])
		}
		below := s.below(n)
		if !below.Intersection(s.wanted).Empty() {
			continue
		}
		if _, isItem := trail[i].value.([]any); isItem {
			return
		}
		if isStruct(n.atom) && !below.Intersection(s.owned).Empty() {
			// We have dropped this struct, and what another manager has set in it cannot stand alone.
			s.add(n)
			return
		}
	}
	if len(trail) <= len(steps) {
		return // The cause names a field that is not there.
	}

	named, parent := trail[len(trail)-1], trail[len(trail)-2]
	if cause.Type == metav1.CauseType(field.ErrorTypeForbidden) {
		s.add(named)
		s.addFieldsOf(parent)
	} else if cause.Type == metav1.CauseType(field.ErrorTypeInvalid) && isStruct(named.atom) {
		// A complaint about a whole struct is about which fields are set together.
		for _, n := range []node{named, parent} {
			if addsField := !s.below(n).Intersection(s.wanted).Difference(s.live).Empty(); addsField {
				s.addFieldsOf(n)
			}
		}
	}
}

// addTwins adds the items of a list that have the same value as one of ours in a field that must be unique.
func (s *search) addTwins(list node, items []any, named node, key string) {
	valueIn := func(item any) any { fields, _ := item.(map[string]any); return fields[key] }
	var twins []node
	for i, item := range items {
		if reflect.DeepEqual(valueIn(item), valueIn(named.value)) {
			twins = append(twins, s.child(list, strconv.Itoa(i)))
		}
	}
	if slices.ContainsFunc(twins, func(n node) bool { return !s.below(n).Intersection(s.wanted).Empty() }) {
		for _, twin := range twins {
			s.add(twin)
		}
	}
}

// addFieldsOf adds the fields of a struct, apart from lists, whose items stand for themselves.
func (s *search) addFieldsOf(n node) {
	if fields, _ := n.value.(map[string]any); isStruct(n.atom) && len(n.steps) > 0 {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if _, isList := fields[name].([]any); !isList {
				s.add(s.child(n, name))
			}
		}
	}
}

// add makes a value a suspect, unless we want some of it.
func (s *search) add(n node) {
	below := s.below(n)
	if !below.Empty() && below.Intersection(s.wanted).Empty() && !slices.ContainsFunc(s.found, below.Equals) {
		s.found = append(s.found, below)
	}
}

// pathSteps splits "spec.containers[0].env" into its names and indexes.
var pathSteps = regexp.MustCompile(`[^.\[\]]+`)

// follow returns the root and each value on a path, as far as the object goes.
func (s *search) follow(steps []string) []node {
	trail := []node{{value: s.merged, atom: s.schema.resolve(s.schema.root.TypeRef)}}
	for _, step := range steps {
		next := s.child(trail[len(trail)-1], step)
		if next.value == nil {
			break
		}
		trail = append(trail, next)
	}
	return trail
}

func (s *search) child(n node, step string) node {
	child := node{steps: append(slices.Clone(n.steps), step)}
	switch value := n.value.(type) {
	case map[string]any:
		child.value, child.atom = value[step], s.schema.resolve(fieldOf(n.atom.Map, step).Type)
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(value) && n.atom.List != nil {
			child.value, child.atom = value[i], s.schema.resolve(n.atom.List.ElementType)
		}
	}
	return child
}

// below returns the paths that go when a value is removed. Inside an atomic value there are none.
func (s *search) below(n node) *fieldpath.Set {
	rest, err := s.schema.pathsIn(remove(runtime.DeepCopyJSON(s.merged), n.steps).(map[string]any))
	if err != nil {
		return fieldpath.NewSet()
	}
	return s.all.Difference(rest)
}

// remove returns a value without what lies at a path in it. The path must exist.
func remove(value any, steps []string) any {
	if len(steps) == 0 {
		return map[string]any{}
	}
	if fields, ok := value.(map[string]any); ok {
		if len(steps) == 1 {
			delete(fields, steps[0])
		} else {
			fields[steps[0]] = remove(fields[steps[0]], steps[1:])
		}
		return fields
	}
	items := value.([]any)
	i, _ := strconv.Atoi(steps[0])
	if len(steps) == 1 {
		return slices.Delete(items, i, i+1)
	}
	items[i] = remove(items[i], steps[1:])
	return items
}
