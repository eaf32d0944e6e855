package settle

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const claimPrefix = "settle.dev/claim-"

// claims decides which object holds an external ID when several map to it.
// The claim itself is an annotation, which outlives a crash and a restore.
type claims[T client.Object] struct {
	engine     *engine
	annotation string
	id         func(T) string
	owned      func(T) bool

	mu   sync.Mutex
	byID map[string]map[types.NamespacedName]claimant
}

// claimant is an object that maps to an ID.
type claimant struct {
	key      types.NamespacedName
	uid      types.UID
	created  int64
	strength claimStrength
	reserved bool // its annotation is on the way
}

type claimStrength int

const (
	noClaim claimStrength = iota
	claimedByAnnotation
	claimedByStatus
)

func (c *claims[T]) attach(e *engine, annotation string, id func(T) string, owned func(T) bool) {
	c.engine, c.annotation, c.id, c.owned = e, annotation, id, owned
	c.byID = map[string]map[types.NamespacedName]claimant{}
	e.parentObservers = append(e.parentObservers, c.saw)
}

// value names the object too, so that a copy of its manifest claims nothing.
func (c *claims[T]) value(obj T) string {
	return client.ObjectKeyFromObject(obj).String() + " holds " + c.id(obj)
}

func (c *claims[T]) claimantOf(obj T) claimant {
	who := claimant{key: client.ObjectKeyFromObject(obj), uid: obj.GetUID(), created: obj.GetCreationTimestamp().Unix()}
	if c.owned != nil && c.owned(obj) {
		who.strength = claimedByStatus
	} else if obj.GetAnnotations()[c.annotation] == c.value(obj) {
		who.strength = claimedByAnnotation
	}
	return who
}

// saw takes in an event, and wakes the other objects of that ID if it matters to them.
func (c *claims[T]) saw(event change) {
	obj := event.object().(T)
	id, now := c.id(obj), c.claimantOf(obj)
	c.mu.Lock()
	defer c.mu.Unlock()
	was := c.byID[id][now.key]
	if event.before != nil {
		c.remove(c.id(event.before.(T)), now.key)
	}
	if event.after != nil {
		now.reserved = was.reserved && was.uid == now.uid && now.strength == noClaim
		if c.byID[id] == nil {
			c.byID[id] = map[types.NamespacedName]claimant{}
		}
		c.byID[id][now.key] = now
		if was.strength == now.strength && was.reserved == now.reserved {
			return
		}
	}
	for other := range c.byID[id] {
		if other != now.key {
			c.engine.enqueue(other, event.priority, 0)
		}
	}
}

func (c *claims[T]) remove(id string, key types.NamespacedName) {
	if delete(c.byID[id], key); len(c.byID[id]) == 0 {
		delete(c.byID, id)
	}
}

// holds reports whether obj holds its ID. The error is a stall if another object does.
func (c *claims[T]) holds(obj T) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	self := c.claimantOf(obj)
	err := c.yield(c.id(obj), self)
	return err == nil && self.strength > noClaim, err
}

// yield returns a stall if another object has a better claim. Two claims can meet
// after a restore, or when one is forged: the stronger wins, and then the older.
func (c *claims[T]) yield(id string, self claimant) error {
	holder := self
	for _, other := range c.byID[id] {
		if other.reserved {
			other.strength = claimedByAnnotation
		}
		if other.key != self.key && other.strength > noClaim && cmp.Or(
			cmp.Compare(holder.strength, other.strength),
			cmp.Compare(other.created, holder.created),
			cmp.Compare(other.key.String(), holder.key.String())) < 0 {
			holder = other
		}
	}
	if holder.key == self.key {
		return nil
	}
	return Stalled(reasonIDTaken, "the ID %s is held by %s %s: use another name", id, c.engine.parent.gvk.Kind, holder.key)
}

// take stores the claim of the pass's object, if that is still to do.
func (c *claims[T]) take(ctx context.Context, p *Pass) error {
	obj := p.stored.(T)
	if err := c.reserve(c.id(obj), c.claimantOf(obj)); err != nil {
		return err
	}
	if err := p.patchParent(ctx, func(o client.Object) {
		o.SetAnnotations(with(o.GetAnnotations(), c.annotation, c.value(obj)))
	}); err != nil {
		return fmt.Errorf("storing the claim: %w", err)
	}
	return nil
}

// reserve keeps other workers off an ID until the watch shows the annotation.
func (c *claims[T]) reserve(id string, self claimant) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.yield(id, self); err != nil {
		return err
	}
	seen := c.byID[id][self.key]
	if seen.uid != self.uid {
		return errParentGone // Or the pass is ahead of the watch, whose event starts another.
	}
	seen.reserved = seen.strength == noClaim
	c.byID[id][self.key] = seen
	return nil
}
