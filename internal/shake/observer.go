package shake

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// observer watches the metadata of all kinds, and the values of Secrets. It sees what the proxy cannot: a rollout
// that is still under way, what the garbage collector deletes, and a password that is replaced.
type observer struct {
	stop context.CancelFunc

	mu     sync.Mutex
	total  int
	events []oracle.Event
	kinds  map[string]bool
}

// observe watches until stop is called. ctx bounds only the start.
func observe(ctx context.Context, client *kube.Client, kinds map[string]kube.Kind, secrets *oracle.Secrets) (*observer, error) {
	o := &observer{kinds: map[string]bool{}}
	life, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	o.stop = stop
	var synced []cache.InformerSynced
	for name, kind := range kinds {
		resource := kind.GroupVersionResource()
		record := func(obj any, deleted bool) {
			if last, ok := obj.(cache.DeletedFinalStateUnknown); ok {
				obj = last.Obj
			}
			meta := obj.(metav1.Object)
			if meta.GetAnnotations()[proxy.LeaderAnnotation] != "" {
				return
			}
			c := oracle.Event{
				ID: scenario.ID{Kind: name, Namespace: meta.GetNamespace(), Name: meta.GetName()}, Resource: resource.GroupResource().String(),
				Version: meta.GetResourceVersion(), UID: meta.GetUID(), Deleted: deleted || meta.GetDeletionTimestamp() != nil,
			}
			if owners := meta.GetOwnerReferences(); len(owners) > 0 {
				c.Owner = owners[0].UID
			}
			if secret, ok := obj.(*unstructured.Unstructured); ok {
				secrets.Add(secret)
				c.Digests = oracle.Digests(secret)
			}
			o.mu.Lock()
			defer o.mu.Unlock()
			o.total, o.events, o.kinds[name] = o.total+1, append(o.events, c), true
		}
		informer := metadatainformer.NewFilteredMetadataInformer(client.Metadata, resource, "", 0, nil, nil).Informer()
		if name == "secret" {
			informer = dynamicinformer.NewFilteredDynamicInformer(client.Dynamic, resource, "", 0, nil, nil).Informer()
		}
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
			AddFunc: func(obj any, listed bool) {
				if !listed {
					record(obj, false)
				}
			},
			UpdateFunc: func(_, obj any) { record(obj, false) },
			DeleteFunc: func(obj any) { record(obj, true) },
		}); err != nil {
			return o, err
		}
		go informer.RunWithContext(life)
		synced = append(synced, informer.HasSynced)
	}
	limit, cancel := context.WithTimeout(ctx, ownWorkLimit)
	defer cancel()
	if !cache.WaitForCacheSync(limit.Done(), synced...) {
		return o, errors.New("the cluster does not serve a watch of each kind")
	}
	return o, nil
}

// count returns the number of events so far.
func (o *observer) count() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.total
}

// since returns the events that came after count returned n, and after the last clearEvents.
func (o *observer) since(n int) []oracle.Event {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.events[max(0, len(o.events)-(o.total-n)):])
}

func (o *observer) clearEvents() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.events = nil
}

// changedKinds returns the kinds that have ever changed.
func (o *observer) changedKinds() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(o.kinds))
}
