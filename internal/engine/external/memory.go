package external

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Memory holds what a process knows about each object's resource beyond the claim. C is the type
// of the calls to the service. A restart loses all of it. The zero value works.
type Memory[C any] struct{ objects sync.Map }

// Known is the memory of one object. Only its reconciles use it, and it has one at a time.
type Known[C any] struct {
	uid types.UID
	// Calls are those of the last connection, or nil.
	Calls *C
	// CreatedAt is when a Create has ended that may have made a resource, and CreatedID is the ID in its reply, if
	// one came. Both are dropped once the ID is recorded and a read has shown the resource.
	CreatedAt time.Time
	CreatedID string
}

// Of returns the memory of this very object, and not that of an earlier one of its name.
func (m *Memory[C]) Of(obj client.Object) *Known[C] {
	key := client.ObjectKeyFromObject(obj)
	if known, found := m.objects.Load(key); found && known.(*Known[C]).uid == obj.GetUID() {
		return known.(*Known[C])
	}
	known := &Known[C]{uid: obj.GetUID()}
	m.objects.Store(key, known)
	return known
}

// Forget drops an object that no longer exists.
func (m *Memory[C]) Forget(key types.NamespacedName) { m.objects.Delete(key) }
