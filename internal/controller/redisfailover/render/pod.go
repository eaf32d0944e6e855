package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

const (
	redisExporterPort    = 9121
	sentinelExporterPort = 9355
	defaultExporterImage = "quay.io/oliver006/redis_exporter:v1.43.0"
)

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
	template.Annotations = merge(s.PodAnnotations)
	if s.ServiceAccountName == "" {
		template.Spec.AutomountServiceAccountToken = new(false)
	}
	return template
}

func addExporter(pod *corev1.PodSpec, e v1.Exporter, name string, port int32, env ...corev1.EnvVar) {
	if !e.Enabled {
		return
	}
	alias := corev1.EnvVar{Name: "REDIS_ALIAS", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.name"}}}
	env = slices.DeleteFunc(append([]corev1.EnvVar{alias}, env...), func(ours corev1.EnvVar) bool {
		return slices.ContainsFunc(e.Env, func(theirs corev1.EnvVar) bool { return theirs.Name == ours.Name })
	})
	pod.Containers = slices.Insert(pod.Containers, 1, corev1.Container{
		Name: name, Image: cmp.Or(e.Image, defaultExporterImage), ImagePullPolicy: e.ImagePullPolicy,
		Args: e.Args, Env: append(env, e.Env...), Ports: containerPort("metrics", port),
		SecurityContext: readOnly(e.ContainerSecurityContext),
		Resources: ptr.Deref(e.Resources, corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("50Mi")},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("100Mi")},
		}),
	})
}

func podSecurity(given *corev1.PodSecurityContext) *corev1.PodSecurityContext {
	id := new(int64(1000))
	c := cmp.Or(given.DeepCopy(), &corev1.PodSecurityContext{RunAsUser: id, RunAsGroup: id, FSGroup: id})
	c.RunAsNonRoot = cmp.Or(c.RunAsNonRoot, new(ptr.Deref(c.RunAsUser, 1) != 0))
	c.SeccompProfile = cmp.Or(c.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	return c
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
