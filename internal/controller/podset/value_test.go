package podset

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestEachCriterionOutweighsAllLaterOnes(t *testing.T) {
	criteria := []struct {
		name  string
		spoil func(*corev1.Pod)
	}{
		{"unscheduled", func(p *corev1.Pod) { p.Spec.NodeName = "" }},
		{"pending", func(p *corev1.Pod) { p.Status.Phase = corev1.PodPending }},
		{"not ready", func(p *corev1.Pod) { p.Status.Conditions[0].Status = corev1.ConditionFalse }},
		{"cheap", func(p *corev1.Pod) { p.Annotations = map[string]string{corev1.PodDeletionCost: "-1"} }},
		{"on a crowded node", func(p *corev1.Pod) { p.Spec.NodeName = "crowded" }},
		{"ready for less time", func(p *corev1.Pod) { p.Status.Conditions[0].LastTransitionTime = metav1.Unix(200, 0) }},
		{"restarted", func(p *corev1.Pod) { p.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}} }},
		{"newer", func(p *corev1.Pod) { p.CreationTimestamp = metav1.Unix(60, 0) }},
	}
	sound := func(node string) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Unix(50, 0)},
			Spec:       corev1.PodSpec{NodeName: node},
			Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Unix(100, 0)},
			}},
		}
	}
	for i, criterion := range criteria {
		worse, better, neighbour := sound("a"), sound("b"), sound("crowded")
		neighbour.Annotations = map[string]string{corev1.PodDeletionCost: "1"}
		criterion.spoil(worse)
		for _, later := range criteria[i+1:] {
			later.spoil(better)
		}
		if got := leastValuable([]*corev1.Pod{neighbour, better, worse}, 1); got[0] != worse {
			t.Errorf("the pod that is %s does not go first", criterion.name)
		}
	}
}
