package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// defaultUser is distroless's nonroot. It is set because the kubelet cannot tell
// that an image's named user is not root, and refuses to start it.
const defaultUser = 65532

func (a *App) security() v1.Security {
	own, class := value(a.Spec.Security), value(value(a.settings.Pod).Security)
	if own.Profile == v1.SecurityUnset {
		return own
	}
	return v1.Security{
		Profile:                  cmp.Or(own.Profile, class.Profile, v1.SecurityRestricted),
		RunAsUser:                cmp.Or(own.RunAsUser, class.RunAsUser),
		RunAsGroup:               cmp.Or(own.RunAsGroup, class.RunAsGroup),
		FSGroup:                  cmp.Or(own.FSGroup, class.FSGroup),
		FSGroupChangePolicy:      cmp.Or(own.FSGroupChangePolicy, class.FSGroupChangePolicy),
		AssignIDs:                cmp.Or(own.AssignIDs, class.AssignIDs),
		RunAsNonRoot:             cmp.Or(own.RunAsNonRoot, class.RunAsNonRoot),
		SeccompProfile:           cmp.Or(own.SeccompProfile, class.SeccompProfile),
		ReadOnlyRootFilesystem:   cmp.Or(own.ReadOnlyRootFilesystem, class.ReadOnlyRootFilesystem),
		AllowPrivilegeEscalation: cmp.Or(own.AllowPrivilegeEscalation, class.AllowPrivilegeEscalation),
		Capabilities:             cmp.Or(own.Capabilities, class.Capabilities),
	}
}

func containerContext(s *v1.ContainerSecurity) *corev1.SecurityContext {
	if s == nil {
		return nil
	}
	return optional(corev1.SecurityContext{
		RunAsUser: s.RunAsUser, RunAsGroup: s.RunAsGroup, RunAsNonRoot: s.RunAsNonRoot, SeccompProfile: s.SeccompProfile,
		ReadOnlyRootFilesystem: s.ReadOnlyRootFilesystem, AllowPrivilegeEscalation: s.AllowPrivilegeEscalation, Capabilities: s.Capabilities,
	})
}

// secure fills in the app's security settings and then the profile's, for sidecars too, where podTemplate has left them open.
func (a *App) secure(pod *corev1.PodSpec, main *corev1.Container) error {
	s := new(a.security()).DeepCopy()
	if s.ReadOnlyRootFilesystem != nil || s.AllowPrivilegeEscalation != nil || s.Capabilities != nil {
		c := ensure(&main.SecurityContext)
		c.ReadOnlyRootFilesystem = cmp.Or(c.ReadOnlyRootFilesystem, s.ReadOnlyRootFilesystem)
		c.AllowPrivilegeEscalation = cmp.Or(c.AllowPrivilegeEscalation, s.AllowPrivilegeEscalation)
		c.Capabilities = cmp.Or(c.Capabilities, s.Capabilities)
	}
	if cmp.Or(s.RunAsUser, s.RunAsGroup, s.FSGroup) != nil || s.FSGroupChangePolicy != "" || s.RunAsNonRoot != nil || s.SeccompProfile != nil {
		p := ensure(&pod.SecurityContext)
		p.RunAsUser, p.RunAsGroup, p.FSGroup = cmp.Or(p.RunAsUser, s.RunAsUser), cmp.Or(p.RunAsGroup, s.RunAsGroup), cmp.Or(p.FSGroup, s.FSGroup)
		p.FSGroupChangePolicy = cmp.Or(p.FSGroupChangePolicy, optional(s.FSGroupChangePolicy))
		p.RunAsNonRoot, p.SeccompProfile = cmp.Or(p.RunAsNonRoot, s.RunAsNonRoot), cmp.Or(p.SeccompProfile, s.SeccompProfile)
	}
	if s.Profile != v1.SecurityUnset {
		if err := restrict(pod, ptr.Deref(s.AssignIDs, true)); err != nil {
			return err
		}
	}
	for _, e := range a.extras {
		if own := value(e.Security); ptr.Equal(own.RunAsUser, new(int64(0))) && value(cmp.Or(own.RunAsNonRoot, value(pod.SecurityContext).RunAsNonRoot)) {
			return fieldError(e.field+".security", "it could not start as root, since runAsNonRoot is true for the pod: set that to false here, or use another user")
		}
	}
	return nil
}

// restrict fills in the profile Restricted.
func restrict(pod *corev1.PodSpec, assignIDs bool) error {
	context := ensure(&pod.SecurityContext)
	if assignIDs {
		fill(&context.RunAsUser, defaultUser)
		fill(&context.RunAsGroup, *context.RunAsUser)
		fill(&context.FSGroup, *context.RunAsUser)
	}
	if ptr.Equal(context.RunAsUser, new(int64(0))) {
		return fieldError("spec.security", "the profile Restricted cannot run as root: use another user, or the profile Unset")
	}
	fill(&context.RunAsNonRoot, true)
	fill(&context.SeccompProfile, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	for _, c := range Containers(pod) {
		if context := ensure(&c.SecurityContext); !value(context.Privileged) {
			fill(&context.AllowPrivilegeEscalation, false)
			if capabilities := ensure(&context.Capabilities); capabilities.Drop == nil {
				capabilities.Drop = []corev1.Capability{"ALL"}
			}
		}
	}
	return nil
}

// fill sets an optional field unless it is set.
func fill[T any](field **T, v T) {
	if *field == nil {
		*field = &v
	}
}

func ensure[T any](field **T) *T {
	fill(field, *new(T))
	return *field
}
