package ready

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// State is how far an object has come.
type State string

const (
	// Ready means that the object does what its present spec says.
	Ready State = "ready"
	// Progressing means that the object's controller is at work on it.
	Progressing State = "progressing"
	// Unknown means that the object gives no evidence either way.
	Unknown State = "unknown"
	// Failed means that the object will not become ready until someone acts.
	Failed State = "failed"
)

// Verdict is a state, with the reason for it unless it is Ready.
type Verdict struct {
	State   State
	Message string
}

// Kind is what the caller knows about an object's kind.
type Kind struct {
	// Builtin is true for the kinds that Kubernetes itself defines.
	Builtin bool
	// HasStatus is true for a custom kind that has the status subresource.
	HasStatus bool
}

// OnceItExists reports whether [Of] calls each object of a kind ready unless it is being deleted.
func OnceItExists(name schema.GroupKind, builtin bool) bool {
	return rules[name.String()] == nil && (builtin || optionalStatus.Has(name.String()))
}

// Of judges an object.
func Of(obj *unstructured.Unstructured, kind Kind) Verdict {
	name := obj.GroupVersionKind().GroupKind()
	switch rule := rules[name.String()]; {
	case obj.GetDeletionTimestamp() != nil:
		return Verdict{Progressing, "it is being deleted"}
	case rule != nil:
		return rule(obj)
	case OnceItExists(name, kind.Builtin):
		return Verdict{State: Ready}
	}
	v := custom(obj)
	if v.State == Unknown && !kind.HasStatus {
		return Verdict{State: Ready}
	}
	return v
}
