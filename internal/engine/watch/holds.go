package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/status"
)

// AllowNamespacesAnnotation lists, with commas, the other namespaces whose objects may refer to this one. "*" is all.
const AllowNamespacesAnnotation = "settle.dev/allow-namespaces"

// Allows reports whether objects in a namespace may refer to target.
func Allows(target client.Object, namespace string) bool {
	if target.GetNamespace() == "" || namespace == "" || target.GetNamespace() == namespace {
		return true
	}
	allowed := allowedNamespaces(target)
	return slices.Contains(allowed, namespace) || slices.Contains(allowed, "*")
}

func allowedNamespaces(target client.Object) []string {
	var allowed []string
	for name := range strings.SplitSeq(target.GetAnnotations()[AllowNamespacesAnnotation], ",") {
		allowed = append(allowed, strings.TrimSpace(name))
	}
	return allowed
}

// Holds keeps parents from being deleted while other objects use them.
type Holds struct {
	Watcher *Watcher

	kinds []*userKind
	// listAfter has, for each parent that is being deleted, the time after which a list of its users must have begun.
	listAfter sync.Map
}

// Add declares a kind of user. refs returns the parents that one of them refers to.
func (h *Holds) Add(empty client.Object, refs func(user client.Object) []client.ObjectKey) error {
	k, err := NewKind(h.Watcher.mgr.GetScheme(), empty)
	if err != nil {
		return err
	}
	users := &userKind{watcher: h.Watcher, kind: k, refs: refs, watched: usage{}, listings: map[string]*listing{}}
	k.OnEvent, h.kinds = users.onEvent, append(h.kinds, users)
	return nil
}

// OnParentEvent notes when a parent's deletion is first seen.
func (h *Holds) OnParentEvent(e Event) {
	if e.After != nil && e.After.GetDeletionTimestamp() != nil && (e.Before == nil || e.Before.GetDeletionTimestamp() == nil) {
		h.listAfter.Store(client.ObjectKeyFromObject(e.After), time.Now())
	}
}

// Forget drops a parent that no longer exists.
func (h *Holds) Forget(parent types.NamespacedName) { h.listAfter.Delete(parent) }

// Check returns a waiting error while the parent is in use.
func (h *Holds) Check(ctx context.Context, parent client.Object, journal *status.Journal) error {
	var served []*userKind
	for _, users := range h.kinds {
		// The watch starts with the first deletion, since nothing needs it before.
		if err := h.Watcher.Sync(ctx, users.kind, parent.GetNamespace()); err == nil {
			served = append(served, users)
		} else if status.ReasonOf(err) != status.ReasonMissingCRD { // A kind with no CRD has no objects.
			return err
		}
	}

	// A list is proof only if it began after the deletion was seen, and after the last check.
	after := time.Now()
	if earlier, found := h.listAfter.Swap(client.ObjectKeyFromObject(parent), after); found {
		after = earlier.(time.Time)
	}
	var watched, listed []Key
	for _, users := range served {
		watched = users.appendKeys(watched, users.watchedUsers(client.ObjectKeyFromObject(parent)))
	}
	if err := h.waitFor(ctx, parent, watched, journal); err != nil {
		return err
	}
	for _, users := range served {
		names, err := users.listedUsers(ctx, parent, after)
		if err != nil {
			return err
		}
		listed = users.appendKeys(listed, names)
	}
	err := h.waitFor(ctx, parent, listed, journal)
	if err != nil {
		journal.RequeueAfter(holdPoll)
	}
	return err
}

// waitFor returns a waiting error if any of these users may hold the parent.
func (h *Holds) waitFor(ctx context.Context, parent client.Object, users []Key, journal *status.Journal) error {
	var near, far []string
	for _, user := range users {
		switch {
		case parent.GetNamespace() == "" || user.Namespace == parent.GetNamespace():
			near = append(near, user.From(parent.GetNamespace()))
		case Allows(parent, user.Namespace):
			far = append(far, user.From(parent.GetNamespace()))
		}
	}
	if len(far) > 0 {
		namespace, err := h.Watcher.metadata.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, parent.GetNamespace(), metav1.GetOptions{})
		if err != nil {
			return fmt.Errorf("reading the namespace, to see whether users elsewhere still hold this %s: %w", h.Watcher.Parent.GVK.Kind, err)
		}
		if namespace.DeletionTimestamp == nil {
			near = append(near, far...)
			journal.RequeueAfter(holdPoll)
		}
	}
	if len(near) == 0 {
		return nil
	}
	slices.Sort(near)
	return status.Waiting(status.ReasonInUse, "the deletion waits while it is used by %s", status.Summarize(near, 10))
}
