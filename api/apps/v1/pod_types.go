package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Pod holds an app's own settings for its pods.
type Pod struct {
	// labels go on every pod, over those of the class.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations go on every pod, over those of the class.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// nodeSelector is as in a pod. Its entries go over those of the class.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// tolerations are as in a pod, and are added to those of the class.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// affinity is as in a pod. Its nodeAffinity replaces that of the class.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// priorityClassName is as in a pod, and replaces that of the class.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// imagePullSecrets are as in a pod, and are added to those of the class.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Resources are a container's requests and limits.
type Resources struct {
	// requests are what the scheduler reserves.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`

	// limits are the most that the container may use.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`

	// noLimit names the resources, such as memory, that have no limit, whatever the size says.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=20
	NoLimit []corev1.ResourceName `json:"noLimit,omitempty"`
}

// Health is one HTTP path, or whole probes.
//
// +kubebuilder:validation:XValidation:rule="!has(self.path) || !(has(self.readiness) || has(self.liveness) || has(self.startup))",message="set path or whole probes, not both"
// +kubebuilder:validation:XValidation:rule="!has(self.port) || !has(self.readiness)",message="port has no effect with a whole readiness probe: remove it"
type Health struct {
	// path answers HTTP GET with 200 while the app works. A pod gets 5 minutes to start, no traffic
	// after 15 seconds of failure, and a restart after a minute of it.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path,omitempty"`

	// port is a number, or the name of one of the app's ports. The default is the first TCP port.
	// +optional
	Port *intstr.IntOrString `json:"port,omitempty"`

	// readiness decides whether a pod gets traffic, as a container's readinessProbe.
	// +optional
	Readiness *corev1.Probe `json:"readiness,omitempty"`

	// liveness decides whether the container is restarted, as a container's livenessProbe.
	// +optional
	Liveness *corev1.Probe `json:"liveness,omitempty"`

	// startup holds the other two back until it passes, as a container's startupProbe.
	// +optional
	Startup *corev1.Probe `json:"startup,omitempty"`
}

// Mount puts one source at a path.
//
// +kubebuilder:validation:XValidation:rule="[has(self.configMap), has(self.secret), has(self.claim), has(self.emptyDir), has(self.csi), has(self.projected)].exists_one(set, set)",message="set exactly one of configMap, secret, claim, emptyDir, csi and projected"
// +kubebuilder:validation:XValidation:rule="has(self.configMap) || has(self.secret) || !(has(self.items) || has(self.defaultMode) || has(self.optional))",message="items, defaultMode and optional are for a configMap or a secret"
type Mount struct {
	// path is where it appears in the container.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path,omitempty"`

	// name is the name of the volume. Mounts with the same name must have the same source, and are
	// how containers share an emptyDir.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`

	// configMap names a ConfigMap, whose keys become files.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ConfigMap string `json:"configMap,omitempty"`

	// secret names a Secret, whose keys become files.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Secret string `json:"secret,omitempty"`

	// claim names a PersistentVolumeClaim. If only one node can mount it, all pods run on one node,
	// and by default old pods stop before new ones start.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Claim string `json:"claim,omitempty"`

	// emptyDir is scratch space that lasts as long as the pod, as in a volume.
	// +optional
	EmptyDir *corev1.EmptyDirVolumeSource `json:"emptyDir,omitempty"`

	// csi is a volume that a CSI driver makes for the pod, as in a volume.
	// +optional
	CSI *corev1.CSIVolumeSource `json:"csi,omitempty"`

	// projected puts several sources into one folder, as in a volume.
	// +optional
	Projected *corev1.ProjectedVolumeSource `json:"projected,omitempty"`

	// items picks keys of the ConfigMap or Secret and names their files, as in a volume.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Items []corev1.KeyToPath `json:"items,omitempty"`

	// defaultMode is the mode of the files of the ConfigMap or Secret, as in a volume.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=511
	DefaultMode *int32 `json:"defaultMode,omitempty"`

	// optional lets the pod start without the ConfigMap or Secret.
	// +optional
	Optional *bool `json:"optional,omitempty"`

	// subPath mounts one file or folder of the source.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	SubPath string `json:"subPath,omitempty"`

	// readOnly forbids writes.
	// +optional
	ReadOnly *bool `json:"readOnly,omitempty"`
}

// ServiceAccount is an existing account, or the settings of the app's own.
//
// +kubebuilder:validation:XValidation:rule="!has(self.name) || !has(self.annotations) || size(self.annotations) == 0",message="annotations are for the app's own account: remove name, or annotate that account itself"
type ServiceAccount struct {
	// name names an account that already exists.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// annotations go on the app's own account. They carry cloud identity.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// mountToken gives the pods a token for the Kubernetes API. The default is false for the app's
	// own account, and for an existing one whatever that says.
	// +optional
	MountToken *bool `json:"mountToken,omitempty"`
}

// Shutdown says how a pod stops.
//
// +kubebuilder:validation:XValidation:rule="!has(self.delaySeconds) || !has(self.graceSeconds) || self.delaySeconds == 0 || self.delaySeconds < self.graceSeconds",message="graceSeconds includes delaySeconds, so it must be larger"
type Shutdown struct {
	// delaySeconds is how long a stopping pod keeps serving before it gets SIGTERM. The default is 5
	// for a pod with ports, and at most half of graceSeconds. Cloud load balancers need about 60.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=3600
	DelaySeconds *int64 `json:"delaySeconds,omitempty"`

	// graceSeconds is how long a pod may take to stop, with the delay. The default is 30, or the delay
	// plus 25 if that is more.
	// +optional
	// +kubebuilder:validation:Minimum=0
	GraceSeconds *int64 `json:"graceSeconds,omitempty"`
}

// ConfigSource names a ConfigMap or a Secret.
type ConfigSource struct {
	// kind is ConfigMap or Secret.
	// +required
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind,omitempty"`

	// name is the object's name.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`
}

// Existing holds what an imported app must keep.
type Existing struct {
	// selector is the Deployment's. Its matchLabels go on the pods, and select them for the Service.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// containerName is the name of the main container. The default is app.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	ContainerName string `json:"containerName,omitempty"`

	// serviceName is the name of the Service. The default is the app's.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	ServiceName string `json:"serviceName,omitempty"`
}
