package importer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// noteAdditions compares what the app renders with the original, and lists each default that it adds.
func (c *conversion) noteAdditions(a *render.App, children *render.Children) {
	d := children.Deployment
	before, after := &c.original.Spec, &d.Spec.Template.Spec
	was, is := a.Main(before), a.Main(after)

	for _, name := range slices.Sorted(maps.Keys(is.Resources.Requests)) {
		_, requested := was.Resources.Requests[name]
		if _, limited := was.Resources.Limits[name]; !requested && !limited {
			c.note("added a %s request of %s", name, new(is.Resources.Requests[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is.Resources.Limits)) {
		if _, limited := was.Resources.Limits[name]; !limited {
			c.note("added a %s limit of %s: if the app needs more, set size or resources before you apply", name, new(is.Resources.Limits[name]))
		}
	}
	if was.ReadinessProbe == nil && is.ReadinessProbe != nil {
		c.note("added a readiness probe on TCP port %s", &is.ReadinessProbe.TCPSocket.Port)
	}
	if hook := ptr.Deref(is.Lifecycle, corev1.Lifecycle{}).PreStop; hook != nil && ptr.Deref(was.Lifecycle, corev1.Lifecycle{}).PreStop == nil {
		c.note("added a preStop sleep of %d s", hook.Sleep.Seconds)
	}
	if len(after.TopologySpreadConstraints) > len(before.TopologySpreadConstraints) {
		c.note("added soft spreading over nodes and zones")
	}
	if ptr.Deref(before.Affinity, corev1.Affinity{}).PodAffinity == nil && ptr.Deref(after.Affinity, corev1.Affinity{}).PodAffinity != nil {
		c.note("added affinity that keeps the pods on one node, unless every claim can be shared")
	}
	if now := d.Spec.Strategy.RollingUpdate; now != nil {
		if old := c.deployment.Spec.Strategy.RollingUpdate; render.IsNone(now.MaxUnavailable) && (old == nil || !render.IsNone(old.MaxUnavailable)) {
			c.note("added maxUnavailable 0, so that new pods are ready before old ones stop")
		}
	}
	isBudget := func(it *item) bool { _, ok := it.typed.(*policyv1.PodDisruptionBudget); return ok }
	if children.Budget != nil && !slices.ContainsFunc(c.absorbed, isBudget) {
		c.note("added a PodDisruptionBudget with maxUnavailable %s", children.Budget.Spec.MaxUnavailable)
	}
	if len(render.Sources(after)) > 0 {
		c.note("added a rollout whenever a ConfigMap or Secret that it uses changes; ignoreChangesTo turns that off")
	}
	added := maps.Clone(d.Spec.Template.Labels)
	maps.DeleteFunc(added, func(key, _ string) bool { _, had := c.original.Labels[key]; return had })
	if len(added) > 0 {
		c.note("added the pod labels %s", keys(added))
	}
}
