package settle

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// GetIn is [Get] in any namespace. Whether the parent's author may use that
// object is for the caller to check.
func GetIn[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	switch empty := client.Object(P(new(T))); empty.(type) {
	case *corev1.Secret, *corev1.ConfigMap:
		content, err := p.reads.GetContent(ctx, empty, namespace, name)
		if err != nil {
			return nil, err
		}
		return watch.Clone(content).(P), nil
	default:
		obj, _, err := p.reads.Get(ctx, empty, false, namespace, name)
		if err != nil {
			return nil, err
		}
		return obj.(P), nil
	}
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
