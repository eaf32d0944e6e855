package settle

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Get reads an object that the parent refers to, in the parent's namespace, and
// starts a pass whenever that appears, changes or goes.
//
// If it is missing, the error is a [Waiting] one for which apierrors.IsNotFound
// is true: return it, or go on if the reference is optional. Secrets and
// ConfigMaps are watched as metadata, and their content is fetched once for each version.
func Get[T any, P object[T]](ctx context.Context, p *Pass, name string) (P, error) {
	return GetIn[T, P](ctx, p, p.key.Namespace, name)
}

// GetIn is [Get] in any namespace. Whether the parent's author may use that
// object is for the caller to check.
func GetIn[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	empty := P(new(T))
	_, isSecret := any(empty).(*corev1.Secret)
	_, isConfigMap := any(empty).(*corev1.ConfigMap)
	obj, key, err := p.follow(ctx, empty, isSecret || isConfigMap, namespace, name)
	if err != nil {
		return nil, err
	}
	if !isSecret && !isConfigMap {
		return obj.(P), nil
	}

	content := p.references.content(key)
	if content == nil || versionOf(content) < versionOf(obj) {
		content = empty
		if err := p.live.Get(ctx, key.NamespacedName, content); apierrors.IsNotFound(err) {
			return nil, notFound(key, p.describe(key))
		} else if err != nil {
			return nil, fmt.Errorf("reading %s: %w", p.describe(key), err)
		}
		content.SetManagedFields(nil)
		p.references.keep(key, content)
	}
	return clone(content).(P), nil
}

// GetMetadata is [Get] for callers that only need to know that an object exists,
// or when it changes. It keeps no content in memory.
func GetMetadata[T any, P object[T]](ctx context.Context, p *Pass, name string) (*metav1.PartialObjectMetadata, error) {
	obj, _, err := p.follow(ctx, P(new(T)), true, p.key.Namespace, name)
	if err != nil {
		return nil, err
	}
	return obj.(*metav1.PartialObjectMetadata), nil
}

// reference is what a pass found out about an object that it read.
type reference struct {
	absent bool // the API server confirmed that, so a miss in the cache needs no explaining
}

// follow reads a reference from the cache, and tracks it.
func (p *Pass) follow(ctx context.Context, empty client.Object, metadataOnly bool, namespace, name string) (client.Object, objectKey, error) {
	k, err := p.referenceKind(empty, metadataOnly)
	if err != nil {
		return nil, objectKey{}, err
	}
	if name == "" {
		return nil, objectKey{}, Stalled("InvalidReference", "a reference to a %s has no name", k.gvk.Kind)
	}
	if err := p.sync(ctx, k, namespace, lateSyncTimeout); err != nil {
		return nil, objectKey{}, err
	}
	key := k.key(namespace, name)
	// Tracked before it is read, so that no change can fall between the two.
	p.references.track(p.key, key)
	var ref reference
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.read == nil {
			p.read = map[objectKey]reference{}
		}
		p.read[key] = ref
	}()

	obj := k.new()
	switch err := p.mgr.GetCache().Get(ctx, key.NamespacedName, obj); {
	case err == nil:
		return obj, key, nil
	case !apierrors.IsNotFound(err):
		return nil, key, fmt.Errorf("reading %s, which a cache filter (its list of namespaces) may exclude: %w", p.describe(key), err)
	case p.memory.references[key].absent:
		ref.absent = true
		return nil, key, notFound(key, p.describe(key))
	}
	err = p.explainMiss(ctx, key, p.describe(key))
	ref.absent = apierrors.IsNotFound(err)
	return nil, key, err
}

// describe names an object, with its namespace if that is not the parent's.
func (p *Pass) describe(key objectKey) string {
	if key.Namespace == "" || key.Namespace == p.key.Namespace {
		return key.String()
	}
	return key.kind.gvk.Kind + " " + key.NamespacedName.String()
}

// references knows which parents read which objects.
type references struct {
	mu      sync.Mutex
	kinds   map[referenceType]*kind
	targets map[objectKey]*target
}

type referenceType struct {
	goType       reflect.Type
	metadataOnly bool
}

type target struct {
	parents sets.Set[types.NamespacedName]
	content client.Object // of a Secret or ConfigMap
}

func (e *engine) referenceKind(empty client.Object, metadataOnly bool) (*kind, error) {
	r, id := &e.references, referenceType{reflect.TypeOf(empty), metadataOnly}
	r.mu.Lock()
	defer r.mu.Unlock()
	if k := r.kinds[id]; k != nil {
		return k, nil
	}
	k, err := newKind(e.mgr.GetScheme(), clone(empty))
	if err != nil {
		return nil, err
	}
	if metadataOnly {
		k.empty = &metav1.PartialObjectMetadata{}
		k.empty.GetObjectKind().SetGroupVersionKind(k.gvk)
	}
	k.handler = onChange(func(c change) {
		for _, parent := range r.changed(objectKey{k, client.ObjectKeyFromObject(c.object())}) {
			e.enqueue(parent, c.priority, 0)
		}
	})
	if r.kinds == nil {
		r.kinds, r.targets = map[referenceType]*kind{}, map[objectKey]*target{}
	}
	r.kinds[id] = k
	return k, nil
}

func (r *references) track(parent types.NamespacedName, key objectKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.targets[key] == nil {
		r.targets[key] = &target{parents: sets.New[types.NamespacedName]()}
	}
	r.targets[key].parents.Insert(parent)
}

// untrack drops the references that a parent had before and has no more.
func (r *references) untrack(parent types.NamespacedName, before, now map[objectKey]reference) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range before {
		if _, kept := now[key]; !kept && r.targets[key] != nil && r.targets[key].parents.Delete(parent).Len() == 0 {
			delete(r.targets, key)
		}
	}
}

// changed returns the parents to wake.
func (r *references) changed(key objectKey) []types.NamespacedName {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.targets[key]; t != nil {
		return t.parents.UnsortedList()
	}
	return nil
}

func (r *references) content(key objectKey) client.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.targets[key].content
}

func (r *references) keep(key objectKey, content client.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.targets[key].content = content
}
