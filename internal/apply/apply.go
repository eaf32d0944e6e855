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

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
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
	for {
		err := a.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner(a.FieldManager), client.ForceOwnership)
		// A key with no value is null. Most custom kinds refuse that in a server-side apply, while kubectl apply leaves it out.
		if !apierrors.IsInvalid(err) || !dropNulls(u.Object) {
			return err
		}
	}
}

// dropNulls removes the keys whose value is null, at any depth, and reports whether there were any.
func dropNulls(value any) (dropped bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if field == nil {
				delete(value, key)
			}
			dropped = dropNulls(field) || field == nil || dropped
		}
	case []any:
		for _, item := range value {
			dropped = dropNulls(item) || dropped
		}
	}
	return dropped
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
