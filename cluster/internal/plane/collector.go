package plane

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app"
	"k8s.io/kubernetes/cmd/kube-controller-manager/names"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
)

// collector is upstream's garbage collector. The controller manager looks for new kinds every 30 s;
// this looks as soon as a CRD or APIService changes.
type collector struct {
	gc        *garbagecollector.GarbageCollector
	discovery *discoveryOnChange
}

func newCollector(ctx context.Context, c app.ControllerContext, config *rest.Config) (*collector, error) {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	metadataClient, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	gc, err := garbagecollector.NewComposedGarbageCollector(ctx, client, metadataClient, c.RESTMapper, c.GraphBuilder)
	if err != nil {
		return nil, err
	}

	d := &discoveryOnChange{ServerResourcesInterface: client.Discovery(), changed: make(chan struct{}, 1), lastChange: time.Now()}
	for _, resource := range []schema.GroupVersionResource{
		{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"},
		{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"},
	} {
		informer, err := c.ObjectOrMetadataInformerFactory.ForResource(resource)
		if err != nil {
			return nil, err
		}
		if _, err := informer.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: d.notify, DeleteFunc: d.notify, UpdateFunc: func(_, obj any) { d.notify(obj) },
		}); err != nil {
			return nil, err
		}
	}
	return &collector{gc: gc, discovery: d}, nil
}

func (c *collector) Name() string { return names.GarbageCollectorController }

func (c *collector) Run(ctx context.Context) {
	go c.gc.Sync(ctx, c.discovery, 250*time.Millisecond)
	c.gc.Run(ctx, 20, 5*time.Second)
}

// discoveryOnChange holds back the collector's polling while the set of kinds is at rest.
type discoveryOnChange struct {
	discovery.ServerResourcesInterface
	changed    chan struct{}
	lastChange time.Time
}

func (d *discoveryOnChange) notify(any) {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *discoveryOnChange) ServerPreferredResources() ([]*metav1.APIResourceList, error) {
	// Discovery follows a change after a moment, so polling goes on for a while.
	if time.Since(d.lastChange) > 5*time.Second {
		select {
		case <-d.changed:
			d.lastChange = time.Now()
		case <-time.After(30 * time.Second):
		}
	}
	return d.ServerResourcesInterface.ServerPreferredResources()
}
