package v1

import corev1 "k8s.io/api/core/v1"

// Rules limit what apps may ask for. A list that is left out allows everything.
// In patterns, "*" stands for any text.
type Rules struct {
	// mode is Enforce (the default) or Warn. With Warn, an app that breaks a rule goes on, and is only named in
	// status.violations. The rules namespaces and allowHostAccess are enforced even so, unless warn names them.
	// +optional
	Mode RuleMode `json:"mode,omitempty"`

	// warn names single rules that only warn, so that a new rule can be tried while the others are enforced.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:items:Enum=namespaces;registries;hosts;exclusiveHosts;serviceTypes;annotations;labels;requiredLabels;locked;maxReplicas;maxResources;requiredRequests;requiredLimits;allowPodTemplate;allowUnsetSecurity;allowHostAccess
	Warn []string `json:"warn,omitempty"`

	// namespaces are patterns for the namespaces whose apps may use the class.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Namespaces []string `json:"namespaces,omitempty"`

	// registries are where images may come from: a host, or a host and a path such as
	// registry.example.com/team. An image with no host is from docker.io.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Registries []string `json:"registries,omitempty"`

	// hosts are patterns for the hosts that apps may expose.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Hosts []string `json:"hosts,omitempty"`

	// exclusiveHosts refuses an app a host and path that the route of another app has.
	// +optional
	ExclusiveHosts *bool `json:"exclusiveHosts,omitempty"`

	// serviceTypes are the types that Services may have.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Enum=ClusterIP;NodePort;LoadBalancer
	ServiceTypes []corev1.ServiceType `json:"serviceTypes,omitempty"`

	// annotations are patterns for the annotation keys that apps may set on any child or pod.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Annotations []string `json:"annotations,omitempty"`

	// labels are patterns for the label keys that apps may set on their pods, and in service.labels.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Labels []string `json:"labels,omitempty"`

	// requiredLabels are the keys that each app must have, with a value, in its metadata.labels.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	RequiredLabels []string `json:"requiredLabels,omitempty"`

	// locked names the settings of the class that an app may neither override nor remove: the fields of
	// pod, and env and sidecars. An app may still add entries of its own to a list or a map.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:Enum=labels;annotations;nodeSelector;nodeAffinity;tolerations;priorityClassName;imagePullSecrets;security;env;sidecars
	Locked []string `json:"locked,omitempty"`

	// maxReplicas limits replicas and autoscale.max. It cannot limit an external autoscaler.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxReplicas int32 `json:"maxReplicas,omitempty"`

	// maxResources limits the requests and the limits of a pod, with its sidecars. If it has memory,
	// every container needs a memory limit.
	// +optional
	MaxResources corev1.ResourceList `json:"maxResources,omitempty"`

	// requiredRequests are the resources that every container must request.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=20
	RequiredRequests []corev1.ResourceName `json:"requiredRequests,omitempty"`

	// requiredLimits are the resources that every container must have a limit for.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=20
	RequiredLimits []corev1.ResourceName `json:"requiredLimits,omitempty"`

	// allowPodTemplate lets apps use podTemplate. The default is true.
	// +optional
	AllowPodTemplate *bool `json:"allowPodTemplate,omitempty"`

	// allowUnsetSecurity lets apps have pods that do not pass the restricted Pod Security level. The default is true.
	// +optional
	AllowUnsetSecurity *bool `json:"allowUnsetSecurity,omitempty"`

	// allowHostAccess lets apps use what the baseline Pod Security level forbids, such as host namespaces,
	// hostPath, hostPort, privileged containers and most added capabilities. The default is false.
	// +optional
	AllowHostAccess *bool `json:"allowHostAccess,omitempty"`
}

// RuleMode says what becomes of an app that breaks a rule.
//
// +kubebuilder:validation:Enum=Enforce;Warn
type RuleMode string

const (
	// RulesEnforce stalls the app.
	RulesEnforce RuleMode = "Enforce"
	// RulesWarn lets the app go on, and reports it.
	RulesWarn RuleMode = "Warn"
)

// Violations counts and names the apps that break a rule of their class, whether that is enforced or not.
type Violations struct {
	// count is the number of such apps.
	// +required
	// +kubebuilder:validation:Minimum=0
	Count *int32 `json:"count,omitempty"`

	// apps names the first 100 of them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Apps []ViolatingApp `json:"apps,omitempty"`
}

// ViolatingApp is an app that breaks some rules.
type ViolatingApp struct {
	// namespace is the app's.
	// +required
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace,omitempty"`

	// name is the app's.
	// +required
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name,omitempty"`

	// rules names the rules that it breaks. The app's own conditions say how.
	// +required
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	Rules []string `json:"rules,omitempty"`
}
