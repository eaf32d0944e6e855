package render

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// pod checks the finished pod, so that podTemplate is no way round a rule.
func (c checker) pod(a *App) error {
	pod := &a.Pod.Spec
	for _, container := range Containers(pod) {
		imageField, resourcesField := "spec.podTemplate", "spec.podTemplate"
		if container == a.Main(pod) {
			resourcesField = "spec.resources"
			if container.Image == a.Spec.Image {
				imageField = "spec.image"
			}
		}
		if err := cmp.Or(c.image(imageField, container.Image), c.required(resourcesField, container)); err != nil {
			return err
		}
	}
	for _, volume := range pod.Volumes {
		if volume.Image != nil {
			if err := c.image("spec.podTemplate", volume.Image.Reference); err != nil {
				return err
			}
		}
	}
	if access := hostAccess(pod); access != "" && !value(c.rules.AllowHostAccess) {
		return c.broken("spec.podTemplate", "allowHostAccess", "the pod uses %s", access)
	}
	return cmp.Or(c.maxResources(pod), c.restricted(a))
}

func (c checker) image(field, image string) error {
	if ImageAllowed(c.rules.Registries, image) {
		return nil
	}
	return c.broken(field, "registries", "%s is not from one of %v", image, c.rules.Registries)
}

func (c checker) required(field string, container *corev1.Container) error {
	lacks := func(list corev1.ResourceList, name corev1.ResourceName) bool { q := list[name]; return q.IsZero() }
	r := container.Resources
	for _, name := range c.rules.RequiredRequests {
		if _, set := r.Requests[name]; lacks(r.Requests, name) && (set || lacks(r.Limits, name)) { // A limit is the default request.
			return c.broken(field, "requiredRequests", "container %s requests no %s", container.Name, name)
		}
	}
	for _, name := range c.rules.RequiredLimits {
		if lacks(r.Limits, name) {
			return c.broken(field, "requiredLimits", "container %s has no %s limit", container.Name, name)
		}
	}
	if _, capped := c.rules.MaxResources[corev1.ResourceMemory]; capped && lacks(r.Limits, corev1.ResourceMemory) {
		return c.broken(field, "maxResources", "container %s has no memory limit", container.Name)
	}
	return nil
}

func (c checker) maxResources(pod *corev1.PodSpec) error {
	for _, name := range slices.Sorted(maps.Keys(c.rules.MaxResources)) {
		most := func(r corev1.ResourceRequirements) float64 {
			request, limit := r.Requests[name], r.Limits[name]
			return max(request.AsApproximateFloat64(), limit.AsApproximateFloat64())
		}
		var together, alone float64
		for i, container := range Containers(pod) {
			if i < len(pod.InitContainers) && container.RestartPolicy == nil {
				alone = max(alone, together+most(container.Resources))
			} else {
				together += most(container.Resources)
			}
		}
		// The margin is for rounding: 100m and 200m must fit in 300m.
		if allowed := c.rules.MaxResources[name]; max(together, alone, most(value(pod.Resources))) > allowed.AsApproximateFloat64()*(1+1e-12) {
			return c.broken("spec.resources", "maxResources", "the pod's %s is above %s", name, allowed.String())
		}
	}
	return nil
}

func hostAccess(pod *corev1.PodSpec) string {
	switch {
	case pod.HostNetwork:
		return "hostNetwork"
	case pod.HostPID:
		return "hostPID"
	case pod.HostIPC:
		return "hostIPC"
	case slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }):
		return "a hostPath volume"
	case value(value(value(pod.SecurityContext).WindowsOptions).HostProcess), slices.ContainsFunc(Containers(pod), func(c *corev1.Container) bool {
		context := value(c.SecurityContext)
		return value(context.Privileged) || value(value(context.WindowsOptions).HostProcess)
	}):
		return "a privileged container"
	}
	return ""
}

var podSecurity = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	utilruntime.Must(err)
	return evaluator
})

// restricted runs the API server's own Pod Security checks.
func (c checker) restricted(a *App) error {
	if ptr.Deref(c.rules.AllowUnsetSecurity, true) {
		return nil
	}
	field := "spec.podTemplate"
	if value(a.Spec.Security).Profile == v1.SecurityUnset {
		field = "spec.security.profile"
	}
	pod := a.Pod.DeepCopy()
	if value(c.rules.AllowHostAccess) {
		isPrivileged := func(c corev1.Container) bool { return value(value(c.SecurityContext).Privileged) }
		s := &pod.Spec
		s.HostNetwork, s.HostPID, s.HostIPC = false, false, false
		s.Volumes = slices.DeleteFunc(s.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil })
		s.Containers, s.InitContainers = slices.DeleteFunc(s.Containers, isPrivileged), slices.DeleteFunc(s.InitContainers, isPrivileged)
	}
	level := podsecurity.LevelVersion{Level: podsecurity.LevelRestricted, Version: podsecurity.LatestVersion()}
	if result := policy.AggregateCheckResults(podSecurity().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		return c.broken(field, "allowUnsetSecurity", "the pod does not pass the restricted Pod Security level: %s", result.ForbiddenDetail())
	}
	return nil
}
