package settle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// missingCRDRetry is how often discovery is asked about a kind that it lacked.
	missingCRDRetry = 3 * time.Second
	// syncPatience is how long a cache may take to sync before the cause is looked for.
	syncPatience = 2 * time.Second
	// lateSyncTimeout bounds the wait for a cache that a pass started.
	lateSyncTimeout = 30 * time.Second
)

// ownSource is the engine as a source of its controller. As methods of the
// engine, these would show in the API of Pass.
type ownSource struct{ *engine }

func (e ownSource) Start(ctx context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	e.lifetime, e.queue = ctx, q.(priorityqueue.PriorityQueue[reconcile.Request])
	context.AfterFunc(ctx, e.dropMetrics)
	return nil
}

func (e ownSource) String() string { return e.parent.gvk.Kind + " and its children" }

// WaitForSync holds the workers back until every parent and child has been seen.
func (e ownSource) WaitForSync(ctx context.Context) error {
	// A child's events cannot be handled before the scope of the parent's kind is known.
	if _, err := e.watch(e.parent); err != nil {
		if err := e.awaitSync(ctx, e.parent); err != nil || ctx.Err() != nil {
			return err
		}
	}
	kinds := []*kind{e.parent}
	for _, k := range e.owned {
		// Start them all before waiting for any. A kind with no CRD has no objects.
		if _, err := e.watch(k); !meta.IsNoMatchError(err) {
			kinds = append(kinds, k)
		}
	}
	for _, k := range kinds {
		if err := e.awaitSync(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

// awaitSync waits for a kind as long as ctx lasts, and logs what holds it up.
func (e *engine) awaitSync(ctx context.Context, k *kind) error {
	for told := ""; ; {
		err := e.sync(ctx, k, "", syncPatience)
		if err == nil || errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		if ctx.Err() != nil {
			return err
		}
		if err.Error() != told {
			told = err.Error()
			e.log.Info("Waiting for a cache", "cause", told)
		}
		select {
		case <-ctx.Done():
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// watch starts the kind's informer if that is still to do, and reports whether
// its handler has seen every object.
func (e *engine) watch(k *kind) (synced bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.registration != nil {
		return k.registration.HasSynced(), nil
	}
	if time.Since(k.missingAt) < missingCRDRetry {
		return false, k.missing
	}
	mapping, err := e.mgr.GetRESTMapper().RESTMapping(k.gvk.GroupKind(), k.gvk.Version)
	if meta.IsNoMatchError(err) {
		k.missing, k.missingAt = err, time.Now()
	}
	if err != nil {
		return false, err
	}
	informer, err := e.mgr.GetCache().GetInformer(e.lifetime, k.new(), cache.BlockUntilSynced(false))
	if err != nil {
		return false, err
	}
	k.mapping = mapping
	k.registration, err = informer.AddEventHandler(k.handler)
	return false, err
}

// sync waits until the kind is watched and synced, or says why it is not.
// The namespace, if any, is one that the caller needs to see.
func (e *engine) sync(ctx context.Context, k *kind, namespace string, limit time.Duration) error {
	synced, err := e.watch(k)
	switch {
	case synced:
		return nil
	case meta.IsNoMatchError(err):
		return &outcome{reason: reasonMissingCRD, retry: missingCRDRetry, cause: err, message: fmt.Sprintf(
			"the cluster does not serve %s in %s: install its CRD", k.gvk.Kind, k.gvk.GroupVersion())}
	case err != nil:
		return fmt.Errorf("watching %s: %w", k.gvk.Kind, err)
	}
	within := func(d time.Duration) bool {
		return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, d, true, func(context.Context) (bool, error) { return e.watch(k) }) == nil
	}
	if within(syncPatience) {
		return nil
	}
	if namespace != "" {
		if err := e.checkAccess(ctx, k, namespace); err != nil {
			return err
		}
		if within(limit - syncPatience) {
			return nil
		}
	}
	if err := e.checkAccess(ctx, k, ""); err != nil {
		return fmt.Errorf("%w, or limit the cache to the namespaces where it has them", err)
	}
	return fmt.Errorf("the cache of %s has not synced, though its CRD and RBAC are in order: the API server is slow or cannot be reached", k.gvk.Kind)
}

// wakeOnChange starts a pass when one object changes. It is for an object that
// blocks a parent and may be outside the cache. The watch ends with ctx.
func (e *engine) wakeOnChange(ctx context.Context, parent types.NamespacedName, key objectKey, version string) {
	w, err := e.metadata.Resource(key.kind.mapping.Resource).Namespace(key.Namespace).Watch(ctx, metav1.ListOptions{
		FieldSelector:   fields.OneTermEqualSelector("metadata.name", key.Name).String(),
		ResourceVersion: version,
	})
	delay := 30 * time.Second // A watch that fails falls back on polling.
	if err == nil {
		defer w.Stop()
		if event := <-w.ResultChan(); event.Object != nil {
			if _, failed := event.Object.(*metav1.Status); !failed {
				delay = 0
			}
		}
	}
	if ctx.Err() == nil {
		e.enqueue(parent, 0, delay)
	}
}
