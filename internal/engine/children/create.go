package children

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/view"
)

// create makes a child that does not exist.
func (s *Set) create(ctx context.Context, d *desired, last view.Applied) error {
	// A child that has vanished has most likely been deleted together with its parent. And nothing would ever collect a
	// remote child of a parent that only a stale cache still shows.
	vanished := last.Hash != ""
	if vanished || s.isRemote(d.key) {
		if err := s.view.CheckParent(ctx); err != nil {
			return err
		}
	}
	if vanished {
		if err := s.countRepair(d.key); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.complete(d), s.checkWatched(ctx, d.key)); err != nil {
		return err
	}
	var err error
	if obj, shape := s.forFastCreate(ctx, d); obj != nil {
		err = s.fastCreate(ctx, d, obj, shape)
	} else {
		// No object has version 1, so this creates or conflicts: it cannot overwrite
		// an object that appeared since it was read.
		err = s.send(ctx, d, "", "1")
	}
	if err != nil {
		return s.explainApply(d.key, err)
	}
	s.changed(ctx, "Created", d.key, "")
	return nil
}

// forFastCreate returns the child in its Go type, or nil if it must be applied. A create would accept
// an unknown field or a repeated key, and the first change of the child would then be refused for it.
func (s *Set) forFastCreate(ctx context.Context, d *desired) (client.Object, ssa.Shape) {
	if _, raw := d.key.Kind.Empty.(runtime.Unstructured); raw || !s.FastCreate {
		return nil, ssa.Shape{}
	}
	obj, shape := d.key.New(), s.shapeOf(ctx, d)
	if !shape.Known() || runtime.DefaultUnstructuredConverter.FromUnstructured(d.request("", "").Object, obj) != nil {
		return nil, ssa.Shape{}
	}
	return obj, shape
}

// fastCreate sends a create in place of an apply. The client sends a built-in kind as protobuf.
func (s *Set) fastCreate(ctx context.Context, d *desired, obj client.Object, shape ssa.Shape) error {
	k := d.key.Kind
	err := s.view.Write(d.key, obj, func() error { return s.Client.Create(ctx, obj, client.FieldOwner(ssa.Creator(s.Controller.Name))) })
	if apierrors.IsAlreadyExists(err) { // The caller reads the child again after a conflict.
		return apierrors.NewConflict(k.Resource().GroupResource(), d.key.Name, err)
	} else if err != nil {
		return err
	}
	obj.SetManagedFields(nil)
	// An older API server drops a field that it does not know from a create, and refuses it in an apply.
	if fields, err := k.Fields(obj); err != nil || len(s.Watcher.Schema(ctx, k, false).Compare(d.Object, fields, k.Empty)) > 0 {
		return s.send(ctx, d, obj.GetUID(), "")
	}
	s.recordMatch(d, obj, shape)
	return nil
}

// shapeOf returns the shape of a child of a kind that fastCreate makes, and else none. It does not ask
// whether the option is on, since an earlier process may have had it on.
func (s *Set) shapeOf(ctx context.Context, d *desired) ssa.Shape {
	if !d.key.Kind.Builtin {
		return ssa.Shape{}
	}
	return s.Watcher.Schema(ctx, d.key.Kind, false).ShapeOf(d.Object, s.view.Parent.GetUID())
}

// mayDropCreatedField reports whether an apply of d may leave out a field that the creator's entry in the managedFields would keep.
func (s *Set) mayDropCreatedField(ctx context.Context, d *desired, last view.Applied) bool {
	return last.Sent.Known() && d.hash != last.Hash && !s.shapeOf(ctx, d).Covers(last.Sent)
}
