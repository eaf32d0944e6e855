// Package apply writes objects from files and backups to a cluster, for `settle dev`, `settle shake` and
// settletest. It applies single objects, says in which order to apply many, and sets up what they need
// first: CRDs, namespaces, service accounts and their rights. It also deletes and restores objects as
// the loss of a cluster and a restore with Velero would.
package apply

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Stage is a step in the order in which a set of objects is applied.
type Stage int

// The stages, in order. Webhooks come last, because nothing may be serving them yet.
const (
	Namespaces Stage = iota
	Prerequisites
	Others
	Webhooks
)

// StageOf returns the stage in which an object is applied.
func StageOf(obj *unstructured.Unstructured) Stage {
	switch obj.GetKind() {
	case "Namespace":
		return Namespaces
	case "ServiceAccount", "ConfigMap", "Secret", "ResourceQuota", "LimitRange", "PriorityClass", "StorageClass", "RuntimeClass", "AppClass":
		return Prerequisites
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		return Webhooks
	}
	return Others
}

// Applier writes objects as one field manager.
type Applier struct {
	Client       client.Client
	FieldManager string
}

// Apply makes a server-side apply that takes fields over from other managers. It does not change obj.
func (a Applier) Apply(ctx context.Context, obj client.Object) error {
	kind, kindErr := a.Client.GroupVersionKindFor(obj)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj.DeepCopyObject())
	if err := cmp.Or(kindErr, err); err != nil {
		return err
	}
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(kind)
	return a.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner(a.FieldManager), client.ForceOwnership)
}

// ApplyOrCreate also accepts what server-side apply refuses and kubectl can write. An object with
// generateName is created, and gets its name. One with a repeated env name or port is merged.
func (a Applier) ApplyOrCreate(ctx context.Context, obj *unstructured.Unstructured) error {
	if obj.GetName() == "" {
		created := obj.DeepCopy()
		err := a.Client.Create(ctx, created, client.FieldOwner(a.FieldManager))
		obj.SetName(created.GetName())
		return err
	}
	err := a.Apply(ctx, obj)
	if err != nil && strings.Contains(err.Error(), "failed to create typed patch object") {
		return a.merge(ctx, obj)
	}
	return err
}

// merge writes an object with a create or a merge patch. It then records the fields as applied by our
// field manager, so that a later server-side apply removes those that it no longer sets.
func (a Applier) merge(ctx context.Context, want *unstructured.Unstructured) error {
	c := client.WithFieldOwner(a.Client, a.FieldManager)
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	key, live := client.ObjectKeyFromObject(want), want.DeepCopy()
	err := c.Get(ctx, key, live)
	if apierrors.IsNotFound(err) {
		err = c.Create(ctx, want.DeepCopy(), strict)
	} else if err == nil {
		var patch []byte
		if patch, err = a.mergePatch(live, want); err == nil {
			err = c.Patch(ctx, live, client.RawPatch(types.MergePatchType, patch), strict)
		}
	}
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := c.Get(ctx, key, live); err != nil {
			return err
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(a.FieldManager), a.FieldManager)
		if patch != nil {
			err = c.Patch(ctx, live, client.RawPatch(types.JSONPatchType, patch))
		}
		return err
	})
}

// mergePatch sets the fields of want, with each list as a whole, and removes the others that we have applied before.
func (a Applier) mergePatch(live, want *unstructured.Unstructured) ([]byte, error) {
	ours := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == a.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil {
			if err := ours.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
				return nil, err
			}
		}
	}
	applied := map[string]any{}
	for path := range ours.Leaves().All() {
		var names []string
		for _, step := range path {
			if step.FieldName == nil {
				break
			}
			names = append(names, *step.FieldName)
		}
		_ = unstructured.SetNestedField(applied, true, names...) // Only the keys count.
	}
	// A map that the file has dropped may also hold the keys of others, such as a Deployment's revision.
	want = want.DeepCopy()
	for _, field := range []string{"labels", "annotations"} {
		if value, _, _ := unstructured.NestedFieldNoCopy(want.Object, "metadata", field); value == nil {
			_ = unstructured.SetNestedMap(want.Object, map[string]any{}, "metadata", field)
		}
	}
	original, originalErr := json.Marshal(applied)
	modified, modifiedErr := want.MarshalJSON()
	current, currentErr := live.MarshalJSON()
	if err := errors.Join(originalErr, modifiedErr, currentErr); err != nil {
		return nil, err
	}
	return jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
}

// ForceDelete deletes an object at once, and removes its finalizers so that no controller cleans up after it.
func ForceDelete(ctx context.Context, c client.Writer, obj *unstructured.Unstructured) error {
	err := c.Delete(ctx, obj, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err == nil && len(obj.GetFinalizers()) > 0 {
		err = c.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
	}
	return err
}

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
