package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// MyApp is a service: an image that is rolled out, protected and kept that way.
// Whoever may create one can run pods in its namespace.
//
// +genclient
// +genclient:method=GetScale,verb=get,subresource=scale,result=k8s.io/api/autoscaling/v1.Scale
// +genclient:method=UpdateScale,verb=update,subresource=scale,input=k8s.io/api/autoscaling/v1.Scale,result=k8s.io/api/autoscaling/v1.Scale
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:resource:categories=settle
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name becomes a label on the pods: shorten it to 63 characters"
// +kubebuilder:validation:XValidation:rule="!(has(self.spec.port) || has(self.spec.ports) && self.spec.ports.exists(p, p.?service.orValue(true))) || self.spec.?existing.serviceName.hasValue() || self.metadata.name.matches('^[a-z][-a-z0-9]*$')",message="metadata.name becomes the name of a Service: start it with a letter, and use only lower-case letters, digits and '-'"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.jobs) || self.spec.jobs.all(job, self.metadata.name.size() + 1 + job.name.size() <= 52)",message="each job becomes a CronJob named APP-JOB, which may have 52 characters: shorten the job's name or the app's"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Up-to-date",type=integer,JSONPath=`.status.updatedReplicas`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.status.image`,priority=1
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.url`,priority=1
type MyApp struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata. Its labels reach the children, but not the pods.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the service. Only image is required.
	// +required
	Spec MyAppSpec `json:"spec,omitzero"`

	// status is what the operator last saw.
	// +optional
	// +default={"observedGeneration":0}
	Status MyAppStatus `json:"status,omitzero"`
}

// MyAppSpec describes a service.
//
// +kubebuilder:validation:XValidation:rule="!has(self.port) || !has(self.ports) || size(self.ports) == 0",message="set port or ports, not both"
// +kubebuilder:validation:XValidation:rule="has(self.existing) == has(oldSelf.existing)",message="existing cannot be added or removed, since a Deployment's selector cannot change: delete the app with --cascade=orphan and make it again"
// +kubebuilder:validation:XValidation:rule="has(self.port) || has(self.ports) && size(self.ports) > 0 || has(self.sidecars) || !has(self.expose) || size(self.expose) == 0",message="expose needs port or ports"
// +kubebuilder:validation:XValidation:rule="has(self.port) || has(self.ports) && size(self.ports) > 0 || !self.?health.path.hasValue() || has(self.health.port)",message="health.path needs port, ports or health.port"
// +kubebuilder:validation:XValidation:rule="has(self.port) || has(self.ports) && size(self.ports) > 0 || !has(self.metrics) || has(self.metrics.port)",message="metrics needs port, ports or metrics.port"
type MyAppSpec struct {
	// image is the container image. A change rolls out new pods.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image,omitempty"`

	// imagePullPolicy is Always, IfNotPresent or Never, as in a container.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// workingDir replaces the image's working directory, as in a container.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	WorkingDir string `json:"workingDir,omitempty"`

	// command replaces the image's entrypoint, as in a container.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replaces the image's arguments, as in a container.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// env sets environment variables, as in a container. Each name may appear once.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1000
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom takes environment variables from ConfigMaps and Secrets, as in a container.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// port is the one TCP port that the app listens on. It is named http, and the Service has the
	// same number. With neither port nor ports the app is a worker, and has no Service.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// ports lists what the app listens on, when port is not enough.
	// +optional
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:XValidation:rule="self.all(p, has(p.name) ? self.exists_one(q, has(q.name) && q.name == p.name) : !p.?service.orValue(true) || self.exists_one(q, q.?service.orValue(true)))",message="with several ports, give each a name of its own"
	// +kubebuilder:validation:XValidation:rule="self.all(p, !p.?service.orValue(true) || self.exists_one(q, q.?service.orValue(true) && q.protocol == p.protocol && (has(q.servicePort) ? q.servicePort : q.port) == (has(p.servicePort) ? p.servicePort : p.port)))",message="two ports have the same servicePort: change one"
	Ports []Port `json:"ports,omitempty"`

	// replicas is the number of pods. The default is 2. With 0 the app is only its jobs. It has no
	// effect while autoscale is set.
	// +optional
	// +default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	Replicas *int32 `json:"replicas,omitempty"`

	// autoscale hands the number of pods to an autoscaler. Setting it keeps the present number.
	// +optional
	Autoscale *Autoscale `json:"autoscale,omitempty"`

	// size names a preset of CPU and memory: small (the default), medium, large, or one of the class.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Size string `json:"size,omitempty"`

	// resources overrides single values of the size. A limit never ends up below its request.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// health says how to tell that a pod works. The default is a readiness probe that connects to
	// the first TCP port.
	// +optional
	Health *Health `json:"health,omitempty"`

	// mounts puts files and storage into the container.
	// +optional
	// +listType=map
	// +listMapKey=path
	// +kubebuilder:validation:MaxItems=100
	Mounts []Mount `json:"mounts,omitempty"`

	// initContainers run one after another, each to its end, before the sidecars and the app start.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=20
	InitContainers []Container `json:"initContainers,omitempty"`

	// sidecars run beside the app. They start before it and stop after it. One with the name of a
	// sidecar of the class replaces that.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=20
	Sidecars []Sidecar `json:"sidecars,omitempty"`

	// pod holds the labels, annotations and placement of every pod, those of jobs too. It goes over the class's pod.
	// +optional
	Pod *Pod `json:"pod,omitempty"`

	// service adjusts the Service.
	// +optional
	Service *Service `json:"service,omitempty"`

	// expose makes the app reachable from outside: with an Ingress, or with an HTTPRoute if the class
	// names a Gateway.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Expose []Expose `json:"expose,omitempty"`

	// allowFrom limits who may connect, with a NetworkPolicy. The app's own pods, and what the class
	// always allows, stay allowed. An empty list allows only those; without the field, all may connect.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	AllowFrom []Peer `json:"allowFrom,omitzero"`

	// allowTo limits where the pods may connect to, those of jobs and migrations too, with a NetworkPolicy. DNS, the
	// app's own pods and what the class always allows stay open. An empty list allows only those.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	AllowTo []Destination `json:"allowTo,omitzero"`

	// metrics has Prometheus scrape the pods: by annotations, or by a PodMonitor if the class asks for that.
	// +optional
	Metrics *Metrics `json:"metrics,omitempty"`

	// serviceAccount sets the pods' identity. The default is an account of their own, with no token mounted.
	// +optional
	ServiceAccount *ServiceAccount `json:"serviceAccount,omitempty"`

	// security sets how the pods are confined.
	// +optional
	Security *Security `json:"security,omitempty"`

	// rollout says how pods are replaced. By default new ones become ready before old ones stop.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// beforeRollout is a migration: one Job for each new image. The pods change only after it succeeds.
	// +optional
	BeforeRollout *BeforeRollout `json:"beforeRollout,omitempty"`

	// jobs are CronJobs with the app's image, environment and identity. They get no traffic.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	Jobs []Job `json:"jobs,omitempty"`

	// shutdown says how a pod stops.
	// +optional
	Shutdown *Shutdown `json:"shutdown,omitempty"`

	// ignoreChangesTo lists ConfigMaps and Secrets whose changes start no rollout.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	IgnoreChangesTo []ConfigSource `json:"ignoreChangesTo,omitempty"`

	// disruption limits how many pods a node drain may take at once. It has no effect on several
	// pods with a ReadWriteOnce claim, which can leave their node only together.
	// +optional
	Disruption *Disruption `json:"disruption,omitempty"`

	// existing holds what an imported app must keep. It cannot change.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="existing cannot change: delete the app with --cascade=orphan and make it again"
	Existing *Existing `json:"existing,omitempty"`

	// className names the AppClass. The default is the one in the namespace's label settle.dev/class, or else
	// the class marked as default, or else built-in values.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	ClassName string `json:"className,omitempty"`

	// podTemplate is the way out: a strategic merge patch on the pod template, for what has no
	// field. The main container is named app. The class can forbid it.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate *runtime.RawExtension `json:"podTemplate,omitempty"`
}

// MyAppStatus is the state of a service.
type MyAppStatus struct {
	// conditions holds Ready, which means that this generation has rolled out, and, only while they
	// are true, Reconciling, Stalled, Paused, AtRisk and ChangesDeferred. AtRisk names something that does the running
	// pods no harm yet, such as a deleted Secret. ChangesDeferred names the children that wait for the new pods.
	// JobsHealthy is there once a job has run, and is false while the last run of any job has failed.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation that this status describes. It is 0 until the operator has seen the object.
	// +optional
	// +default=0
	// +kubebuilder:validation:Minimum=0
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// replicas is the number of pods, old and new.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// readyReplicas is how many of those are ready.
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`

	// updatedReplicas is how many of those have the newest template.
	// +optional
	UpdatedReplicas *int32 `json:"updatedReplicas,omitempty"`

	// selector is the label selector of the pods, as kubectl and autoscalers take it.
	// +optional
	// +kubebuilder:validation:MinLength=1
	Selector string `json:"selector,omitempty"`

	// image is the image that was last rolled out in full.
	// +optional
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image,omitempty"`

	// revision is the number of the revision that the Deployment has.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Revision int64 `json:"revision,omitempty"`

	// stableRevision is the number of the revision that was last rolled out in full.
	// +optional
	// +kubebuilder:validation:Minimum=1
	StableRevision int64 `json:"stableRevision,omitempty"`

	// rollout is there only during a canary or a rollback, and after a canary that has failed.
	// +optional
	Rollout RolloutStatus `json:"rollout,omitzero"`

	// failure is there if the rollout of the Deployment's revision has failed, until that recovers or is replaced.
	// +optional
	Failure Failure `json:"failure,omitzero"`

	// migratedImage is the last image that got past beforeRollout.
	// +optional
	// +kubebuilder:validation:MinLength=1
	MigratedImage string `json:"migratedImage,omitempty"`

	// url is where the app answers: its first exposed host, or else its Service.
	// +optional
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url,omitempty"`

	// classRevision is the revision of its class's settings that the app uses, or "builtin".
	// +optional
	// +kubebuilder:validation:MinLength=1
	ClassRevision string `json:"classRevision,omitempty"`

	// hosts are the hosts, each with its path, that the app's routes have.
	// +optional
	// +listType=set
	Hosts []string `json:"hosts,omitempty"`

	// jobs shows how the last run of each job has ended.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	Jobs []JobStatus `json:"jobs,omitempty"`
}

// MyAppList is a list of MyApp objects.
//
// +kubebuilder:object:root=true
type MyAppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []MyApp `json:"items"`
}
