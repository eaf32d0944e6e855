package importer

import (
	"cmp"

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
	account := it.typed.(*corev1.ServiceAccount)
	accountToken := ptr.Deref(account.AutomountServiceAccountToken, true)
	podToken := ptr.Deref(s.MountToken, accountToken)
	// An app has one setting for both. Other pods that use the account must not start to get its token.
	if len(account.Secrets)+len(account.ImagePullSecrets) > 0 || podToken && !accountToken {
		return
	}
	c.join(it)
	c.app.Spec.ServiceAccount = unless(&v1.ServiceAccount{Annotations: ownAnnotations(account), MountToken: unless(&podToken, false)}, v1.ServiceAccount{})
	if accountToken && !podToken {
		c.note("%s gets automountServiceAccountToken false, as the pods have", it)
	}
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
