package settle

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/applyconfigurations"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
)

// drift lists the fields that we set and that have another value on the live object.
type drift []difference

type difference struct {
	path string
	live any
}

// String names fields only: values may be secret.
func (d drift) String() string {
	var paths []string
	for _, diff := range d {
		paths = append(paths, strings.TrimPrefix(diff.path, "."))
	}
	return summarize(paths, 3)
}

// firstLooks leaves a core free after a start, when every child is compared once. With all
// cores busy, each goroutine on the way from an edit to its write would wait for a time slice.
var firstLooks = make(chan struct{}, max(1, goruntime.GOMAXPROCS(0)-1))

// compare is driftOf, except that it finds none if live differs from d just as the last match did.
func (p *Pass) compare(d *desired, last applied, live client.Object) (drift, error) {
	if last.matched == nil && p.status.observedGeneration(p.stored) == p.stored.GetGeneration() {
		firstLooks <- struct{}{}
		defer func() { <-firstLooks }()
	}
	if err := p.complete(d); err != nil {
		return nil, err
	}
	now, err := d.driftOf(live)
	if len(now) == 0 || last.hash != d.hash {
		return now, err
	}
	if tolerated, err := d.driftOf(whole(last.matched)); err != nil || reflect.DeepEqual(tolerated, now) {
		return nil, err
	}
	return now, nil
}

// driftOf compares as server-side apply would: fields that we do not set are
// ignored, except inside a map or list that an apply replaces whole.
func (d *desired) driftOf(live client.Object) (drift, error) {
	k := d.key.kind
	have, err := fieldsOf(k, live)
	if err != nil {
		return nil, fmt.Errorf("comparing %s: %w", d.key, err)
	}
	// A trip through the Go type spells values as the server does: 0.5 becomes
	// "500m", and an empty list disappears.
	spelled := d.Object
	if _, raw := k.empty.(runtime.Unstructured); !raw {
		typed := k.new()
		if runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, typed) == nil {
			if spelled, err = fieldsOf(k, typed); err != nil {
				return nil, fmt.Errorf("comparing %s: %w", d.key, err)
			}
		}
	}
	c := comparison{}
	var root schema.TypeRef
	c.schema, root = schemaOf(k)
	set := d.Object
	if k.gvk.Group == "" && k.gvk.Kind == "Secret" {
		set, spelled = foldStringData(set), foldStringData(spelled)
	}
	c.value("", root, set, spelled, have, false)
	slices.SortFunc(c.drift, func(a, b difference) int { return strings.Compare(a.path, b.path) })
	return c.drift, nil
}

var builtinTypes = sync.OnceValue(func() func(*kind) (*schema.Schema, schema.TypeRef) {
	converter := applyconfigurations.NewTypeConverter(clientgoscheme.Scheme)
	return func(k *kind) (*schema.Schema, schema.TypeRef) {
		empty := &unstructured.Unstructured{}
		empty.SetGroupVersionKind(k.gvk)
		typed, err := converter.ObjectToTyped(empty)
		if err != nil {
			return nil, schema.TypeRef{}
		}
		return typed.Schema(), typed.TypeRef()
	}
})

// schemaOf returns the merge rules of a built-in kind, or nil for a custom one.
func schemaOf(k *kind) (*schema.Schema, schema.TypeRef) {
	if !clientgoscheme.Scheme.Recognizes(k.gvk) {
		return nil, schema.TypeRef{}
	}
	return builtinTypes()(k)
}

// serverDefaults are fields that the API server fills in inside atomic values.
var serverDefaults = []string{"apiVersion", "kind", "apiGroup", "protocol", "divisor", "volumeMode", "status", "expirationSeconds"}

type comparison struct {
	schema *schema.Schema
	drift  drift
}

// value compares one field. set is what we send, and want the same as the server would spell it.
func (c *comparison) value(path string, ref schema.TypeRef, set, want, have any, atomic bool) {
	var atom schema.Atom
	if c.schema != nil && (ref.NamedType != nil || ref.Inlined != schema.Atom{}) {
		atom, _ = c.schema.Resolve(ref)
	}
	differs := false
	switch want := want.(type) {
	case map[string]any:
		fields, ok := have.(map[string]any)
		// An empty struct can mean something, as in "emptyDir: {}".
		if differs = !ok && (len(want) > 0 || atom.Map != nil && len(atom.Map.Fields) > 0); !differs {
			sent, _ := set.(map[string]any)
			c.fields(path, atom.Map, sent, want, fields, atomic)
		}
	case []any:
		sent, _ := set.([]any)
		items, _ := have.([]any)
		differs = len(sent) != len(want) || !c.items(path, atom.List, sent, want, items, atomic)
	case nil: // A zero that the server drops.
		_, isMap := set.(map[string]any)
		_, isList := set.([]any)
		differs = !isZero(have) && set != nil && (!isMap && !isList || atomic ||
			atom.Map != nil && atom.Map.ElementRelationship == schema.Atomic || atom.List != nil && atom.List.ElementRelationship == schema.Atomic)
	default:
		differs = want != have && fmt.Sprint(want) != fmt.Sprint(have)
	}
	if differs {
		c.drift = append(c.drift, difference{path, have})
	}
}

func (c *comparison) fields(path string, m *schema.Map, set, want, have map[string]any, atomic bool) {
	atomic = m != nil && (atomic || m.ElementRelationship == schema.Atomic)
	for name, sent := range set {
		var ref schema.TypeRef
		if m != nil {
			ref = m.ElementType
			if field, ok := m.FindField(name); ok {
				ref = field.Type
			}
		}
		c.value(path+"."+name, ref, sent, want[name], have[name], atomic)
	}
	if !atomic {
		return
	}
	isStruct := len(m.Fields) > 0
	for name, extra := range have {
		if _, sent := set[name]; !sent && (!isStruct || !isZero(extra) && !slices.Contains(serverDefaults, name)) {
			c.drift = append(c.drift, difference{path + "." + name, extra})
		}
	}
}

// items reports whether the list has our items, in our order.
func (c *comparison) items(path string, list *schema.List, set, want, have []any, atomic bool) bool {
	var ref schema.TypeRef
	var keys []string
	merged := false
	if list != nil {
		ref, keys, merged = list.ElementType, list.Keys, !atomic && list.ElementRelationship == schema.Associative
	} else if len(want) > 0 {
		// With no schema, items that have a name are taken to be merged by it.
		first, _ := want[0].(map[string]any)
		keys, merged = []string{"name"}, first["name"] != nil
	}
	if !merged {
		if len(want) != len(have) {
			return false
		}
		for i := range want {
			c.value(fmt.Sprintf("%s[%d]", path, i), ref, set[i], want[i], have[i], true)
		}
		return true
	}
	for i, item := range want {
		at := slices.IndexFunc(have, func(other any) bool { return sameItem(keys, item, other) })
		if at < 0 {
			return false
		}
		c.value(fmt.Sprintf("%s[%d]", path, i), ref, set[i], item, have[at], false)
		have = have[at+1:] // Order counts: an env var can refer to an earlier one.
	}
	return true
}

func sameItem(keys []string, want, have any) bool {
	a, isMap := want.(map[string]any)
	if !isMap {
		return reflect.DeepEqual(want, have)
	}
	b, _ := have.(map[string]any)
	// A key that we leave out, such as a port's protocol, is defaulted.
	return !slices.ContainsFunc(keys, func(key string) bool { return a[key] != nil && !reflect.DeepEqual(a[key], b[key]) })
}

func isZero(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case map[string]any:
		for _, field := range value {
			if !isZero(field) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return reflect.ValueOf(value).IsZero()
}

// foldStringData moves a Secret's stringData into data, as the server does.
func foldStringData(secret map[string]any) map[string]any {
	plain, _ := secret["stringData"].(map[string]any)
	if plain == nil {
		return secret
	}
	stored, _ := secret["data"].(map[string]any)
	data := map[string]any{}
	maps.Copy(data, stored)
	for key, value := range plain {
		data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
	}
	secret = maps.Clone(secret)
	delete(secret, "stringData")
	secret["data"] = data
	return secret
}
