package settle

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// prune deletes the children that an earlier pass applied and this one did not.
func (p *Pass) prune(ctx context.Context) error {
	if p.incomplete {
		return nil
	}
	keys, found, err := p.known(ctx, nil)
	if err != nil {
		return err
	}
	applied := sets.New[objectKey]()
	for _, d := range p.applied {
		applied.Insert(d.key)
	}
	confirm := sync.OnceValue(func() error { return p.confirmParent(ctx) })
	for _, key := range keys {
		if !applied.Has(key) {
			if err := p.pruneChild(ctx, key, found[key], confirm); err != nil {
				return err
			}
		}
	}
	return nil
}

// pruneChild deletes only a version that it has judged. The cache may not show yet that
// someone has marked the child to be kept, or has given it to another owner.
func (p *Pass) pruneChild(ctx context.Context, key objectKey, obj client.Object, confirm func() error) error {
	for attempt := 1; p.prunable(key, obj); attempt++ {
		if err := confirm(); err != nil {
			return err
		}
		err := p.delete(ctx, "Pruned", key, obj, new(obj.GetResourceVersion()))
		if !ssa.Outdated(err) || attempt == maxAttempts {
			return err
		}
		if obj, err = p.find(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// prunable reports whether there is proof that this parent applied obj, and nothing asks to keep it.
func (p *Pass) prunable(key objectKey, obj client.Object) bool {
	if parent, ok := p.parentOf(key.kind, obj); !ok || parent != p.key || obj.GetDeletionTimestamp() != nil || isCopy(obj) {
		return false
	}
	annotations := obj.GetAnnotations()
	// A copy under another name has the owner annotation of its original.
	if annotations[hashAnnotation] == "" || annotations[KeepAnnotation] == "true" || annotations[OwnerAnnotation] != p.consent(key) {
		return false
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return ref.UID == p.stored.GetUID()
	}
	if annotations[namespaceAnnotation] == key.Namespace {
		return true // A restore has dropped its owner reference.
	}
	var told bool
	p.withChild(key, func(c *child) { told, c.spared = c.spared, true })
	if !told {
		p.event(corev1.EventTypeWarning, "NotPruned", p.describe(key)+
			" is not wanted, but it has no owner reference and may be a copy from another namespace: delete it if nothing needs it")
	}
	return false
}

// delete deletes this very object, and only at that version if one is given.
func (p *Pass) delete(ctx context.Context, reason string, key objectKey, obj client.Object, version *string, opts ...client.DeleteOption) error {
	uid := obj.GetUID()
	// Background is not the default for Jobs, whose pods would be left behind.
	opts = append([]client.DeleteOption{client.PropagationPolicy(metav1.DeletePropagationBackground)}, opts...)
	p.withChild(key, func(c *child) { c.unsure = true })
	switch err := p.client.Delete(ctx, key.new(), append(opts, client.Preconditions{UID: &uid, ResourceVersion: version})...); {
	case apierrors.IsNotFound(err):
		p.learn(key, nil)
	case apierrors.IsConflict(err):
		// Most likely another object has the name now; but a conflict can have other causes.
		if now, findErr := p.find(ctx, key); findErr != nil || now != nil && now.GetUID() == uid {
			return fmt.Errorf("deleting %s: %w", key, err)
		}
	case err != nil:
		return fmt.Errorf("deleting %s: %w", key, err)
	default:
		p.withChild(key, func(c *child) {
			c.unsure, c.deleting, c.applied = false, uid, applied{}
			c.set(c.obj, c.version)
		})
		p.changed(ctx, reason, key, "")
	}
	return nil
}
