package importer

import (
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// takeAutoscaler also sets replicas, if nothing scales the Deployment.
func (c *conversion) takeAutoscaler() {
	var scalers []*item
	for _, it := range c.inv.byTarget[name{namespace: c.source.namespace, name: c.app.Name}] {
		if it.GetKind() == "HorizontalPodAutoscaler" || it.GetKind() == "ScaledObject" {
			scalers = append(scalers, it)
		}
	}
	if len(scalers) == 0 {
		c.takeReplicas()
		return
	}
	if it := scalers[0]; len(scalers) == 1 && it.GetName() == c.app.Name && c.fits(it, false) {
		if s, ok := autoscaleOf(it, c.main.Name); ok {
			reset(&s.Min, min(2, s.Max))
			if s.Memory == 0 {
				reset(&s.CPU, 80)
			}
			c.join(it)
			c.app.Spec.Autoscale = &s
			return
		}
	}
	c.app.Spec.Autoscale = &v1.Autoscale{External: new(true)}
	c.note("%s stays, and keeps setting the number of pods", scalers[0])
}

// autoscaleOf takes percentages of CPU and memory, measured on the pod or on its main container.
func autoscaleOf(it *item, main string) (v1.Autoscale, bool) {
	if old, ok := it.typed.(*autoscalingv1.HorizontalPodAutoscaler); ok {
		return v1.Autoscale{Min: ptr.Deref(old.Spec.MinReplicas, 1), Max: old.Spec.MaxReplicas, CPU: ptr.Deref(old.Spec.TargetCPUUtilizationPercentage, 0)}, true
	}
	spec := it.typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
	s := v1.Autoscale{Min: ptr.Deref(spec.MinReplicas, 1), Max: spec.MaxReplicas}
	for _, metric := range spec.Metrics {
		r := ptr.Deref(metric.Resource, autoscalingv2.ResourceMetricSource{})
		if m := metric.ContainerResource; m != nil && m.Container == main {
			r = autoscalingv2.ResourceMetricSource{Name: m.Name, Target: m.Target}
		}
		target := map[corev1.ResourceName]*int32{corev1.ResourceCPU: &s.CPU, corev1.ResourceMemory: &s.Memory}[r.Name]
		if target == nil || *target != 0 || r.Target.AverageUtilization == nil {
			return s, false
		}
		*target = *r.Target.AverageUtilization
	}
	return s, spec.Behavior == nil && s.Min > 0
}

// takeReplicas keeps the number that runs where the file leaves it open, as applying that file would.
func (c *conversion) takeReplicas() {
	stated := c.deployment.Spec.Replicas
	count := ptr.Deref(stated, 1)
	if live := c.inv.live[name{"Deployment.apps", c.source.namespace, c.app.Name}]; live != nil {
		running, _, _ := unstructured.NestedInt64(live.Unstructured.Object, "spec", "replicas")
		if stated == nil {
			count = int32(running)
			c.note("the file sets no replicas, so the app gets the %d that the Deployment has now", count)
		} else if int64(count) != running {
			c.note("applying the app changes the number of pods from %d to %d, as the file says", running, count)
		}
	} else if stated == nil {
		c.note("the file sets no replicas, so the app gets 1; with --adopt, a Deployment that runs keeps its number")
	}
	c.app.Spec.Replicas = unless(&count, 2)
}

// noteMetricScope says where the app's autoscaler measures other containers than the one that it replaces.
func (c *conversion) noteMetricScope(hpa *autoscalingv2.HorizontalPodAutoscaler) {
	pod := &c.original.Spec
	if hpa == nil || len(pod.Containers) == 1 && !slices.ContainsFunc(pod.InitContainers, func(c corev1.Container) bool { return c.RestartPolicy != nil }) {
		return
	}
	mainOnly := map[corev1.ResourceName]bool{}
	for _, it := range c.absorbed {
		if old, ok := it.typed.(*autoscalingv2.HorizontalPodAutoscaler); ok {
			for _, metric := range old.Spec.Metrics {
				if m := metric.ContainerResource; m != nil {
					mainOnly[m.Name] = true
				}
			}
		}
	}
	for _, metric := range hpa.Spec.Metrics {
		if m := metric.Resource; m != nil && mainOnly[m.Name] {
			c.note("the autoscaler will measure the %s of the whole pod, and not of the main container alone", m.Name)
		} else if m := metric.ContainerResource; m != nil && !mainOnly[m.Name] {
			c.note("the autoscaler will measure the %s of container %s, and not of the whole pod", m.Name, m.Container)
		}
	}
}
