package settle

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/children"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// object is satisfied by *T when T is a Kubernetes kind.
type object[T any] interface {
	*T
	client.Object
}

// Child returns the child of this name as it is now, with this controller's own
// writes, or nil if there is none. An object that the parent may adopt counts.
// Someone else's object gives the error that [Pass.Apply] would.
// Use it to copy a child's status to the parent, or when what is wanted depends on what runs.
func Child[T any, P object[T]](ctx context.Context, p *Pass, name string) (P, error) {
	return ChildIn[T, P](ctx, p, "", name)
}

// ChildIn is [Child] for a child in this namespace. Use it for one that is marked with [Anywhere], or if the parent is cluster-scoped.
func ChildIn[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	named := P(new(T))
	named.SetNamespace(namespace)
	named.SetName(name)
	obj, err := p.children.Get(ctx, named)
	if obj == nil || err != nil {
		return nil, err
	}
	return watch.Clone(obj).(P), nil
}

// ChildUnstructured is [ChildIn] for a kind that has no Go type, or is known only at run time (see [AnyKind]).
// A key with no namespace is in the parent's.
func ChildUnstructured(ctx context.Context, p *Pass, kind schema.GroupVersionKind, key client.ObjectKey) (*unstructured.Unstructured, error) {
	return p.children.GetAny(ctx, kind, key)
}

// Children returns the parent's children of one kind, in order of name, with
// this controller's own writes: what it created is there, and what it deleted has
// a deletion timestamp until it is gone. Children from [Pass.Create] that lost their
// owner reference in a restore are adopted first. Copies of children from other
// namespaces are left out, and so are children outside the parent's namespace.
// Use it to count or choose among children whose names the pass does not know.
func Children[T any, P object[T]](ctx context.Context, p *Pass) ([]P, error) {
	found, err := p.children.List(ctx, P(new(T)))
	if err != nil {
		return nil, err
	}
	return as[P](found), nil
}

// Create makes a child that [Pass.Apply] cannot: one of many alike, or one that
// never changes. With a generateName, the name is chosen here, so that a lost
// reply leaves no doubt. The child is neither pruned nor counted in Ready: find
// it with [Children], and remove it with [Pass.Delete].
func (p *Pass) Create(ctx context.Context, obj client.Object) error {
	return p.children.Create(ctx, obj)
}

// CreateMany is [Pass.Create] for n copies of obj, which needs a generateName.
// It sends batches that double in size and stops after the first that has a
// failure, so a full quota costs a few requests, not n. It makes at most 500:
// their events start the next pass.
func (p *Pass) CreateMany(ctx context.Context, n int, obj client.Object) error {
	return children.InBatches(n, func(int) error { return p.Create(ctx, watch.Clone(obj)) })
}

// Patch changes a few fields of a child that the pass does not apply, or not yet, such as a Job from [Pass.Create].
// edit gets the newest version of this very child, and is called again if someone else writes it meanwhile.
// If it changes nothing, or the child is gone, no request is sent. Later reads in the pass show the change.
func Patch[P client.Object](ctx context.Context, p *Pass, child P, edit func(P), opts ...client.PatchOption) error {
	return p.children.Patch(ctx, child, func(obj client.Object) { edit(obj.(P)) }, opts...)
}

// Delete deletes this very child, never a newer one of its name. A child that is
// already gone counts as deleted. If the parent has changed since the pass read it,
// Delete deletes nothing and returns a [Waiting] error: another pass follows.
// Use it for children from [Pass.Create]. Applied children need it only to be made again, since they are pruned.
func (p *Pass) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	if err := p.view.ConfirmParent(ctx); err != nil {
		return err
	}
	return p.children.Delete(ctx, obj, opts...)
}

// DeleteMany is [Pass.Delete] for a list of children, paced as [Pass.CreateMany] is. Use it to scale down.
func DeleteMany[P client.Object](ctx context.Context, p *Pass, objects []P) error {
	if len(objects) == 0 {
		return nil
	}
	if err := p.view.ConfirmParent(ctx); err != nil {
		return err
	}
	return children.InBatches(len(objects), func(i int) error { return p.children.Delete(ctx, objects[i]) })
}

// Release lets a child go without deleting it. Use it for one that is no longer the parent's to
// manage, such as a pod whose labels someone has changed in order to debug it.
func (p *Pass) Release(ctx context.Context, obj client.Object) error {
	return p.children.Release(ctx, obj)
}
