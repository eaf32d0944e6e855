package children

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Prune deletes the children that an earlier reconcile applied and this one did not.
func (s *Set) Prune(ctx context.Context) error {
	if s.incomplete.Load() {
		return nil
	}
	confirm := sync.OnceValue(func() error { return s.view.ConfirmParent(ctx) })
	if err := s.pruneKnown(ctx, s.isUnwanted, confirm); err != nil {
		return err
	}
	return s.pruneKinds(ctx, confirm)
}

func (s *Set) isUnwanted(key watch.Key) bool {
	return s.byIdentity[identify(key)] == nil && !s.isIrreplaceable(key)
}

// pruneKnown prunes the unwanted children that the watches show.
func (s *Set) pruneKnown(ctx context.Context, unwanted func(watch.Key) bool, confirm func() error) error {
	keys, found, err := s.view.List(ctx, nil)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if unwanted(key) {
			if err := s.pruneChild(ctx, key, found[key], confirm); err != nil {
				return err
			}
		}
	}
	return nil
}

// pruneChild deletes only a version that it has judged. The cache may not show yet that
// someone has annotated the child to be kept, or has given it to another owner.
func (s *Set) pruneChild(ctx context.Context, key watch.Key, obj client.Object, confirm func() error) error {
	for attempt := 1; s.prunable(key, obj); attempt++ {
		if err := confirm(); err != nil {
			return err
		}
		err := s.delete(ctx, "Pruned", key, obj, new(obj.GetResourceVersion()))
		if !ssa.Outdated(err) || attempt == view.MaxAttempts {
			return err
		}
		if obj, err = s.view.Find(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// prunable also says, once, why a child that is not wanted stays.
func (s *Set) prunable(key watch.Key, obj client.Object) bool {
	if obj == nil {
		return false
	}
	prune, unproven := s.parent(key).MayPrune(key.Kind.GVK.Kind, obj)
	warn := false
	if unproven {
		s.view.WithChild(key, func(c *view.Child) { warn, c.Warned = !c.Warned, true })
	}
	if warn {
		status.SendEvent(s.Recorder, s.view.Parent, corev1.EventTypeWarning, "NotPruned", key.From(s.view.Key.Namespace)+
			" is not wanted, but it has no owner reference and may be a copy from another namespace: delete it if nothing needs it")
	}
	return prune
}

// Delete deletes one of the parent's children. The caller has confirmed the parent.
func (s *Set) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	key, err := s.keyOf(ctx, obj)
	if err != nil {
		return err
	}
	if err := s.checkOwner(key, obj); err != nil {
		return err
	}
	if ssa.IsCopy(obj) {
		return status.Stalled(status.ReasonNotOwned, "%s is a copy of an object in namespace %s, so it is not deleted: delete it by hand", key, obj.GetAnnotations()[ssa.NamespaceAnnotation])
	}
	return s.delete(ctx, "Deleted", key, obj, nil, opts...)
}

// delete deletes this very object, and only at that version if one is given.
func (s *Set) delete(ctx context.Context, reason string, key watch.Key, obj client.Object, version *string, opts ...client.DeleteOption) error {
	uid := obj.GetUID()
	// Background is not the default for Jobs, whose pods would be left behind.
	opts = append([]client.DeleteOption{client.PropagationPolicy(metav1.DeletePropagationBackground)}, opts...)
	s.view.MarkUnknown(key)
	switch err := s.Client.Delete(ctx, key.New(), append(opts, client.Preconditions{UID: &uid, ResourceVersion: version})...); {
	case apierrors.IsNotFound(err):
		// The watch may have shown a new object of this name since, so only a read can say what is there.
		_, err = s.view.Find(ctx, key)
		return err
	case apierrors.IsConflict(err):
		// Most likely another object has the name now; but a conflict can have other causes.
		if now, findErr := s.view.Find(ctx, key); findErr != nil || now != nil && now.GetUID() == uid {
			return fmt.Errorf("deleting %s: %w", key, err)
		}
	case err != nil:
		return fmt.Errorf("deleting %s: %w", key, err)
	default:
		s.view.RecordDeletion(key, uid)
		s.changed(ctx, reason, key, "")
	}
	return nil
}
