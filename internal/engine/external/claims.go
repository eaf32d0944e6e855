package external

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// AnnotationPrefix, with the name of the resource, is the annotation that holds a claim. This is a stored format.
const AnnotationPrefix = "settle.dev/claim-"

// Verb is the word in a claim that says how the object came by its resource.
type Verb string

const (
	// Holds is stored before the resource is created, or by a person who hands it over. It allows deleting it.
	Holds Verb = "holds"
	// Adopted is for a resource that was there already, and so may be someone else's too.
	Adopted Verb = "adopted"
	// Creates is stored with the resource's name, until the service has assigned its ID.
	Creates Verb = "creates"
)

// Claims decides which object an external ID belongs to when several map to it.
// The claim itself is an annotation, which outlives a crash and a restore.
type Claims[T client.Object] struct {
	Watcher    *watch.Watcher
	Annotation string
	// Name is the ID of an object's resource, unless Assigned says that the service chooses that.
	Name     func(T) string
	Assigned bool
	// Owned, if set, reports a claim that is in the object's status.
	Owned func(T) bool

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
	blocked    bool // Its last reconcile found that another object has the claim.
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

// Value returns a claim. It names the object too, so that a copy of its manifest claims nothing.
func (c *Claims[T]) Value(obj T, verb Verb, id string) string {
	return fmt.Sprintf("%s %s %s", client.ObjectKeyFromObject(obj), verb, id)
}

// AssignedID returns the ID that the service has assigned, if obj has recorded one.
func (c *Claims[T]) AssignedID(obj T) string {
	for _, verb := range []Verb{Holds, Adopted} {
		if id, found := strings.CutPrefix(obj.GetAnnotations()[c.Annotation], c.Value(obj, verb, "")); found && c.Assigned {
			return id
		}
	}
	return ""
}

// ID returns what obj maps to now: the ID that it has recorded, or else the name of its resource.
func (c *Claims[T]) ID(obj T) string { return cmp.Or(c.AssignedID(obj), c.Name(obj)) }

// Says reports whether obj has a claim with this verb.
func (c *Claims[T]) Says(obj T, verb Verb) bool {
	return obj.GetAnnotations()[c.Annotation] == c.Value(obj, verb, c.ID(obj))
}

func (c *Claims[T]) claimantOf(obj T) *claimant {
	who := &claimant{key: client.ObjectKeyFromObject(obj), uid: obj.GetUID(), created: obj.GetCreationTimestamp().Unix()}
	if c.Owned != nil && c.Owned(obj) {
		who.strength = claimedByStatus
	} else if c.Says(obj, Holds) || c.Says(obj, Adopted) || c.Assigned && c.Says(obj, Creates) {
		who.strength = claimedByAnnotation
	}
	return who
}

// OnEvent records a change of an object, and reconciles the other objects of its ID if it matters to them.
func (c *Claims[T]) OnEvent(event watch.Event) {
	key := client.ObjectKeyFromObject(event.Object())
	var id string
	var now *claimant
	if event.After != nil && c.Watcher.Guard(event.After, func() { id, now = c.ID(event.After.(T)), c.claimantOf(event.After.(T)) }) {
		return // What the object had claimed before stays claimed. Its reconcile reports the panic.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	was := c.byID[c.ids[key]][key]
	if was != nil && (now == nil || now.uid != was.uid || id != c.ids[key]) {
		c.remove(key, event.Priority)
		was = nil
	}
	if now == nil {
		return
	}
	before := noClaim
	if was != nil {
		before, now.blocked = was.effective(), was.blocked
		if now.strength == noClaim || compact.Version(event.After) <= was.reservedAt {
			now.reservedAt = was.reservedAt
		}
	}
	if c.byID == nil {
		c.byID, c.ids = map[string]map[types.NamespacedName]*claimant{}, map[types.NamespacedName]string{}
	}
	if c.byID[id] == nil {
		c.byID[id] = map[types.NamespacedName]*claimant{}
	}
	c.byID[id][key], c.ids[key] = now, id
	c.wake(id, key, cmp.Compare(now.effective(), before), event.Priority)
}

func (c *Claims[T]) remove(key types.NamespacedName, priority int) {
	id := c.ids[key]
	c.wake(id, key, -1, priority)
	delete(c.ids, key)
	if delete(c.byID[id], key); len(c.byID[id]) == 0 {
		delete(c.byID, id)
	}
}

// wake reconciles the objects that are concerned when the claim of one becomes stronger
// or weaker. If it woke them all, two objects whose Create is refused would wake each other for ever.
func (c *Claims[T]) wake(id string, changed types.NamespacedName, direction, priority int) {
	for key, other := range c.byID[id] {
		if key != changed && (direction < 0 && other.blocked || direction > 0 && other.strength > noClaim) {
			c.Watcher.Enqueue(key, priority, 0)
		}
	}
}

// Has reports whether obj has the claim on its ID. The error is a stall if another object does.
func (c *Claims[T]) Has(obj T) (bool, error) {
	id, self := c.ID(obj), c.claimantOf(obj)
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.yield(id, self)
	return err == nil && self.strength > noClaim, err
}

// CheckFree returns a stall if another object has the claim on an ID that obj has just found.
func (c *Claims[T]) CheckFree(obj T, id string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.yield(id, &claimant{key: client.ObjectKeyFromObject(obj)})
}

// yield returns a stall if another object has a better claim. Two claims can meet
// after a restore, or when one is forged: the stronger wins, and then the older.
func (c *Claims[T]) yield(id string, self *claimant) error {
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
	return status.Stalled(status.ReasonIDTaken, "the ID %s is held by %s %s: use another name", id, c.Watcher.Parent.GVK.Kind, holder.key)
}

// Take stores the claim of the reconcile's object on an ID, if that is still to do.
func (c *Claims[T]) Take(ctx context.Context, v *view.View, verb Verb, id string) error {
	obj := v.Parent.(T)
	if err := c.reserve(id, c.claimantOf(obj), compact.Version(obj)); err != nil {
		return err
	}
	if err := v.SwapAnnotation(ctx, c.Annotation, obj.GetAnnotations()[c.Annotation], c.Value(obj, verb, id)); err != nil {
		return fmt.Errorf("storing the claim: %w", err)
	}
	return nil
}

// reserve keeps other workers off an ID until the watch shows the annotation.
func (c *Claims[T]) reserve(id string, self *claimant, version uint64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.yield(id, self); err != nil {
		return err
	}
	// If the service assigns the IDs, the watch may still show the object under another.
	seen := c.byID[c.ids[self.key]][self.key]
	if seen == nil || seen.uid != self.uid {
		return status.ErrParentGone // The object has gone, or the watch has yet to show it. Then its event starts another reconcile.
	}
	if self.strength == noClaim && c.ids[self.key] == id {
		seen.reservedAt = version
	}
	return nil
}

// Withdraw removes the claim of the reconcile's object, which has made nothing.
func (c *Claims[T]) Withdraw(ctx context.Context, v *view.View) error {
	id := c.ID(v.Parent.(T))
	if err := v.EditMetadata(ctx, func(_, annotations map[string]string) { delete(annotations, c.Annotation) }); err != nil {
		return fmt.Errorf("withdrawing the claim: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if seen := c.byID[id][v.Key]; seen != nil && seen.reservedAt != 0 {
		seen.reservedAt = 0
		c.wake(id, v.Key, -1, 0)
	}
	return nil
}
