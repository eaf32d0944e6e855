package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var restoredFirst = []string{"PersistentVolumeClaim", "ServiceAccount", "Secret", "ConfigMap", "LimitRange", "Pod", "ReplicaSet", "Endpoints", "Service"}

// InEveryNamespace reports whether obj is one of the two objects that Kubernetes creates in each namespace.
func InEveryNamespace(obj *unstructured.Unstructured) bool {
	return is(obj, "", "ServiceAccount") && obj.GetName() == "default" || is(obj, "", "ConfigMap") && obj.GetName() == "kube-root-ca.crt"
}

// Backup returns the objects that Velero would save, in the order in which it restores them. It reuses the slice.
func Backup(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	objects = slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool {
		phase, _, _ := unstructured.NestedString(obj.Object, "status", "phase")
		completed, _, _ := unstructured.NestedString(obj.Object, "status", "completionTime")
		return obj.GetDeletionTimestamp() != nil ||
			is(obj, "", "Pod") && (phase == "Succeeded" || phase == "Failed") || is(obj, "batch", "Job") && completed != ""
	})
	rank := func(obj *unstructured.Unstructured) int {
		if i := slices.Index(restoredFirst, obj.GetKind()); i >= 0 {
			return i
		}
		return len(restoredFirst)
	}
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

// Restore creates the objects with new UIDs and no status, and with no owner references unless
// staleOwners is set. It tries refused ones again after the others, and returns the refusals that remain.
func Restore(ctx context.Context, c client.Client, objects []*unstructured.Unstructured, staleOwners bool) (refusals []error) {
	for pending := objects; ; {
		var refused []*unstructured.Unstructured
		refusals = nil
		for _, saved := range pending {
			if err := restore(ctx, c, forRestore(saved, staleOwners)); err != nil {
				refused, refusals = append(refused, saved), append(refusals, err)
			}
		}
		if len(refused) == len(pending) {
			return refusals
		}
		pending = refused
	}
}

func restore(ctx context.Context, c client.Client, obj *unstructured.Unstructured) error {
	managers := obj.GetManagedFields()
	if err := c.Create(ctx, obj); apierrors.IsAlreadyExists(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("restoring %s %s: %w", obj.GetKind(), obj.GetName(), err)
	}
	// The create made us a manager of every field. Velero undoes that in a second write.
	created := obj.DeepCopy()
	obj.SetManagedFields(managers)
	return client.IgnoreNotFound(c.Patch(ctx, obj, client.MergeFrom(created)))
}

// forRestore returns a copy without what was particular to the old cluster.
func forRestore(saved *unstructured.Unstructured, staleOwners bool) *unstructured.Unstructured {
	obj := saved.DeepCopy()
	drop := func(path ...string) { unstructured.RemoveNestedField(obj.Object, path...) }
	drop("status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "generateName"} {
		drop("metadata", field)
	}
	if !staleOwners {
		drop("metadata", "ownerReferences")
	}
	for _, label := range []string{"velero.io/backup-name", "velero.io/restore-name"} {
		_ = unstructured.SetNestedField(obj.Object, "settletest", "metadata", "labels", label) // metadata is always a map.
	}

	switch {
	case is(obj, "", "Pod"):
		drop("spec", "nodeName")
		drop("spec", "priority")
	case is(obj, "", "Service"):
		if ip, _, _ := unstructured.NestedString(obj.Object, "spec", "clusterIP"); ip != "None" {
			drop("spec", "clusterIP")
			drop("spec", "clusterIPs")
		}
		drop("spec", "healthCheckNodePort")
		ports, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "ports")
		list, _ := ports.([]any)
		for _, port := range list {
			delete(port.(map[string]any), "nodePort")
		}
	case is(obj, "", "PersistentVolumeClaim"): // It gets a new volume.
		drop("spec", "volumeName")
		for _, annotation := range []string{"pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller", "volume.kubernetes.io/selected-node"} {
			drop("metadata", "annotations", annotation)
		}
	case is(obj, "batch", "Job"):
		for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
			drop("spec", "selector", "matchLabels", label)
			drop("spec", "template", "metadata", "labels", label)
		}
	}
	return obj
}

func is(obj *unstructured.Unstructured, group, kind string) bool {
	return obj.GroupVersionKind().GroupKind() == schema.GroupKind{Group: group, Kind: kind}
}
