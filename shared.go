package settle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// errNotShared makes apierrors.IsNotFound true, as it is for a reference that is missing.
var errNotShared = &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonNotFound}}

// GetShared is [Get] for a reference whose author may name any namespace; empty is
// the parent's own. An object elsewhere must consent with [AllowNamespacesAnnotation].
// One that does not reads exactly like one that is missing.
func GetShared[T any, P object[T]](ctx context.Context, p *Pass, namespace, name string) (P, error) {
	if namespace == "" || namespace == p.key.Namespace {
		return Get[T, P](ctx, p, name)
	}
	obj, err := GetIn[T, P](ctx, p, namespace, name)
	if err == nil && allows(obj, p.key.Namespace) {
		return obj, nil
	}
	k, kindErr := p.referenceKind(P(new(T)), false)
	if kindErr != nil {
		return nil, kindErr
	}
	missing := k.gvk.Kind + "NotFound"
	if o := outcomeOf(err); err != nil && (o == nil || o.reason != missing && o.reason != reasonNotCached) {
		return nil, err
	}
	return nil, &outcome{reason: missing, cause: errNotShared, message: fmt.Sprintf(
		"waiting for %s %s/%s, which does not exist, or lacks this namespace in its annotation %s", k.gvk.Kind, namespace, name, AllowNamespacesAnnotation)}
}

// allows reports whether objects in a namespace may refer to target.
func allows(target client.Object, namespace string) bool {
	if target.GetNamespace() == "" || namespace == "" || target.GetNamespace() == namespace {
		return true
	}
	allowed := allowedNamespaces(target)
	return slices.Contains(allowed, namespace) || slices.Contains(allowed, "*")
}

func allowedNamespaces(target client.Object) []string {
	var allowed []string
	for name := range strings.SplitSeq(target.GetAnnotations()[AllowNamespacesAnnotation], ",") {
		allowed = append(allowed, strings.TrimSpace(name))
	}
	return allowed
}
