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

	c.noteResources("", was.Resources, is.Resources)
	for _, container := range before.InitContainers {
		if i := slices.IndexFunc(after.InitContainers, func(c corev1.Container) bool { return c.Name == container.Name }); i >= 0 {
			c.noteResources(" to container "+container.Name, container.Resources, after.InitContainers[i].Resources)
			if probe := after.InitContainers[i].ReadinessProbe; probe != nil && container.ReadinessProbe == nil {
				c.note("added a readiness probe on TCP port %s to container %s", &probe.TCPSocket.Port, container.Name)
			}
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

// noteResources finds an added limit only where a class's size has one on another resource than memory.
func (c *conversion) noteResources(where string, was, is corev1.ResourceRequirements) {
	for _, name := range slices.Sorted(maps.Keys(is.Requests)) {
		_, requested := was.Requests[name]
		if _, limited := was.Limits[name]; !requested && !limited {
			c.note("added a %s request of %s%s", name, new(is.Requests[name]), where)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is.Limits)) {
		if _, limited := was.Limits[name]; !limited {
			c.note("added a %s limit of %s%s: if it needs more, set size or resources before you apply", name, new(is.Limits[name]), where)
		}
	}
}
