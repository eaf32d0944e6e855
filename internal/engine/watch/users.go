package watch

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/status"
)

const (
	// holdPoll is how often an object that is in use looks again at what no watch may show it:
	// whether its own namespace is being deleted, and users that the cache lacks.
	holdPoll = 5 * time.Second
	// listingLifetime is how long the deletions of many objects can share one list of their users.
	listingLifetime = 5 * time.Second
)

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

// userKind knows which objects of one kind use which parents.
type userKind struct {
	watcher *Watcher
	kind    *Kind
	refs    func(user client.Object) []client.ObjectKey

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

// targetsOf returns the parents that a user refers to. The error is status.ErrPanic if the author's function panics.
func (k *userKind) targetsOf(user client.Object) (sets.Set[types.NamespacedName], error) {
	var keys []client.ObjectKey
	if user != nil && k.watcher.Guard(user, func() { keys = k.refs(user) }) {
		return nil, fmt.Errorf("finding what %s %s refers to: %w", k.kind.GVK.Kind, user.GetName(), status.ErrPanic)
	}
	targets := sets.New[types.NamespacedName]()
	for _, key := range keys {
		key.Namespace = cmp.Or(key.Namespace, user.GetNamespace())
		targets.Insert(k.watcher.Parent.Key(key.Namespace, key.Name).NamespacedName)
	}
	return targets, nil
}

func (k *userKind) onEvent(e Event) {
	// A panic needs no handling here: the list before a deletion meets it again, and stops the deletion.
	before, _ := k.targetsOf(e.Before)
	after, _ := k.targetsOf(e.After)
	k.mu.Lock()
	k.watched.update(client.ObjectKeyFromObject(e.Object()), before, after)
	k.mu.Unlock()
	w := k.watcher
	for key := range before.SymmetricDifference(after) {
		parent := w.Parent.New()
		if w.mgr.GetCache().Get(w.lifetime, key, parent) == nil && parent.GetDeletionTimestamp() != nil {
			w.Enqueue(key, e.Priority, 0)
		}
	}
}

func (k *userKind) watchedUsers(parent types.NamespacedName) sets.Set[types.NamespacedName] {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.watched[parent].Clone()
}

// list returns the usage in a namespace from a list that began after the given time.
func (k *userKind) list(ctx context.Context, namespace string, after time.Time) (usage, error) {
	k.listMu.Lock()
	defer k.listMu.Unlock()
	if last := k.listings[namespace]; last != nil && last.began.After(after) {
		return last.usage, nil
	}
	l := &listing{began: time.Now(), usage: usage{}}
	for next := ""; ; {
		empty, err := k.watcher.mgr.GetScheme().New(k.kind.GVK.GroupVersion().WithKind(k.kind.GVK.Kind + "List"))
		if err != nil {
			return nil, err
		}
		page := empty.(client.ObjectList)
		if err := k.watcher.mgr.GetAPIReader().List(ctx, page, client.InNamespace(namespace), client.Limit(500), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("listing each %s, to see whether one is still a user: %w", k.kind.GVK.Kind, err)
		}
		if err := meta.EachListItem(page, func(item runtime.Object) error {
			targets, err := k.targetsOf(item.(client.Object))
			l.usage.update(client.ObjectKeyFromObject(item.(client.Object)), nil, targets)
			return err
		}); err != nil {
			return nil, err
		}
		if next = page.GetContinue(); next == "" {
			break
		}
	}
	k.listings[namespace] = l
	time.AfterFunc(listingLifetime, func() {
		k.listMu.Lock()
		defer k.listMu.Unlock()
		if k.listings[namespace] == l {
			delete(k.listings, namespace)
		}
	})
	return l.usage, nil
}

// listedUsers asks the API server for the parent's users, in each namespace that can have some.
func (k *userKind) listedUsers(ctx context.Context, parent client.Object, after time.Time) (sets.Set[types.NamespacedName], error) {
	namespaces := sets.New(parent.GetNamespace())
	for _, name := range allowedNamespaces(parent) {
		if name == "*" {
			namespaces.Insert(metav1.NamespaceAll)
		} else if len(validation.IsDNS1123Label(name)) == 0 {
			namespaces.Insert(name)
		}
	}
	users := sets.New[types.NamespacedName]()
	for namespace := range namespaces {
		found, err := k.list(ctx, namespace, after)
		// A controller that is limited to some namespaces knows of the others only what its cache shows.
		if elsewhere := namespace != parent.GetNamespace() || namespace == metav1.NamespaceAll; err != nil && (!elsewhere || !apierrors.IsForbidden(err)) {
			return nil, err
		}
		users = users.Union(found[client.ObjectKeyFromObject(parent)])
	}
	return users, nil
}

func (k *userKind) appendKeys(keys []Key, names sets.Set[types.NamespacedName]) []Key {
	for name := range names {
		keys = append(keys, Key{k.kind, name})
	}
	return keys
}
