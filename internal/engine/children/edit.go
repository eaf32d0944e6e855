package children

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Get returns the child with the kind and name of obj, or nil. The result is shared and must not be changed.
func (s *Set) Get(ctx context.Context, obj client.Object) (client.Object, error) {
	key, err := s.keyOf(ctx, obj)
	if err != nil {
		return nil, err
	}
	return s.findOwn(ctx, key)
}

// GetAny is Get for a child of any kind, however that is cached. It returns a copy.
func (s *Set) GetAny(ctx context.Context, gvk schema.GroupVersionKind, name client.ObjectKey) (*unstructured.Unstructured, error) {
	k, err := s.ownedKind(ctx, gvk)
	if err != nil {
		return nil, err
	}
	key, err := s.childKey(k, name.Namespace, name.Name, k.Anywhere)
	if err != nil {
		return nil, err
	}
	obj, err := s.findOwn(ctx, key)
	if obj == nil || err != nil {
		return nil, err
	}
	fields, err := k.Fields(watch.Clone(obj))
	return &unstructured.Unstructured{Object: fields}, err
}

// List returns copies of the children of empty's kind, and first adopts those that have lost their owner reference.
func (s *Set) List(ctx context.Context, empty client.Object) ([]client.Object, error) {
	k, err := s.kindOf(ctx, empty)
	if err != nil {
		return nil, err
	}
	keys, found, err := s.view.List(ctx, k)
	if err != nil {
		return nil, err
	}
	s.view.ConfirmNames(found)
	children := make([]client.Object, 0, len(keys))
	for _, key := range keys {
		obj := watch.Clone(found[key])
		ref := metav1.GetControllerOfNoCopy(obj)
		if ref != nil && ref.UID != s.view.Parent.GetUID() || ssa.IsCopy(obj) {
			continue // It is an earlier parent's, which Kubernetes will collect, or it is not a child at all.
		}
		if s.isRemote(key) {
			continue // Anyone who may write in any namespace can make an object that claims to be one.
		}
		// Apply adopts its own children, and a kept one has no owner on purpose.
		if annotations := obj.GetAnnotations(); ref == nil && obj.GetDeletionTimestamp() == nil &&
			annotations[ssa.HashAnnotation] == "" && annotations[ssa.KeepAnnotation] != "true" {
			if obj, err = s.adopt(ctx, key); err != nil {
				return nil, err
			} else if obj == nil {
				continue
			}
		}
		children = append(children, obj)
	}
	return children, nil
}

// Create makes a child that is neither pruned nor counted in the readiness.
func (s *Set) Create(ctx context.Context, obj client.Object) error {
	if err := s.view.CheckParent(ctx); err != nil {
		return err
	}
	prefix := obj.GetGenerateName()
	generated := obj.GetName() == "" && prefix != ""
	if generated {
		obj.SetName(cmp.Or(s.view.TakeUnconfirmedName(obj), prefix[:min(len(prefix), 58)]+utilrand.String(5)))
	}
	k, err := s.kindOf(ctx, obj)
	if err != nil {
		return err
	}
	key, err := s.childKey(k, obj.GetNamespace(), obj.GetName(), false)
	if err != nil {
		return err
	}
	obj.SetNamespace(key.Namespace)
	obj.SetLabels(with(obj.GetLabels(), ssa.ControllerLabel, s.Controller.Name))
	obj.SetAnnotations(with(obj.GetAnnotations(), ssa.OwnerAnnotation, s.consent(key)))
	// No tool copies pods or Jobs. One from another namespace has been restored under a new name, and is to be adopted.
	if kind := key.Kind.GVK.GroupKind().String(); key.Namespace != "" && kind != "Pod" && kind != "Job.batch" {
		obj.SetAnnotations(with(obj.GetAnnotations(), ssa.NamespaceAnnotation, key.Namespace))
	}
	obj.SetOwnerReferences(append(slices.Clone(obj.GetOwnerReferences()), s.ownerReference()))
	err = s.view.Write(key, obj, func() error { return s.Client.Create(ctx, obj, client.FieldOwner(s.Controller.Name)) })
	if generated && err != nil && !ssa.Refused(err) && !apierrors.IsAlreadyExists(err) {
		s.view.AddUnconfirmedName(key, prefix)
	}
	// A generated name would make the message differ in every reconcile.
	if ssa.Invalid(err) {
		return s.journal.Refuse(status.ReasonInvalidChild, "the API server refuses the %s: %s", key.Kind.GVK.Kind, ssa.Describe(err))
	} else if err != nil {
		return fmt.Errorf("creating a %s: %w", key.Kind.GVK.Kind, withoutName(err, obj))
	}
	s.changed(ctx, "Created", key, "")
	return nil
}

// withoutName words an error about an object with a generated name by its prefix.
func withoutName(err error, obj client.Object) error {
	if obj.GetGenerateName() == "" {
		return err
	}
	return reworded{err, strings.ReplaceAll(err.Error(), obj.GetName(), obj.GetGenerateName())}
}

type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

// Release lets a child go without deleting it.
func (s *Set) Release(ctx context.Context, obj client.Object) error {
	key, err := s.keyOf(ctx, obj)
	if err != nil {
		return err
	}
	_, err = s.editChild(ctx, "Released", key, func(obj client.Object) {
		obj.SetLabels(without(obj.GetLabels(), ssa.ControllerLabel, parentLabel))
		obj.SetAnnotations(without(obj.GetAnnotations(), ssa.OwnerAnnotation, ssa.NamespaceAnnotation))
		obj.SetOwnerReferences(slices.DeleteFunc(obj.GetOwnerReferences(), s.isParent))
	})
	return err
}

// disown keeps a child from going with the parent. An apply does that only if it succeeds, and
// only if no other manager, such as the controller's earlier code, has set the owner reference.
func (s *Set) disown(ctx context.Context, d *desired) error {
	obj, err := s.find(ctx, d)
	if obj == nil || err != nil {
		return err
	}
	if goesWithParent := slices.ContainsFunc(obj.GetOwnerReferences(), s.isParent) || s.isRemote(d.key) && obj.GetAnnotations()[ssa.KeepAnnotation] != "true"; !goesWithParent {
		return nil
	}
	_, err = s.editChild(ctx, "Updated", d.key, func(obj client.Object) {
		obj.SetLabels(s.withLabels(d.key, obj.GetLabels()))
		obj.SetAnnotations(with(with(obj.GetAnnotations(), ssa.OwnerAnnotation, s.consent(d.key)), ssa.KeepAnnotation, "true"))
		obj.SetOwnerReferences(slices.DeleteFunc(obj.GetOwnerReferences(), s.isParent))
	})
	return err
}

// adoptAsItIs gives the library's metadata, and nothing else, to a child whose content must not change.
func (s *Set) adoptAsItIs(ctx context.Context, d *desired, live client.Object) error {
	lacksOwner := func(obj client.Object) bool {
		return s.needsOwnerReference(d) && metav1.GetControllerOfNoCopy(obj) == nil
	}
	if live.GetDeletionTimestamp() != nil || !lacksOwner(live) && !ssa.IsCopy(live) &&
		live.GetAnnotations()[ssa.HashAnnotation] != "" && live.GetLabels()[ssa.ControllerLabel] == s.Controller.Name {
		return nil
	}
	if err := cmp.Or(s.view.CheckParent(ctx), s.complete(d)); err != nil {
		return err
	}
	_, err := s.editChild(ctx, "Adopted", d.key, func(obj client.Object) {
		annotations := with(obj.GetAnnotations(), ssa.OwnerAnnotation, s.consent(d.key))
		annotations[ssa.HashAnnotation] = cmp.Or(annotations[ssa.HashAnnotation], d.hash)
		if d.key.Namespace != "" {
			annotations[ssa.NamespaceAnnotation] = d.key.Namespace
		}
		if d.marks.Keep {
			annotations[ssa.KeepAnnotation] = "true"
		}
		obj.SetLabels(s.withLabels(d.key, obj.GetLabels()))
		obj.SetAnnotations(annotations)
		if lacksOwner(obj) {
			obj.SetOwnerReferences(append(obj.GetOwnerReferences(), s.ownerReference()))
		}
	})
	return err
}

func (s *Set) isParent(ref metav1.OwnerReference) bool { return ref.UID == s.view.Parent.GetUID() }

func (s *Set) adopt(ctx context.Context, key watch.Key) (client.Object, error) {
	if err := s.view.CheckParent(ctx); err != nil {
		return nil, err
	}
	return s.editChild(ctx, "Adopted", key, func(obj client.Object) {
		if metav1.GetControllerOfNoCopy(obj) == nil {
			obj.SetOwnerReferences(append(obj.GetOwnerReferences(), s.ownerReference()))
		}
	})
}

// Patch stores the change that edit makes to the newest version of a child. It does nothing if the child is gone.
func (s *Set) Patch(ctx context.Context, obj client.Object, edit func(client.Object), opts ...client.PatchOption) error {
	key, err := s.keyOf(ctx, obj)
	if err != nil {
		return err
	}
	// Another object may have taken the name since the caller read obj.
	_, err = s.editChild(ctx, "Updated", key, func(newest client.Object) {
		if newest.GetUID() == obj.GetUID() {
			edit(newest)
		}
	}, opts...)
	return err
}

// editChild patches a child under an optimistic lock. It returns nil if the child is gone.
func (s *Set) editChild(ctx context.Context, reason string, key watch.Key, edit func(client.Object), opts ...client.PatchOption) (client.Object, error) {
	for attempt := 1; ; attempt++ {
		before, err := s.findOwn(ctx, key)
		if before == nil || err != nil {
			return nil, err
		}
		obj := watch.Clone(before)
		if edit(obj); equality.Semantic.DeepEqual(obj, before) {
			return obj, nil
		}
		err = s.view.Write(key, obj, func() error {
			return s.Client.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), append([]client.PatchOption{client.FieldOwner(s.Controller.Name)}, opts...)...)
		})
		if err == nil {
			s.changed(ctx, reason, key, "")
			return obj, nil
		}
		if !ssa.Outdated(err) && !apierrors.IsNotFound(err) || attempt == view.MaxAttempts {
			return nil, fmt.Errorf("patching %s: %w", key, err)
		}
	}
}
