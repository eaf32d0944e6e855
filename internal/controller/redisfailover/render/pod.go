package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

const (
	redisExporterPort    = 9121
	sentinelExporterPort = 9355
	defaultExporterImage = "quay.io/oliver006/redis_exporter:v1.43.0"
)

// source is the part of the spec that describes one component's pods.
type source struct {
	v1.PodSettings
	component string
	// configCopy is the securityContext of Sentinel's init container.
	configCopy *corev1.SecurityContext
}

// ownContainers maps the containers that the operator adds to a pod to the securityContext that the spec has for each.
func (s source) ownContainers(pod *corev1.PodSpec) map[*corev1.Container]*corev1.SecurityContext {
	own := map[*corev1.Container]*corev1.SecurityContext{&pod.Containers[0]: s.ContainerSecurityContext}
	if s.Exporter.Enabled {
		own[&pod.Containers[1]] = s.Exporter.ContainerSecurityContext
	}
	if s.component == Sentinel {
		own[&pod.InitContainers[0]] = s.configCopy
	}
	return own
}

// pod lays the user's settings over a component's main container and volumes.
func (g *Group) pod(s v1.PodSettings, main corev1.Container, volumes ...corev1.Volume) corev1.PodTemplateSpec {
	component := main.Name
	main.Image, main.ImagePullPolicy, main.Resources = s.Image, s.ImagePullPolicy, s.Resources
	main.SecurityContext = readOnly(s.ContainerSecurityContext)
	if len(s.Command) > 0 {
		main.Command = s.Command
	}
	if s.StartupConfigMap != "" {
		name := component + "-startup"
		volumes = append(volumes, configMapVolume(name+"-config", s.StartupConfigMap))
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: name + "-config", MountPath: "/" + name})
		main.StartupProbe = probe(15, 8, "sh", "/"+name+"/startup.sh")
	}
	main.VolumeMounts = append(main.VolumeMounts, s.ExtraVolumeMounts...)
	main.LivenessProbe = cmp.Or(s.CustomLivenessProbe, main.LivenessProbe)
	main.ReadinessProbe = cmp.Or(s.CustomReadinessProbe, main.ReadinessProbe)
	main.StartupProbe = cmp.Or(s.CustomStartupProbe, main.StartupProbe)

	spread := &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{
			TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: g.selector(component)},
		}}},
	}}
	template := corev1.PodTemplateSpec{ObjectMeta: g.meta("", component), Spec: corev1.PodSpec{
		InitContainers:            confined(s.InitContainers),
		Containers:                append([]corev1.Container{main}, confined(s.ExtraContainers)...),
		Volumes:                   append(volumes, s.ExtraVolumes...),
		Affinity:                  cmp.Or(s.Affinity, spread),
		Tolerations:               s.Tolerations,
		NodeSelector:              s.NodeSelector,
		TopologySpreadConstraints: s.TopologySpreadConstraints,
		SecurityContext:           podSecurity(s.SecurityContext),
		ImagePullSecrets:          s.ImagePullSecrets,
		PriorityClassName:         s.PriorityClassName,
		ServiceAccountName:        s.ServiceAccountName,
		HostNetwork:               s.HostNetwork,
		DNSPolicy:                 s.DNSPolicy,
	}}
	template.Annotations = labels.Merge(nil, s.PodAnnotations)
	if s.ServiceAccountName == "" {
		template.Spec.AutomountServiceAccountToken = new(false)
	}
	return template
}

func addExporter(pod *corev1.PodSpec, e v1.Exporter, name string, port int32, env ...corev1.EnvVar) {
	if !e.Enabled {
		return
	}
	env = append([]corev1.EnvVar{fieldVariable("REDIS_ALIAS", "metadata.name")}, env...)
	pod.Containers = slices.Insert(pod.Containers, 1, corev1.Container{
		Name: name, Image: cmp.Or(e.Image, defaultExporterImage), ImagePullPolicy: e.ImagePullPolicy,
		Args: e.Args, Env: withDefaults(e.Env, env), Ports: containerPort("metrics", port),
		SecurityContext: readOnly(e.ContainerSecurityContext),
		Resources: ptr.Deref(e.Resources, corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("50Mi")},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("100Mi")},
		}),
	})
}

// withDefaults returns the given variables after the defaults that they do not replace, so that they can refer to those.
func withDefaults(given, defaults []corev1.EnvVar) []corev1.EnvVar {
	return append(slices.DeleteFunc(slices.Clone(defaults), func(ours corev1.EnvVar) bool {
		return slices.ContainsFunc(given, func(theirs corev1.EnvVar) bool { return theirs.Name == ours.Name })
	}), given...)
}

func fieldVariable(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}}}
}

func probe(period, failures int32, command ...string) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: command}},
		PeriodSeconds: period, FailureThreshold: failures, TimeoutSeconds: 5,
	}
}

// answers takes any reply for a sign of life, also "LOADING" and "NOAUTH".
func answers(port string) *corev1.Probe {
	return probe(15, 6, "sh", "-c", "redis-cli -p "+port+" ping | grep -q .")
}

func containerPort(name string, port int32) []corev1.ContainerPort {
	return []corev1.ContainerPort{{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP}}
}

func configMapVolume(name, configMap string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: reference(configMap)}}}
}

func reference(name string) corev1.LocalObjectReference {
	return corev1.LocalObjectReference{Name: name}
}
