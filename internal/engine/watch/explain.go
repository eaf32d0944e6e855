package watch

import (
	"context"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/settle-k8s/settle/internal/engine/status"
)

// checkAccess returns an error that names the verbs that a cache of the kind
// needs and RBAC denies. If it cannot tell, it returns nil.
func (w *Watcher) checkAccess(ctx context.Context, k *Kind, namespace string) error {
	// The caller's context may have expired, and that is just when the cause is needed.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	// The manager's client would need the review's type in the user's scheme.
	c, err := authorizationclient.NewForConfigAndClient(w.mgr.GetConfig(), w.mgr.GetHTTPClient())
	if err != nil {
		return nil
	}
	var denied []string
	for _, verb := range []string{"list", "watch"} {
		review, err := c.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: k.GVK.Group, Resource: k.Resource().Resource, Namespace: namespace,
			}},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			denied = append(denied, verb)
		}
	}
	if len(denied) == 0 {
		return nil
	}
	where := "in all namespaces"
	if namespace != "" {
		where = "in namespace " + namespace
	}
	return fmt.Errorf("RBAC does not let the controller %s %s %s: add these verbs to its role",
		strings.Join(denied, " and "), k.Resource().GroupResource(), where)
}

// explainMiss says why a synced cache lacks an object, by asking the API server.
func (w *Watcher) explainMiss(ctx context.Context, key Key, name string) error {
	_, err := w.metadata.Resource(key.Kind.Resource()).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	switch {
	case err == nil:
		return status.Waiting(status.ReasonNotCached, "%s exists but is not in the controller's cache: unless it is new, a cache filter (a label or field selector) hides it", name)
	case apierrors.IsNotFound(err):
		return notFound(key, name)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("RBAC does not let the controller get %s: add the verb to its role: %w", name, err)
	default:
		return fmt.Errorf("reading %s: %w", name, err)
	}
}

func notFound(key Key, name string) error {
	return &status.Outcome{
		Reason:  key.Kind.GVK.Kind + "NotFound",
		Message: "waiting for " + name + ", which does not exist",
		Cause:   apierrors.NewNotFound(key.Kind.Resource().GroupResource(), key.Name),
	}
}
