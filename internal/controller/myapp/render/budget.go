package render

import (
	"cmp"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// budget never blocks a drain for ever: maxUnavailable leaves room at any number
// of replicas, and a pod that is not ready may always go.
func (a *App) budget(oneNode bool) *policyv1.PodDisruptionBudget {
	unavailable := cmp.Or(value(a.Spec.Disruption).MaxUnavailable, new(intstr.FromInt32(1)))
	if oneNode && a.hasSeveralPods() {
		// No pod can start on another node until all have left this one.
		unavailable = new(intstr.FromString("100%"))
	}
	return &policyv1.PodDisruptionBudget{ObjectMeta: a.meta(a.Name), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector:                   a.Selector,
		MaxUnavailable:             unavailable,
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}}
}
