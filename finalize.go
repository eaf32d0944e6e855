package settle

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func (e *engine) defaultFinalizer() string { return "settle.dev/" + e.name }

// isOwnFinalizer includes the default name, which an earlier version of the controller may have used.
func (r *reconciler[T]) isOwnFinalizer(name string) bool {
	return name == r.finalizer || name == r.defaultFinalizer()
}

func (r *reconciler[T]) removeFinalizers(obj client.Object) {
	obj.SetFinalizers(slices.DeleteFunc(obj.GetFinalizers(), r.isOwnFinalizer))
}

// updateFinalizers gives a living object the finalizer that the controller needs now, and no other of ours.
func (r *reconciler[T]) updateFinalizers(ctx context.Context, p *Pass) error {
	if r.finalize == nil && !slices.ContainsFunc(p.stored.GetFinalizers(), r.isOwnFinalizer) {
		return nil
	}
	err := p.patchParent(ctx, func(obj client.Object) {
		switch {
		case obj.GetDeletionTimestamp() != nil:
		case r.finalize == nil:
			r.removeFinalizers(obj)
		default:
			if controllerutil.AddFinalizer(obj, r.finalizer); r.finalizer != r.defaultFinalizer() {
				controllerutil.RemoveFinalizer(obj, r.defaultFinalizer())
			}
		}
	})
	// The right to patch may have been dropped together with the finalizer. That must not stop the reconcile.
	if err == nil || r.finalize == nil && apierrors.IsForbidden(err) {
		return nil
	}
	return fmt.Errorf("storing the finalizer: %w", err)
}

// finalization puts the steps of a deletion in order: wait until nothing uses the object,
// run the author's function, delete the external resources. It returns nil if there are none.
func (b *Builder[T]) finalization(e *engine) (Func[T], error) {
	var steps []Func[T]
	for _, users := range b.users {
		if err := e.addHold(users); err != nil {
			return nil, err
		}
	}
	if len(b.users) > 0 {
		steps = append(steps, func(ctx context.Context, p *Pass, _ T) error { return p.checkHolds(ctx) })
	}
	if b.finalize != nil {
		steps = append(steps, b.finalize)
	}
	for _, x := range slices.Backward(b.externals) {
		if err := x.attach(e); err != nil {
			return nil, err
		}
		steps = append(steps, x.finalize)
	}
	if len(steps) == 0 {
		return nil, nil
	}
	return func(ctx context.Context, p *Pass, obj T) error {
		// From a stale cache, the steps would clean up what a newer object of this name
		// has made, or miss the annotation that asks to keep it.
		if err := p.confirmParent(ctx); err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(ctx, p, obj); err != nil || p.reported != nil {
				return err
			}
		}
		return nil
	}, nil
}
