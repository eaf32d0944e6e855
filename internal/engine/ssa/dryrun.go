package ssa

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// DryRunner is the [DryRun] that asks a real API server. It serves one decision.
type DryRunner struct {
	Context context.Context
	Client  client.Writer
	Manager string
	// AnyVersion lets an update pass although the object has changed since it was read.
	AnyVersion bool
	// Accepted is the result of the last update that passed.
	Accepted *unstructured.Unstructured
}

// Create tries to create obj.
func (r *DryRunner) Create(obj *unstructured.Unstructured) error {
	return r.Client.Create(r.Context, obj.DeepCopy(), client.DryRunAll, client.FieldOwner(r.Manager))
}

// Update tries a patch, since controllers have that right and may lack the right to update.
func (r *DryRunner) Update(before, after *unstructured.Unstructured) error {
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	if r.AnyVersion {
		patch = client.MergeFrom(before)
	}
	after = after.DeepCopy()
	err := r.Client.Patch(r.Context, after, patch, client.DryRunAll, client.FieldOwner(r.Manager))
	if err == nil {
		r.Accepted = after
	}
	return err
}

// DropServerFields removes the status, and the metadata that the API server writes.
func DropServerFields(obj *unstructured.Unstructured) {
	delete(obj.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
}
