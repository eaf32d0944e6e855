package settle

import (
	"context"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// echoTimeout is how long a write may stay unseen by the watch before the object
// is read again. A watch that breaks can miss an object's whole life.
const echoTimeout = 30 * time.Second

// memory is what a controller knows about one parent between passes: the
// watches' view with its own writes laid over it. None of it has to survive a restart.
type memory struct {
	mu       sync.Mutex
	children map[objectKey]*child

	written      client.Object // the parent as we last wrote it, until the cache shows that
	parentUnsure bool          // a write to the parent had an unknown outcome
	parentSeen   uint64        // the parent's newest version in the watch
	changedAt    time.Time     // when a generation that is not yet ready was first seen
	doubtful     []doubtfulName
	ownEdits     ownEdits  // our changes to the parent's annotations that the watch has yet to show
	listAfter    time.Time // a list of the parent's users counts only if it began after this
	state        string    // as counted in the metrics

	// Only passes use these, and a parent has one pass at a time.
	references  map[objectKey]reference
	stopWatches context.CancelFunc
	echoTimer   *time.Timer

	refusalDelay      time.Duration // the last delay after a refusal from the API server
	refusedGeneration int64
}

// child is the newest that is known about one child.
type child struct {
	obj      snapshot // nil if absent; shared with the informer, so never changed
	version  uint64
	ahead    bool      // obj comes from a reply, and the watch has not shown it yet
	unsure   bool      // a write is under way, or its outcome is unknown
	deleting types.UID // this one is deleted, whatever late events say
	applied  applied
	readyAt  uint64 // a version that the library's own judgement found ready
	spared   bool   // an event has said that it is not pruned for lack of proof
}

// remember calls fn with the parent's memory, locked.
func (e *engine) remember(parent types.NamespacedName, fn func(*memory)) {
	e.mu.Lock()
	m := e.memories[parent]
	if m == nil {
		m = &memory{}
		e.memories[parent] = m
	}
	// Taken before e.mu is released, so that forget cannot drop m in between.
	m.mu.Lock()
	e.mu.Unlock()
	defer m.mu.Unlock()
	fn(m)
}

// forget drops the memory of a parent that does not exist. Children that are
// still there stay known: a restore may bring the parent back after them.
func (e *engine) forget(parent types.NamespacedName) {
	e.mu.Lock()
	defer e.mu.Unlock()
	m := e.memories[parent]
	m.mu.Lock()
	defer m.mu.Unlock()
	m.written, m.changedAt, m.doubtful, m.ownEdits, m.refusalDelay = nil, time.Time{}, nil, nil, 0
	e.count(m, "")
	for key, c := range m.children {
		if c.obj == nil || c.ahead { // If it exists, the watch will bring it back.
			delete(m.children, key)
		}
	}
	if len(m.children) == 0 {
		delete(e.memories, parent)
	}
}

func (m *memory) child(key objectKey) *child {
	c := m.children[key]
	if c == nil {
		if m.children == nil {
			m.children = map[objectKey]*child{}
		}
		c = &child{}
		m.children[key] = c
	}
	return c
}

// tidy drops children that are known to be gone, and reports whether any write
// has yet to come back through the watch.
func (m *memory) tidy() (ahead bool) {
	for key, c := range m.children {
		ahead = ahead || c.ahead
		if c.obj == nil && !c.ahead && !c.unsure {
			delete(m.children, key)
		}
	}
	return ahead
}

// doubt marks for a live read the writes that the watch never showed.
func (m *memory) doubt() (found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range m.children {
		if c.ahead {
			c.unsure, found = true, true
		}
	}
	return found
}

func (m *memory) sawParent(c change) {
	m.parentSeen = versionOf(c.object())
	if m.written != nil && (c.after == nil && c.before.GetUID() == m.written.GetUID() || m.parentSeen >= versionOf(m.written)) {
		m.written = nil
	}
	if c.after != nil && c.after.GetDeletionTimestamp() != nil && (c.before == nil || c.before.GetDeletionTimestamp() == nil) {
		m.listAfter = time.Now()
	}
	changed := c.after != nil && (c.before == nil || c.before.GetGeneration() != c.after.GetGeneration())
	if changed && c.priority == 0 && m.changedAt.IsZero() {
		m.changedAt = time.Now()
	}
}

// saw takes in an event. obj is nil if the child went.
func (c *child) saw(obj snapshot, version uint64, missed bool) {
	if c.ahead && version < c.version {
		c.unsure = c.unsure || missed
		return
	}
	c.ahead = false
	c.set(obj, version)
}

// learn takes in a reply. obj is nil if there is no such child.
func (c *child) learn(obj client.Object, version uint64) {
	c.unsure = false
	switch {
	case obj == nil && version == 0:
		// The watch may yet tell of the life of the one that went.
		if c.ahead = c.obj != nil; c.ahead {
			c.deleting, c.obj = whole(c.obj).GetUID(), nil
		}
	case version > c.version:
		c.ahead = obj != nil || c.obj != nil
		c.set(obj, version)
	}
}

func (c *child) set(obj snapshot, version uint64) {
	if obj != nil && c.deleting != "" {
		if marked := clone(whole(obj)); marked.GetUID() == c.deleting && marked.GetDeletionTimestamp() == nil {
			marked.SetDeletionTimestamp(new(metav1.Now()))
			obj = marked
		}
	}
	c.obj, c.version = obj, version
	if obj != nil && c.applied.matchedAt(version) {
		c.applied.matched = obj // The informer's copy frees that of the reply.
	}
}

// versionOf returns the resourceVersion as a number, which orders the objects of one kind.
func versionOf(obj snapshot) uint64 {
	version, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64)
	return version
}
