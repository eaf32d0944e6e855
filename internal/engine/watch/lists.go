package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// collectionLifetime is how long a collection is watched after its last read, if no parent depends on it.
const collectionLifetime = time.Minute

type collectionID struct {
	gvk       schema.GroupVersionKind
	namespace string
}

// collection is all objects of a kind in one namespace, or in all. It has a cache of its own. A filter
// on the manager's would hide objects from a list, and nothing could tell. The lock of the references guards it.
type collection struct {
	kind       *Kind
	selections map[string]*selection // by selector
	readAt     time.Time
}

// selection is the part of a collection that some parents have listed.
type selection struct {
	collection *collection
	selector   labels.Selector
	parents    sets.Set[types.NamespacedName]
}

func (s *selection) leave(parent types.NamespacedName) {
	if s.parents.Delete(parent).Len() == 0 {
		delete(s.collection.selections, s.selector.String())
	}
}

// List returns copies of the objects that match, in order. It has the parent reconciled when one of them appears, changes or goes.
func (r *Reads) List(ctx context.Context, empty client.Object, namespace string, selector labels.Selector) ([]runtime.Object, error) {
	if _, selects := selector.Requirements(); !selects {
		return nil, nil // Such a selector has the same text as the one that selects everything.
	}
	mgr := r.watcher.mgr
	k, err := NewKind(mgr.GetScheme(), empty)
	if err != nil {
		return nil, err
	}
	// If the scope is unknown, Sync says why.
	if namespaced, err := apiutil.IsGVKNamespaced(k.GVK, mgr.GetRESTMapper()); err == nil && !namespaced {
		namespace = metav1.NamespaceAll
	}
	c, err := r.collection(k, namespace)
	if err != nil {
		return nil, err
	}
	if err := r.watcher.Sync(ctx, c.kind, namespace); err != nil {
		return nil, err
	}
	// It is tracked before it is read, so that no change can fall between the two.
	r.trackList(c, selector)
	list, err := mgr.GetScheme().New(k.GVK.GroupVersion().WithKind(k.GVK.Kind + "List"))
	if err == nil {
		err = c.kind.cache.List(ctx, list.(client.ObjectList), client.MatchingLabelsSelector{Selector: selector})
	}
	if err != nil {
		return nil, fmt.Errorf("listing each %s: %w", k.GVK.Kind, err)
	}
	items, err := meta.ExtractList(list)
	slices.SortFunc(items, func(a, b runtime.Object) int {
		x, y := a.(client.Object), b.(client.Object)
		return cmp.Or(cmp.Compare(x.GetNamespace(), y.GetNamespace()), cmp.Compare(x.GetName(), y.GetName()))
	})
	return items, err
}

func (r *Reads) trackList(c *collection, selector labels.Selector) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := c.selections[selector.String()]
	if s == nil {
		s = &selection{c, selector, sets.New[types.NamespacedName]()}
		c.selections[selector.String()] = s
	}
	s.parents.Insert(r.parent)
	r.lists[s] = true
}

// collection returns the collection of a kind and a namespace, and starts its cache if it is new.
func (r *References) collection(k *Kind, namespace string) (c *collection, err error) {
	id, mgr := collectionID{k.GVK, namespace}, r.watcher.mgr
	r.mu.Lock()
	defer r.mu.Unlock()
	if c = r.collections[id]; c != nil {
		c.readAt = time.Now()
		return c, nil
	}
	options := cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultTransform: cache.TransformStripManagedFields(), NewInformer: newCurrentInformer,
	}
	if namespace != metav1.NamespaceAll {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	if k.cache, err = cache.New(mgr.GetConfig(), options); err != nil {
		return nil, fmt.Errorf("making a cache of %s: %w", k.GVK.Kind, err)
	}
	c = &collection{kind: k, selections: map[string]*selection{}, readAt: time.Now()}
	k.OnEvent, r.collections[id] = func(e Event) { r.onListedEvent(c, e) }, c
	ctx, stop := context.WithCancel(r.watcher.lifetime)
	go func() { _ = k.cache.Start(ctx) }() // It fails only if it is started twice.
	go func() {
		defer stop()
		_ = wait.PollUntilContextCancel(ctx, collectionLifetime, false, func(context.Context) (bool, error) { return r.dropIfIdle(id), nil })
	}()
	return c, nil
}

func (r *References) dropIfIdle(id collectionID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	idle := len(r.collections[id].selections) == 0 && time.Since(r.collections[id].readAt) > collectionLifetime
	if idle {
		delete(r.collections, id)
	}
	return idle
}

func (r *References) onListedEvent(c *collection, e Event) {
	var parents []types.NamespacedName
	r.mu.Lock()
	for _, s := range c.selections {
		if slices.ContainsFunc([]client.Object{e.Before, e.After}, func(obj client.Object) bool { return obj != nil && s.selector.Matches(labels.Set(obj.GetLabels())) }) {
			parents = append(parents, s.parents.UnsortedList()...)
		}
	}
	r.mu.Unlock()
	for _, parent := range parents {
		r.watcher.Enqueue(parent, e.Priority, 0)
	}
}

// newCurrentInformer starts from a list that is current. By default an informer takes one of any age,
// and a controller would prune what it has made for the objects that such a list lacks.
func newCurrentInformer(lw toolscache.ListerWatcher, obj runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	inner := toolscache.ToListerWatcherWithContext(lw)
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		WatchFuncWithContext: inner.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			o.ResourceVersion = ""
			return inner.ListWithContext(ctx, o)
		},
	}, obj, resync, indexers)
}
