package render

import (
	"cmp"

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
	if s.CPU == 0 && s.Memory == 0 {
		s.CPU = 80
	}
	hpa := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: a.meta(a.Name), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: a.Name},
		MinReplicas:    new(a.MinReplicas()), MaxReplicas: s.Max,
	}}
	target := func(name corev1.ResourceName, percent int32) {
		if percent > 0 {
			hpa.Spec.Metrics = append(hpa.Spec.Metrics, autoscalingv2.MetricSpec{
				Type: autoscalingv2.ResourceMetricSourceType,
				Resource: &autoscalingv2.ResourceMetricSource{
					Name: name, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
				},
			})
		}
	}
	target(corev1.ResourceCPU, s.CPU)
	target(corev1.ResourceMemory, s.Memory)
	return hpa
}
