package children

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// RuntimeKinds are the kinds that a controller has met without having declared them.
type RuntimeKinds struct {
	// Anywhere allows their objects outside the parent's namespace.
	Anywhere bool

	mu    sync.Mutex
	kinds map[schema.GroupVersionKind]*watch.Kind
}

// runtimeKind returns the same Kind for each call. It is not watched yet.
func (c *Config) runtimeKind(gvk schema.GroupVersionKind) (k *watch.Kind, err error) {
	r := c.Runtime
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kinds[gvk] != nil {
		return r.kinds[gvk], nil
	}
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(gvk)
	if k, err = watch.NewKind(c.Client.Scheme(), empty); err != nil {
		return nil, status.Stalled(status.ReasonInvalidChild, "a child lacks its apiVersion or its kind")
	}
	if r.kinds == nil {
		r.kinds = map[schema.GroupVersionKind]*watch.Kind{}
	}
	k.Runtime, k.Anywhere, k.OnEvent, r.kinds[gvk] = true, r.Anywhere, c.ChildHandler(k), k
	return k, nil
}

// ownedKind returns the kind of a child, watched and synced.
func (s *Set) ownedKind(ctx context.Context, gvk schema.GroupVersionKind) (k *watch.Kind, err error) {
	if k = s.Watcher.Children[gvk.GroupKind()]; k == nil || k.GVK != gvk {
		if s.Runtime == nil {
			return nil, status.Stalled(status.ReasonInvalidChild, "the controller does not declare %s in %s as a child: add it to Owns", gvk.Kind, gvk.GroupVersion())
		}
		if k, err = s.runtimeKind(gvk); err != nil {
			return nil, err
		}
	}
	err = s.Watcher.Sync(ctx, k, s.view.Key.Namespace)
	if k.Runtime && status.ReasonOf(err) == status.ReasonMissingCRD {
		s.Runtime.forget(gvk) // Users can make up any number of kinds.
	}
	return k, err
}

func (r *RuntimeKinds) forget(gvk schema.GroupVersionKind) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.kinds, gvk)
}

// kindOf is ownedKind for a caller that needs the kind to be cached as the type of obj.
func (s *Set) kindOf(ctx context.Context, obj client.Object) (*watch.Kind, error) {
	gvk, err := watch.GVKOf(s.Client.Scheme(), obj)
	if err != nil {
		return nil, err
	}
	k, err := s.ownedKind(ctx, gvk)
	if err == nil && !compact.SameKind(k.Empty, obj) {
		return nil, fmt.Errorf("%s is declared in Owns as %T: use that type, not %T", k.GVK.Kind, k.Empty, obj)
	}
	return k, err
}

func parseKinds(list string) sets.Set[string] {
	return sets.New(strings.Split(list, ",")...).Delete("")
}

func (s *Set) recordedKinds() sets.Set[string] {
	return parseKinds(s.view.Parent.GetAnnotations()[ssa.KindsPrefix+s.Controller.Name])
}

func runtimeKindsOf(children []*desired) sets.Set[string] {
	kinds := sets.New[string]()
	for _, d := range children {
		if d.key.Kind.Runtime {
			kinds.Insert(d.key.Kind.GVK.GroupKind().String())
		}
	}
	return kinds
}

func (s *Set) editRecordedKinds(ctx context.Context, edit func(sets.Set[string]) sets.Set[string]) error {
	name := ssa.KindsPrefix + s.Controller.Name
	if err := s.view.EditMetadata(ctx, func(_, annotations map[string]string) {
		if annotations[name] = strings.Join(sets.List(edit(parseKinds(annotations[name]))), ","); annotations[name] == "" {
			delete(annotations, name)
		}
	}); err != nil {
		return fmt.Errorf("recording the kinds of the children: %w", err)
	}
	return nil
}

// recordKinds comes before the first write to a child of a run-time kind, so that no crash can lose the child.
func (s *Set) recordKinds(ctx context.Context, wanted []*desired) error {
	if s.Runtime == nil {
		return nil
	}
	kinds := runtimeKindsOf(wanted)
	if s.recordedKinds().IsSuperset(kinds) {
		return nil
	}
	return s.editRecordedKinds(ctx, kinds.Union)
}

// pruneKinds prunes the children of each recorded kind that is no longer applied, and then drops it from the record.
func (s *Set) pruneKinds(ctx context.Context, confirm func() error) error {
	if s.Runtime == nil {
		return nil
	}
	gone := s.recordedKinds().Difference(runtimeKindsOf(s.applied))
	if gone.Len() == 0 {
		return nil
	}
	if err := confirm(); err != nil {
		return err
	}
	staying := sets.New[string]()
	if err := s.sweepRuntimeKinds(ctx, gone, func(key watch.Key) bool {
		if s.isIrreplaceable(key) {
			staying.Insert(key.Kind.GVK.GroupKind().String())
		}
		return s.isUnwanted(key)
	}, confirm); err != nil {
		return err
	}
	return s.editRecordedKinds(ctx, func(kinds sets.Set[string]) sets.Set[string] { return kinds.Difference(gone).Union(staying) })
}
