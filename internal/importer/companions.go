package importer

import (
	"cmp"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// takeAccount takes the service account of the app's name, if no other workload uses it.
func (c *conversion) takeAccount() {
	pod := &c.rest.Spec
	s := &v1.ServiceAccount{Name: cmp.Or(move(&pod.ServiceAccountName), "default"), MountToken: move(&pod.AutomountServiceAccountToken)}
	c.app.Spec.ServiceAccount = s
	it := c.inv.find("ServiceAccount", c.source.namespace, s.Name)
	if s.Name != c.app.Name || s.Name == "default" || c.inv.byAccount[name{namespace: c.source.namespace, name: s.Name}] > 1 || !c.fits(it, true) {
		return
	}
	if account := it.typed.(*corev1.ServiceAccount); len(account.Secrets)+len(account.ImagePullSecrets) == 0 {
		c.join(it)
		token := cmp.Or(s.MountToken, account.AutomountServiceAccountToken, new(true))
		c.app.Spec.ServiceAccount = unless(&v1.ServiceAccount{Annotations: ownAnnotations(account), MountToken: unless(token, false)}, v1.ServiceAccount{})
	}
}

// takeAutoscaler also sets replicas, if nothing scales the Deployment.
func (c *conversion) takeAutoscaler() {
	var scalers []*item
	for _, it := range c.inv.byTarget[name{namespace: c.source.namespace, name: c.app.Name}] {
		if it.GetKind() == "HorizontalPodAutoscaler" || it.GetKind() == "ScaledObject" {
			scalers = append(scalers, it)
		}
	}
	if len(scalers) == 0 {
		c.app.Spec.Replicas = unless(cmp.Or(c.deployment.Spec.Replicas, new(int32(1))), 2)
		return
	}
	if it := scalers[0]; len(scalers) == 1 && it.GetName() == c.app.Name && c.fits(it, false) {
		if s, ok := autoscaleOf(it); ok {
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

func autoscaleOf(it *item) (v1.Autoscale, bool) {
	if old, ok := it.typed.(*autoscalingv1.HorizontalPodAutoscaler); ok {
		return v1.Autoscale{Min: ptr.Deref(old.Spec.MinReplicas, 1), Max: old.Spec.MaxReplicas, CPU: ptr.Deref(old.Spec.TargetCPUUtilizationPercentage, 0)}, true
	}
	spec := it.typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec
	s := v1.Autoscale{Min: ptr.Deref(spec.MinReplicas, 1), Max: spec.MaxReplicas}
	for _, metric := range spec.Metrics {
		r := ptr.Deref(metric.Resource, autoscalingv2.ResourceMetricSource{})
		target := map[corev1.ResourceName]*int32{corev1.ResourceCPU: &s.CPU, corev1.ResourceMemory: &s.Memory}[r.Name]
		if target == nil || *target != 0 || r.Target.AverageUtilization == nil {
			return s, false
		}
		*target = *r.Target.AverageUtilization
	}
	return s, spec.Behavior == nil && s.Min > 0
}

// takeBudget takes the budget of the app's name, if that cannot block a drain.
func (c *conversion) takeBudget() {
	it := c.inv.find("PodDisruptionBudget.policy", c.source.namespace, c.app.Name)
	if !c.fits(it, false) {
		return
	}
	spec := it.typed.(*policyv1.PodDisruptionBudget).Spec
	if spec.Selector == nil || unless(spec.Selector, *c.deployment.Spec.Selector) != nil || spec.MaxUnavailable == nil || render.IsNone(spec.MaxUnavailable) ||
		unless(spec.UnhealthyPodEvictionPolicy, policyv1.AlwaysAllow) != nil {
		return
	}
	c.join(it)
	c.app.Spec.Disruption = unless(&v1.Disruption{MaxUnavailable: unless(spec.MaxUnavailable, intstr.FromInt32(1))}, v1.Disruption{})
	if spec.UnhealthyPodEvictionPolicy == nil {
		c.note("added unhealthyPodEvictionPolicy AlwaysAllow to the disruption budget")
	}
}
