package podset

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// leastValuable returns the n pods that cost least to lose, by the criteria of upstream's ReplicaSet.
func leastValuable(pods []*corev1.Pod, n int) []*corev1.Pod {
	onNode := map[string]int64{}
	for _, pod := range pods {
		onNode[pod.Spec.NodeName]++
	}
	values := make(map[*corev1.Pod][]int64, len(pods))
	for _, pod := range pods {
		values[pod] = value(pod, onNode[pod.Spec.NodeName])
	}
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *corev1.Pod) int { return slices.Compare(values[a], values[b]) })[:n]
}

// value lists what speaks for keeping a pod, weightiest first.
func value(pod *corev1.Pod, neighbours int64) []int64 {
	cost, _ := strconv.ParseInt(pod.Annotations[corev1.PodDeletionCost], 10, 32) // Unset is 0.
	var restarts int64
	for _, container := range pod.Status.ContainerStatuses {
		restarts = max(restarts, int64(container.RestartCount))
	}
	return []int64{
		oneIf(pod.Spec.NodeName != ""),
		oneIf(pod.Status.Phase == corev1.PodRunning),
		oneIf(isReady(pod)),
		cost,
		-neighbours,
		-readySince(pod),
		-restarts,
		-pod.CreationTimestamp.Unix(),
	}
}

func isReady(pod *corev1.Pod) bool { return readySince(pod) != 0 }

// readySince is in Unix seconds, and 0 for a pod that is not ready.
func readySince(pod *corev1.Pod) int64 {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			return c.LastTransitionTime.Unix()
		}
	}
	return 0
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
