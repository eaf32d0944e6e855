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

// claimVerb is the word in a claim that says how the object came by its resource.
type claimVerb string

const (
	// claimHolds is stored before Create, or by a person who hands the resource over. It allows deleting it.
	claimHolds claimVerb = "holds"
	// claimAdopted is for a resource that was there already, and so may be someone else's too.
	claimAdopted claimVerb = "adopted"
)

// claims decides which object holds an external ID when several map to it.
// The claim itself is an annotation, which outlives a crash and a restore.
type claims[T client.Object] struct {
	engine     *engine
	annotation string
	id         func(T) string
	owned      func(T) bool

	mu   sync.Mutex
	byID map[string]map[types.NamespacedName]*claimant
	ids  map[types.NamespacedName]string
}

// claimant is an object that maps to an ID.
type claimant struct {
	key      types.NamespacedName
	uid      types.UID
	created  int64
	strength claimStrength
	// reservedAt is the version of the object that a claim is being added to, until the watch shows the claim.
	reservedAt uint64
	blocked    bool // Its last pass found that another object holds the ID.
}

type claimStrength int

const (
	noClaim claimStrength = iota
	claimedByAnnotation
	claimedByStatus
)

// effective counts a claim that is on its way as made.
func (c *claimant) effective() claimStrength {
	if c.reservedAt != 0 {
		return max(c.strength, claimedByAnnotation)
	}
	return c.strength
}

func (c *claims[T]) attach(e *engine, annotation string, id func(T) string, owned func(T) bool) {
	c.engine, c.annotation, c.id, c.owned = e, annotation, id, owned
	c.byID, c.ids = map[string]map[types.NamespacedName]*claimant{}, map[types.NamespacedName]string{}
	e.parentObservers = append(e.parentObservers, c.onEvent)
}

// value names the object too, so that a copy of its manifest claims nothing.
func (c *claims[T]) value(obj T, verb claimVerb) string {
	return fmt.Sprintf("%s %s %s", client.ObjectKeyFromObject(obj), verb, c.id(obj))
}

func (c *claims[T]) says(obj T, verb claimVerb) bool {
	return obj.GetAnnotations()[c.annotation] == c.value(obj, verb)
}

func (c *claims[T]) claimantOf(obj T) *claimant {
	who := &claimant{key: client.ObjectKeyFromObject(obj), uid: obj.GetUID(), created: obj.GetCreationTimestamp().Unix()}
	if c.owned != nil && c.owned(obj) {
		who.strength = claimedByStatus
	} else if c.says(obj, claimHolds) || c.says(obj, claimAdopted) {
		who.strength = claimedByAnnotation
	}
	return who
}

// onEvent takes in a change of an object, and wakes the other objects of its ID if it matters to them.
func (c *claims[T]) onEvent(event change) {
	key := client.ObjectKeyFromObject(event.object())
	var id string
	var now *claimant
	if event.after != nil && c.engine.guardEvent(event.after, func() { id, now = c.id(event.after.(T)), c.claimantOf(event.after.(T)) }) {
		return // What the object had claimed before stays claimed. Its pass reports the panic.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	was := c.byID[c.ids[key]][key]
	if was != nil && (now == nil || now.uid != was.uid || id != c.ids[key]) {
		c.remove(key, event.priority)
		was = nil
	}
	if now == nil {
		return
	}
	before := noClaim
	if was != nil {
		before, now.blocked = was.effective(), was.blocked
		if now.strength == noClaim || versionOf(event.after) <= was.reservedAt {
			now.reservedAt = was.reservedAt
		}
	}
	if c.byID[id] == nil {
		c.byID[id] = map[types.NamespacedName]*claimant{}
	}
	c.byID[id][key], c.ids[key] = now, id
	c.wake(id, key, cmp.Compare(now.effective(), before), event.priority)
}

func (c *claims[T]) remove(key types.NamespacedName, priority int) {
	id := c.ids[key]
	c.wake(id, key, -1, priority)
	delete(c.ids, key)
	if delete(c.byID[id], key); len(c.byID[id]) == 0 {
		delete(c.byID, id)
	}
}

// wake starts a pass over the objects that are concerned when the claim of one becomes stronger
// or weaker. If it woke them all, two objects whose Create is refused would wake each other for ever.
func (c *claims[T]) wake(id string, changed types.NamespacedName, direction, priority int) {
	for key, other := range c.byID[id] {
		if key != changed && (direction < 0 && other.blocked || direction > 0 && other.strength > noClaim) {
			c.engine.enqueue(key, priority, 0)
		}
	}
}

// holds reports whether obj holds its ID. The error is a stall if another object does.
func (c *claims[T]) holds(obj T) (bool, error) {
	id, self := c.id(obj), c.claimantOf(obj)
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.yield(id, self)
	return err == nil && self.strength > noClaim, err
}

// yield returns a stall if another object has a better claim. Two claims can meet
// after a restore, or when one is forged: the stronger wins, and then the older.
func (c *claims[T]) yield(id string, self *claimant) error {
	holder := self
	for _, other := range c.byID[id] {
		if other.key != self.key && other.effective() > noClaim && cmp.Or(
			cmp.Compare(holder.effective(), other.effective()),
			cmp.Compare(other.created, holder.created),
			cmp.Compare(other.key.String(), holder.key.String())) < 0 {
			holder = other
		}
	}
	if seen := c.byID[id][self.key]; seen != nil {
		seen.blocked = holder != self
	}
	if holder == self {
		return nil
	}
	return Stalled(reasonIDTaken, "the ID %s is held by %s %s: use another name", id, c.engine.parent.gvk.Kind, holder.key)
}

// take stores the claim of the pass's object, if that is still to do.
func (c *claims[T]) take(ctx context.Context, p *Pass, verb claimVerb) error {
	obj := p.stored.(T)
	if err := c.reserve(c.id(obj), c.claimantOf(obj), versionOf(obj)); err != nil {
		return err
	}
	if err := p.annotateParent(ctx, func(old map[string]string) map[string]string { return with(old, c.annotation, c.value(obj, verb)) }); err != nil {
		return fmt.Errorf("storing the claim: %w", err)
	}
	return nil
}

// reserve keeps other workers off an ID until the watch shows the annotation.
func (c *claims[T]) reserve(id string, self *claimant, version uint64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.yield(id, self); err != nil {
		return err
	}
	seen := c.byID[id][self.key]
	if seen == nil || seen.uid != self.uid {
		return errParentGone // Or the pass is ahead of the watch, whose event starts another.
	}
	if self.strength == noClaim {
		seen.reservedAt = version
	}
	return nil
}

// withdraw removes the claim of the pass's object, which has made nothing.
func (c *claims[T]) withdraw(ctx context.Context, p *Pass) error {
	id := c.id(p.stored.(T))
	if err := p.annotateParent(ctx, func(old map[string]string) map[string]string { return without(old, c.annotation) }); err != nil {
		return fmt.Errorf("withdrawing the claim: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if seen := c.byID[id][p.key]; seen != nil && seen.reservedAt != 0 {
		seen.reservedAt = 0
		c.wake(id, p.key, -1, 0)
	}
	return nil
}
