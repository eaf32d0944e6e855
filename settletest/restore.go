package settletest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Backup is a saved namespace. To test that a controller survives a restore: call [Env.Backup],
// stop the controller, call [Env.Wipe], and call [Env.Restore] before or after starting it again.
type Backup struct {
	// Objects are restored in this order. At first it is Velero's: what pods need,
	// pods, ReplicaSets, and then the rest by kind.
	Objects []*unstructured.Unstructured
	// StaleOwners leaves the owner references on, as a restore from "kubectl get -o yaml" does.
	StaleOwners bool
}

var restoredFirst = []string{"PersistentVolumeClaim", "ServiceAccount", "Secret", "ConfigMap", "LimitRange", "Pod", "ReplicaSet", "Endpoints", "Service"}

// Backup saves the namespace's objects. Like Velero, it leaves out events,
// objects that are being deleted, and pods and Jobs that have finished.
func (e *Env) Backup() *Backup {
	e.t.Helper()
	objects := slices.DeleteFunc(e.objects(e.kinds()), func(obj *unstructured.Unstructured) bool {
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
	return &Backup{Objects: objects}
}

// Shuffle puts the objects in an order that depends only on the seed and on their order now.
func (b *Backup) Shuffle(seed uint64) {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(b.Objects), func(i, j int) { b.Objects[i], b.Objects[j] = b.Objects[j], b.Objects[i] })
}

// Wipe empties the namespace as the loss of a cluster would: no finalizer runs, so
// resources outside the cluster stay. Stop the controllers under test first.
func (e *Env) Wipe() {
	e.t.Helper()
	kinds, ctx := e.kinds(), e.t.Context()
	e.Eventually(func() error {
		var left []error
		for _, obj := range e.objects(kinds) {
			err := e.Client.Delete(ctx, obj, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground))
			if err == nil && len(obj.GetFinalizers()) > 0 {
				err = e.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
			}
			left = append(left, cmp.Or(err, fmt.Errorf("%s %s is still there", obj.GetKind(), obj.GetName())))
		}
		return errors.Join(left...)
	})
}

// Restore creates the objects as Velero does: with new UIDs, with no owner references, status
// or generateName, and with their labels, annotations, finalizers and managed fields. An object
// that exists is left alone. One that is refused, such as a pod ahead of its service account,
// is tried again after the others. Restore returns the refusals that remain, for which Velero
// would report a partial failure.
func (e *Env) Restore(b *Backup) (refusals []error) {
	for pending := b.Objects; ; {
		var refused []*unstructured.Unstructured
		refusals = nil
		for _, saved := range pending {
			if err := e.restore(forRestore(saved, b.StaleOwners)); err != nil {
				refused, refusals = append(refused, saved), append(refusals, err)
			}
		}
		if len(refused) == len(pending) {
			return refusals
		}
		pending = refused
	}
}

func (e *Env) restore(obj *unstructured.Unstructured) error {
	managers := obj.GetManagedFields()
	if err := e.Client.Create(e.t.Context(), obj); apierrors.IsAlreadyExists(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("restoring %s %s: %w", obj.GetKind(), obj.GetName(), err)
	}
	// The create made us a manager of every field. Velero undoes that in a second write.
	created := obj.DeepCopy()
	obj.SetManagedFields(managers)
	return client.IgnoreNotFound(e.Client.Patch(e.t.Context(), obj, client.MergeFrom(created)))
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

// kinds returns the namespaced kinds that can be saved and made again.
func (e *Env) kinds() (kinds []schema.GroupVersionKind) {
	e.t.Helper()
	c, err := discovery.NewDiscoveryClientForConfig(e.Config)
	if err != nil {
		e.t.Fatalf("making a discovery client: %v", err)
	}
	lists, err := c.ServerPreferredNamespacedResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // An aggregated API that is down stores nothing here.
		e.t.Fatalf("listing the kinds: %v", err)
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "create", "delete"}}, lists) {
		for _, resource := range list.APIResources {
			if resource.Kind != "Event" {
				kinds = append(kinds, schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind))
			}
		}
	}
	return kinds
}

// objects lists the namespace, without the two objects that Kubernetes puts into each.
func (e *Env) objects(kinds []schema.GroupVersionKind) (objects []*unstructured.Unstructured) {
	e.t.Helper()
	for _, kind := range kinds {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := e.Client.List(e.t.Context(), &list, client.InNamespace(e.Namespace)); err != nil {
			e.t.Fatalf("listing each %s: %v", kind.Kind, err)
		}
		for _, obj := range list.Items {
			builtIn := is(&obj, "", "ServiceAccount") && obj.GetName() == "default" || is(&obj, "", "ConfigMap") && obj.GetName() == "kube-root-ca.crt"
			if !builtIn {
				objects = append(objects, &obj)
			}
		}
	}
	return objects
}
