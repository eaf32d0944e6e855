package settletest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/kube"
)

// Backup is a saved namespace. [Controller.Restore] does a whole backup and restore in one call.
// To choose the order, or to restore while the controller runs: call [Env.Backup], stop the
// controller, call [Env.Wipe], and call [Env.Restore] before or after starting it again.
type Backup struct {
	// Objects are restored in this order. At first it is Velero's: what pods need,
	// pods, ReplicaSets, and then the rest by kind.
	Objects []*unstructured.Unstructured
	// StaleOwners leaves the owner references on, as a restore from "kubectl get -o yaml" does.
	StaleOwners bool
}

// Backup saves the namespace's objects. Like Velero, it leaves out events,
// objects that are being deleted, and pods and Jobs that have finished.
func (e *Env) Backup() *Backup {
	e.t.Helper()
	return &Backup{Objects: apply.Backup(e.objects(e.kinds()))}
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
			err := apply.ForceDelete(ctx, e.Client, obj)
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
	return apply.Restore(e.t.Context(), e.Client, b.Objects, b.StaleOwners)
}

// Restore takes the controller through the loss of its cluster. It stops the manager, saves the
// test's namespace, empties it, restores it as [Env.Restore] does, and calls [Controller.Restart].
// Use it to show that the controller needs no status, UID or owner reference from before.
//
// Objects that the test has read keep their old UIDs until it reads them again, as each wait does.
// Cluster-scoped objects and other namespaces stay as they are.
func (c *Controller) Restore() {
	e := c.env
	e.t.Helper()
	c.Stop()
	backup := e.Backup()
	e.Wipe()
	if refusals := e.Restore(backup); len(refusals) > 0 {
		e.t.Fatalf("restoring namespace %s: %v", e.Namespace, errors.Join(refusals...))
	}
	c.Restart()
}

// kinds returns the namespaced kinds that can be saved and made again.
func (e *Env) kinds() (kinds []schema.GroupVersionKind) {
	e.t.Helper()
	c, err := kube.Connect(e.t.Context(), e.Config)
	if err != nil {
		e.t.Fatalf("listing the kinds: %v", err)
	}
	for _, kind := range c.Kinds.Stored() {
		if kind.Namespaced && kind.Supports("create", "delete") && kind.Kind != "Event" {
			kinds = append(kinds, kind.GroupVersionKind)
		}
	}
	return kinds
}

// objects lists the namespace, without the two objects that Kubernetes puts into each.
func (e *Env) objects(kinds []schema.GroupVersionKind) (objects []*unstructured.Unstructured) {
	e.t.Helper()
	for _, kind := range kinds {
		found, err := kube.List(e.t.Context(), e.Client, kind, e.Namespace)
		if err != nil {
			e.t.Fatalf("listing each %s: %v", kind.Kind, err)
		}
		objects = append(objects, slices.DeleteFunc(found, apply.InEveryNamespace)...)
	}
	return objects
}
