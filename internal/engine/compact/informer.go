package compact

import (
	"time"

	toolscache "k8s.io/client-go/tools/cache"
)

// packingInformer stores children packed, and unpacks them for every reader,
// index and handler except a [SnapshotHandler], which shares the packed form.
type packingInformer struct {
	toolscache.SharedIndexInformer
}

// SnapshotHandler is an event handler that takes each object as a [Snapshot].
type SnapshotHandler interface{ TakesSnapshots() }

// SetTransform is called by controller-runtime for every informer, also with nil.
func (i packingInformer) SetTransform(transform toolscache.TransformFunc) error {
	var packer packer
	return i.SharedIndexInformer.SetTransform(func(obj any) (_ any, err error) {
		// A streamed list passes through the transform twice.
		if _, done := obj.(*packed); !done && transform != nil {
			if obj, err = transform(obj); err != nil {
				return nil, err
			}
		}
		return packer.pack(obj)
	})
}

func (i packingInformer) AddEventHandler(h toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.SharedIndexInformer.AddEventHandler(unpacking(h))
}

func (i packingInformer) AddEventHandlerWithResyncPeriod(h toolscache.ResourceEventHandler, period time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.SharedIndexInformer.AddEventHandlerWithResyncPeriod(unpacking(h), period)
}

func (i packingInformer) AddEventHandlerWithOptions(h toolscache.ResourceEventHandler, o toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.SharedIndexInformer.AddEventHandlerWithOptions(unpacking(h), o)
}

func (i packingInformer) AddIndexers(indexers toolscache.Indexers) error {
	return i.GetIndexer().AddIndexers(indexers)
}

func (i packingInformer) GetStore() toolscache.Store { return i.GetIndexer() }

func (i packingInformer) GetIndexer() toolscache.Indexer {
	return unpackingIndexer{i.SharedIndexInformer.GetIndexer()}
}

func unpacking(h toolscache.ResourceEventHandler) toolscache.ResourceEventHandler {
	if _, ours := h.(SnapshotHandler); ours {
		return h
	}
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(obj any, atStart bool) { h.OnAdd(unpackItem(obj), atStart) },
		UpdateFunc: func(before, after any) { h.OnUpdate(unpackItem(before), unpackItem(after)) },
		DeleteFunc: func(obj any) { h.OnDelete(unpackItem(obj)) },
	}
}

func unpackItem(item any) any {
	switch item := item.(type) {
	case *packed:
		return item.unpack()
	case toolscache.DeletedFinalStateUnknown:
		item.Obj = unpackItem(item.Obj)
		return item
	}
	return item
}

func unpackItems(items []any) []any {
	for i, item := range items {
		items[i] = unpackItem(item)
	}
	return items
}

type unpackingIndexer struct{ toolscache.Indexer }

func (x unpackingIndexer) List() []any { return unpackItems(x.Indexer.List()) }

func (x unpackingIndexer) Get(obj any) (any, bool, error) {
	item, exists, err := x.Indexer.Get(obj)
	return unpackItem(item), exists, err
}

func (x unpackingIndexer) GetByKey(key string) (any, bool, error) {
	item, exists, err := x.Indexer.GetByKey(key)
	return unpackItem(item), exists, err
}

func (x unpackingIndexer) Index(name string, obj any) ([]any, error) {
	items, err := x.Indexer.Index(name, obj)
	return unpackItems(items), err
}

func (x unpackingIndexer) ByIndex(name, value string) ([]any, error) {
	items, err := x.Indexer.ByIndex(name, value)
	return unpackItems(items), err
}

func (x unpackingIndexer) AddIndexers(indexers toolscache.Indexers) error {
	wrapped := toolscache.Indexers{}
	for name, index := range indexers {
		wrapped[name] = func(obj any) ([]string, error) { return index(unpackItem(obj)) }
	}
	return x.Indexer.AddIndexers(wrapped)
}
