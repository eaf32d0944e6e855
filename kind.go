package settle

import (
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// kind is one watched kind: the parent's, a child's or a reference's.
type kind struct {
	gvk     schema.GroupVersionKind
	empty   client.Object // typed, unstructured or metadata, as it is cached
	retired bool
	builtin bool // Kubernetes itself defines it.
	handler toolscache.ResourceEventHandler

	mu           sync.Mutex
	mapping      *meta.RESTMapping // set once the kind is watched
	registration toolscache.ResourceEventHandlerRegistration
	missing      error
	missingAt    time.Time

	schema    discovered[ssa.Schema]
	hasStatus discovered[bool]
}

func newKind(scheme *runtime.Scheme, obj client.Object) (*kind, error) {
	gvk, err := apiutil.GVKForObject(obj, scheme)
	if err != nil {
		return nil, fmt.Errorf("%T is not in the manager's scheme: call its package's AddToScheme: %w", obj, err)
	}
	return &kind{gvk: gvk, empty: obj, builtin: ssa.IsBuiltin(gvk)}, nil
}

func (k *kind) new() client.Object { return clone(k.empty) }

// key returns the key of an object, without the namespace if the kind has none.
// The kind must be watched.
func (k *kind) key(namespace, name string) objectKey {
	if k.mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	return objectKey{k, types.NamespacedName{Namespace: namespace, Name: name}}
}

// objectKey names a child or a reference.
type objectKey struct {
	kind *kind
	types.NamespacedName
}

func (k objectKey) String() string { return k.kind.gvk.Kind + " " + k.Name }

// new returns an object that holds only the name.
func (k objectKey) new() client.Object {
	obj := k.kind.new()
	obj.SetNamespace(k.Namespace)
	obj.SetName(k.Name)
	return obj
}

func clone[T runtime.Object](obj T) T { return obj.DeepCopyObject().(T) }

// fieldsOf returns an object as JSON values, for reading only.
func fieldsOf(k *kind, obj client.Object) (map[string]any, error) {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return u.Object, nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err == nil {
		fields["apiVersion"], fields["kind"] = k.gvk.ToAPIVersionAndKind()
	}
	return fields, err
}

// object is satisfied by *T when T is a Kubernetes kind.
type object[T any] interface {
	*T
	client.Object
}
