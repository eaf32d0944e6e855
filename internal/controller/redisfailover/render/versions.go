package render

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle-k8s/settle/internal/controller/renderer"
)

var history = renderer.History[source]{undoDefaultUser, undoSharedVariables, undoStartScript}

// stamp turns the newest version's template into the one that a workload with the stored stamp is to have, and returns the workload's annotations.
func (s source) stamp(stored *renderer.Stamp, template *corev1.PodTemplateSpec) map[string]string {
	return map[string]string{renderer.Annotation: history.Apply(stored, s, template).String()}
}

// undoDefaultUser gives version 0, which named no user if the spec had a securityContext with none.
func undoDefaultUser(s source, pod *corev1.PodTemplateSpec) {
	if !namesNoUser(s.SecurityContext) {
		return
	}
	pod.Spec.SecurityContext.FSGroup = s.SecurityContext.FSGroup
	pod.Spec.SecurityContext.RunAsNonRoot = cmp.Or(s.SecurityContext.RunAsNonRoot, new(true))
	for container, given := range s.ownContainers(&pod.Spec) {
		given = cmp.Or(given, &corev1.SecurityContext{})
		if c := container.SecurityContext; given.RunAsUser == nil || *given.RunAsUser != 0 {
			c.RunAsUser, c.RunAsGroup, c.RunAsNonRoot = given.RunAsUser, given.RunAsGroup, given.RunAsNonRoot
		}
	}
}

// undoSharedVariables gives version 1, in which only Redis and its exporter had the variables, and REDIS_USER was not among them.
func undoSharedVariables(s source, pod *corev1.PodTemplateSpec) {
	if s.component != Redis {
		return
	}
	isUser := func(v corev1.EnvVar) bool { return v.Name == userVariable }
	containers := pod.Spec.Containers
	containers[0].Env = slices.DeleteFunc(containers[0].Env, isUser)
	if s.Exporter.Enabled && !slices.ContainsFunc(s.Exporter.Env, isUser) {
		containers[1].Env = slices.DeleteFunc(containers[1].Env, isUser)
	}
	for i, given := range s.InitContainers {
		pod.Spec.InitContainers[i].Env = given.Env
	}
	for i, given := range s.ExtraContainers {
		containers[len(containers)-len(s.ExtraContainers)+i].Env = given.Env
	}
	if !s.hasExporterOrProbe() {
		delete(pod.Annotations, passwordAnnotation)
	}
}

// undoStartScript gives version 2, which ran the command with no script before it.
func undoStartScript(s source, pod *corev1.PodTemplateSpec) {
	if s.component != Redis {
		return
	}
	main := &pod.Spec.Containers[0]
	main.Command = main.Command[len(startCommand):]
	main.Env = slices.DeleteFunc(main.Env, func(v corev1.EnvVar) bool { return v.Name == addressVariable })
	main.VolumeMounts = slices.DeleteFunc(main.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == startVolume })
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == startVolume })
	pod.Annotations[podConfigAnnotation] = strings.TrimSuffix(pod.Annotations[podConfigAnnotation], includeStartConfig)
}
