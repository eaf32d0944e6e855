package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle/internal/engine/queue"
	"github.com/settle-k8s/settle/internal/engine/status"
)

const (
	// missingCRDRetry is how often discovery is asked about a kind that it lacked.
	missingCRDRetry = 3 * time.Second
	// syncPatience is how long a cache may take to sync before the cause is looked for.
	syncPatience = 2 * time.Second
	// lateSyncTimeout bounds the wait for a cache that a reconcile has started.
	lateSyncTimeout = 30 * time.Second
)

// Watcher holds one controller's watches. It is a source of that controller.
type Watcher struct {
	mgr       manager.Manager
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient
	log       logr.Logger

	// Parent and Children are watched from the start.
	Parent   *Kind
	Children map[schema.GroupKind]*Kind
	// OnStop is called when the controller has stopped.
	OnStop func()

	// Start sets these, before any event or reconcile.
	lifetime context.Context
	queue    priorityqueue.PriorityQueue[reconcile.Request]
}

// New returns the watcher of a controller. Nothing is watched until the controller starts.
func New(mgr manager.Manager, logger logr.Logger, parent *Kind) (w *Watcher, err error) {
	w = &Watcher{mgr: mgr, log: logger, Parent: parent, Children: map[schema.GroupKind]*Kind{}}
	if w.metadata, err = metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, fmt.Errorf("making a metadata client: %w", err)
	}
	if w.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, fmt.Errorf("making a discovery client: %w", err)
	}
	return w, nil
}

// Start is called by the controller.
func (w *Watcher) Start(ctx context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.lifetime, w.queue = ctx, q.(priorityqueue.PriorityQueue[reconcile.Request])
	queue.Join(ctx, q)
	context.AfterFunc(ctx, w.OnStop)
	return nil
}

func (w *Watcher) String() string { return w.Parent.GVK.Kind + " and its children" }

// Enqueue asks for a reconcile of a parent.
func (w *Watcher) Enqueue(parent types.NamespacedName, priority int, after time.Duration) {
	w.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority, After: after}, reconcile.Request{NamespacedName: parent})
}

// WaitForSync holds the workers back until every parent and child has been seen.
func (w *Watcher) WaitForSync(ctx context.Context) error {
	// A child's events cannot be handled before the scope of the parent's kind is known.
	if _, err := w.watch(w.Parent); err != nil {
		if err := w.awaitSync(ctx, w.Parent); err != nil || ctx.Err() != nil {
			return err
		}
	}
	kinds := []*Kind{w.Parent}
	for _, k := range w.Children {
		// Start them all before waiting for any. A kind with no CRD has no objects.
		if _, err := w.watch(k); !meta.IsNoMatchError(err) {
			kinds = append(kinds, k)
		}
	}
	for _, k := range kinds {
		if err := w.awaitSync(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

// awaitSync waits for a kind as long as ctx lasts, and logs what delays it.
func (w *Watcher) awaitSync(ctx context.Context, k *Kind) error {
	for logged := ""; ; {
		err := w.sync(ctx, k, "", syncPatience)
		if err == nil || errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		if ctx.Err() != nil {
			return err
		}
		if err.Error() != logged {
			logged = err.Error()
			w.log.Info("Waiting for a cache", "cause", logged)
		}
		select {
		case <-ctx.Done():
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// watch starts the kind's informer if that is still to do, and reports whether
// its handler has seen every object.
func (w *Watcher) watch(k *Kind) (synced bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.registration != nil {
		return k.registration.HasSynced(), nil
	}
	if time.Since(k.missingAt) < missingCRDRetry {
		return false, k.missing
	}
	mapping, err := w.mgr.GetRESTMapper().RESTMapping(k.GVK.GroupKind(), k.GVK.Version)
	if meta.IsNoMatchError(err) {
		k.missing, k.missingAt = err, time.Now()
	}
	if err != nil {
		return false, err
	}
	informer, err := cmp.Or(k.cache, w.mgr.GetCache()).GetInformer(w.lifetime, k.New(), cache.BlockUntilSynced(false))
	if err != nil {
		return false, err
	}
	// A cache that is limited to some namespaces gives out a type of its own, which joins their informers.
	_, k.clusterWide = informer.(toolscache.SharedIndexInformer)
	k.mapping = mapping
	k.registration, err = informer.AddEventHandler(k.OnEvent)
	return false, err
}

// Sync waits until the kind is watched and synced, or says why it is not.
// The namespace, if any, is one that the caller needs to see.
func (w *Watcher) Sync(ctx context.Context, k *Kind, namespace string) error {
	return w.sync(ctx, k, namespace, lateSyncTimeout)
}

func (w *Watcher) sync(ctx context.Context, k *Kind, namespace string, limit time.Duration) error {
	synced, err := w.watch(k)
	switch {
	case synced:
		return nil
	case meta.IsNoMatchError(err):
		return &status.Outcome{Reason: status.ReasonMissingCRD, Retry: missingCRDRetry, Cause: err, Message: fmt.Sprintf(
			"the cluster does not serve %s in %s: install its CRD", k.GVK.Kind, k.GVK.GroupVersion())}
	case err != nil:
		return fmt.Errorf("watching %s: %w", k.GVK.Kind, err)
	}
	within := func(d time.Duration) bool {
		return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, d, true, func(context.Context) (bool, error) { return w.watch(k) }) == nil
	}
	if within(syncPatience) {
		return nil
	}
	if namespace != "" {
		if err := w.checkAccess(ctx, k, namespace); err != nil {
			return err
		}
		if within(limit - syncPatience) {
			return nil
		}
	}
	if err := w.checkAccess(ctx, k, ""); err != nil {
		return fmt.Errorf("%w, or limit the cache to the namespaces where it has them", err)
	}
	return fmt.Errorf("the cache of %s has not synced, though its CRD and RBAC are in order: the API server is slow or cannot be reached", k.GVK.Kind)
}
