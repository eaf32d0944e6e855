package view

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Child is the newest that is known about one child.
type Child struct {
	// Object is nil if the child is absent. It is shared with the informer, so it is never changed.
	Object compact.Snapshot
	// Applied is the last apply of the child, and Repairs counts those since RepairsSince, in Unix seconds.
	Applied      Applied
	Repairs      int
	RepairsSince int64
	// ReadyAt is a version that the library's own judgement has found ready.
	ReadyAt uint64
	// Warned says that an event has told why the child is not pruned.
	Warned bool

	version    uint64
	unobserved bool      // Object comes from a reply, and the watch has not shown it yet.
	unknown    bool      // A write is under way, or its outcome is unknown.
	deleted    types.UID // The object with this UID is deleted, whatever a late event says.
}

// Applied is what is remembered of an apply, to save work and to tell drift from change.
type Applied struct {
	Hash   string
	Digest uint64
	// Matched is the newest version that needed no apply. Where it differs from what
	// was sent, that is the work of a webhook or a default, and sending it again would loop.
	Matched compact.Snapshot
	// Sent is the shape of the child, as long as some of its fields may belong to the [ssa.Creator].
	Sent ssa.Shape
}

// MatchedAt reports whether this version is known to need no apply.
func (a Applied) MatchedAt(version uint64) bool {
	return a.Matched != nil && compact.Version(a.Matched) == version
}

// RecordMatch remembers an apply, or that none was needed.
func (c *Child) RecordMatch(a Applied) {
	if c.Object != nil && c.version == compact.Version(a.Matched) {
		a.Matched = c.Object // Sharing the copy saves memory.
	}
	c.Applied = a
}

// onEvent records an event. obj is nil if the child has gone.
func (c *Child) onEvent(obj compact.Snapshot, version uint64, missed bool) {
	if c.unobserved && version < c.version {
		// The event is older than our own write. If a relist found it, its version says nothing, and the child must be read again.
		c.unknown = c.unknown || missed
		return
	}
	c.unobserved = false
	c.set(obj, version)
}

// recordLive records a reply from the API server. obj is nil if there is no such child.
func (c *Child) recordLive(obj client.Object, version uint64) {
	c.unknown = false
	switch {
	case obj == nil && version == 0:
		// An event for the deleted object may still arrive, and must not bring it back.
		if c.unobserved = c.Object != nil; c.unobserved {
			c.deleted, c.Object = compact.Decode(c.Object).GetUID(), nil
		}
	case version > c.version:
		c.unobserved = obj != nil || c.Object != nil
		c.set(obj, version)
	}
}

// recordAbsence records that a read, which began when the child was known at this version, has found nothing. It
// declines if an event has come since: that may show an object that is newer than the read, and must not count as deleted.
func (c *Child) recordAbsence(version uint64) bool {
	if c.version != version {
		return false
	}
	c.recordLive(nil, 0)
	return true
}

func (c *Child) set(obj compact.Snapshot, version uint64) {
	if obj != nil && c.deleted != "" {
		if deleting := watch.Clone(compact.Decode(obj)); deleting.GetUID() == c.deleted && deleting.GetDeletionTimestamp() == nil {
			deleting.SetDeletionTimestamp(new(metav1.Now()))
			obj = deleting
		}
	}
	c.Object, c.version = obj, version
	if obj != nil && c.Applied.MatchedAt(version) {
		c.Applied.Matched = obj // The informer's copy takes the place of the reply's, which saves memory.
	}
}
