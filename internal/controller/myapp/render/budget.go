package render

import (
	"cmp"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// budget never blocks a drain for ever: maxUnavailable leaves room at any number
// of replicas, and a pod that is not ready may always go.
func (a *App) budget() *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: a.meta(a.Name), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector:                   a.Selector,
		MaxUnavailable:             cmp.Or(value(a.Spec.Disruption).MaxUnavailable, new(intstr.FromInt32(1))),
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}}
}
