package myapp_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func (f *fixture) claim(name string, mode corev1.PersistentVolumeAccessMode) {
	f.t.Helper()
	f.Create(&corev1.PersistentVolumeClaim{ObjectMeta: named(name),
		Spec: parse[corev1.PersistentVolumeClaimSpec](`{accessModes: [` + string(mode) + `], resources: {requests: {storage: 1Gi}}}`)})
}

// nodesOf returns the nodes of an app's pods, with "" for a pod that has none.
func (f *fixture) nodesOf(app string) []string {
	nodes := sets.New[string]()
	for _, pod := range f.pods(app, render.RoleApp) {
		nodes.Insert(pod.Spec.NodeName)
	}
	return sets.List(nodes)
}

func (f *fixture) editNodes(change func(*corev1.Node)) {
	f.t.Helper()
	var nodes corev1.NodeList
	f.list(&nodes)
	for _, node := range nodes.Items {
		f.Edit(&node, func() { change(&node) })
	}
}

func TestPlacement(t *testing.T) {
	f := startOnOwnCluster(t)
	t.Log("pods spread over nodes that have no zone")
	f.editNodes(func(node *corev1.Node) { delete(node.Labels, corev1.LabelTopologyZone) })
	// The scheduler's other scores then all favour the third node.
	for _, node := range []string{"node-1", "node-2"} {
		f.ready("fills-"+node, `image: x, replicas: 1, resources: {requests: {cpu: 60, memory: 240Gi}}, podTemplate: {spec: {nodeSelector: {kubernetes.io/hostname: `+node+`}}}`)
	}
	f.ready("web", `image: "web:1", replicas: 6`)
	equal(t, "nodes", 3, len(f.nodesOf("web")))

	t.Log("a drain moves an app whose pods must share a node")
	f.claim("shared", corev1.ReadWriteOnce)
	pair := f.ready("pair", `image: "db:1", mounts: [{path: /data, claim: shared}]`)
	drained := f.nodesOf("pair")[0]
	f.editNodes(func(node *corev1.Node) { node.Spec.Unschedulable = node.Name == drained })
	for _, pod := range f.pods("pair", render.RoleApp) {
		f.Eventually(func() error { return f.Client.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{}) })
	}
	f.runsOutside("pair", drained)
	f.WaitReady(pair)

	t.Log("the new pods do not wait for the scheduler's timer after old ones that are slow to stop")
	// Nothing runs this node, so its pods stop only when they are removed by force.
	f.Create(new(parse[corev1.Node](`{metadata: {name: slow, labels: {kubernetes.io/hostname: slow}}, status: {allocatable: {cpu: 8, memory: 8Gi, pods: 10}}}`)))
	for _, replicas := range []int{1, 2} {
		name := fmt.Sprint("db", replicas)
		f.editNodes(func(node *corev1.Node) { node.Spec.Taints, node.Spec.Unschedulable = nil, node.Name != "slow" })
		f.claim(name, corev1.ReadWriteOnce)
		f.app(name, fmt.Sprintf(`image: "db:1", replicas: %d, mounts: [{path: /data, claim: %s}]`, replicas, name))
		old := f.waitPods(name, replicas, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "slow" })
		f.editNodes(func(node *corev1.Node) { node.Spec.Unschedulable = node.Name == "slow" })
		for _, pod := range old {
			f.Delete(&pod)
		}
		f.waitPods(name, 2*replicas, func(pod corev1.Pod) bool { return len(pod.Status.Conditions) > 0 })
		for _, pod := range old {
			f.Delete(&pod, client.GracePeriodSeconds(0))
		}
		f.runsOutside(name, "slow")
	}
}

func (f *fixture) runsOutside(app, node string) {
	f.t.Helper()
	f.Eventually(func() error {
		if nodes := f.nodesOf(app); len(nodes) != 1 || nodes[0] == "" || nodes[0] == node {
			return fmt.Errorf("the pods of %s are on %q", app, nodes)
		}
		return nil
	})
}

// waitPods waits until n of an app's pods match, and returns those.
func (f *fixture) waitPods(app string, n int, match func(corev1.Pod) bool) (pods []corev1.Pod) {
	f.t.Helper()
	f.Eventually(func() error {
		if pods = slices.DeleteFunc(f.pods(app, render.RoleApp), func(pod corev1.Pod) bool { return !match(pod) }); len(pods) != n {
			return fmt.Errorf("%d pods of %s match, want %d", len(pods), app, n)
		}
		return nil
	})
	return pods
}
