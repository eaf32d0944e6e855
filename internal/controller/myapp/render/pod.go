package render

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// buildPod works in three steps: what the app's fields say, then podTemplate, and
// last the defaults for what both left open. A default that came first could
// clash with the patch, as a TCP probe does with an HTTP one.
func (a *App) buildPod() error {
	resources, err := a.resources()
	if err != nil {
		return err
	}
	class := value(a.settings.Pod)
	a.Pod = *(&corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: merge(class.Labels, a.commonLabels(), a.ownLabels()), Annotations: class.Annotations},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name: a.containerName(), Image: a.Spec.Image, Command: a.Spec.Command, Args: a.Spec.Args,
				Env: a.Spec.Env, EnvFrom: a.Spec.EnvFrom, Ports: a.containerPorts(), Resources: resources,
			}},
			NodeSelector: class.NodeSelector, Tolerations: class.Tolerations,
			PriorityClassName: class.PriorityClassName, ImagePullSecrets: class.ImagePullSecrets,
			TerminationGracePeriodSeconds: a.graceSeconds(),
		},
	}).DeepCopy()
	pod := &a.Pod.Spec
	if class.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: class.NodeAffinity}
	}
	a.addIdentity(pod)
	a.addMounts(pod)
	if err := cmp.Or(a.addProbes(&pod.Containers[0]), a.addMetrics(&a.Pod), a.patchPod(), a.checkLabels()); err != nil {
		return err
	}

	main := a.Main(pod)
	if main == nil {
		return fieldError("spec.podTemplate", "it removes the main container, %s: keep that", a.containerName())
	}
	a.defaultReadiness(main)
	a.defaultPreStop(pod, main)
	return a.secure(pod, main)
}

func (a *App) checkLabels() error {
	own := a.ownLabels()
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if a.Pod.Labels[key] != own[key] {
			return fieldError("spec.podTemplate", "it changes the label %s, which selects the pods: leave that out", key)
		}
	}
	if len(a.Selector.MatchLabels)+len(a.Selector.MatchExpressions) == 0 {
		return fieldError("spec.existing.selector", "it is empty, so it would select every pod: copy the Deployment's")
	}
	if !a.SelectedBy(a.Selector) {
		return fieldError("spec.existing.selector", "it is invalid or does not select the app's pods: give them the labels that it needs in podTemplate")
	}
	return nil
}

// Containers returns all containers of a pod, init containers first.
func Containers(pod *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}
