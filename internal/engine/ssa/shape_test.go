package ssa

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

func TestARememberedShapeIsTheOneThatWouldBeComputed(t *testing.T) {
	schema, err := Builtin(appsv1.SchemeGroupVersion.WithKind("Deployment"))
	if err != nil {
		t.Fatal(err)
	}
	type object = map[string]any
	// "uid" is also a parent's UID, and the number is of the wrong type in most places.
	values := rapid.SampledFrom([]any{"a", "b", "uid", "1", int64(1), int64(2), nil})
	item := func(names ...string) *rapid.Generator[any] {
		return rapid.MapOf(rapid.SampledFrom(names), values).AsAny()
	}
	list := func(items *rapid.Generator[any]) *rapid.Generator[any] { return rapid.SliceOfN(items, 0, 2).AsAny() }
	metadata := func(name string) func(any) object {
		return func(v any) object { return object{"metadata": object{name: v}} }
	}
	template := func(fields object) object { return object{"spec": object{"template": fields}} }
	container := func(name string) func(any) object {
		return func(v any) object {
			return template(object{"spec": object{"containers": []any{object{"name": "app", name: v}}}})
		}
	}
	fields := []*rapid.Generator[object]{
		rapid.Map(item("a", "b"), metadata("labels")),
		rapid.Map(list(values), metadata("finalizers")),
		rapid.Map(list(item("uid", "name")), metadata("ownerReferences")),
		rapid.Map(list(item("uid")), func(v any) object { return template(metadata("ownerReferences")(v)) }),
		rapid.Map(list(item("name", "value", "unknown")), container("env")),
		rapid.Map(list(item("containerPort", "protocol")), container("ports")),
		rapid.Map(list(values), container("args")),
	}
	rapid.Check(t, func(t *rapid.T) {
		// The objects of one run differ in one field, so that many of them are nearly alike.
		objects := rapid.SampledFrom(fields).Draw(t, "field")
		for range 50 {
			obj, parent := objects.Draw(t, "object"), rapid.SampledFrom([]types.UID{"uid", "a"}).Draw(t, "parent")
			if got, want := schema.ShapeOf(obj, parent), schema.computeShape(obj, parent); got != want {
				t.Fatalf("%v of the parent %s has another object's shape", obj, parent)
			}
		}
	})
}
