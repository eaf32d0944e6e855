package settle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// Child returns the child of this name as it is now, with this controller's own
// writes, or nil if there is none. An object that the parent may adopt counts.
// Someone else's object gives the error that [Pass.Apply] would.
func Child[T any, P object[T]](ctx context.Context, p *Pass, name string) (P, error) {
	named := P(new(T))
	named.SetName(name)
	key, err := p.keyOf(ctx, named)
	if err != nil {
		return nil, err
	}
	obj, err := p.findOwn(ctx, key)
	if obj == nil || err != nil {
		return nil, err
	}
	return clone(obj).(P), nil
}

// Children returns the parent's children of one kind, in order of name, with
// this controller's own writes: what it created is there, and what it deleted has
// a deletion timestamp until it is gone. Children from [Pass.Create] that lost their
// owner reference in a restore are adopted first. Copies of children from other
// namespaces are left out.
func Children[T any, P object[T]](ctx context.Context, p *Pass) ([]P, error) {
	k, err := p.kindOf(ctx, P(new(T)))
	if err != nil {
		return nil, err
	}
	keys, found, err := p.known(ctx, k)
	if err != nil {
		return nil, err
	}
	p.memory.settleNames(found)
	children := make([]P, 0, len(keys))
	for _, key := range keys {
		obj := clone(found[key])
		ref := metav1.GetControllerOfNoCopy(obj)
		if ref != nil && ref.UID != p.stored.GetUID() || isCopy(obj) {
			continue // It is an earlier parent's, which Kubernetes will collect, or it is not a child at all.
		}
		// Apply adopts its own children, and a kept one has no owner on purpose.
		if annotations := obj.GetAnnotations(); ref == nil && obj.GetDeletionTimestamp() == nil &&
			annotations[hashAnnotation] == "" && annotations[KeepAnnotation] != "true" {
			if obj, err = p.adopt(ctx, key); err != nil {
				return nil, err
			} else if obj == nil {
				continue
			}
		}
		children = append(children, obj.(P))
	}
	return children, nil
}

// Create makes a child that [Pass.Apply] cannot: one of many alike, or one that
// never changes. With a generateName, the name is chosen here, so that a lost
// reply leaves no doubt. The child is neither pruned nor counted in Ready: find
// it with [Children], and remove it with [Pass.Delete].
func (p *Pass) Create(ctx context.Context, obj client.Object) error {
	if err := p.checkParent(ctx); err != nil {
		return err
	}
	prefix := obj.GetGenerateName()
	generated := obj.GetName() == "" && prefix != ""
	if generated {
		obj.SetName(cmp.Or(p.memory.reuseName(obj), prefix[:min(len(prefix), 58)]+utilrand.String(5)))
	}
	key, err := p.keyOf(ctx, obj)
	if err != nil {
		return err
	}
	obj.SetNamespace(key.Namespace)
	obj.SetLabels(with(obj.GetLabels(), ControllerLabel, p.name))
	obj.SetAnnotations(with(obj.GetAnnotations(), OwnerAnnotation, p.consent(key)))
	// No tool copies pods or Jobs. One from another namespace has been restored under a new name, and is to be adopted.
	if kind := key.kind.gvk.GroupKind().String(); key.Namespace != "" && kind != "Pod" && kind != "Job.batch" {
		obj.SetAnnotations(with(obj.GetAnnotations(), namespaceAnnotation, key.Namespace))
	}
	obj.SetOwnerReferences(append(slices.Clone(obj.GetOwnerReferences()), p.ownerReference()))
	err = p.write(key, obj, func() error { return p.client.Create(ctx, obj, client.FieldOwner(p.name)) })
	if generated && err != nil && !ssa.Refused(err) && !apierrors.IsAlreadyExists(err) {
		p.memory.doubtName(doubtfulName{key, prefix})
	}
	// A generated name would make the message differ in every pass.
	if ssa.Invalid(err) {
		return p.refuse(reasonInvalidChild, "the API server refuses the %s: %s", key.kind.gvk.Kind, ssa.Describe(err))
	} else if err != nil {
		return fmt.Errorf("creating a %s: %w", key.kind.gvk.Kind, withoutName(err, obj))
	}
	p.changed(ctx, "Created", key, "")
	return nil
}

// Delete deletes this very child, never a newer one of its name. A child that is
// already gone counts as deleted. If the parent has changed since the pass read it,
// Delete deletes nothing and returns a [Waiting] error: another pass follows.
func (p *Pass) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	if err := p.confirmParent(ctx); err != nil {
		return err
	}
	return p.deleteOwn(ctx, obj, opts...)
}

func (p *Pass) deleteOwn(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	key, err := p.keyOf(ctx, obj)
	if err != nil {
		return err
	}
	if err := p.claim(key, obj); err != nil {
		return err
	}
	if isCopy(obj) {
		return Stalled(reasonNotOwned, "%s is a copy of an object in namespace %s, so it is not deleted: delete it by hand", key, obj.GetAnnotations()[namespaceAnnotation])
	}
	return p.delete(ctx, "Deleted", key, obj, nil, opts...)
}

// Release lets a child go without deleting it.
func (p *Pass) Release(ctx context.Context, obj client.Object) error {
	key, err := p.keyOf(ctx, obj)
	if err != nil {
		return err
	}
	_, err = p.editChild(ctx, "Released", key, func(obj client.Object) {
		obj.SetLabels(without(obj.GetLabels(), ControllerLabel))
		obj.SetAnnotations(without(without(obj.GetAnnotations(), OwnerAnnotation), namespaceAnnotation))
		obj.SetOwnerReferences(slices.DeleteFunc(obj.GetOwnerReferences(), p.isParent))
	})
	return err
}

// disown removes the parent's owner reference from a kept child. An apply does that only if it
// succeeds, and only if no other manager, such as the controller's earlier code, has set the reference.
func (p *Pass) disown(ctx context.Context, key objectKey) error {
	if obj, err := p.findOwn(ctx, key); obj == nil || err != nil || !slices.ContainsFunc(obj.GetOwnerReferences(), p.isParent) {
		return err
	}
	_, err := p.editChild(ctx, "Updated", key, func(obj client.Object) {
		obj.SetLabels(with(obj.GetLabels(), ControllerLabel, p.name))
		obj.SetAnnotations(with(with(obj.GetAnnotations(), OwnerAnnotation, p.consent(key)), KeepAnnotation, "true"))
		obj.SetOwnerReferences(slices.DeleteFunc(obj.GetOwnerReferences(), p.isParent))
	})
	return err
}

func (p *Pass) isParent(ref metav1.OwnerReference) bool { return ref.UID == p.stored.GetUID() }

func (p *Pass) adopt(ctx context.Context, key objectKey) (client.Object, error) {
	if err := p.checkParent(ctx); err != nil {
		return nil, err
	}
	return p.editChild(ctx, "Adopted", key, func(obj client.Object) {
		if metav1.GetControllerOfNoCopy(obj) == nil {
			obj.SetOwnerReferences(append(obj.GetOwnerReferences(), p.ownerReference()))
		}
	})
}

// editChild patches a child under an optimistic lock. It returns nil if the child is gone.
func (p *Pass) editChild(ctx context.Context, reason string, key objectKey, edit func(client.Object)) (client.Object, error) {
	for attempt := 1; ; attempt++ {
		before, err := p.findOwn(ctx, key)
		if before == nil || err != nil {
			return nil, err
		}
		obj := clone(before)
		edit(obj)
		err = p.write(key, obj, func() error {
			return p.client.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), client.FieldOwner(p.name))
		})
		if err == nil {
			p.changed(ctx, reason, key, "")
			return obj, nil
		}
		if !ssa.Outdated(err) && !apierrors.IsNotFound(err) || attempt == maxAttempts {
			return nil, fmt.Errorf("changing the owner of %s: %w", key, err)
		}
	}
}

// findOwn is find for an object that must be the parent's, or free for it to adopt.
func (p *Pass) findOwn(ctx context.Context, key objectKey) (client.Object, error) {
	obj, err := p.find(ctx, key)
	if obj == nil || err != nil {
		return nil, err
	}
	if err := p.claim(key, obj); err != nil {
		return nil, err
	}
	return obj, nil
}

func (p *Pass) kindOf(ctx context.Context, obj client.Object) (*kind, error) {
	k, err := newKind(p.mgr.GetScheme(), obj)
	if err != nil {
		return nil, err
	}
	if k, err = p.ownedKind(ctx, k.gvk); err == nil && !sameKind(k.empty, obj) {
		return nil, fmt.Errorf("%s is declared in Owns as %T: use that type, not %T", k.gvk.Kind, k.empty, obj)
	}
	return k, err
}

func (p *Pass) keyOf(ctx context.Context, obj client.Object) (objectKey, error) {
	k, err := p.kindOf(ctx, obj)
	if err != nil {
		return objectKey{}, err
	}
	return p.childKey(k, obj.GetNamespace(), obj.GetName())
}

// with returns a copy of m with one more entry: callers share maps between objects.
func with(m map[string]string, key, value string) map[string]string {
	m = without(m, key)
	m[key] = value
	return m
}

func without(m map[string]string, key string) map[string]string {
	out := make(map[string]string, len(m)+1)
	for k, v := range m {
		if k != key {
			out[k] = v
		}
	}
	return out
}
