package settle

import (
	"context"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxAttempts bounds the retries, within a pass, of a write that lost a race.
const maxAttempts = 5

// readParent finds the newest known version of the pass's object.
func (p *Pass) readParent(ctx context.Context) error {
	m := p.memory
	// Read before the cache: the event that clears m.written comes after the cache has changed.
	m.mu.Lock()
	written, unsure := m.written, m.parentUnsure
	m.mu.Unlock()

	obj := p.parent.new()
	if unsure {
		err := p.live.Get(ctx, p.key, obj)
		if err == nil {
			p.storeParent(obj)
		}
		return err
	}
	if err := p.mgr.GetCache().Get(ctx, p.key, obj); err != nil {
		return err
	}
	if written != nil && versionOf(written) > versionOf(obj) {
		obj = written
	}
	p.stored = obj
	return nil
}

// storeParent takes in the parent from a reply.
func (p *Pass) storeParent(obj client.Object) {
	obj.SetManagedFields(nil)
	p.stored = obj
	m := p.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	m.parentUnsure = false
	if versionOf(obj) > m.parentSeen {
		m.written = obj
	}
}

// liveParent reads the parent from the API server. It returns errParentGone if
// that has been deleted, or replaced by another of its name.
func (p *Pass) liveParent(ctx context.Context) (client.Object, error) {
	obj := p.parent.new()
	err := p.live.Get(ctx, p.key, obj)
	if apierrors.IsNotFound(err) || err == nil && obj.GetUID() != p.stored.GetUID() {
		return nil, errParentGone
	}
	if err != nil {
		return nil, fmt.Errorf("reading the %s again: %w", p.parent.gvk.Kind, err)
	}
	return obj, nil
}

// checkParent makes sure, once a pass, that the parent is not being deleted.
// Acting on a stale parent would undo "kubectl delete --cascade=orphan".
func (p *Pass) checkParent(ctx context.Context) error {
	p.mu.Lock()
	checked := p.parentChecked
	p.mu.Unlock()
	if checked || p.stored.GetDeletionTimestamp() != nil {
		return nil
	}
	_, err := p.livingParent(ctx)
	return err
}

// livingParent is liveParent, except that a deletion which this pass does not know of counts as gone.
func (p *Pass) livingParent(ctx context.Context) (client.Object, error) {
	obj, err := p.liveParent(ctx)
	if err != nil {
		return nil, err
	}
	if obj.GetDeletionTimestamp() != nil && p.stored.GetDeletionTimestamp() == nil {
		return nil, errParentGone
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parentChecked = true
	return obj, nil
}

// confirmParent comes before every deletion. It asks the API server whether the parent still
// has the spec, labels and annotations that this pass has seen. A newer parent may want what is
// about to be deleted, or may be paused.
func (p *Pass) confirmParent(ctx context.Context) error {
	obj, err := p.livingParent(ctx)
	if err != nil {
		return err
	}
	// The versions are compared first, since a cache may drop labels or annotations.
	sameMetadata := obj.GetResourceVersion() == p.stored.GetResourceVersion() ||
		maps.Equal(obj.GetLabels(), p.stored.GetLabels()) && maps.Equal(obj.GetAnnotations(), p.stored.GetAnnotations())
	if obj.GetGeneration() == p.generation && sameMetadata {
		return nil
	}
	p.RequeueAfter(time.Second)
	return Waiting(reasonProgressing, "the %s has just changed, so nothing is deleted until that is reconciled", p.parent.gvk.Kind)
}

// ownEdits holds the annotations that the library has sent for a parent, by the version that they were to follow.
type ownEdits map[uint64]map[string]string

// annotateParent is patchParent for the library's own records, whose change starts no pass.
// Otherwise a claim that is stored and withdrawn in each pass would keep the controller busy for ever.
func (p *Pass) annotateParent(ctx context.Context, edit func(map[string]string) map[string]string) error {
	return p.writeParent(ctx, func(obj client.Object) { obj.SetAnnotations(edit(obj.GetAnnotations())) }, func(obj client.Object, patch client.Patch) error {
		p.memory.mu.Lock()
		if p.memory.ownEdits == nil {
			p.memory.ownEdits = ownEdits{}
		}
		p.memory.ownEdits[versionOf(obj)] = maps.Clone(obj.GetAnnotations())
		p.memory.mu.Unlock()
		return p.client.Patch(ctx, obj, patch, client.FieldOwner(p.name))
	})
}

// match reports whether an event shows one of those changes and nothing else, and forgets those that it has passed.
func (edits ownEdits) match(c change) (own bool) {
	if c.sameApartFromAnnotations() {
		sent, found := edits[versionOf(c.before)]
		own = found && maps.Equal(sent, c.after.GetAnnotations())
	}
	maps.DeleteFunc(edits, func(from uint64, _ map[string]string) bool { return from < versionOf(c.object()) })
	return own
}

// patchParent stores the change that edit makes to the parent's metadata, if any.
func (p *Pass) patchParent(ctx context.Context, edit func(client.Object)) error {
	return p.writeParent(ctx, edit, func(obj client.Object, patch client.Patch) error {
		return p.client.Patch(ctx, obj, patch, client.FieldOwner(p.name))
	})
}

// writeParent sends an edit under an optimistic lock, so that it overwrites no
// one and never lands on a newer object of the same name. After a conflict it
// makes the edit again on the current version.
func (p *Pass) writeParent(ctx context.Context, edit func(client.Object), send func(client.Object, client.Patch) error) error {
	for attempt := 1; ; attempt++ {
		obj := clone(p.stored)
		edit(obj)
		if equality.Semantic.DeepEqual(obj, p.stored) {
			return nil
		}
		sendErr := send(obj, client.MergeFromWithOptions(p.stored, client.MergeFromWithOptimisticLock{}))
		if sendErr == nil {
			p.storeParent(obj)
			return nil
		}
		if !apierrors.IsConflict(sendErr) && !apierrors.IsNotFound(sendErr) || attempt == maxAttempts {
			p.memory.mu.Lock()
			p.memory.parentUnsure = true
			p.memory.mu.Unlock()
			return sendErr
		}
		current, err := p.liveParent(ctx)
		if err != nil {
			return err
		}
		if apierrors.IsNotFound(sendErr) {
			return fmt.Errorf("the %s exists, so its CRD may lack the status subresource: %w", p.parent.gvk.Kind, sendErr)
		}
		p.storeParent(current)
	}
}
