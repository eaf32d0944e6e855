package view

import (
	"maps"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

const (
	// observeTimeout is how long a write may stay unobserved by the watch before the object
	// is read again. A watch that breaks can miss both the creation and the deletion of an object.
	observeTimeout = 30 * time.Second
	// progressDelay gathers the burst of status updates that a child makes while it
	// starts into one reconcile, and so into one write of the parent's status.
	progressDelay = 150 * time.Millisecond
)

// Store holds what one controller knows about its parents between reconciles.
type Store struct {
	Controller ssa.Controller
	Watcher    *watch.Watcher
	// Client writes. Cache reads from the informers, and Live from the API server.
	Client      client.Client
	Cache, Live client.Reader
	// Selector, unless it is nil, picks the parents that this process reconciles.
	Selector labels.Selector
	// FastCreate is the option of that name.
	FastCreate bool

	mu      sync.Mutex
	entries map[types.NamespacedName]*entry
}

// Selects reports whether this process is to reconcile a parent.
func (s *Store) Selects(parent client.Object) bool {
	return s.Selector == nil || s.Selector.Matches(labels.Set(parent.GetLabels()))
}

// entry is what is known about one parent.
type entry struct {
	mu       sync.Mutex
	children map[watch.Key]*Child

	written       client.Object // the parent as we last wrote it, until the cache shows that
	parentUnknown bool          // A write to the parent had an unknown outcome.
	parentSeen    uint64        // the parent's newest version in the watch
	parentSeenAt  time.Time     // when the watch showed that version
	// ownEdits has the metadata that we have sent and the watch has yet to show, by the version that it was to follow.
	ownEdits    map[uint64]metav1.ObjectMeta
	unconfirmed []unconfirmedName

	observeTimer *time.Timer // Only reconciles use it, and a parent has one at a time.
}

// with calls fn with a parent's entry, locked.
func (s *Store) with(parent types.NamespacedName, fn func(*entry)) {
	s.mu.Lock()
	if s.entries == nil {
		s.entries = map[types.NamespacedName]*entry{}
	}
	e := s.entries[parent]
	if e == nil {
		e = &entry{children: map[watch.Key]*Child{}}
		s.entries[parent] = e
	}
	// This lock is taken before the store's is released, so that Forget cannot drop the entry in between.
	e.mu.Lock()
	s.mu.Unlock()
	defer e.mu.Unlock()
	fn(e)
}

func (e *entry) child(key watch.Key) *Child {
	if e.children[key] == nil {
		e.children[key] = &Child{}
	}
	return e.children[key]
}

// Forget drops a parent that a reconcile has not found. Children that are
// still there stay known: a restore may bring the parent back after them.
func (s *Store) Forget(parent types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[parent]
	e.mu.Lock()
	defer e.mu.Unlock()
	e.written, e.unconfirmed, e.ownEdits = nil, nil, nil
	// If an unobserved child exists, the watch will add it again.
	if maps.DeleteFunc(e.children, func(_ watch.Key, c *Child) bool { return c.Object == nil || c.unobserved }); len(e.children) == 0 {
		delete(s.entries, parent)
	}
}

// parentOf returns the parent that an object, which may be nil, names.
func (s *Store) parentOf(k *watch.Kind, obj client.Object) (types.NamespacedName, bool) {
	if obj == nil {
		return types.NamespacedName{}, false
	}
	name, found := s.Controller.ParentOf(k.GVK.Kind, obj)
	namespace, remoteName, remote := strings.Cut(name, "/")
	if !remote {
		return s.Watcher.Parent.Key(obj.GetNamespace(), name).NamespacedName, found
	}
	// Otherwise anyone could give a child to a parent in a namespace that they may not write.
	allowed := k.Anywhere && namespace != obj.GetNamespace() && s.Watcher.Parent.Namespaced()
	return types.NamespacedName{Namespace: namespace, Name: remoteName}, found && allowed
}

// OnParentEvent records an event of a parent, and reports whether it shows nothing but a change of [View.EditMetadata].
func (s *Store) OnParentEvent(event watch.Event) (own bool) {
	s.with(client.ObjectKeyFromObject(event.Object()), func(e *entry) {
		e.parentSeen, e.parentSeenAt = compact.Version(event.Object()), time.Now()
		if e.written != nil && (event.After == nil && event.Before.GetUID() == e.written.GetUID() || e.parentSeen >= compact.Version(e.written)) {
			e.written = nil
		}
		if event.SameApartFromLabelsAndAnnotations() {
			sent, found := e.ownEdits[compact.Version(event.Before)]
			own = found && watch.SameLabelsAndAnnotations(&sent, event.After)
		}
		maps.DeleteFunc(e.ownEdits, func(from uint64, _ metav1.ObjectMeta) bool { return from < e.parentSeen })
	})
	return own
}

// ChildHandler returns the handler of a kind of child. It records each event, and has the parent reconciled.
func (s *Store) ChildHandler(k *watch.Kind) watch.Handler {
	return func(event watch.Event) {
		key := watch.Key{Kind: k, NamespacedName: client.ObjectKeyFromObject(event.Object())}
		was, had := s.parentOf(k, event.Before)
		is, has := s.parentOf(k, event.After)
		if had && (!has || was != is) {
			s.with(was, func(e *entry) { e.child(key).onEvent(nil, compact.Version(event.Object()), event.Missed) })
			s.Watcher.Enqueue(was, 0, 0)
		}
		if !has {
			return
		}
		var delay time.Duration
		s.with(is, func(e *entry) {
			c := e.child(key)
			c.onEvent(event.Stored, compact.Version(event.After), false)
			if event.StatusOnly() {
				delay = progressDelay
				if c.Applied.MatchedAt(compact.Version(event.Before)) { // It still matches, so no reconcile need compare it.
					c.Applied.Matched = event.Stored
				}
			}
		})
		s.Watcher.Enqueue(is, event.Priority, delay)
	}
}

// Open begins a reconcile of a parent. The caller must call [View.ReadParent] first, and [View.Close] last.
func (s *Store) Open(parent types.NamespacedName, journal *status.Journal) *View {
	v := &View{store: s, Key: parent, journal: journal, others: map[watch.Key]client.Object{}}
	s.with(parent, func(e *entry) { v.entry = e })
	return v
}

// Close drops the children that are known to be gone. If the watch does not show
// the reconcile's writes in time, it has the parent reconciled again, with live reads.
func (v *View) Close() {
	e, store, parent := v.entry, v.store, v.Key
	if e.observeTimer != nil {
		e.observeTimer.Stop()
		e.observeTimer = nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.children, func(_ watch.Key, c *Child) bool { return c.Object == nil && !c.unobserved && !c.unknown })
	for _, c := range e.children {
		if c.unobserved && e.observeTimer == nil {
			e.observeTimer = time.AfterFunc(observeTimeout, func() {
				if e.markUnobservedUnknown() {
					store.Watcher.Enqueue(parent, 0, 0)
				}
			})
		}
	}
}

func (e *entry) markUnobservedUnknown() (found bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, c := range e.children {
		if c.unobserved {
			c.unknown, found = true, true
		}
	}
	return found
}
