package settle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// withChild calls fn with what is known of a child, locked.
func (p *Pass) withChild(key objectKey, fn func(*child)) {
	p.memory.mu.Lock()
	defer p.memory.mu.Unlock()
	fn(p.memory.child(key))
}

// find returns the object that has a child's name, whoever owns it, or nil.
// The result is shared and must not be changed.
func (p *Pass) find(ctx context.Context, key objectKey) (client.Object, error) {
	var known child
	p.withChild(key, func(c *child) { known = *c })
	if !known.unsure {
		if known.obj != nil {
			return p.whole(known.obj), nil
		}
		p.mu.Lock()
		obj, read := p.others[key]
		p.mu.Unlock()
		if read {
			return obj, nil
		}
	}
	// A miss in the cache proves nothing: it may lag, or be filtered.
	obj := key.kind.new()
	switch err := p.live.Get(ctx, key.NamespacedName, obj); {
	case apierrors.IsNotFound(err):
		return p.learn(key, nil), nil
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return p.learn(key, obj), nil
}

// learn takes in the API server's word on a child's name, and returns the newest known object.
func (p *Pass) learn(key objectKey, obj client.Object) client.Object {
	var version uint64
	if obj != nil {
		obj.SetManagedFields(nil)
		version = versionOf(obj)
	}
	parent, ok := p.parentOf(key.kind, obj)
	ours := ok && parent == p.key
	var newest snapshot = obj
	p.withChild(key, func(c *child) {
		if !ours {
			c.learn(nil, version)
		} else if c.learn(obj, version); c.obj != nil {
			newest = c.obj
		}
	})
	obj = p.whole(newest)
	p.mu.Lock()
	defer p.mu.Unlock()
	if ours {
		delete(p.others, key)
		return obj
	}
	if p.others == nil {
		p.others = map[objectKey]client.Object{}
	}
	p.others[key] = obj
	return obj
}

// write sends one request about a child and takes in the reply, which send
// leaves in obj. Unless the request clearly failed or succeeded, the next look
// at the child goes to the API server.
func (p *Pass) write(key objectKey, obj client.Object, send func() error) error {
	p.withChild(key, func(c *child) { c.unsure = true })
	err := send()
	if err == nil {
		p.learn(key, clone(obj))
	} else if ssa.Refused(err) {
		p.withChild(key, func(c *child) { c.unsure = false })
	}
	return err
}

// known returns the parent's children of a kind, or of all kinds if k is nil,
// in order. They are shared and must not be changed.
func (p *Pass) known(ctx context.Context, k *kind) ([]objectKey, map[objectKey]client.Object, error) {
	var keys, unsure []objectKey
	var snapshots []snapshot
	p.memory.mu.Lock()
	for key, c := range p.memory.children {
		switch {
		case k != nil && key.kind != k:
		case c.unsure:
			unsure = append(unsure, key)
		case c.obj != nil:
			keys, snapshots = append(keys, key), append(snapshots, c.obj)
		}
	}
	p.memory.mu.Unlock()
	found := map[objectKey]client.Object{}
	for i, key := range keys {
		found[key] = p.whole(snapshots[i])
	}
	for _, key := range unsure {
		obj, err := p.find(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		if parent, ok := p.parentOf(key.kind, obj); ok && parent == p.key {
			keys, found[key] = append(keys, key), obj
		}
	}
	slices.SortFunc(keys, func(a, b objectKey) int {
		return cmp.Or(cmp.Compare(a.kind.gvk.Kind, b.kind.gvk.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	return keys, found, nil
}
