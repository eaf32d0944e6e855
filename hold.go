package settle

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// namespacePoll is how often an object that is held from elsewhere checks whether its own namespace is going.
const namespacePoll = 5 * time.Second

// errNotShared makes apierrors.IsNotFound true, as it is for a reference that is missing.
var errNotShared = &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonNotFound}}

// GetShared is [Get] for a reference whose author may name any namespace; empty is
// the parent's own. An object elsewhere must consent with [AllowNamespacesAnnotation].
// One that does not reads exactly like one that is missing.
func GetShared[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	if namespace == "" || namespace == p.key.Namespace {
		return Get[T, P](ctx, p, name)
	}
	obj, err := GetIn[T, P](ctx, p, namespace, name)
	if err == nil && allows(obj, p.key.Namespace) {
		return obj, nil
	}
	k, kindErr := p.referenceKind(P(new(T)), false)
	if kindErr != nil {
		return nil, kindErr
	}
	missing := k.gvk.Kind + "NotFound"
	if o := outcomeOf(err); err != nil && (o == nil || o.reason != missing && o.reason != reasonNotCached) {
		return nil, err
	}
	return nil, &outcome{reason: missing, cause: errNotShared, message: fmt.Sprintf(
		"waiting for %s %s/%s, which does not exist, or lacks this namespace in its annotation %s", k.gvk.Kind, namespace, name, AllowNamespacesAnnotation)}
}

// allows reports whether objects in a namespace may refer to target.
func allows(target client.Object, namespace string) bool {
	if target.GetNamespace() == "" || namespace == "" || target.GetNamespace() == namespace {
		return true
	}
	for allowed := range strings.SplitSeq(target.GetAnnotations()[AllowNamespacesAnnotation], ",") {
		if allowed = strings.TrimSpace(allowed); allowed == namespace || allowed == "*" {
			return true
		}
	}
	return false
}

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
func (b *Builder[T]) HeldBy(users ...referrer) *Builder[T] {
	b.users = append(b.users, users...)
	return b
}

// hold knows which objects of one kind use which parents.
type hold struct {
	kind *kind

	mu    sync.Mutex
	users map[types.NamespacedName]sets.Set[types.NamespacedName]
}

func (e *engine) addHold(r referrer) error {
	k, err := newKind(e.mgr.GetScheme(), r.empty())
	if err != nil {
		return err
	}
	h := &hold{kind: k, users: map[types.NamespacedName]sets.Set[types.NamespacedName]{}}
	targetsOf := func(user client.Object) sets.Set[types.NamespacedName] {
		targets := sets.New[types.NamespacedName]()
		if user == nil {
			return targets
		}
		for _, key := range r.targets(user) {
			if key.Namespace == "" {
				key.Namespace = user.GetNamespace()
			}
			targets.Insert(e.parent.key(key.Namespace, key.Name).NamespacedName)
		}
		return targets
	}
	k.handler = onChange(func(c change) {
		before, after := targetsOf(c.before), targetsOf(c.after)
		h.update(client.ObjectKeyFromObject(c.object()), before, after)
		for key := range before.SymmetricDifference(after) {
			parent := e.parent.new()
			if e.mgr.GetCache().Get(e.lifetime, key, parent) == nil && parent.GetDeletionTimestamp() != nil {
				e.enqueue(key, c.priority, 0)
			}
		}
	})
	e.holds = append(e.holds, h)
	return nil
}

func (h *hold) update(user types.NamespacedName, before, after sets.Set[types.NamespacedName]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for key := range before {
		if h.users[key].Delete(user).Len() == 0 {
			delete(h.users, key)
		}
	}
	for key := range after {
		if h.users[key] == nil {
			h.users[key] = sets.New[types.NamespacedName]()
		}
		h.users[key].Insert(user)
	}
}

func (h *hold) usersOf(key types.NamespacedName) []types.NamespacedName {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.users[key].UnsortedList()
}

// checkHolds returns a Waiting error while the parent is in use.
func (p *Pass) checkHolds(ctx context.Context) error {
	var near, far []string
	for _, h := range p.holds {
		// The watch starts with the first deletion, since nothing needs it before.
		err := p.sync(ctx, h.kind, p.key.Namespace, lateSyncTimeout)
		if o := outcomeOf(err); o != nil && o.reason == reasonMissingCRD {
			continue // A kind with no CRD has no objects.
		} else if err != nil {
			return err
		}
		for _, user := range h.usersOf(p.key) {
			switch name := p.describe(objectKey{h.kind, user}); {
			case p.key.Namespace == "" || user.Namespace == p.key.Namespace:
				near = append(near, name)
			case allows(p.stored, user.Namespace):
				far = append(far, name)
			}
		}
	}
	if len(far) > 0 {
		namespace, err := p.metadata.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, p.key.Namespace, metav1.GetOptions{})
		if err != nil {
			return fmt.Errorf("reading the namespace, to see whether users elsewhere still hold this %s: %w", p.parent.gvk.Kind, err)
		}
		if namespace.DeletionTimestamp == nil {
			near = append(near, far...)
			p.RequeueAfter(namespacePoll)
		}
	}
	if len(near) == 0 {
		return nil
	}
	slices.Sort(near)
	return Waiting(reasonInUse, "the deletion waits while it is used by %s", summarize(near, 10))
}
