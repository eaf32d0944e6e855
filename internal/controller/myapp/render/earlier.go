package render

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// Earlier is an earlier release of an app, whose pods may still run.
type Earlier struct {
	// Children is nil if only the backends are known, as for the pods from before an adoption.
	*Children
	Backends []Backend
	// Replaced says that the pods of a later release have taken over.
	Replaced bool
}

// Stable returns the index of the oldest release that has not been replaced and whose children are known, or -1.
func Stable(earlier []Earlier) int {
	return slices.IndexFunc(earlier, func(e Earlier) bool { return !e.Replaced && e.Children != nil })
}

// Serving returns the children that give the pods of earlier releases, oldest first, what they
// need beside the new ones: a change adds first, and removes only once its pods have taken over.
//
// The Service, the account and the NetworkPolicies serve both old and new pods. The Deployment
// is the new one. Every other child stays as the stable release has it, since new pods
// do not need it to become ready. pods are all of the app's that have not ended.
func (c *Children) Serving(earlier []Earlier, pods []corev1.Pod) *Children {
	out := *c
	if i := Stable(earlier); i >= 0 {
		stable := earlier[i]
		out.Routes, out.Monitor, out.CronJobs = stable.Routes, stable.Monitor, stable.CronJobs
		if c.Budget == nil || stable.Budget == nil {
			out.Budget = stable.Budget
		}
		// Under Recreate no old pod is left to scale.
		if c.Deployment.Spec.Replicas != nil && stable.Deployment.Spec.Replicas == nil && c.Deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
			out.Autoscaler, out.Deployment = stable.Autoscaler, c.Deployment.DeepCopy()
			out.Deployment.Spec.Replicas = nil
		}
		out.Policy = c.widePolicy(stable.Policy, earlier)
	}
	for _, e := range slices.Backward(earlier) {
		if e.Children != nil && !e.Replaced {
			out.Egress = mergeEgress(e.Egress, out.Egress)
		}
		if e.Children != nil && (!e.Replaced || out.Account == nil && runsAs(pods, e.Account)) {
			out.Account = MergeAccounts(e.Account, out.Account)
		}
	}
	out.Service = c.wideService(earlier, pods)
	return &out
}

// runsAs reports whether any of the pods uses the account, which may be nil. Deleting an account revokes its tokens.
func runsAs(pods []corev1.Pod, account *corev1.ServiceAccount) bool {
	return account != nil && slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.Spec.ServiceAccountName == account.Name })
}

// MergeAccounts returns an account with the annotations of both, either of which may be nil.
// Where they differ the newer counts, since new pods may need it to become ready.
func MergeAccounts(older, newer *corev1.ServiceAccount) *corev1.ServiceAccount {
	if older == nil || newer == nil {
		return cmp.Or(newer, older)
	}
	merged := newer.DeepCopy()
	merged.Annotations = merge(older.Annotations, newer.Annotations)
	return merged
}

// widePolicy admits the peers of every running release. If the stable one has no policy there is none, since one would cut its clients off.
func (c *Children) widePolicy(stable *networkingv1.NetworkPolicy, earlier []Earlier) *networkingv1.NetworkPolicy {
	if stable == nil {
		return nil
	}
	wide := cmp.Or(c.Policy, stable).DeepCopy()
	from := &wide.Spec.Ingress[0].From
	for _, e := range earlier {
		if e.Replaced || e.Children == nil || e.Policy == nil {
			continue
		}
		*from = union(*from, e.Policy.Spec.Ingress[0].From)
	}
	return wide
}
