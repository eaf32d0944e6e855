package dev

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/settle-k8s/settle/internal/kube"
)

const fieldManager = "settle-dev"

var applyOptions = metav1.ApplyOptions{FieldManager: fieldManager, Force: true}

func (s *session) send(ctx context.Context, items []item) error {
	errs, warnings := make([]error, len(items)), make([][]string, len(items))
	var group errgroup.Group
	group.SetLimit(8)
	for n, i := range items {
		group.Go(func() error {
			ctx := kube.WithWarnings(ctx, func(message string) { warnings[n] = append(warnings[n], message) })
			if err := s.sendOne(ctx, i); err != nil {
				errs[n] = i.source.Refusal(err)
			}
			return nil
		})
	}
	_ = group.Wait()
	for n, i := range items {
		for _, message := range warnings[n] {
			s.sayOnce("warning: %v", i.source.Errorf("", "%s", message))
		}
	}
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > 20 {
		errs = append(errs[:20], fmt.Errorf("and %d more", len(errs)-20))
	}
	return errors.Join(errs...)
}

func (s *session) sendOne(ctx context.Context, i item) error {
	resource := s.client.Dynamic.Resource(i.kind.GroupVersionResource()).Namespace(i.object.GetNamespace())
	if i.object.GetName() == "" {
		created, err := resource.Create(ctx, i.object, metav1.CreateOptions{FieldManager: fieldManager})
		if err == nil {
			i.object.SetName(created.GetName())
		}
		return err
	}
	_, err := resource.Apply(ctx, i.object.GetName(), i.object, applyOptions)
	if err != nil && strings.Contains(err.Error(), "failed to create typed patch object") {
		return merge(ctx, resource, i.object)
	}
	return err
}

// merge writes an object that server-side apply cannot take and kubectl can, such as one with a repeated
// env name or port. It leaves the fields with our apply, so that a later one removes those that it drops.
func merge(ctx context.Context, resource dynamic.ResourceInterface, want *unstructured.Unstructured) error {
	live, err := resource.Get(ctx, want.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = resource.Create(ctx, want, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	} else if err == nil {
		var patch []byte
		if patch, err = mergePatch(live, want); err == nil {
			_, err = resource.Patch(ctx, want.GetName(), types.MergePatchType, patch,
				metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
		}
	}
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live, err := resource.Get(ctx, want.GetName(), metav1.GetOptions{})
		if err != nil {
			return err
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(fieldManager), fieldManager)
		if patch != nil {
			_, err = resource.Patch(ctx, want.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		}
		return err
	})
}

// mergePatch sets the fields of want, with each list as a whole, and removes the others that we have applied before.
func mergePatch(live, want *unstructured.Unstructured) ([]byte, error) {
	ours := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == fieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil {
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
