package settle

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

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
// A user in another namespace holds the object only if that allows it (see
// [GetShared]), and only as long as the object's own namespace is not being
// deleted. To know that, the controller needs the right to get namespaces.
//
// Before the object is let go, the users are listed from the API server, since the cache
// may not show a new one yet. The right to list them is the one that the watch needs too.
func (b *Builder[T]) HeldBy(users ...referrer) *Builder[T] {
	b.users = append(b.users, users...)
	return b
}

func (e *engine) defaultFinalizer() string { return "settle.dev/" + e.name() }

// isOwnFinalizer includes the default name, which an earlier version of the controller may have used.
func (r *reconciler[T]) isOwnFinalizer(name string) bool {
	return name == r.finalizer || name == r.defaultFinalizer()
}

func (r *reconciler[T]) removeFinalizers(obj client.Object) {
	obj.SetFinalizers(slices.DeleteFunc(obj.GetFinalizers(), r.isOwnFinalizer))
}

// updateFinalizers gives an object that is not being deleted the finalizer that the controller needs now, and no other of ours.
func (r *reconciler[T]) updateFinalizers(ctx context.Context, p *Pass) error {
	if r.finalize == nil && !slices.ContainsFunc(p.view.Parent.GetFinalizers(), r.isOwnFinalizer) {
		return nil
	}
	err := p.view.PatchParent(ctx, func(obj client.Object) {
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
// run the author's function, delete the external resources, and delete the children that
// Kubernetes will not collect. It returns nil if there are no steps.
func (b *Builder[T]) finalization(e *engine) (Func[T], error) {
	var steps []Func[T]
	for _, users := range b.users {
		if err := e.holds.Add(users.empty(), users.targets); err != nil {
			return nil, err
		}
	}
	if len(b.users) > 0 {
		e.parentObservers = append(e.parentObservers, e.holds.OnParentEvent)
		steps = append(steps, func(ctx context.Context, p *Pass, _ T) error { return e.holds.Check(ctx, p.view.Parent, &p.journal) })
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
	if len(b.kinds.anywhere) > 0 {
		steps = append(steps, func(ctx context.Context, p *Pass, _ T) error { return p.children.DeleteRemote(ctx) })
	}
	if len(steps) == 0 {
		return nil, nil
	}
	return func(ctx context.Context, p *Pass, obj T) error {
		// From a stale cache, the steps would clean up what a newer object of this name
		// has made, or miss the annotation that asks to keep it.
		if err := p.view.ConfirmParent(ctx); err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(ctx, p, obj); err != nil || p.journal.Reported != nil {
				return err
			}
		}
		return nil
	}, nil
}
