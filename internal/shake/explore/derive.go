package explore

import (
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// maxDepth bounds the length of a path. A schema has no cycles, but one that embeds pod templates is deep.
const maxDepth = 12

type schema = apiextensionsv1.JSONSchemaProps

// field is one place in an object.
type field struct {
	*schema
	path    []string
	parents []any
	// value is nil if the object lacks the field.
	value    any
	required bool
}

// name returns that of the field, or of the list whose item it is.
func (f field) name() string {
	for _, name := range slices.Backward(f.path) {
		if name != firstItem {
			return name
		}
	}
	return ""
}

func (f field) property(name string) field {
	fields, _ := f.value.(map[string]any)
	return field{
		schema: new(f.Properties[name]), path: append(slices.Clip(f.path), name), parents: slices.Clip(f.parents),
		value: fields[name], required: slices.Contains(f.Required, name),
	}
}

func (f field) item() field {
	item := field{schema: f.Items.Schema, path: append(slices.Clip(f.path), firstItem), parents: append(slices.Clip(f.parents), []any{}), required: true}
	if list, _ := f.value.([]any); len(list) > 0 {
		item.value = list[0]
	}
	return item
}

// Derive returns the edits of an object, in an order that depends only on its arguments.
func Derive(root *apiextensionsv1.JSONSchemaProps, object map[string]any) []Edit {
	var d deriver
	for _, name := range slices.Sorted(maps.Keys(root.Properties)) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, name) {
			d.visit(field{schema: root, value: object, parents: []any{nil}}.property(name))
		}
	}
	return d.edits
}

type deriver struct{ edits []Edit }

// add leaves out an edit that would change nothing.
func (d *deriver) add(f field, variant string, from any, to sample) {
	if reflect.DeepEqual(to.value, f.value) && from == nil || from != nil && reflect.DeepEqual(to.value, from) {
		return
	}
	e := Edit{Path: f.path, Variant: variant, Risk: to.risk, Value: to.value, From: from, parents: f.parents, class: to.class + "=" + variant, delay: len(f.path) + to.delay}
	if from != nil && to.risk == Ordinary {
		e.delay += 2 // It needs one more run, for the object that it starts from.
	}
	d.edits = append(d.edits, e)
}

func (d *deriver) visit(f field) {
	if len(f.path) > maxDepth {
		return
	}
	if f.value != nil && !f.required && len(f.path) > 1 {
		d.add(f, "remove", nil, sample{risk: Edge, class: f.name(), delay: -2})
	}
	s := samplesOf(f)
	switch {
	case f.Type == "array" && f.Items != nil && f.Items.Schema != nil:
		d.visitList(f)
	case f.AdditionalProperties != nil && f.AdditionalProperties.Schema != nil && !s.whole:
		d.visitMap(f, s)
	case len(f.Properties) > 0 && !s.whole:
		d.visitProperties(f, s)
	default:
		d.visitValue(f, s)
	}
}

func (d *deriver) visitProperties(f field, s samples) {
	if len(s.good) > 0 {
		f.parents = append(slices.Clip(f.parents), s.good[0].value)
	} else {
		f.parents = append(slices.Clip(f.parents), map[string]any{})
	}
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		if s.only == nil || slices.Contains(s.only, name) {
			d.visit(f.property(name))
		}
	}
}

func (d *deriver) visitValue(f field, s samples) {
	for i, good := range s.good {
		switch {
		case i == 0:
			d.add(f, "set", nil, good)
		case i == 1 && f.value == nil:
			d.add(f, "change", s.good[0].value, good)
		}
	}
	for _, other := range s.others {
		var from any
		if s.fixed && f.value == nil {
			from = s.good[0].value
		}
		d.add(f, other.name, from, other)
	}
}

func (d *deriver) visitList(f field) {
	list, _ := f.value.([]any)
	with := func(like sample, items ...any) sample {
		like.value = append(slices.Clone(list), items...)
		return like
	}
	item := f.item()
	s := samplesOf(item)
	if len(s.good) > 0 {
		d.add(f, "add", nil, with(s.good[0], s.good[0].value))
	}
	if len(s.good) > 1 {
		first, second := s.good[0], s.good[1]
		both := with(first, first.value, second.value).value
		d.add(f, "remove-item", both, with(first, second.value))
		d.add(f, "reorder", both, with(first, second.value, first.value))
	}
	if len(list) > 0 {
		d.add(f, "empty", nil, sample{value: []any{}, risk: Edge, class: "list"})
	}
	for _, other := range s.others {
		d.add(f, other.name, nil, with(other, other.value))
	}
	// Of Kubernetes' own types, the samples are enough unless the object has such an item already.
	if len(item.Properties) > 0 && !s.whole && (s.only == nil || item.value != nil) && len(item.path) < maxDepth {
		d.visitProperties(item, s)
	}
}

func (d *deriver) visitMap(f field, s samples) {
	with := func(like sample, more ...any) sample {
		merged := map[string]any{}
		for _, entries := range append([]any{f.value}, more...) {
			entries, _ := entries.(map[string]any)
			maps.Copy(merged, entries)
		}
		like.value = merged
		return like
	}
	if len(s.good) > 0 {
		d.add(f, "add", nil, with(s.good[0], s.good[0].value))
	}
	if len(s.good) > 1 {
		first, second := s.good[0], s.good[1]
		d.add(f, "remove-key", with(first, first.value, second.value).value, with(first, second.value))
	}
	for _, other := range s.others {
		d.add(f, other.name, nil, with(other, other.value))
	}
}
