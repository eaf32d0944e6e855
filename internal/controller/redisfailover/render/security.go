package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// defaultID is the user and the group of a pod whose spec names none.
const defaultID int64 = 1000

func podSecurity(given *corev1.PodSecurityContext) *corev1.PodSecurityContext {
	id := new(defaultID)
	c := cmp.Or(given.DeepCopy(), &corev1.PodSecurityContext{RunAsUser: id, RunAsGroup: id, FSGroup: id})
	if c.RunAsUser != nil {
		c.RunAsNonRoot = cmp.Or(c.RunAsNonRoot, new(*c.RunAsUser != 0))
	}
	c.SeccompProfile = cmp.Or(c.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	return c
}

// namesNoUser reports whether a pod's securityContext replaces the default, and neither names a user nor allows root.
func namesNoUser(given *corev1.PodSecurityContext) bool {
	return given != nil && given.RunAsUser == nil && ptr.Deref(given.RunAsNonRoot, true)
}

// addDefaultUser gives a user to the operator's own containers if the pod has none, since Redis's image starts as root.
// The other containers keep the users of their images. So does a container whose securityContext has runAsNonRoot.
func addDefaultUser(pod *corev1.PodSpec, s source) {
	if !namesNoUser(s.SecurityContext) {
		return
	}
	for container := range s.ownContainers(pod) {
		c := container.SecurityContext
		if c.RunAsUser == nil && c.RunAsNonRoot == nil {
			c.RunAsUser, c.RunAsGroup = new(defaultID), cmp.Or(c.RunAsGroup, pod.SecurityContext.RunAsGroup, new(defaultID))
			if container == &pod.Containers[0] { // It must be able to write to its volume.
				pod.SecurityContext.FSGroup = cmp.Or(pod.SecurityContext.FSGroup, new(defaultID))
			}
		}
		c.RunAsNonRoot = cmp.Or(c.RunAsNonRoot, new(true))
	}
}

// restricted fills in what the Pod Security level of that name asks, unless the user wants root or privileges.
func restricted(given *corev1.SecurityContext) *corev1.SecurityContext {
	c := cmp.Or(given.DeepCopy(), &corev1.SecurityContext{})
	if ptr.Deref(c.RunAsUser, 1) == 0 {
		c.RunAsNonRoot = cmp.Or(c.RunAsNonRoot, new(false))
	} else if !ptr.Deref(c.Privileged, false) {
		c.AllowPrivilegeEscalation = cmp.Or(c.AllowPrivilegeEscalation, new(false))
		c.Capabilities = cmp.Or(c.Capabilities, &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}})
	}
	return c
}

func readOnly(given *corev1.SecurityContext) *corev1.SecurityContext {
	c := restricted(given)
	c.ReadOnlyRootFilesystem = cmp.Or(c.ReadOnlyRootFilesystem, new(true))
	return c
}

func confined(containers []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		containers[i].SecurityContext = restricted(containers[i].SecurityContext)
	}
	return containers
}
