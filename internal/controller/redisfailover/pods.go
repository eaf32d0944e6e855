package redisfailover

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// members are the pods whose chain of owners leads to the RedisFailover. Anyone can
// copy labels, and these get the password.
type members struct {
	set *appsv1.StatefulSet
	// redis is by ordinal, with nil for a pod that is missing.
	redis     []*corev1.Pod
	sentinels []*corev1.Pod
}

func (c *controller) members(ctx context.Context, g *render.Group, set *appsv1.StatefulSet, deployment *appsv1.Deployment) (members, error) {
	m := members{set: set, redis: make([]*corev1.Pod, *set.Spec.Replicas)}
	var pods corev1.PodList
	if err := c.client.List(ctx, &pods, client.InNamespace(g.Namespace), client.MatchingFields{podsByGroup: g.Name}); err != nil {
		return m, fmt.Errorf("listing the pods: %w", err)
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	for i := range pods.Items {
		pod := &pods.Items[i]
		switch owner := metav1.GetControllerOf(pod); {
		case owner == nil:
		case owner.UID == set.UID:
			if ordinal, err := strconv.ParseUint(strings.TrimPrefix(pod.Name, set.Name+"-"), 10, 8); err == nil {
				m.redis = append(m.redis, make([]*corev1.Pod, max(0, int(ordinal)+1-len(m.redis)))...)
				m.redis[ordinal] = pod
			}
		case owner.Kind == "ReplicaSet" && deployment != nil:
			var rs appsv1.ReplicaSet
			if err := c.client.Get(ctx, client.ObjectKey{Namespace: g.Namespace, Name: owner.Name}, &rs); client.IgnoreNotFound(err) != nil {
				return m, fmt.Errorf("reading ReplicaSet %s: %w", owner.Name, err)
			}
			if rs.UID == owner.UID && metav1.IsControlledBy(&rs, deployment) {
				m.sentinels = append(m.sentinels, pod)
			}
		}
	}
	return m, nil
}

func (m members) all() []*corev1.Pod {
	return slices.DeleteFunc(slices.Concat(m.redis, m.sentinels), func(pod *corev1.Pod) bool { return pod == nil })
}

func (m members) pod(name string) *corev1.Pod {
	all := m.all()
	return all[slices.IndexFunc(all, func(pod *corev1.Pod) bool { return pod.Name == name })]
}

func (m members) outdated(pod *corev1.Pod) bool {
	return pod != nil && m.set.Status.ObservedGeneration == m.set.Generation && pod.Labels[appsv1.StatefulSetRevisionLabel] != m.set.Status.UpdateRevision
}

// wanted is how many Redis are to stay. A lone one that would not find its data on
// a claim gets a second to hold the data while it is replaced.
func (m members) wanted(g *render.Group) int32 {
	persists := len(m.set.Spec.VolumeClaimTemplates) > 0 && g.RedisConfig.Persists()
	if g.Spec.Redis.Replicas == 1 && !persists && g.Spec.BootstrapNode == nil && len(m.redis) > 0 && m.outdated(m.redis[0]) {
		return 2
	}
	return g.Spec.Redis.Replicas
}

// nodes returns what Kubernetes knows of each Redis, with those that are yet to be made.
func (m members) nodes(g *render.Group) []plan.Node {
	wanted := int(m.wanted(g))
	nodes := make([]plan.Node, max(wanted, len(m.redis)))
	for i := range nodes {
		n := &nodes[i]
		n.Name, n.Surplus = fmt.Sprintf("%s-%d", m.set.Name, i), i >= wanted
		if i < len(m.redis) && m.redis[i] != nil {
			pod := m.redis[i]
			n.Addr, n.Outdated, n.Terminating = address(pod, render.Redis), m.outdated(pod), pod.DeletionTimestamp != nil
			n.Blank = len(m.set.Spec.VolumeClaimTemplates) == 0 && pod.Status.Phase == corev1.PodPending && n.Addr == ""
		} else {
			// If the scale-up is refused, an election would wait for it for ever.
			n.Blank = i >= int(*m.set.Spec.Replicas)
		}
	}
	return nodes
}

// address returns where a component's server listens, or nothing if it does not run.
func address(pod *corev1.Pod, component string) string {
	running := slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.Name == component && s.State.Running != nil })
	if !running || pod.Status.PodIP == "" || simulated(pod) {
		return ""
	}
	for _, container := range pod.Spec.Containers {
		if container.Name == component && len(container.Ports) > 0 {
			return net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(container.Ports[0].ContainerPort))
		}
	}
	return ""
}

// simulated reports whether the pod is on a node that runs no containers. Its address may be anyone's.
func simulated(pod *corev1.Pod) bool { return hasCondition(pod, "settle.dev/Simulated") }

func hasCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == conditionType && c.Status == corev1.ConditionTrue })
}

// foreign reports whether a pod of another RedisFailover listens at the address.
func (c *controller) foreign(ctx context.Context, g *render.Group, addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	var pods corev1.PodList
	// A list from a cache fails only as the manager stops.
	_ = c.client.List(ctx, &pods, client.MatchingFields{podsByIP: host}, client.UnsafeDisableDeepCopy)
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return (pod.Namespace != g.Namespace || pod.Labels[render.NameLabel] != g.Name) &&
			(address(&pod, render.Redis) == addr || address(&pod, render.Sentinel) == addr)
	})
}

func (c *controller) setRole(ctx context.Context, pod *corev1.Pod, role string) error {
	if pod.Labels[render.RoleLabel] == role {
		return nil
	}
	// With the UID, the patch fails on a newer pod of this name.
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"labels":{%q:%q}}}`, pod.UID, render.RoleLabel, role)
	if err := c.client.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("labelling pod %s: %w", pod.Name, err)
	}
	return nil
}

// refreshFiles has the kubelet update a pod's copy of the password now, which any change
// to the pod does, and not within the next minute or two.
func (c *controller) refreshFiles(ctx context.Context, pod *corev1.Pod, changed time.Time) error {
	const annotation = "settle.dev/files-refreshed"
	stamp := changed.Format(time.RFC3339)
	if changed.Before(pod.CreationTimestamp.Time) || pod.Annotations[annotation] == stamp {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, annotation, stamp)
	return client.IgnoreNotFound(c.client.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch)))
}

func (c *controller) deletePod(ctx context.Context, pod *corev1.Pod) error {
	return client.IgnoreNotFound(c.client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}))
}
