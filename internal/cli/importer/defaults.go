package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// stripDefaults removes what the API server would fill in again, so that a
// Deployment from a cluster gives the same app as its file.
func stripDefaults(template *corev1.PodTemplateSpec) {
	delete(template.Annotations, "kubectl.kubernetes.io/restartedAt") // An adoption leaves it in place.
	template.Name = ""                                                // It has no effect.
	pod := &template.Spec
	pod.ServiceAccountName = cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount)
	pod.DeprecatedServiceAccount = ""
	reset(&pod.DNSPolicy, corev1.DNSClusterFirst)
	reset(&pod.RestartPolicy, corev1.RestartPolicyAlways)
	reset(&pod.SchedulerName, corev1.DefaultSchedulerName)
	pod.TerminationGracePeriodSeconds = unless(pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	pod.SecurityContext = unless(pod.SecurityContext, corev1.PodSecurityContext{})
	for _, c := range render.Containers(pod) {
		stripContainer(c)
	}
	for i := range pod.Volumes {
		stripVolume(&pod.Volumes[i].VolumeSource)
	}
}

func stripContainer(c *corev1.Container) {
	reset(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	reset(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	repository, digest, _ := strings.Cut(c.Image, "@")
	if _, tag, _ := strings.Cut(repository[strings.LastIndex(repository, "/")+1:], ":"); tag == "latest" || tag == "" && digest == "" {
		reset(&c.ImagePullPolicy, corev1.PullAlways)
	} else {
		reset(&c.ImagePullPolicy, corev1.PullIfNotPresent)
	}
	if s := c.SecurityContext; s != nil {
		s.Privileged, s.ProcMount = unless(s.Privileged, false), unless(s.ProcMount, corev1.DefaultProcMount)
	}
	for i := range c.Ports {
		reset(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if env.ValueFrom != nil {
			stripFieldRef(env.ValueFrom.FieldRef)
		}
	}
	for _, p := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
		if p == nil {
			continue
		}
		reset(&p.TimeoutSeconds, 1)
		reset(&p.PeriodSeconds, 10)
		reset(&p.SuccessThreshold, 1)
		reset(&p.FailureThreshold, 3)
		stripHTTPGet(p.HTTPGet)
		if p.GRPC != nil {
			p.GRPC.Service = unless(p.GRPC.Service, "")
		}
	}
	if c.Lifecycle != nil {
		stripHTTPGet(ptr.Deref(c.Lifecycle.PreStop, corev1.LifecycleHandler{}).HTTPGet)
		stripHTTPGet(ptr.Deref(c.Lifecycle.PostStart, corev1.LifecycleHandler{}).HTTPGet)
	}
}

func stripHTTPGet(get *corev1.HTTPGetAction) {
	if get != nil {
		reset(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func stripFieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		reset(&ref.APIVersion, "v1")
	}
}

func stripVolume(v *corev1.VolumeSource) {
	const mode = corev1.ConfigMapVolumeSourceDefaultMode
	switch {
	case v.ConfigMap != nil:
		v.ConfigMap.DefaultMode, v.ConfigMap.Optional = unless(v.ConfigMap.DefaultMode, mode), unless(v.ConfigMap.Optional, false)
	case v.Secret != nil:
		v.Secret.DefaultMode, v.Secret.Optional = unless(v.Secret.DefaultMode, mode), unless(v.Secret.Optional, false)
	case v.Projected != nil:
		v.Projected.DefaultMode = unless(v.Projected.DefaultMode, mode)
	case v.DownwardAPI != nil:
		v.DownwardAPI.DefaultMode = unless(v.DownwardAPI.DefaultMode, mode)
		for _, file := range v.DownwardAPI.Items {
			stripFieldRef(file.FieldRef)
		}
	case v.HostPath != nil:
		v.HostPath.Type = unless(v.HostPath.Type, "")
	case isEmpty(*v):
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	}
}

// removeDuplicates drops the env vars and ports that server-side apply would refuse, and says so.
func removeDuplicates(pod *corev1.PodSpec) (notes []string) {
	for _, c := range render.Containers(pod) {
		for i := 0; i < len(c.Env); i++ {
			env := c.Env[i]
			next := slices.IndexFunc(c.Env[i+1:], func(e corev1.EnvVar) bool { return e.Name == env.Name })
			if next < 0 {
				continue
			}
			// The last one wins, but up to there $(NAME) means the earlier one.
			for j := i + 1; j <= i+1+next && env.ValueFrom == nil; j++ {
				c.Env[j].Value = strings.ReplaceAll(c.Env[j].Value, "$("+env.Name+")", env.Value)
			}
			c.Env, i = slices.Delete(c.Env, i, i+1), i-1
			notes = append(notes, fmt.Sprintf("container %s sets %s twice: kept the last, which is the one that counts", c.Name, env.Name))
		}
		var ports []corev1.ContainerPort
		for _, port := range c.Ports {
			i := slices.IndexFunc(ports, func(p corev1.ContainerPort) bool {
				return p.ContainerPort == port.ContainerPort && p.Protocol == port.Protocol
			})
			if i < 0 {
				ports = append(ports, port)
				continue
			}
			ports[i].Name = cmp.Or(ports[i].Name, port.Name)
			notes = append(notes, fmt.Sprintf("container %s declares port %d twice: kept it once, named %q; check that nothing uses another name", c.Name, port.ContainerPort, ports[i].Name))
		}
		c.Ports = ports
	}
	return notes
}
