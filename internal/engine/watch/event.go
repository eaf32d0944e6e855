package watch

import (
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/settle-k8s/settle/internal/engine/compact"
)

// Event is an informer's event.
type Event struct {
	// Before is nil for an add, and After for a delete.
	Before, After client.Object
	// Stored is After as the informer holds it.
	Stored compact.Snapshot
	// Priority is low for the list at the start and for a resync.
	Priority int
	// Missed marks a delete that a relist has found, so Before may be out of date.
	Missed bool
}

// Handler is an informer's handler.
type Handler func(Event)

// TakesSnapshots makes it a [compact.SnapshotHandler].
func (Handler) TakesSnapshots() {}

// OnAdd is called by the informer.
func (fn Handler) OnAdd(obj any, atStart bool) {
	e := Event{Stored: obj.(compact.Snapshot)}
	if e.After = compact.Decode(e.Stored); atStart {
		e.Priority = handler.LowPriority
	}
	fn(e)
}

// OnUpdate is called by the informer.
func (fn Handler) OnUpdate(before, after any) {
	e := Event{Before: compact.Decode(before.(compact.Snapshot)), Stored: after.(compact.Snapshot)}
	if e.After = compact.Decode(e.Stored); e.Before.GetResourceVersion() == e.After.GetResourceVersion() {
		e.Priority = handler.LowPriority
	}
	fn(e)
}

// OnDelete is called by the informer.
func (fn Handler) OnDelete(obj any) {
	tombstone, missed := obj.(toolscache.DeletedFinalStateUnknown)
	if missed {
		obj = tombstone.Obj
	}
	if before, ok := obj.(compact.Snapshot); ok {
		fn(Event{Before: compact.Decode(before), Missed: missed})
	}
}

// Object returns the newest version that the event has.
func (e Event) Object() client.Object {
	if e.After != nil {
		return e.After
	}
	return e.Before
}

// StatusOnly reports an update that left the spec and the metadata as they were.
func (e Event) StatusOnly() bool {
	return e.SameApartFromLabelsAndAnnotations() && SameLabelsAndAnnotations(e.Before, e.After)
}

// SameLabelsAndAnnotations reports whether two objects have the same labels and annotations.
func SameLabelsAndAnnotations(a, b metav1.Object) bool {
	return maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
}

// SameApartFromLabelsAndAnnotations reports an update that changed at most the status, the labels and the annotations.
func (e Event) SameApartFromLabelsAndAnnotations() bool {
	a, b := e.Before, e.After
	return a != nil && b != nil && a.GetUID() == b.GetUID() &&
		a.GetGeneration() > 0 && a.GetGeneration() == b.GetGeneration() &&
		a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp()) &&
		reflect.DeepEqual(a.GetOwnerReferences(), b.GetOwnerReferences()) &&
		slices.Equal(a.GetFinalizers(), b.GetFinalizers())
}
