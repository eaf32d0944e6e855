package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// View is one reconcile's picture of its parent and children. It is safe for concurrent use on different children.
type View struct {
	compact.Decoder
	Key types.NamespacedName
	// Parent is the newest known version of the parent. It is replaced, and never changed.
	Parent client.Object
	// Given is the version that the controller's function was given a copy of.
	Given client.Object

	store   *Store
	entry   *entry
	journal *status.Journal

	parentChecked atomic.Bool

	mu              sync.Mutex
	others          map[watch.Key]client.Object // what was read live and is not our child; nil if absent
	metadataChanged bool                        // Someone else has changed the parent's labels or annotations since the function was given it.
}

// WithChild calls fn with what is known of a child, locked.
func (v *View) WithChild(key watch.Key, fn func(*Child)) {
	v.entry.mu.Lock()
	defer v.entry.mu.Unlock()
	fn(v.entry.child(key))
}

// Known returns a copy of what is known of a child.
func (v *View) Known(key watch.Key) (known Child) {
	v.WithChild(key, func(c *Child) { known = *c })
	return known
}

// Find returns the object that has a child's name, whoever owns it, or nil.
// The result is shared and must not be changed.
func (v *View) Find(ctx context.Context, key watch.Key) (client.Object, error) {
	known := v.Known(key)
	if !known.unknown {
		if known.Object != nil {
			return v.Decode(known.Object), nil
		}
		v.mu.Lock()
		obj, read := v.others[key]
		v.mu.Unlock()
		if read {
			return obj, nil
		}
		if v.isFree(key) {
			v.recordOther(key, nil)
			return nil, nil
		}
	}
	// A miss in the cache proves nothing: it may lag, or be filtered.
	obj := key.Kind.New()
	switch err := v.store.Live.Get(ctx, key.NamespacedName, obj); {
	case apierrors.IsNotFound(err):
		var absent bool
		if v.WithChild(key, func(c *Child) { absent = c.recordAbsence(known.version) }); !absent {
			return v.Find(ctx, key)
		}
		v.recordOther(key, nil)
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return v.RecordLive(key, obj), nil
}

// isFree reports, with no request, that nothing had a child's name when this version of the parent was seen.
func (v *View) isFree(key watch.Key) bool {
	v.entry.mu.Lock()
	seen, at := v.entry.parentSeen, v.entry.parentSeenAt
	v.entry.mu.Unlock()
	return v.store.FastCreate && seen >= compact.Version(v.Parent) && v.store.Watcher.IsFree(key, at)
}

// RecordLive records the object that the API server has under a child's name, and returns the newest known object.
func (v *View) RecordLive(key watch.Key, obj client.Object) client.Object {
	obj.SetManagedFields(nil)
	version := compact.Version(obj)
	parent, ok := v.store.parentOf(key.Kind, obj)
	ours := ok && parent == v.Key
	var newest compact.Snapshot = obj
	v.WithChild(key, func(c *Child) {
		if !ours {
			c.recordLive(nil, version)
		} else if c.recordLive(obj, version); c.Object != nil {
			newest = c.Object
		}
	})
	obj = v.Decode(newest)
	if !ours {
		v.recordOther(key, obj)
		return obj
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.others, key)
	return obj
}

// recordOther remembers, for this reconcile, what has a child's name and is not the parent's. obj is nil if nothing has.
func (v *View) recordOther(key watch.Key, obj client.Object) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.others[key] = obj
}

// Write sends one request about a child and records the reply, which send
// leaves in obj. Unless the request clearly failed or succeeded, the next read
// of the child goes to the API server.
func (v *View) Write(key watch.Key, obj client.Object, send func() error) error {
	v.MarkUnknown(key)
	sent := time.Now()
	err := send()
	if err == nil {
		key.Kind.Wrote(sent, compact.Version(obj))
		v.RecordLive(key, watch.Clone(obj))
	} else if ssa.Refused(err) {
		v.WithChild(key, func(c *Child) { c.unknown = false })
	}
	return err
}

// List returns the parent's children of a kind, or of all kinds if k is nil,
// in order. They are shared and must not be changed.
func (v *View) List(ctx context.Context, k *watch.Kind) ([]watch.Key, map[watch.Key]client.Object, error) {
	var keys, unknown []watch.Key
	var snapshots []compact.Snapshot
	v.entry.mu.Lock()
	for key, c := range v.entry.children {
		switch {
		case k != nil && key.Kind != k:
		case c.unknown:
			unknown = append(unknown, key)
		case c.Object != nil:
			keys, snapshots = append(keys, key), append(snapshots, c.Object)
		}
	}
	v.entry.mu.Unlock()
	found := map[watch.Key]client.Object{}
	for i, key := range keys {
		found[key] = v.Decode(snapshots[i])
	}
	for _, key := range unknown {
		obj, err := v.Find(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		if parent, ok := v.store.parentOf(key.Kind, obj); ok && parent == v.Key {
			keys, found[key] = append(keys, key), obj
		}
	}
	slices.SortFunc(keys, func(a, b watch.Key) int {
		return cmp.Or(cmp.Compare(a.Kind.GVK.Kind, b.Kind.GVK.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	return keys, found, nil
}

// MarkUnknown makes the next read of a child go to the API server.
func (v *View) MarkUnknown(key watch.Key) { v.WithChild(key, func(c *Child) { c.unknown = true }) }

// RecordDeletion records that the API server has accepted the deletion of this object.
func (v *View) RecordDeletion(key watch.Key, uid types.UID) {
	v.WithChild(key, func(c *Child) {
		c.unknown, c.deleted, c.Applied, c.Repairs, c.RepairsSince = false, uid, Applied{}, 0, 0
		c.set(c.Object, c.version)
	})
}
