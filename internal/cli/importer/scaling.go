package importer

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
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
		if s, ok := c.autoscaleOf(it); ok {
			reset(&s.Min, min(2, s.Max))
			if s.Memory == 0 && len(s.Metrics) == 0 {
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

// autoscaleOf says the first metrics in percentages if it can. With a sidecar it cannot, since those are of the main container.
func (c *conversion) autoscaleOf(it *item) (v1.Autoscale, bool) {
	var spec autoscalingv2.HorizontalPodAutoscalerSpec
	cpu := int32(80)
	if old, ok := it.typed.(*autoscalingv1.HorizontalPodAutoscaler); ok {
		spec.MinReplicas, spec.MaxReplicas, cpu = old.Spec.MinReplicas, old.Spec.MaxReplicas, ptr.Deref(old.Spec.TargetCPUUtilizationPercentage, cpu)
	} else {
		spec = it.typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
	}
	s := v1.Autoscale{Min: ptr.Deref(spec.MinReplicas, 1), Max: spec.MaxReplicas, Metrics: spec.Metrics, Behavior: spec.Behavior}
	if len(s.Metrics) == 0 {
		s.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &cpu},
		}}}
	}
	alone := len(render.LongRunning(&c.original.Spec)) == 1
	takeFirst := func(name corev1.ResourceName) (percent int32) {
		if !alone || len(s.Metrics) == 0 {
			return 0
		}
		r := ptr.Deref(s.Metrics[0].Resource, autoscalingv2.ResourceMetricSource{})
		if m := s.Metrics[0].ContainerResource; m != nil && m.Container == c.main.Name {
			r = autoscalingv2.ResourceMetricSource{Name: m.Name, Target: m.Target}
		}
		if percent = ptr.Deref(r.Target.AverageUtilization, 0); r.Name != name || percent == 0 {
			return 0
		}
		s.Metrics = s.Metrics[1:]
		return percent
	}
	s.CPU, s.Memory = takeFirst(corev1.ResourceCPU), takeFirst(corev1.ResourceMemory)
	if s.CPU == 0 {
		s.CPU = takeFirst(corev1.ResourceCPU)
	}
	return s, s.Min > 0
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
