package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

func (a *App) account() *corev1.ServiceAccount {
	s := value(a.Spec.ServiceAccount)
	if s.Name != "" {
		return nil
	}
	return &corev1.ServiceAccount{
		ObjectMeta:                   a.meta(a.Name, value(a.settings.Annotations).ServiceAccount, s.Annotations),
		AutomountServiceAccountToken: new(value(s.MountToken)),
	}
}

func (a *App) addIdentity(pod *corev1.PodSpec) {
	s := value(a.Spec.ServiceAccount)
	pod.ServiceAccountName, pod.AutomountServiceAccountToken = cmp.Or(s.Name, a.Name), s.MountToken
	if s.Name == "" {
		fill(&pod.AutomountServiceAccountToken, false)
	}
}
