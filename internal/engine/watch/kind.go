package watch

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
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// Kind is one watched kind: the parent's, a child's or a reference's.
type Kind struct {
	GVK schema.GroupVersionKind
	// Empty is an object of the type that is cached: typed, unstructured or metadata.
	Empty client.Object
	// Builtin says that Kubernetes itself defines the kind.
	Builtin bool
	// Anywhere allows children of the kind outside their parent's namespace.
	Anywhere bool
	// Runtime says that the controller has not declared the kind, so each parent records that it has such children.
	Runtime bool
	// OnEvent must be set before the kind is watched.
	OnEvent Handler
	// AcceptedShapes holds, as its keys, the latest values of [ssa.Shape] in which the API server has found no unknown field.
	AcceptedShapes *lru.Cache

	cache cache.Cache // nil for the manager's

	mu           sync.Mutex
	mapping      *meta.RESTMapping // set once the kind is watched
	clusterWide  bool              // The cache is not limited to some namespaces.
	registration toolscache.ResourceEventHandlerRegistration
	missing      error
	missingAt    time.Time

	schema    discovered[ssa.Schema]
	hasStatus discovered[bool]
	census    census
}

// NewKind returns the kind of obj. It is not watched yet.
func NewKind(scheme *runtime.Scheme, obj client.Object) (*Kind, error) {
	gvk, err := GVKOf(scheme, obj)
	if err != nil {
		return nil, err
	}
	return &Kind{GVK: gvk, Empty: obj, Builtin: ssa.IsBuiltin(gvk), AcceptedShapes: lru.New(ssa.MaxShapes)}, nil
}

// GVKOf returns the group, version and kind of obj.
func GVKOf(scheme *runtime.Scheme, obj client.Object) (schema.GroupVersionKind, error) {
	gvk, err := apiutil.GVKForObject(obj, scheme)
	if err != nil {
		return gvk, fmt.Errorf("%T is not in the manager's scheme: call its package's AddToScheme: %w", obj, err)
	}
	return gvk, nil
}

// New returns an empty object.
func (k *Kind) New() client.Object { return Clone(k.Empty) }

// Resource is known once the kind is watched.
func (k *Kind) Resource() schema.GroupVersionResource { return k.mapping.Resource }

// Namespaced is known once the kind is watched.
func (k *Kind) Namespaced() bool { return k.mapping.Scope.Name() == meta.RESTScopeNameNamespace }

// Key returns the key of an object, without the namespace if the kind has none. The kind must be watched.
func (k *Kind) Key(namespace, name string) Key {
	if !k.Namespaced() {
		namespace = ""
	}
	return Key{k, types.NamespacedName{Namespace: namespace, Name: name}}
}

// Fields returns an object of the kind as JSON values, for reading only.
func (k *Kind) Fields(obj client.Object) (map[string]any, error) {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return u.Object, nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err == nil {
		fields["apiVersion"], fields["kind"] = k.GVK.ToAPIVersionAndKind()
	}
	return fields, err
}

// Key names a child or a reference.
type Key struct {
	Kind *Kind
	types.NamespacedName
}

func (k Key) String() string { return k.Kind.GVK.Kind + " " + k.Name }

// From names the object for someone in a namespace, so with its own only if that is another.
func (k Key) From(namespace string) string {
	if k.Namespace == "" || k.Namespace == namespace {
		return k.String()
	}
	return k.Kind.GVK.Kind + " " + k.NamespacedName.String()
}

// New returns an object that holds only the name.
func (k Key) New() client.Object {
	obj := k.Kind.New()
	obj.SetNamespace(k.Namespace)
	obj.SetName(k.Name)
	return obj
}

// Clone returns a deep copy of the same type.
func Clone[T runtime.Object](obj T) T { return obj.DeepCopyObject().(T) }
