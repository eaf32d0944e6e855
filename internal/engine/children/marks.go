package children

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Marked is a child with the marks that the controller has put on it. It has a Configuration or an
// Object, or it stands for each of a Group, which then all have its marks.
type Marked struct {
	Configuration runtime.ApplyConfiguration
	Object        client.Object
	Group         []client.Object

	Keep, Recreate, Once, Anywhere bool
	After                          []runtime.ApplyConfiguration
	// ReadyWhen is a pointer so that two marks can be compared.
	ReadyWhen *func(watch.Key, client.Object) (bool, error)
}

// IsApplyConfiguration lets it pass for one.
func (Marked) IsApplyConfiguration() {}

// Mark returns a child with the marks that it has so far.
func Mark(child runtime.ApplyConfiguration) Marked {
	if m, ok := child.(Marked); ok {
		return m
	}
	return Marked{Configuration: child}
}

// flatten returns each child on its own, and leaves out those that are nil.
func flatten(children []runtime.ApplyConfiguration) (single []Marked) {
	for _, child := range children {
		m := Mark(child)
		if !isNil(m.Configuration) || !isNil(m.Object) {
			single = append(single, m)
		}
		for _, m.Object = range m.Group {
			if !isNil(m.Object) {
				single = append(single, m)
			}
		}
	}
	return single
}

func isNil(v any) bool {
	return v == nil || reflect.ValueOf(v).Kind() == reflect.Pointer && reflect.ValueOf(v).IsNil()
}
