package v1

import (
	corev1 "k8s.io/api/core/v1"
)

// PodSettings are what Redis and Sentinel pods have in common.
type PodSettings struct {
	// replicas is the number of pods, from 1 to 100. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	Replicas int32 `json:"replicas,omitempty"`

	// image has redis-server, redis-cli and sh. The default is redis:7.2-alpine. Valkey works too.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// imagePullPolicy is Always, IfNotPresent or Never. The default is that of Kubernetes.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// imagePullSecrets name the Secrets to pull images with.
	// +optional
	// +listType=atomic
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// resources are those of the main container.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// command replaces the main container's. It must still read /redis/redis.conf or,
	// for Sentinel, /redis/sentinel.conf.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// exporter adds a container that serves Prometheus metrics.
	// +optional
	Exporter Exporter `json:"exporter,omitzero"`

	// affinity replaces the default, which prefers a node for each pod.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// tolerations are those of the pods.
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// nodeSelector is that of the pods.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// topologySpreadConstraints are those of the pods.
	// +optional
	// +listType=atomic
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// securityContext replaces the default user and groups, 1000. Unless it says otherwise,
	// the pods still run as non-root with the runtime's seccomp profile. If it names no user, the operator's
	// own containers run as 1000, and the others as the users of their images.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// containerSecurityContext is that of the main container. Unless it says otherwise, there are
	// no capabilities, no privilege escalation and a read-only root file system.
	// +optional
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitempty"`

	// podAnnotations are put on the pods. A change replaces them.
	// +optional
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`

	// serviceAnnotations are put on the Services.
	// +optional
	ServiceAnnotations map[string]string `json:"serviceAnnotations,omitempty"`

	// priorityClassName is that of the pods.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// serviceAccountName is that of the pods. Without it they get no token.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// hostNetwork runs the pods in their nodes' network.
	// +optional
	HostNetwork bool `json:"hostNetwork,omitempty"`

	// dnsPolicy is that of the pods. The default is ClusterFirst.
	// +optional
	// +kubebuilder:validation:Enum=ClusterFirst;ClusterFirstWithHostNet;Default
	DNSPolicy corev1.DNSPolicy `json:"dnsPolicy,omitempty"`

	// initContainers run before the main container.
	// +optional
	// +listType=atomic
	InitContainers []corev1.Container `json:"initContainers,omitempty"`

	// extraContainers run beside the main container. In a Redis pod, they and the init containers get the
	// variables REDIS_ADDR, REDIS_PORT, REDIS_USER and REDIS_PASSWORD.
	// +optional
	// +listType=atomic
	ExtraContainers []corev1.Container `json:"extraContainers,omitempty"`

	// extraVolumes are added to the pods.
	// +optional
	// +listType=atomic
	ExtraVolumes []corev1.Volume `json:"extraVolumes,omitempty"`

	// extraVolumeMounts are added to the main container.
	// +optional
	// +listType=atomic
	ExtraVolumeMounts []corev1.VolumeMount `json:"extraVolumeMounts,omitempty"`

	// customLivenessProbe replaces the default, which asks whether the server answers.
	// +optional
	CustomLivenessProbe *corev1.Probe `json:"customLivenessProbe,omitempty"`

	// customReadinessProbe replaces the default, which asks whether the server has joined the group.
	// +optional
	CustomReadinessProbe *corev1.Probe `json:"customReadinessProbe,omitempty"`

	// customStartupProbe is the main container's startup probe.
	// +optional
	CustomStartupProbe *corev1.Probe `json:"customStartupProbe,omitempty"`

	// startupConfigMap names a ConfigMap whose key startup.sh is the startup probe. With
	// customStartupProbe it is only mounted, at /redis-startup or /sentinel-startup.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	StartupConfigMap string `json:"startupConfigMap,omitempty"`

	// disablePodDisruptionBudget leaves out the budget, which lets one pod be evicted at a time.
	// +optional
	DisablePodDisruptionBudget bool `json:"disablePodDisruptionBudget,omitempty"`
}

// Exporter describes a container that serves Prometheus metrics.
type Exporter struct {
	// enabled adds the container. It listens on port 9121 beside Redis, and on 9355 beside Sentinel.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// image is the exporter's. The default is quay.io/oliver006/redis_exporter:v1.43.0.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// imagePullPolicy is Always, IfNotPresent or Never. The default is that of Kubernetes.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// containerSecurityContext is completed like that of the main container.
	// +optional
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitempty"`

	// args are the exporter's arguments.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// env adds to, or replaces, the variables that tell the exporter where its server is.
	// +optional
	// +listType=atomic
	Env []corev1.EnvVar `json:"env,omitempty"`

	// resources replace the default: requests of 10m and 50Mi, and a limit of 100Mi.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}
