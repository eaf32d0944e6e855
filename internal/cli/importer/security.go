package importer

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// takeSecurity takes the settings of the pod and of the main container. It uses the profile Restricted only if that adds nothing to them.
func (c *conversion) takeSecurity() {
	pod, containers := cmp.Or(c.rest.Spec.SecurityContext, &corev1.PodSecurityContext{}), render.Containers(&c.rest.Spec)
	var others []*corev1.SecurityContext
	for _, container := range containers {
		if container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{}); container != c.main {
			others = append(others, container.SecurityContext)
		}
	}
	main := c.main.SecurityContext
	if lifted := slices.DeleteFunc([]string{
		lift("runAsUser", &pod.RunAsUser, main, others, func(s *corev1.SecurityContext) **int64 { return &s.RunAsUser }),
		lift("runAsGroup", &pod.RunAsGroup, main, others, func(s *corev1.SecurityContext) **int64 { return &s.RunAsGroup }),
		lift("runAsNonRoot", &pod.RunAsNonRoot, main, others, func(s *corev1.SecurityContext) **bool { return &s.RunAsNonRoot }),
		lift("seccompProfile", &pod.SeccompProfile, main, others, func(s *corev1.SecurityContext) **corev1.SeccompProfile { return &s.SeccompProfile }),
	}, func(name string) bool { return name == "" }); len(lifted) > 0 {
		c.note("these move from the main container to the pod, so a container that is injected later inherits them: %s", strings.Join(lifted, ", "))
	}

	s := v1.Security{
		Profile: v1.SecurityUnset, RunAsUser: move(&pod.RunAsUser), RunAsGroup: move(&pod.RunAsGroup), FSGroup: move(&pod.FSGroup),
		FSGroupChangePolicy: ptr.Deref(move(&pod.FSGroupChangePolicy), ""), RunAsNonRoot: move(&pod.RunAsNonRoot), SeccompProfile: move(&pod.SeccompProfile),
	}
	if ptr.Deref(s.RunAsUser, 1) != 0 && ptr.Deref(s.RunAsNonRoot, false) && s.SeccompProfile != nil && !slices.ContainsFunc(containers, func(c *corev1.Container) bool {
		s := c.SecurityContext
		return s.AllowPrivilegeEscalation == nil || s.Capabilities == nil || s.Capabilities.Drop == nil
	}) {
		leaveToRestricted(&s, containers)
	} else {
		main.ReadOnlyRootFilesystem = unless(main.ReadOnlyRootFilesystem, false) // Under Restricted, a class may have another default.
	}
	s.ReadOnlyRootFilesystem, s.AllowPrivilegeEscalation, s.Capabilities = move(&main.ReadOnlyRootFilesystem), move(&main.AllowPrivilegeEscalation), move(&main.Capabilities)
	c.app.Spec.Security, c.rest.Spec.SecurityContext = unless(&s, v1.Security{}), unless(pod, corev1.PodSecurityContext{})
	for _, container := range containers {
		container.SecurityContext = unless(container.SecurityContext, corev1.SecurityContext{})
	}
}

// lift moves a setting of the main container to the pod, where an app has it, and returns its name if the pod had another.
// Each other container keeps its value. So the setting stays where it is if one of them has none.
func lift[T any](name string, pod **T, main *corev1.SecurityContext, others []*corev1.SecurityContext, field func(*corev1.SecurityContext) **T) string {
	value, before := *field(main), *pod
	if value == nil || before == nil && slices.ContainsFunc(others, func(s *corev1.SecurityContext) bool { return *field(s) == nil }) {
		return ""
	}
	for _, s := range others {
		*field(s) = unless(cmp.Or(*field(s), before), *value)
	}
	if *pod, *field(main) = value, nil; before != nil && unless(before, *value) == nil {
		return ""
	}
	return name
}

// leaveToRestricted clears what that profile sets anyway.
func leaveToRestricted(s *v1.Security, containers []*corev1.Container) {
	s.Profile, s.RunAsNonRoot = "", nil
	s.SeccompProfile = unless(s.SeccompProfile, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	if user := s.RunAsUser; user == nil || s.RunAsGroup == nil || s.FSGroup == nil {
		s.AssignIDs = new(false)
	} else {
		s.RunAsUser, s.RunAsGroup, s.FSGroup = unless(user, 65532), unless(s.RunAsGroup, *user), unless(s.FSGroup, *user)
	}
	for _, container := range containers {
		if s := container.SecurityContext; !ptr.Deref(s.Privileged, false) {
			s.AllowPrivilegeEscalation = unless(s.AllowPrivilegeEscalation, false)
			s.Capabilities = unless(s.Capabilities, corev1.Capabilities{Drop: []corev1.Capability{"ALL"}})
		}
	}
}

func takeContainerSecurity(c *corev1.Container) *v1.ContainerSecurity {
	s := ptr.Deref(c.SecurityContext, corev1.SecurityContext{})
	taken := v1.ContainerSecurity{
		RunAsUser: move(&s.RunAsUser), RunAsGroup: move(&s.RunAsGroup), RunAsNonRoot: move(&s.RunAsNonRoot), SeccompProfile: move(&s.SeccompProfile),
		ReadOnlyRootFilesystem: unless(move(&s.ReadOnlyRootFilesystem), false), AllowPrivilegeEscalation: move(&s.AllowPrivilegeEscalation), Capabilities: move(&s.Capabilities),
	}
	c.SecurityContext = unless(&s, corev1.SecurityContext{})
	return unless(&taken, v1.ContainerSecurity{})
}
