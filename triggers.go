package settle

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// progressDelay gathers the burst of status updates that a child makes while it
// starts into one pass, and so into one write of the parent's status.
const progressDelay = 150 * time.Millisecond

// change is an informer's event. before is nil for an add, and after for a delete.
type change struct {
	before, after client.Object
	stored        snapshot // after, as the informer holds it
	priority      int
	missed        bool // a delete that a relist found, so before may be out of date
}

// onChange is an informer's handler. It takes objects whole or packed.
type onChange func(change)

func (fn onChange) OnAdd(obj any, atStart bool) {
	c := change{stored: obj.(snapshot)}
	if c.after = whole(c.stored); atStart {
		c.priority = handler.LowPriority
	}
	fn(c)
}

func (fn onChange) OnUpdate(before, after any) {
	c := change{before: whole(before.(snapshot)), stored: after.(snapshot)}
	if c.after = whole(c.stored); c.before.GetResourceVersion() == c.after.GetResourceVersion() {
		c.priority = handler.LowPriority
	}
	fn(c)
}

func (fn onChange) OnDelete(obj any) {
	tombstone, missed := obj.(toolscache.DeletedFinalStateUnknown)
	if missed {
		obj = tombstone.Obj
	}
	if before, ok := obj.(snapshot); ok {
		fn(change{before: whole(before), missed: missed})
	}
}

func (c change) object() client.Object {
	if c.after != nil {
		return c.after
	}
	return c.before
}

// statusOnly reports an update that left the spec and the metadata as they were.
func (c change) statusOnly() bool {
	return c.sameApartFromAnnotations() && maps.Equal(c.before.GetAnnotations(), c.after.GetAnnotations())
}

// sameApartFromAnnotations reports an update that changed at most the status and the annotations.
func (c change) sameApartFromAnnotations() bool {
	a, b := c.before, c.after
	return a != nil && b != nil && a.GetUID() == b.GetUID() &&
		a.GetGeneration() > 0 && a.GetGeneration() == b.GetGeneration() &&
		a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp()) &&
		reflect.DeepEqual(a.GetOwnerReferences(), b.GetOwnerReferences()) &&
		slices.Equal(a.GetFinalizers(), b.GetFinalizers()) &&
		maps.Equal(a.GetLabels(), b.GetLabels())
}

func (e *engine) parentEvents() toolscache.ResourceEventHandler {
	return onChange(func(c change) {
		key := client.ObjectKeyFromObject(c.object())
		var own bool
		e.remember(key, func(m *memory) {
			m.sawParent(c)
			own = m.ownEdits.match(c)
		})
		for _, observe := range e.parentObservers {
			observe(c)
		}
		// A status write starts no pass, unless it wiped our conditions.
		if own || c.statusOnly() && meta.FindStatusCondition(*e.status.conditions(c.after), conditionReady) != nil {
			return
		}
		e.enqueue(key, c.priority, 0)
	})
}

func (e *engine) childEvents(k *kind) toolscache.ResourceEventHandler {
	return onChange(func(c change) {
		key := objectKey{k, client.ObjectKeyFromObject(c.object())}
		was, had := e.parentOf(k, c.before)
		is, has := e.parentOf(k, c.after)
		if had && (!has || was != is) {
			e.remember(was, func(m *memory) { m.child(key).saw(nil, versionOf(c.object()), c.missed) })
			e.enqueue(was, 0, 0)
		}
		if has {
			var delay time.Duration
			e.remember(is, func(m *memory) {
				known := m.child(key)
				known.saw(c.stored, versionOf(c.after), false)
				if c.statusOnly() {
					delay = progressDelay
					if known.applied.matchedAt(versionOf(c.before)) { // It still matches, so no pass need compare it.
						known.applied.matched = c.stored
					}
				}
			})
			e.enqueue(is, c.priority, delay)
		}
	})
}
