package children

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/view"
)

// noVersion is a resourceVersion that no object has. An apply with it creates or conflicts, so it cannot
// overwrite an object that has appeared since its name was read.
const noVersion = "1"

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
		err = s.send(ctx, d, "", noVersion)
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

// fastCreate sends a create in place of an apply. The client sends obj as protobuf, from which an older API server
// would silently drop a field that it does not know. So each shape goes as JSON, with strict validation, until the server has accepted it.
func (s *Set) fastCreate(ctx context.Context, d *desired, obj client.Object, shape ssa.Shape) error {
	k, creator := d.key.Kind, client.FieldOwner(ssa.Creator(s.Controller.Name))
	_, accepted := k.AcceptedShapes.Get(shape)
	err := s.view.Write(d.key, obj, func() error {
		if accepted {
			return s.Client.Create(ctx, obj, creator)
		}
		body := d.request("", "")
		if err := s.Client.Create(ctx, body, creator, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
			return err
		}
		return runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, obj)
	})
	switch {
	case apierrors.IsAlreadyExists(err): // The caller reads the child again after a conflict.
		return apierrors.NewConflict(k.Resource().GroupResource(), d.key.Name, err)
	case apierrors.IsBadRequest(err) && !accepted: // The refusal of an apply says whether the child is at fault.
		return s.send(ctx, d, "", noVersion)
	case err != nil:
		return err
	}
	k.AcceptedShapes.Add(shape, nil)
	obj.SetManagedFields(nil)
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
