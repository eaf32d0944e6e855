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

// pod checks the finished pods, so that podTemplate is no way round a rule. Those of jobs differ from the app's only in their resources.
func (c *checker) pod(a *App) {
	pod := &a.Pod.Spec
	for _, container := range Containers(pod) {
		field, image := "spec", a.Spec.Image
		if container != a.Main(pod) {
			e := a.extraNamed(container.Name)
			field, image = e.field, cmp.Or(e.Image, image)
		}
		imageField, resourcesField := field+".image", field+".resources"
		if field == "" {
			resourcesField = "spec.podTemplate"
		}
		if field == "" || container.Image != image {
			imageField = "spec.podTemplate"
		}
		c.image(imageField, container.Image)
		c.required(resourcesField, container)
	}
	for _, volume := range pod.Volumes {
		if volume.Image != nil {
			c.image("spec.podTemplate", volume.Image.Reference)
		}
	}
	if access := hostAccess(pod); access != "" && !value(c.rules.AllowHostAccess) {
		c.broken("spec.podTemplate", "allowHostAccess", "the pod uses %s", access)
	}
	c.maxResources("spec.resources", pod)
	for i, job := range a.Spec.Jobs {
		if job.Size != "" || job.Resources != nil {
			field, pod := index("spec.jobs", i)+".resources", new(a.scheduledPod(i, false).Spec)
			c.required(field, a.Main(pod))
			c.maxResources(field, pod)
		}
	}
	c.restricted(a)
}

func (c *checker) image(field, image string) {
	if !ImageAllowed(c.rules.Registries, image) {
		c.broken(field, "registries", "%s is not from one of %v", image, c.rules.Registries)
	}
}

func (c *checker) required(field string, container *corev1.Container) {
	lacks := func(list corev1.ResourceList, name corev1.ResourceName) bool { q := list[name]; return q.IsZero() }
	r := container.Resources
	for _, name := range c.rules.RequiredRequests {
		if _, set := r.Requests[name]; lacks(r.Requests, name) && (set || lacks(r.Limits, name)) { // A limit is the default request.
			c.broken(field, "requiredRequests", "container %s requests no %s", container.Name, name)
		}
	}
	for _, name := range c.rules.RequiredLimits {
		if lacks(r.Limits, name) {
			c.broken(field, "requiredLimits", "container %s has no %s limit", container.Name, name)
		}
	}
	if _, capped := c.rules.MaxResources[corev1.ResourceMemory]; capped && lacks(r.Limits, corev1.ResourceMemory) {
		c.broken(field, "maxResources", "container %s has no memory limit", container.Name)
	}
}

func (c *checker) maxResources(field string, pod *corev1.PodSpec) {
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
			c.broken(field, "maxResources", "the pod's %s is above %s", name, allowed.String())
		}
	}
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
func (c *checker) restricted(a *App) {
	if ptr.Deref(c.rules.AllowUnsetSecurity, true) {
		return
	}
	field := a.securityField()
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
		c.broken(field, "allowUnsetSecurity", "the pod does not pass the restricted Pod Security level: %s", result.ForbiddenDetail())
	}
}

// securityField returns the narrowest field that holds all of the app's own security settings.
func (a *App) securityField() string {
	switch {
	case a.Spec.PodTemplate != nil:
		return "spec.podTemplate"
	case slices.ContainsFunc(a.extras, func(e extra) bool { return e.Security != nil }):
		return "spec"
	}
	return "spec.security"
}
