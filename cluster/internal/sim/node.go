package sim

import (
	"context"
	"fmt"
	"net/netip"
	"runtime"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
)

// MaxNodes is how many nodes fit in their address range.
const MaxNodes = 250

const (
	// simulatedLabel marks the nodes whose pods the kubelet runs, whoever has registered them.
	simulatedLabel = "settle.dev/simulated"
	// placeholderLabel marks the nodes that `settle dev` has added, which do not count towards the cluster's own.
	placeholderLabel = "settle.dev/placeholder"
)

// registerNodes leaves exactly count simulated nodes of the cluster's own.
func registerNodes(ctx context.Context, client kubernetes.Interface, count int, version string) error {
	nodes := client.CoreV1().Nodes()
	wanted := map[string]bool{}
	for i := range count {
		node := newNode(i, version)
		wanted[node.Name] = true
		_, err := nodes.Create(ctx, node, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			err = addLabels(ctx, client, node)
		}
		if err != nil {
			return err
		}
	}
	list, err := nodes.List(ctx, metav1.ListOptions{LabelSelector: simulatedLabel + "=true,!" + placeholderLabel})
	if err != nil {
		return err
	}
	for _, node := range list.Items {
		if !wanted[node.Name] {
			if err := removeNode(ctx, client, node.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// addLabels gives a stored node the labels that it lacks, since an earlier release may have registered it.
func addLabels(ctx context.Context, client kubernetes.Interface, want *corev1.Node) error {
	nodes := client.CoreV1().Nodes()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored, err := nodes.Get(ctx, want.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if all := labels.Merge(want.Labels, stored.Labels); len(all) > len(stored.Labels) {
			stored.Labels = all
			_, err = nodes.Update(ctx, stored, metav1.UpdateOptions{})
		}
		return err
	})
}

// hostAddress returns the address of a simulated node, and "" for any other.
func hostAddress(node *corev1.Node) string {
	if node.Labels[simulatedLabel] != "true" || len(node.Status.Addresses) == 0 {
		return ""
	}
	return node.Status.Addresses[0].Address
}

// removeNode deletes a node and its pods, which upstream's collector would leave for a minute.
func removeNode(ctx context.Context, client kubernetes.Interface, name string) error {
	pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if err := client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)); err != nil {
			return err
		}
	}
	return client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{})
}

func newNode(index int, version string) *corev1.Node {
	name, zone := fmt.Sprint("node-", index+1), fmt.Sprintf("zone-%c", 'a'+index%3)
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("256"),
		corev1.ResourceMemory:           resource.MustParse("1Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("10Ti"),
		corev1.ResourcePods:             resource.MustParse("5000"),
	}
	condition := func(kind corev1.NodeConditionType, status corev1.ConditionStatus, reason string) corev1.NodeCondition {
		return corev1.NodeCondition{Type: kind, Status: status, Reason: reason, LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now()}
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			simulatedLabel:             "true",
			corev1.LabelHostname:       name,
			corev1.LabelOSStable:       "linux",
			corev1.LabelArchStable:     runtime.GOARCH,
			corev1.LabelTopologyRegion: "local",
			corev1.LabelTopologyZone:   zone,

			// Real nodes still have these, and old manifests select them.
			"beta.kubernetes.io/os":             "linux",
			"beta.kubernetes.io/arch":           runtime.GOARCH,
			corev1.LabelFailureDomainBetaRegion: "local",
			corev1.LabelFailureDomainBetaZone:   zone,
		}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address(nodeRange, index+1)}},
			Conditions: []corev1.NodeCondition{
				condition(corev1.NodeMemoryPressure, corev1.ConditionFalse, "KubeletHasSufficientMemory"),
				condition(corev1.NodeDiskPressure, corev1.ConditionFalse, "KubeletHasNoDiskPressure"),
				condition(corev1.NodePIDPressure, corev1.ConditionFalse, "KubeletHasSufficientPID"),
				condition(corev1.NodeReady, corev1.ConditionTrue, "KubeletReady"),
			},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion: version, OperatingSystem: "linux", Architecture: runtime.GOARCH,
				OSImage: "Settle simulated node", ContainerRuntimeVersion: "simulated://1",
			},
		},
	}
}

// address returns the nth address of a range that is at most a /16.
func address(cidr string, n int) string {
	ip := netip.MustParsePrefix(cidr).Addr().As4()
	ip[2] += byte(n >> 8)
	ip[3] += byte(n)
	return netip.AddrFrom4(ip).String()
}
