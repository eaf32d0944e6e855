package podset

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
)

// appLabel selects a PodSet's pods.
const appLabel = "app"

// newPod returns what each new pod is a copy of.
func newPod(set *demov1alpha1.PodSet) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers: []corev1.Container{{Name: "busybox", Image: "busybox", Command: []string{"sleep", "3600"}}},
	}}
	if template := set.Spec.Template; template != nil {
		pod.Labels, pod.Annotations, pod.Finalizers = template.Labels, template.Annotations, template.Finalizers
		pod.Spec = template.Spec
	}
	pod.GenerateName = set.Name + "-"
	pod.Labels = labels.Merge(labels.Set{appLabel: set.Name}, pod.Labels)
	return pod
}
