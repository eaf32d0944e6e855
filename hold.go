package settle

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// holdPoll is how often a held object looks again at what no watch may show it:
	// whether its own namespace is being deleted, and users that the cache lacks.
	holdPoll = 5 * time.Second
	// listingLifetime is how long the deletions of many objects can share one list of their users.
	listingLifetime = 5 * time.Second
)

// Refs returns the objects that a user of kind U refers to, for [Builder.HeldBy].
// A key with no namespace is in the user's own.
type Refs[U client.Object] func(user U) []client.ObjectKey

// referrer is a [Refs] of any kind.
type referrer interface {
	empty() client.Object
	targets(client.Object) []client.ObjectKey
}

func (Refs[U]) empty() client.Object {
	return reflect.New(reflect.TypeFor[U]().Elem()).Interface().(client.Object)
}

func (r Refs[U]) targets(user client.Object) []client.ObjectKey { return r(user.(U)) }

// HeldBy keeps an object from being deleted while others refer to it, as a foreign
// key would, and names them in its conditions. Each argument is a [Refs].
//
// A user in another namespace holds the object only with its consent (see
// [GetShared]), and only as long as the object's own namespace is not being
// deleted. To know that, the controller needs the right to get namespaces.
//
// Before the object is let go, the users are listed from the API server, since the cache
// may not show a new one yet. The right to list them is the one that the watch needs too.
func (b *Builder[T]) HeldBy(users ...referrer) *Builder[T] {
	b.users = append(b.users, users...)
	return b
}

// usage holds, for each parent, the objects that refer to it.
type usage map[types.NamespacedName]sets.Set[types.NamespacedName]

func (u usage) update(user types.NamespacedName, before, after sets.Set[types.NamespacedName]) {
	for key := range before {
		if u[key].Delete(user).Len() == 0 {
			delete(u, key)
		}
	}
	for key := range after {
		if u[key] == nil {
			u[key] = sets.New[types.NamespacedName]()
		}
		u[key].Insert(user)
	}
}

// hold knows which objects of one kind use which parents.
type hold struct {
	engine *engine
	kind   *kind
	refs   referrer

	mu      sync.Mutex
	watched usage

	listMu   sync.Mutex
	listings map[string]*listing // by namespace
}

// listing is what the API server said of the users in one namespace, or in all.
type listing struct {
	began time.Time
	usage usage
}

func (e *engine) addHold(r referrer) error {
	k, err := newKind(e.mgr.GetScheme(), r.empty())
	if err != nil {
		return err
	}
	h := &hold{engine: e, kind: k, refs: r, watched: usage{}, listings: map[string]*listing{}}
	k.handler = onChange(h.onEvent)
	e.holds = append(e.holds, h)
	return nil
}

// targetsOf returns the parents that a user refers to. The error is errPanic if the author's function panics.
func (h *hold) targetsOf(user client.Object) (sets.Set[types.NamespacedName], error) {
	var keys []client.ObjectKey
	if user != nil && h.engine.guardEvent(user, func() { keys = h.refs.targets(user) }) {
		return nil, fmt.Errorf("finding what %s %s refers to: %w", h.kind.gvk.Kind, user.GetName(), errPanic)
	}
	targets := sets.New[types.NamespacedName]()
	for _, key := range keys {
		if key.Namespace == "" {
			key.Namespace = user.GetNamespace()
		}
		targets.Insert(h.engine.parent.key(key.Namespace, key.Name).NamespacedName)
	}
	return targets, nil
}

func (h *hold) onEvent(c change) {
	// A panic needs no handling here: the list before a deletion meets it again, and holds the deletion up.
	before, _ := h.targetsOf(c.before)
	after, _ := h.targetsOf(c.after)
	h.mu.Lock()
	h.watched.update(client.ObjectKeyFromObject(c.object()), before, after)
	h.mu.Unlock()
	e := h.engine
	for key := range before.SymmetricDifference(after) {
		parent := e.parent.new()
		if e.mgr.GetCache().Get(e.lifetime, key, parent) == nil && parent.GetDeletionTimestamp() != nil {
			e.enqueue(key, c.priority, 0)
		}
	}
}

func (h *hold) watchedUsers(parent types.NamespacedName) sets.Set[types.NamespacedName] {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.watched[parent].Clone()
}

// list returns the usage in a namespace from a list that began after the given time.
func (h *hold) list(ctx context.Context, namespace string, after time.Time) (usage, error) {
	h.listMu.Lock()
	defer h.listMu.Unlock()
	if last := h.listings[namespace]; last != nil && last.began.After(after) {
		return last.usage, nil
	}
	l := &listing{began: time.Now(), usage: usage{}}
	for next := ""; ; {
		empty, err := h.engine.mgr.GetScheme().New(h.kind.gvk.GroupVersion().WithKind(h.kind.gvk.Kind + "List"))
		if err != nil {
			return nil, err
		}
		page := empty.(client.ObjectList)
		if err := h.engine.live.List(ctx, page, client.InNamespace(namespace), client.Limit(500), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("listing each %s, to see whether one is still a user: %w", h.kind.gvk.Kind, err)
		}
		if err := meta.EachListItem(page, func(item runtime.Object) error {
			targets, err := h.targetsOf(item.(client.Object))
			l.usage.update(client.ObjectKeyFromObject(item.(client.Object)), nil, targets)
			return err
		}); err != nil {
			return nil, err
		}
		if next = page.GetContinue(); next == "" {
			break
		}
	}
	h.listings[namespace] = l
	time.AfterFunc(listingLifetime, func() {
		h.listMu.Lock()
		defer h.listMu.Unlock()
		if h.listings[namespace] == l {
			delete(h.listings, namespace)
		}
	})
	return l.usage, nil
}

// listedUsers asks the API server for the parent's users, in each namespace that can have some.
func (p *Pass) listedUsers(ctx context.Context, h *hold, after time.Time) (sets.Set[types.NamespacedName], error) {
	namespaces := sets.New(p.key.Namespace)
	for _, name := range allowedNamespaces(p.stored) {
		if name == "*" {
			namespaces.Insert(metav1.NamespaceAll)
		} else if len(validation.IsDNS1123Label(name)) == 0 {
			namespaces.Insert(name)
		}
	}
	users := sets.New[types.NamespacedName]()
	for namespace := range namespaces {
		found, err := h.list(ctx, namespace, after)
		// A controller that is limited to some namespaces knows of the others only what its cache shows.
		if elsewhere := namespace != p.key.Namespace || namespace == metav1.NamespaceAll; err != nil && (!elsewhere || !apierrors.IsForbidden(err)) {
			return nil, err
		}
		users = users.Union(found[p.key])
	}
	return users, nil
}

// checkHolds returns a Waiting error while the parent is in use.
func (p *Pass) checkHolds(ctx context.Context) error {
	var served []*hold
	for _, h := range p.holds {
		// The watch starts with the first deletion, since nothing needs it before.
		err := p.sync(ctx, h.kind, p.key.Namespace, lateSyncTimeout)
		if o := outcomeOf(err); o != nil && o.reason == reasonMissingCRD {
			continue // A kind with no CRD has no objects.
		} else if err != nil {
			return err
		}
		served = append(served, h)
	}

	// A list is proof only if it began after the deletion was seen, and after the last look.
	p.memory.mu.Lock()
	after := p.memory.listAfter
	p.memory.listAfter = time.Now()
	if after.IsZero() {
		after = p.memory.listAfter
	}
	p.memory.mu.Unlock()

	var users []objectKey
	add := func(h *hold, keys sets.Set[types.NamespacedName]) {
		for key := range keys {
			users = append(users, objectKey{h.kind, key})
		}
	}
	for _, h := range served {
		add(h, h.watchedUsers(p.key))
	}
	if err := p.waitForUsers(ctx, users); err != nil {
		return err
	}
	users = nil
	for _, h := range served {
		listed, err := p.listedUsers(ctx, h, after)
		if err != nil {
			return err
		}
		add(h, listed)
	}
	err := p.waitForUsers(ctx, users)
	if err != nil {
		p.RequeueAfter(holdPoll)
	}
	return err
}

// waitForUsers returns a Waiting error if any of these users may hold the parent.
func (p *Pass) waitForUsers(ctx context.Context, users []objectKey) error {
	var near, far []string
	for _, user := range users {
		switch {
		case p.key.Namespace == "" || user.Namespace == p.key.Namespace:
			near = append(near, p.describe(user))
		case allows(p.stored, user.Namespace):
			far = append(far, p.describe(user))
		}
	}
	if len(far) > 0 {
		namespace, err := p.metadata.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, p.key.Namespace, metav1.GetOptions{})
		if err != nil {
			return fmt.Errorf("reading the namespace, to see whether users elsewhere still hold this %s: %w", p.parent.gvk.Kind, err)
		}
		if namespace.DeletionTimestamp == nil {
			near = append(near, far...)
			p.RequeueAfter(holdPoll)
		}
	}
	if len(near) == 0 {
		return nil
	}
	slices.Sort(near)
	return Waiting(reasonInUse, "the deletion waits while it is used by %s", summarize(near, 10))
}
