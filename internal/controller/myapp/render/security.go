package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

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
		Profile:                cmp.Or(own.Profile, class.Profile, v1.SecurityRestricted),
		RunAsUser:              cmp.Or(own.RunAsUser, class.RunAsUser),
		ReadOnlyRootFilesystem: cmp.Or(own.ReadOnlyRootFilesystem, class.ReadOnlyRootFilesystem),
	}
}

// secure fills in the profile's settings, for sidecars too, where podTemplate has left them open.
func (a *App) secure(pod *corev1.PodSpec, main *corev1.Container) error {
	s := a.security()
	if s.ReadOnlyRootFilesystem != nil {
		fill(&ensure(&main.SecurityContext).ReadOnlyRootFilesystem, *s.ReadOnlyRootFilesystem)
	}
	if s.RunAsUser != nil {
		fill(&ensure(&pod.SecurityContext).RunAsUser, *s.RunAsUser)
	}
	if s.Profile == v1.SecurityUnset {
		return nil
	}

	context := ensure(&pod.SecurityContext)
	fill(&context.RunAsUser, defaultUser)
	if *context.RunAsUser == 0 {
		return fieldError("spec.security", "the profile Restricted cannot run as root: use another user, or the profile Unset")
	}
	fill(&context.RunAsNonRoot, true)
	fill(&context.RunAsGroup, *context.RunAsUser)
	fill(&context.FSGroup, *context.RunAsUser)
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
