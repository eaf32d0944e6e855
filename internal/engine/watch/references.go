package watch

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/status"
)

// References knows which parents have read which objects, and reconciles them when those change.
type References struct {
	watcher *Watcher

	mu          sync.Mutex
	kinds       map[referenceType]*Kind
	targets     map[Key]*target
	collections map[collectionID]*collection
	// last has the reads of each parent's last reconcile, if that made any.
	last map[types.NamespacedName]*Reads
}

type referenceType struct {
	goType       reflect.Type
	gvk          schema.GroupVersionKind // only of an unstructured object
	metadataOnly bool
}

type target struct {
	parents sets.Set[types.NamespacedName]
	content client.Object // of a Secret or ConfigMap
}

// NewReferences returns references that use this watcher.
func NewReferences(w *Watcher) *References {
	return &References{
		watcher: w, kinds: map[referenceType]*Kind{}, targets: map[Key]*target{},
		collections: map[collectionID]*collection{}, last: map[types.NamespacedName]*Reads{},
	}
}

// Kind returns the kind of a reference, which is the same for each call with the same Go type and kind.
func (r *References) Kind(empty client.Object, metadataOnly bool) (*Kind, error) {
	id := referenceType{reflect.TypeOf(empty), empty.GetObjectKind().GroupVersionKind(), metadataOnly}
	r.mu.Lock()
	defer r.mu.Unlock()
	if k := r.kinds[id]; k != nil {
		return k, nil
	}
	k, err := NewKind(r.watcher.mgr.GetScheme(), Clone(empty))
	if err != nil {
		return nil, err
	}
	if metadataOnly {
		k.Empty = &metav1.PartialObjectMetadata{}
		k.Empty.GetObjectKind().SetGroupVersionKind(k.GVK)
	}
	k.OnEvent = func(e Event) {
		for _, parent := range r.readers(Key{k, client.ObjectKeyFromObject(e.Object())}) {
			r.watcher.Enqueue(parent, e.Priority, 0)
		}
	}
	r.kinds[id] = k
	return k, nil
}

func (r *References) readers(key Key) []types.NamespacedName {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.targets[key]; t != nil {
		return t.parents.UnsortedList()
	}
	return nil
}

// Reads are the objects that one reconcile of a parent depends on, apart from its children. The lock of the references guards them.
type Reads struct {
	*References
	parent types.NamespacedName
	// absent has each object that was read. It is true if the API server has confirmed that the object does not exist.
	absent map[Key]bool
	// lists has each list that was read.
	lists map[*selection]bool
	// blockers are other people's objects that have the name of a child, with their versions.
	blockers     map[Key]string
	stopBlockers context.CancelFunc
}

// Begin starts the reads of a reconcile. The caller must call [Reads.End].
func (r *References) Begin(parent types.NamespacedName) *Reads {
	return &Reads{References: r, parent: parent, absent: map[Key]bool{}, lists: map[*selection]bool{}, blockers: map[Key]string{}}
}

// track also reports whether the last reconcile has found the object absent.
func (r *Reads) track(key Key, absent bool) (t *target, wasAbsent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.targets[key] == nil {
		r.targets[key] = &target{parents: sets.New[types.NamespacedName]()}
	}
	r.targets[key].parents.Insert(r.parent)
	r.absent[key] = absent
	last := r.last[r.parent]
	return r.targets[key], last != nil && last.absent[key]
}

// Get reads an object from the cache, and has the parent reconciled when it appears, changes or goes.
func (r *Reads) Get(ctx context.Context, empty client.Object, metadataOnly bool, namespace, name string) (client.Object, Key, error) {
	k, err := r.Kind(empty, metadataOnly)
	if err != nil {
		return nil, Key{}, err
	}
	if name == "" {
		return nil, Key{}, status.Stalled(status.ReasonInvalidReference, "a reference to a %s has no name", k.GVK.Kind)
	}
	if err := r.watcher.Sync(ctx, k, namespace); err != nil {
		return nil, Key{}, err
	}
	key, obj := k.Key(namespace, name), k.New()
	// It is tracked before it is read, so that no change can fall between the two.
	_, wasAbsent := r.track(key, false)
	switch err = r.watcher.mgr.GetCache().Get(ctx, key.NamespacedName, obj); {
	case err == nil:
		return obj, key, nil
	case !apierrors.IsNotFound(err):
		return nil, key, fmt.Errorf("reading %s, which a cache filter (its list of namespaces) may exclude: %w", key.From(r.parent.Namespace), err)
	case wasAbsent: // A miss in the cache needs no second explanation.
		err = notFound(key, key.From(r.parent.Namespace))
	default:
		err = r.watcher.explainMiss(ctx, key, key.From(r.parent.Namespace))
	}
	r.track(key, apierrors.IsNotFound(err))
	return nil, key, err
}

// Read is Get for the whole object, which it returns as a copy. Of Secrets and ConfigMaps it caches only those that are read.
func (r *Reads) Read(ctx context.Context, empty client.Object, namespace, name string) (client.Object, error) {
	k, err := r.Kind(empty, true)
	if err != nil {
		return nil, err
	}
	if k.GVK.Group != "" || k.GVK.Kind != "Secret" && k.GVK.Kind != "ConfigMap" {
		obj, _, err := r.Get(ctx, empty, false, namespace, name)
		return obj, err
	}
	return r.getContent(ctx, empty, namespace, name)
}

// getContent is Get for a Secret or ConfigMap. It watches their metadata, and fetches the content
// into empty once for each version. It keeps that, and returns a copy.
func (r *Reads) getContent(ctx context.Context, empty client.Object, namespace, name string) (client.Object, error) {
	current, key, err := r.Get(ctx, empty, true, namespace, name)
	if err != nil {
		return nil, err
	}
	t, _ := r.track(key, false)
	r.mu.Lock()
	content := t.content
	r.mu.Unlock()
	if content != nil && compact.Version(content) >= compact.Version(current) {
		return Clone(content), nil
	}
	if err := r.watcher.mgr.GetAPIReader().Get(ctx, key.NamespacedName, empty); apierrors.IsNotFound(err) {
		return nil, notFound(key, key.From(r.parent.Namespace))
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key.From(r.parent.Namespace), err)
	}
	empty.SetManagedFields(nil)
	r.mu.Lock()
	t.content = empty
	r.mu.Unlock()
	return Clone(empty), nil
}

// BlockedBy has the parent reconciled when this version of someone else's object changes.
func (r *Reads) BlockedBy(key Key, version string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blockers[key] = version
}

// End makes these reads the parent's only ones.
func (r *Reads) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.last[r.parent]; last != nil {
		for key := range last.absent {
			if _, again := r.absent[key]; !again && r.targets[key].parents.Delete(r.parent).Len() == 0 {
				delete(r.targets, key)
			}
		}
		for s := range last.lists {
			if !r.lists[s] {
				s.leave(r.parent)
			}
		}
		if last.stopBlockers != nil {
			last.stopBlockers()
		}
	}
	if r.last[r.parent] = r; len(r.absent)+len(r.lists)+len(r.blockers) == 0 {
		delete(r.last, r.parent)
	}
	if len(r.blockers) > 0 {
		var ctx context.Context
		ctx, r.stopBlockers = context.WithCancel(r.watcher.lifetime)
		for blocker, version := range r.blockers {
			go r.watcher.wakeOnChange(ctx, r.parent, blocker, version)
		}
	}
}

// wakeOnChange reconciles a parent when one object changes. It is for an object that
// blocks a parent and may be outside the cache. The watch ends with ctx.
func (w *Watcher) wakeOnChange(ctx context.Context, parent types.NamespacedName, key Key, version string) {
	changes, err := w.metadata.Resource(key.Kind.Resource()).Namespace(key.Namespace).Watch(ctx, metav1.ListOptions{
		FieldSelector:   fields.OneTermEqualSelector("metadata.name", key.Name).String(),
		ResourceVersion: version,
	})
	delay := 30 * time.Second // A watch that fails falls back on polling.
	if err == nil {
		defer changes.Stop()
		if event := <-changes.ResultChan(); event.Object != nil {
			if _, failed := event.Object.(*metav1.Status); !failed {
				delay = 0
			}
		}
	}
	if ctx.Err() == nil {
		w.Enqueue(parent, 0, delay)
	}
}
