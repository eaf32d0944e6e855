package watch

import (
	"context"
	"errors"
	"hash/maphash"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
)

const (
	// A census starts when censusBacklog parents wait for a reconcile. Listing an object costs far less than
	// reading one, so it is worth its list if that has at most censusPerParent objects for each of them.
	censusBacklog   = 100
	censusPerParent = 20
	// censusMaxLag is the longest that a census may be behind the API server and still answer.
	censusMaxLag = 2 * time.Second
	// A census ends when it has given no answer for censusIdle. The next does not start before censusPause has passed.
	censusIdle  = 10 * time.Second
	censusPause = time.Minute
)

// census knows the names of all objects of one kind, whoever owns them. It runs during a burst of
// new parents, when it saves the read with which each makes sure that a child's name is free.
//
// A watch may lag, so the census must prove how far it has come. When its watch shows a write
// that this process sent at some time, it has shown every object that existed at that time.
type census struct {
	mu sync.Mutex
	// names holds hashes, and keeps those of deleted objects. A false match only costs a read. It is nil unless the watch runs.
	names sets.Set[uint64]
	// version is the newest that the watch has shown, and complete a time whose objects are all in names.
	version  uint64
	complete time.Time
	// awaited is a write of ours that the watch has yet to show, unless its version is 0.
	awaited struct {
		sent    time.Time
		version uint64
	}
	running         bool
	answered, ended time.Time
}

var censusSeed = maphash.MakeSeed()

func hashOf(name types.NamespacedName) uint64 { return maphash.Comparable(censusSeed, name) }

// IsFree reports that no object had this name at the given time, or at any time until two seconds ago. It sends no request of its own.
// False means that the caller has to ask the API server.
func (w *Watcher) IsFree(key Key, at time.Time) bool {
	k := key.Kind
	free, mayStart := k.census.isFree(key.NamespacedName, at, time.Now())
	if !mayStart || !k.clusterWide {
		return free
	}
	if backlog := w.queue.Len(); backlog >= censusBacklog && k.census.begin() {
		go func() {
			err := k.census.run(w.lifetime, w.metadata.Resource(k.Resource()), backlog*censusPerParent)
			w.log.V(1).Info("The watch of names has ended", "kind", k.GVK.Kind, "cause", err.Error())
		}()
	}
	return false
}

// Wrote tells the kind's census of a write that was sent at this time, and has led to this version.
func (k *Kind) Wrote(sent time.Time, version uint64) { k.census.wrote(sent, version) }

func (c *census) isFree(name types.NamespacedName, at, now time.Time) (free, mayStart bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil {
		return false, !c.running && now.Sub(c.ended) > censusPause
	}
	if c.complete.Before(at) || now.Sub(c.complete) > censusMaxLag || c.names.Has(hashOf(name)) {
		return false, false
	}
	c.answered = now
	return true, false
}

func (c *census) wrote(sent time.Time, version uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A later write must not replace the awaited one, or a watch that is always a little behind would never prove anything.
	if c.names != nil && c.awaited.version == 0 {
		c.awaited.sent, c.awaited.version = sent, version
		c.advance()
	}
}

func (c *census) observe(obj *metav1.PartialObjectMetadata) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names.Insert(hashOf(client.ObjectKeyFromObject(obj)))
	c.version = compact.Version(obj)
	c.advance()
}

func (c *census) advance() {
	if c.awaited.version == 0 || c.version < c.awaited.version {
		return
	}
	if c.awaited.version = 0; c.awaited.sent.After(c.complete) {
		c.complete = c.awaited.sent
	}
}

// begin reports whether the caller is the one to run the census.
func (c *census) begin() (first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first, c.running = !c.running, true
	return first
}

// reset starts over with the names of a list that began at this time. With nil, it ends the census.
func (c *census) reset(names sets.Set[uint64], version uint64, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names, c.version, c.complete, c.awaited.version = names, version, began, 0
	c.running, c.answered, c.ended = names != nil, time.Now(), time.Now()
}

func (c *census) isIdle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.answered) > censusIdle
}

// run lists at most limit objects, and then watches until the census is idle. It does not recover from a failure, since reads take its place.
func (c *census) run(ctx context.Context, objects metadata.ResourceInterface, limit int) error {
	defer c.reset(nil, 0, time.Time{})
	began, names := time.Now(), sets.New[uint64]()
	list := &metav1.PartialObjectMetadataList{}
	for first := true; first || list.Continue != ""; first = false {
		var err error
		if list, err = objects.List(ctx, metav1.ListOptions{Limit: 500, Continue: list.Continue}); err != nil {
			return err
		}
		for i := range list.Items {
			names.Insert(hashOf(client.ObjectKeyFromObject(&list.Items[i])))
		}
		if len(names) > limit {
			return errors.New("the kind has too many objects")
		}
	}
	changes, err := objects.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return err
	}
	defer changes.Stop()
	c.reset(names, compact.Version(list), began)
	for idle := time.Tick(censusIdle / 2); ; {
		select {
		case event := <-changes.ResultChan():
			obj, ok := event.Object.(*metav1.PartialObjectMetadata)
			if !ok {
				return errors.New("the watch has broken")
			}
			c.observe(obj)
		case <-idle:
			if c.isIdle() {
				return errors.New("the burst is over")
			}
		}
	}
}
