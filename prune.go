package settle

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
	applied := sets.New(p.applied...)
	for _, key := range keys {
		obj := found[key]
		annotations, ref := obj.GetAnnotations(), metav1.GetControllerOfNoCopy(obj)
		if applied.Has(key) || annotations[hashAnnotation] == "" || annotations[KeepAnnotation] == "true" ||
			annotations[OwnerAnnotation] != p.consent(key) || // a copy of one of ours
			ref != nil && ref.UID != p.stored.GetUID() {
			continue
		}
		if obj.GetDeletionTimestamp() != nil {
			continue
		}
		// If the parent was deleted with its children orphaned, they are to stay. If it
		// has changed, its newer self may want this one, and is about to get a pass.
		if err := p.checkParent(ctx); err != nil || p.parentChanged {
			return err
		}
		if err := p.delete(ctx, "Pruned", key, obj); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pass) delete(ctx context.Context, reason string, key objectKey, obj client.Object, opts ...client.DeleteOption) error {
	uid := obj.GetUID()
	// Background is not the default for Jobs, whose pods would be left behind.
	opts = append([]client.DeleteOption{client.PropagationPolicy(metav1.DeletePropagationBackground)}, opts...)
	p.withChild(key, func(c *child) { c.unsure = true })
	switch err := p.client.Delete(ctx, key.new(), append(opts, client.Preconditions{UID: &uid})...); {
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
