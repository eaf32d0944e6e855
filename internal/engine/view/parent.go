package view

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// MaxAttempts bounds the retries, within a reconcile, of a write that lost a race.
const MaxAttempts = 5

// ReadParent finds the newest known version of the reconcile's object.
func (v *View) ReadParent(ctx context.Context) error {
	e := v.entry
	// This is read before the cache, because the event that clears e.written comes after the cache has changed.
	e.mu.Lock()
	written, unknown := e.written, e.parentUnknown
	e.mu.Unlock()

	obj := v.store.Watcher.Parent.New()
	if unknown {
		err := v.store.Live.Get(ctx, v.Key, obj)
		if err == nil {
			v.storeParent(obj)
		}
		return err
	}
	if err := v.store.Cache.Get(ctx, v.Key, obj); err != nil {
		return err
	}
	if written != nil && compact.Version(written) > compact.Version(obj) {
		obj = written
	}
	v.Parent = obj
	return nil
}

// Begin returns the copy of the parent that the controller's function gets.
func (v *View) Begin() client.Object {
	v.Given, v.metadataChanged = v.Parent, false
	obj := watch.Clone(v.Parent)
	// If a controller copied the records to a child with the other annotations, each write of one would change that child's spec.
	maps.DeleteFunc(obj.GetAnnotations(), func(name, _ string) bool {
		return strings.HasPrefix(name, ssa.OncePrefix) || strings.HasPrefix(name, ssa.KindsPrefix)
	})
	return obj
}

// storeParent records the parent from a reply.
func (v *View) storeParent(obj client.Object) {
	obj.SetManagedFields(nil)
	v.Parent = obj
	e := v.entry
	e.mu.Lock()
	defer e.mu.Unlock()
	e.parentUnknown = false
	if compact.Version(obj) > e.parentSeen {
		e.written = obj
	}
}

// liveParent reads the parent from the API server. It returns [status.ErrParentGone] if
// that has been deleted, replaced by another of its name, or moved to another shard.
func (v *View) liveParent(ctx context.Context) (client.Object, error) {
	obj := v.store.Watcher.Parent.New()
	err := v.store.Live.Get(ctx, v.Key, obj)
	if apierrors.IsNotFound(err) || err == nil && (obj.GetUID() != v.Parent.GetUID() || !v.store.Selects(obj)) {
		return nil, status.ErrParentGone
	}
	if err != nil {
		return nil, fmt.Errorf("reading the %s again: %w", v.store.Watcher.Parent.GVK.Kind, err)
	}
	return obj, nil
}

// CheckParent makes sure, once a reconcile, that the parent is not being deleted.
// Acting on a stale parent would undo "kubectl delete --cascade=orphan".
func (v *View) CheckParent(ctx context.Context) error {
	if v.parentChecked.Load() || v.Parent.GetDeletionTimestamp() != nil {
		return nil
	}
	_, err := v.livingParent(ctx)
	return err
}

// livingParent is liveParent, except that a deletion which this reconcile does not know of counts as gone.
func (v *View) livingParent(ctx context.Context) (client.Object, error) {
	obj, err := v.liveParent(ctx)
	if err != nil {
		return nil, err
	}
	if obj.GetDeletionTimestamp() != nil && v.Parent.GetDeletionTimestamp() == nil {
		return nil, status.ErrParentGone
	}
	v.parentChecked.Store(true)
	return obj, nil
}

// ConfirmParent comes before every deletion, and before all that must not happen twice. It asks the API server whether the parent still
// has the spec, labels and annotations that this reconcile has seen. A newer parent may want what is
// about to be deleted, or may be paused.
func (v *View) ConfirmParent(ctx context.Context) error {
	obj, err := v.livingParent(ctx)
	if err != nil {
		return err
	}
	// The versions are compared first, since a cache may drop labels or annotations.
	sameMetadata := obj.GetResourceVersion() == v.Parent.GetResourceVersion() || watch.SameLabelsAndAnnotations(obj, v.Parent)
	if obj.GetGeneration() == v.Given.GetGeneration() && sameMetadata && !v.metadataChanged {
		return nil
	}
	return v.parentChanged()
}

func (v *View) parentChanged() error {
	v.journal.RequeueAfter(time.Second)
	return status.Waiting(status.ReasonProgressing, "the %s has just changed, so the next step waits until that is reconciled", v.store.Watcher.Parent.GVK.Kind)
}

// EditMetadata changes the parent's labels and annotations. That starts no reconcile, or else
// an annotation that is stored and removed in each one would keep the controller busy for ever.
func (v *View) EditMetadata(ctx context.Context, edit func(labels, annotations map[string]string)) error {
	return v.writeParent(ctx, func(obj client.Object) bool {
		edited := metav1.ObjectMeta{Labels: labels.Merge(nil, obj.GetLabels()), Annotations: labels.Merge(nil, obj.GetAnnotations())}
		edit(edited.Labels, edited.Annotations)
		obj.SetLabels(edited.Labels)
		obj.SetAnnotations(edited.Annotations)
		return !watch.SameLabelsAndAnnotations(obj, v.Parent)
	}, func(obj client.Object) error {
		v.entry.mu.Lock()
		if v.entry.ownEdits == nil {
			v.entry.ownEdits = map[uint64]metav1.ObjectMeta{}
		}
		v.entry.ownEdits[compact.Version(obj)] = metav1.ObjectMeta{Labels: maps.Clone(obj.GetLabels()), Annotations: maps.Clone(obj.GetAnnotations())}
		v.entry.mu.Unlock()
		return v.patchMetadata(ctx, obj)
	})
}

// SwapAnnotation changes one of the parent's annotations, but only from the value that the caller has decided on.
// A parent from a stale cache must not undo a newer record. The empty value stands for no annotation.
func (v *View) SwapAnnotation(ctx context.Context, name, from, to string) error {
	outdated := false
	err := v.EditMetadata(ctx, func(_, annotations map[string]string) {
		switch outdated = annotations[name] != from && annotations[name] != to; {
		case outdated:
		case to == "":
			delete(annotations, name)
		default:
			annotations[name] = to
		}
	})
	if err == nil && outdated {
		return v.parentChanged()
	}
	return err
}

// PatchParent stores the change that edit makes to the parent's metadata, if any.
func (v *View) PatchParent(ctx context.Context, edit func(client.Object)) error {
	return v.writeParent(ctx, func(obj client.Object) bool {
		edit(obj)
		return !equality.Semantic.DeepEqual(obj, v.Parent)
	}, func(obj client.Object) error { return v.patchMetadata(ctx, obj) })
}

func (v *View) patchMetadata(ctx context.Context, obj client.Object) error {
	return v.store.Client.Patch(ctx, obj, client.MergeFromWithOptions(v.Parent, client.MergeFromWithOptimisticLock{}), client.FieldOwner(v.store.Controller.Name))
}

var errSuperseded = errors.New("another Ready condition was stored after the version that this reconcile has read")

// PatchStatus stores the change that edit makes to the parent's status, if any. It refuses to replace a verdict that this reconcile
// has not seen. That may be a new leader's, which would never learn that it was replaced, since a status write starts no reconcile.
func (v *View) PatchStatus(ctx context.Context, fields status.Fields, edit func(client.Object)) error {
	superseded := false
	err := v.writeParent(ctx, func(obj client.Object) bool {
		if superseded = fields.HasOtherVerdict(obj, v.Given); !superseded {
			edit(obj)
		}
		return !fields.Equal(obj, v.Parent)
	}, func(obj client.Object) error {
		patch, err := fields.Patch(v.Parent, obj)
		if err != nil {
			return err
		}
		return v.store.Client.Status().Patch(ctx, obj, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(v.store.Controller.Name))
	})
	if superseded {
		return errSuperseded
	}
	return err
}

// writeParent edits a copy of the parent, and sends that if the edit reports a change. send must use an optimistic lock, so
// that it overwrites no one and never lands on a newer object of the same name. After a conflict, the edit is made again on the current version.
func (v *View) writeParent(ctx context.Context, edit func(client.Object) (changed bool), send func(client.Object) error) error {
	for attempt := 1; ; attempt++ {
		obj := watch.Clone(v.Parent)
		if !edit(obj) {
			return nil
		}
		sendErr := send(obj)
		if sendErr == nil {
			v.storeParent(obj)
			return nil
		}
		if !apierrors.IsConflict(sendErr) && !apierrors.IsNotFound(sendErr) || attempt == MaxAttempts {
			v.entry.mu.Lock()
			v.entry.parentUnknown = true
			v.entry.mu.Unlock()
			return sendErr
		}
		current, err := v.liveParent(ctx)
		if err != nil {
			return err
		}
		if apierrors.IsNotFound(sendErr) {
			return fmt.Errorf("the %s exists, so its CRD may lack the status subresource: %w", v.store.Watcher.Parent.GVK.Kind, sendErr)
		}
		v.metadataChanged = v.metadataChanged || !watch.SameLabelsAndAnnotations(current, v.Parent)
		v.storeParent(current)
	}
}
