package sim

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	corev1listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
)

const (
	byPendingNamespace = "sim-pending-namespace"
	byAddress          = "sim-address"
	byNode             = "sim-node"
)

// kubelet reports the status of every pod on a simulated node.
type kubelet struct {
	*loop
	client kubernetes.Interface
	pods   corev1listers.PodLister
	index  cache.Indexer
	events record.EventRecorder
	nodes  corev1listers.NodeLister

	mu          sync.Mutex
	running     map[cache.ObjectName]*sandbox
	lastAddress int
}

// sandbox is what the kubelet remembers about a pod beyond its status.
type sandbox struct {
	uid     types.UID
	address string
	clocks  clocks
	warned  map[warning]bool
}

func newKubelet(ctx context.Context, client kubernetes.Interface, factory informers.SharedInformerFactory) (*loop, error) {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: client.CoreV1().Events("")})
	core := factory.Core().V1()
	informer := core.Pods().Informer()
	k := &kubelet{
		client: client, pods: core.Pods().Lister(), index: informer.GetIndexer(), nodes: core.Nodes().Lister(),
		events:  broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet"}),
		running: map[cache.ObjectName]*sandbox{},
	}
	var err error
	if k.loop, err = newLoop(informer, k.syncPod); err != nil {
		return nil, err
	}
	return k.loop, errors.Join(
		informer.AddIndexers(cache.Indexers{
			byNode:    func(obj any) ([]string, error) { return []string{obj.(*corev1.Pod).Spec.NodeName}, nil },
			byAddress: func(obj any) ([]string, error) { return []string{obj.(*corev1.Pod).Status.PodIP}, nil },
			byPendingNamespace: func(obj any) ([]string, error) {
				if pod := obj.(*corev1.Pod); pod.Status.Phase == corev1.PodPending {
					return []string{pod.Namespace}, nil
				}
				return nil, nil
			},
		}),
		onChange(core.ConfigMaps().Informer(), k.wakePending),
		onChange(core.Secrets().Informer(), k.wakePending),
		onChange(core.Nodes().Informer(), func(node cache.ObjectName) { k.wake(byNode, node.Name) }),
	)
}

// wakePending retries the pods that may have been waiting for a ConfigMap or Secret.
func (k *kubelet) wakePending(changed cache.ObjectName) {
	k.wake(byPendingNamespace, changed.Namespace)
}

func (k *kubelet) wake(index, value string) {
	pods, _ := k.index.ByIndex(index, value)
	for _, pod := range pods {
		k.queue.Add(cache.MetaObjectToName(pod.(*corev1.Pod)))
	}
}

func (k *kubelet) syncPod(ctx context.Context, name cache.ObjectName) error {
	pod, err := k.pods.Pods(name.Namespace).Get(name.Name)
	if err != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.running, name)
		return err
	}
	node, err := k.nodes.Get(pod.Spec.NodeName)
	if err != nil {
		return err // If the node appears, it wakes its pods.
	}
	host := hostAddress(node)
	if host == "" {
		return nil
	}
	box, err := k.sandboxOf(name, pod)
	if err != nil {
		return err
	}

	config := &liveConfig{ctx: ctx, client: k.client.CoreV1(), namespace: pod.Namespace}
	next := advance(pod, world{now: time.Now(), hostIP: host, podIP: box.address, clocks: box.clocks, keys: config.keys})
	if config.err != nil {
		return config.err
	}
	pods := k.client.CoreV1().Pods(pod.Namespace)
	if !equality.Semantic.DeepEqual(pod.Status, next.status) {
		updated := pod.DeepCopy()
		updated.Status = next.status
		if _, err := pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	for _, w := range next.warnings {
		if !box.warned[w] {
			box.warned[w] = true
			k.events.Event(pod, corev1.EventTypeWarning, w.reason, w.message)
		}
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
	}
	if next.after > 0 {
		k.queue.AddAfter(name, next.after)
	}
	return nil
}

func (k *kubelet) sandboxOf(name cache.ObjectName, pod *corev1.Pod) (*sandbox, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if box := k.running[name]; box != nil && box.uid == pod.UID {
		return box, nil
	}
	box := &sandbox{uid: pod.UID, address: pod.Status.PodIP, clocks: clocks{}, warned: map[warning]bool{}}
	// Addresses are handed out in a ring, so one is not reused while the cache may lack its pod.
	const ring = 1<<16 - 2
	for tries := 0; box.address == ""; tries++ {
		if tries == ring {
			return nil, fmt.Errorf("no free pod address in %s", podRange)
		}
		k.lastAddress = k.lastAddress%ring + 1
		candidate := address(podRange, k.lastAddress)
		if users, _ := k.index.IndexKeys(byAddress, candidate); len(users) == 0 {
			box.address = candidate
		}
	}
	k.running[name] = box
	return box, nil
}
