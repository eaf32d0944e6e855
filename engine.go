package settle

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// engine is the part of a controller that does not depend on the parent's Go type.
type engine struct {
	name       string
	interval   time.Duration
	conditions []string // the types that this controller owns

	minBackoff, maxBackoff time.Duration

	mgr       manager.Manager
	client    client.Client // writes
	live      client.Reader // reads that bypass the cache
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient
	recorder  events.EventRecorder
	log       logr.Logger

	parent     *kind
	status     statusFields
	owned      map[schema.GroupKind]*kind
	references references
	holds      []*hold
	// parentObservers see each event of the parent's kind before it starts a pass.
	parentObservers []func(change)

	// Set by Start, before any event or pass.
	lifetime context.Context
	queue    priorityqueue.PriorityQueue[reconcile.Request]

	mu       sync.Mutex
	memories map[types.NamespacedName]*memory
}

func newEngine(mgr manager.Manager, parent client.Object, owned, retired []client.Object) (*engine, error) {
	e := &engine{
		mgr: mgr, client: mgr.GetClient(), live: mgr.GetAPIReader(),
		owned:    map[schema.GroupKind]*kind{},
		memories: map[types.NamespacedName]*memory{},
	}
	var err error
	if e.status, err = findStatusFields(parent); err != nil {
		return nil, err
	}
	if e.parent, err = newKind(mgr.GetScheme(), parent); err != nil {
		return nil, err
	}
	e.parent.handler = e.parentEvents()
	for i, obj := range slices.Concat(owned, retired) {
		k, err := newKind(mgr.GetScheme(), obj)
		if err != nil {
			return nil, err
		}
		k.retired, k.handler = i >= len(owned), e.childEvents(k)
		if e.owned[k.gvk.GroupKind()] != nil {
			return nil, fmt.Errorf("%s is declared twice in Owns and Retired: declare it once", k.gvk.GroupKind())
		}
		e.owned[k.gvk.GroupKind()] = k
	}
	if e.metadata, err = metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, fmt.Errorf("making a metadata client: %w", err)
	}
	if e.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, fmt.Errorf("making a discovery client: %w", err)
	}
	return e, nil
}

func (e *engine) enqueue(parent types.NamespacedName, priority int, after time.Duration) {
	e.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority, After: after}, reconcile.Request{NamespacedName: parent})
}
