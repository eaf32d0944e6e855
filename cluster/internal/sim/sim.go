// Package sim stands in for what lies below the control plane: kubelets, a volume provisioner, a
// load balancer and a metrics server. It runs no container and opens no connection but to the API server.
package sim

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// Every address comes from a range that is reserved for tests or documentation (RFC 2544, RFC 5737).
const (
	// ServiceRange is where cluster IPs come from.
	ServiceRange      = "198.19.0.0/16"
	podRange          = "198.18.0.0/16"
	nodeRange         = "192.0.2.0/24"
	loadBalancerRange = "203.0.113.0/24"
)

// Simulator runs the simulated parts of a cluster.
type Simulator struct {
	loops []*loop
}

// New registers the nodes and a default storage class. The caller starts the informers afterwards.
func New(ctx context.Context, client kubernetes.Interface, factory informers.SharedInformerFactory, nodes int, version string) (*Simulator, error) {
	if err := registerNodes(ctx, client, nodes, version); err != nil {
		return nil, err
	}
	pods, podsErr := newKubelet(ctx, client, factory)
	volumes, volumesErr := newProvisioner(ctx, client, factory)
	balancers, balancersErr := newLoadBalancer(client, factory)
	if err := errors.Join(podsErr, volumesErr, balancersErr); err != nil {
		return nil, err
	}
	return &Simulator{loops: append(append(volumes, balancers...), pods)}, nil
}

// Run works until ctx ends.
func (s *Simulator) Run(ctx context.Context) error {
	var workers sync.WaitGroup
	for _, l := range s.loops {
		context.AfterFunc(ctx, l.queue.ShutDown)
		for range 4 {
			workers.Go(func() { l.work(ctx) })
		}
	}
	workers.Wait()
	return nil
}

// loop calls sync for each object of one informer whenever that object changes.
type loop struct {
	queue  workqueue.TypedRateLimitingInterface[cache.ObjectName]
	synced cache.InformerSynced
	sync   func(context.Context, cache.ObjectName) error
}

func newLoop(informer cache.SharedIndexInformer, sync func(context.Context, cache.ObjectName) error) (*loop, error) {
	limiter := workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](10*time.Millisecond, 5*time.Second)
	l := &loop{queue: workqueue.NewTypedRateLimitingQueue(limiter), synced: informer.HasSynced, sync: sync}
	return l, onChange(informer, l.queue.Add)
}

func onChange(informer cache.SharedIndexInformer, changed func(cache.ObjectName)) error {
	handle := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			changed(name)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: handle, DeleteFunc: handle, UpdateFunc: func(_, obj any) { handle(obj) },
	})
	return err
}

func (l *loop) work(ctx context.Context) {
	if !cache.WaitForCacheSync(ctx.Done(), l.synced) {
		return
	}
	for {
		name, shutdown := l.queue.Get()
		if shutdown {
			return
		}
		if err := l.sync(ctx, name); err == nil || apierrors.IsNotFound(err) {
			l.queue.Forget(name)
		} else {
			if !apierrors.IsConflict(err) {
				klog.ErrorS(err, "Simulation failed, will retry", "object", name)
			}
			l.queue.AddRateLimited(name)
		}
		l.queue.Done(name)
	}
}
