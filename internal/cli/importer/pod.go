package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func mainContainer(deployment string, template *corev1.PodTemplateSpec) *corev1.Container {
	containers := template.Spec.Containers
	name := cmp.Or(template.Annotations["kubectl.kubernetes.io/default-container"], deployment)
	return &containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }))]
}

// takePod moves what is left into fields, and makes podTemplate of the remainder.
func (c *conversion) takePod() error {
	spec, main := &c.app.Spec, c.main
	spec.Image, spec.Command, spec.Args = move(&main.Image), move(&main.Command), move(&main.Args)
	spec.Env, spec.EnvFrom = move(&main.Env), move(&main.EnvFrom)
	spec.Existing.ContainerName = ptr.Deref(unless(&main.Name, "app"), "")
	spec.Health = unless(&v1.Health{Readiness: move(&main.ReadinessProbe), Liveness: move(&main.LivenessProbe), Startup: move(&main.StartupProbe)}, v1.Health{})
	spec.Shutdown = unless(&v1.Shutdown{GraceSeconds: move(&c.rest.Spec.TerminationGracePeriodSeconds)}, v1.Shutdown{})
	c.takeResources()
	c.takeMounts()
	c.takeSecurity()
	maps.DeleteFunc(c.rest.Labels, func(key, _ string) bool {
		_, selected := c.deployment.Spec.Selector.MatchLabels[key]
		return selected || strings.HasPrefix(key, "settle.dev/")
	})

	// A patch that does not name the main container leaves it first.
	if containers := &c.rest.Spec.Containers; main == &(*containers)[0] && unless(main, corev1.Container{Name: main.Name}) == nil {
		*containers = (*containers)[1:]
	}
	patch, err := runtime.DefaultUnstructuredConverter.ToUnstructured(c.rest)
	if err != nil {
		return err
	}
	if len(c.rest.Spec.Containers) == 0 {
		delete(patch["spec"].(map[string]any), "containers")
	}
	if offline.DropEmpty(patch); len(patch) > 0 {
		spec.PodTemplate = &runtime.RawExtension{}
		spec.PodTemplate.Raw, err = json.Marshal(patch)
	}
	return err
}

func (c *conversion) takeResources() {
	r := v1.Resources{Requests: move(&c.main.Resources.Requests), Limits: move(&c.main.Resources.Limits)}
	// With a limit and no request, a pod requests the limit, where an app would request its size.
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		_, requested := r.Requests[name]
		if limit, limited := r.Limits[name]; limited && !requested {
			r.Requests = corev1.ResourceList(maps.Collect(maps.All(r.Requests)))
			r.Requests[name] = limit
		}
	}
	c.app.Spec.Resources = unless(&r, v1.Resources{})
}

// takeMounts takes the volumes that only the main container uses, and in a plain way.
func (c *conversion) takeMounts() {
	pod := &c.rest.Spec
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(volume corev1.Volume) bool {
		source, plain := plainSource(volume.VolumeSource)
		var mounts []v1.Mount
		for _, container := range render.Containers(pod) {
			for _, m := range container.VolumeMounts {
				if m.Name != volume.Name {
					continue
				}
				source.Path, source.SubPath, source.ReadOnly = m.MountPath, m.SubPath, unless(&m.ReadOnly, false)
				mounts = append(mounts, source)
				plain = plain && container == c.main && strings.HasPrefix(m.MountPath, "/") &&
					unless(&m, corev1.VolumeMount{Name: m.Name, MountPath: m.MountPath, SubPath: m.SubPath, ReadOnly: m.ReadOnly}) == nil
			}
		}
		// Backup tools and autoscalers name volumes in annotations, and a mount changes the name.
		named := slices.ContainsFunc(slices.Collect(maps.Values(c.rest.Annotations)), func(value string) bool { return strings.Contains(value, volume.Name) })
		// Each emptyDir mount of an app is a folder of its own.
		if !plain || named || len(mounts) == 0 || source.EmptyDir != nil && len(mounts) > 1 {
			return false
		}
		c.app.Spec.Mounts = append(c.app.Spec.Mounts, mounts...)
		c.main.VolumeMounts = slices.DeleteFunc(c.main.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name })
		return true
	})
}

func plainSource(v corev1.VolumeSource) (m v1.Mount, plain bool) {
	switch {
	case v.ConfigMap != nil:
		return v1.Mount{ConfigMap: v.ConfigMap.Name}, unless(v.ConfigMap, corev1.ConfigMapVolumeSource{LocalObjectReference: v.ConfigMap.LocalObjectReference}) == nil
	case v.Secret != nil:
		return v1.Mount{Secret: v.Secret.SecretName}, unless(v.Secret, corev1.SecretVolumeSource{SecretName: v.Secret.SecretName}) == nil
	case v.PersistentVolumeClaim != nil:
		return v1.Mount{Claim: v.PersistentVolumeClaim.ClaimName}, !v.PersistentVolumeClaim.ReadOnly
	}
	return v1.Mount{EmptyDir: v.EmptyDir}, v.EmptyDir != nil
}

// takeSecurity uses the profile Restricted only if that adds nothing to what the pod has.
func (c *conversion) takeSecurity() {
	c.app.Spec.Security = &v1.Security{Profile: v1.SecurityUnset}
	pod := &c.rest.Spec
	s := ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{})
	if ptr.Deref(s.RunAsUser, 0) == 0 || s.RunAsNonRoot == nil || s.RunAsGroup == nil || s.FSGroup == nil || s.SeccompProfile == nil ||
		slices.ContainsFunc(render.Containers(pod), func(c *corev1.Container) bool {
			s := c.SecurityContext
			return s == nil || s.AllowPrivilegeEscalation == nil || s.Capabilities == nil || s.Capabilities.Drop == nil
		}) {
		return
	}
	user := *move(&s.RunAsUser)
	s.RunAsNonRoot, s.RunAsGroup, s.FSGroup = unless(s.RunAsNonRoot, true), unless(s.RunAsGroup, user), unless(s.FSGroup, user)
	s.SeccompProfile = unless(s.SeccompProfile, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	pod.SecurityContext = unless(&s, corev1.PodSecurityContext{})
	c.app.Spec.Security = unless(&v1.Security{RunAsUser: unless(&user, 65532), ReadOnlyRootFilesystem: move(&c.main.SecurityContext.ReadOnlyRootFilesystem)}, v1.Security{})
	for _, container := range render.Containers(pod) {
		if s := container.SecurityContext; !ptr.Deref(s.Privileged, false) {
			s.AllowPrivilegeEscalation = unless(s.AllowPrivilegeEscalation, false)
			s.Capabilities = unless(s.Capabilities, corev1.Capabilities{Drop: []corev1.Capability{"ALL"}})
			container.SecurityContext = unless(s, corev1.SecurityContext{})
		}
	}
}
