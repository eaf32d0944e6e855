package apply

import (
	"context"
	"errors"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ServiceAccount creates a service account and its namespace, unless they exist. Call it for the account
// "default" before applying pods: the API server refuses them until a controller has created that account.
func ServiceAccount(ctx context.Context, core corev1client.CoreV1Interface, namespace, name string) (createdNamespace bool, err error) {
	_, err = core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
	if createdNamespace = err == nil; createdNamespace || apierrors.IsAlreadyExists(err) {
		_, err = core.ServiceAccounts(namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	}
	return createdNamespace, client.IgnoreAlreadyExists(err)
}

// Grant binds a service account to a ClusterRole with these rules, and waits until the first rule is in
// effect. The authorizer reads from a cache, and an informer that it refuses backs off for a second.
func (a Applier) Grant(ctx context.Context, role, namespace, account string, rules []rbacv1.PolicyRule) error {
	name := metav1.ObjectMeta{Name: role}
	if err := errors.Join(a.Apply(ctx, &rbacv1.ClusterRole{ObjectMeta: name, Rules: rules}), a.Apply(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: name,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: account}},
	})); err != nil {
		return err
	}
	question := authorizationv1.SubjectAccessReviewSpec{User: "system:serviceaccount:" + namespace + ":" + account}
	if rule := rules[0]; len(rule.NonResourceURLs) > 0 {
		question.NonResourceAttributes = &authorizationv1.NonResourceAttributes{Verb: rule.Verbs[0], Path: rule.NonResourceURLs[0]}
	} else {
		question.ResourceAttributes = &authorizationv1.ResourceAttributes{Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
	}
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: question}
		err := a.Client.Create(ctx, review)
		return review.Status.Allowed, err
	})
}
