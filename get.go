package settle

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Get reads an object that the parent refers to, in the parent's namespace, and
// starts a pass whenever that appears, changes or goes.
//
// If it is missing, the error is a [Waiting] one for which apierrors.IsNotFound
// is true: return it, or go on if the reference is optional. Secrets and
// ConfigMaps are watched as metadata, and their content is fetched once for each version.
func Get[T any, P object[T]](ctx context.Context, p *Pass, name string) (P, error) {
	return GetIn[T, P](ctx, p, p.view.Key.Namespace, name)
}

// GetIn is [Get] in any namespace. Use it when the controller chooses that, such as for its own settings.
// If the parent's author does, use [GetShared], or check that they may use the object.
func GetIn[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	obj, err := p.reads.Read(ctx, P(new(T)), namespace, name)
	if err != nil {
		return nil, err
	}
	return obj.(P), nil
}

// GetUnstructured is [GetIn] for a kind that has no Go type, or is known only at run time. A key with no namespace is in the parent's.
func GetUnstructured(ctx context.Context, p *Pass, kind schema.GroupVersionKind, key client.ObjectKey) (*unstructured.Unstructured, error) {
	if kind.Version == "" || kind.Kind == "" {
		return nil, Stalled(ReasonInvalidReference, "the reference to %q lacks its apiVersion or its kind", key.Name)
	}
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(kind)
	obj, err := p.reads.Read(ctx, empty, cmp.Or(key.Namespace, p.view.Key.Namespace), key.Name)
	if err != nil {
		return nil, err
	}
	return obj.(*unstructured.Unstructured), nil
}

// List reads the objects that match a label selector, in order of namespace and name, and starts a pass whenever one
// of them appears, changes or goes. Use it for other people's objects, and [Children] for the parent's own.
//
//	shared, err := settle.List[corev1.ConfigMap](ctx, pass, client.MatchingLabels{"share": "true"})
//
// It looks in the parent's namespace, unless client.InNamespace names another; the empty name is all of them.
// No filter of the manager's cache can hide an object, since List has watches of its own. Each holds
// all objects of the kind in one namespace, or in all, and ends a minute or two after its last use.
func List[T any, P object[T]](ctx context.Context, p *Pass, opts ...client.ListOption) ([]P, error) {
	o := (&client.ListOptions{Namespace: p.view.Key.Namespace, LabelSelector: labels.Everything()}).ApplyOptions(opts)
	if o.FieldSelector != nil || o.Limit > 0 || o.Continue != "" || o.Raw != nil {
		return nil, Stalled(ReasonInvalidReference, "the controller gives List an option other than a namespace or a label selector: filter the result instead")
	}
	items, err := p.reads.List(ctx, P(new(T)), o.Namespace, o.LabelSelector)
	return as[P](items), err
}

func as[P, T runtime.Object](objects []T) []P {
	typed := make([]P, len(objects))
	for i, obj := range objects {
		typed[i] = runtime.Object(obj).(P)
	}
	return typed
}

// GetMetadata is [Get] for callers that only need to know that an object exists,
// or when it changes. It keeps no content in memory.
func GetMetadata[T any, P object[T]](ctx context.Context, p *Pass, name string) (*metav1.PartialObjectMetadata, error) {
	obj, _, err := p.reads.Get(ctx, P(new(T)), true, p.view.Key.Namespace, name)
	if err != nil {
		return nil, err
	}
	return obj.(*metav1.PartialObjectMetadata), nil
}

// errNotShared makes apierrors.IsNotFound true, as it is for a reference that is missing.
var errNotShared = &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonNotFound}}

// GetShared is [Get] for a reference whose author may name any namespace; empty is
// the parent's own. An object elsewhere must allow that with [AllowNamespacesAnnotation].
// One that does not reads exactly like one that is missing.
func GetShared[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	if namespace == "" || namespace == p.view.Key.Namespace {
		return Get[T, P](ctx, p, name)
	}
	obj, err := GetIn[T, P](ctx, p, namespace, name)
	if err == nil && watch.Allows(obj, p.view.Key.Namespace) {
		return obj, nil
	}
	k, kindErr := p.reads.Kind(P(new(T)), false)
	if kindErr != nil {
		return nil, kindErr
	}
	missing := k.GVK.Kind + "NotFound"
	if reason := status.ReasonOf(err); err != nil && reason != missing && reason != status.ReasonNotCached {
		return nil, err
	}
	return nil, &status.Outcome{Reason: missing, Cause: errNotShared, Message: fmt.Sprintf(
		"waiting for %s %s/%s, which does not exist, or lacks this namespace in its annotation %s", k.GVK.Kind, namespace, name, AllowNamespacesAnnotation)}
}
