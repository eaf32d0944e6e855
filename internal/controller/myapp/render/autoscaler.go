package render

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
)

// MinReplicas returns the lower bound of the app's own autoscaler, or 0 if it has none.
func (a *App) MinReplicas() int32 {
	s := value(a.Spec.Autoscale)
	return cmp.Or(s.Min, min(2, s.Max))
}

func (a *App) autoscaler() *autoscalingv2.HorizontalPodAutoscaler {
	s := value(a.Spec.Autoscale)
	if s.Max == 0 {
		return nil
	}
	if s.CPU == 0 && s.Memory == 0 && len(s.Metrics) == 0 {
		s.CPU = 80
	}
	hpa := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: a.meta(a.Name), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: a.Name},
		MinReplicas:    new(a.MinReplicas()), MaxReplicas: s.Max, Behavior: s.Behavior,
	}}
	if s.CPU > 0 {
		hpa.Spec.Metrics = append(hpa.Spec.Metrics, a.metric(corev1.ResourceCPU, s.CPU))
	}
	if s.Memory > 0 {
		hpa.Spec.Metrics = append(hpa.Spec.Metrics, a.metric(corev1.ResourceMemory, s.Memory))
	}
	hpa.Spec.Metrics = append(hpa.Spec.Metrics, s.Metrics...)
	return hpa
}

// metric measures the main container alone, unless the app gives the whole pod requests.
// A metric of the pod fails if any container has no request, such as a sidecar that a mesh injects.
func (a *App) metric(name corev1.ResourceName, percent int32) autoscalingv2.MetricSpec {
	requests := func(r corev1.ResourceRequirements) bool {
		_, requested := r.Requests[name]
		_, limited := r.Limits[name] // A limit is the default request.
		return requested || limited
	}
	pod := &a.Pod.Spec
	// A sidecar from the fields always has requests, which are mostly defaults and say nothing about the app's load.
	running := slices.DeleteFunc(LongRunning(pod), func(c corev1.Container) bool { return a.extraNamed(c.Name).isSidecar })
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent}
	if requests(value(pod.Resources)) || len(running) > 1 && !slices.ContainsFunc(running, func(c corev1.Container) bool { return !requests(c.Resources) }) {
		return autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: name, Target: target}}
	}
	return autoscalingv2.MetricSpec{
		Type:              autoscalingv2.ContainerResourceMetricSourceType,
		ContainerResource: &autoscalingv2.ContainerResourceMetricSource{Name: name, Container: a.containerName(), Target: target},
	}
}
