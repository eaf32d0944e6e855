package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RedisFailover runs Redis with one master, replicas and Sentinel.
// Whoever may create one can run pods in its namespace.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=settle,shortName=rf
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 48 && !self.metadata.name.contains('.')",message="metadata.name becomes part of the names of Services and pods: use at most 48 characters, and no dot"
// +kubebuilder:printcolumn:name="Master",type=string,JSONPath=`.status.master`
// +kubebuilder:printcolumn:name="Redis",type=integer,JSONPath=`.status.readyRedis`
// +kubebuilder:printcolumn:name="Sentinels",type=integer,JSONPath=`.status.readySentinels`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RedisFailover struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the group. Without it there are three Redis and three Sentinels.
	// +optional
	Spec RedisFailoverSpec `json:"spec,omitzero"`

	// status is what the controller last saw.
	// +optional
	// +default={"observedGeneration":0}
	Status RedisFailoverStatus `json:"status,omitzero"`
}

// RedisFailoverSpec describes the Redis and Sentinel pods.
type RedisFailoverSpec struct {
	// redis describes the master and its replicas.
	// +optional
	Redis RedisSettings `json:"redis,omitzero"`

	// sentinel describes the Sentinels, which elect a new master.
	// +optional
	Sentinel SentinelSettings `json:"sentinel,omitzero"`

	// auth gives Redis a password. Sentinel takes none.
	// +optional
	Auth AuthSettings `json:"auth,omitzero"`

	// labelWhitelist holds regular expressions. Only those of this object's labels whose key
	// matches one reach the children. By default all do. A change of the pods' labels replaces them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=512
	LabelWhitelist []string `json:"labelWhitelist,omitempty"`

	// bootstrapNode makes every Redis a replica of an outside master, whose data replaces
	// its own. Once the field is removed, the most advanced of them becomes the master.
	// +optional
	BootstrapNode *BootstrapSettings `json:"bootstrapNode,omitempty"`
}

// AuthSettings says where the password is.
type AuthSettings struct {
	// secretPath names a Secret in this namespace with the key "password".
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$`
	SecretPath string `json:"secretPath,omitempty"`

	// gracePeriodSeconds is how long the former password still works after a change, on
	// Redis 6.2 or later. The default is 300.
	// +optional
	// +kubebuilder:validation:Minimum=0
	GracePeriodSeconds *int32 `json:"gracePeriodSeconds,omitempty"`
}

// BootstrapSettings names an outside master. It must take the same password.
//
// +kubebuilder:validation:XValidation:rule="!self.?allowSentinels.orValue(false) || isIP(self.host)",message="Sentinel monitors addresses: with allowSentinels, make host an IP address"
type BootstrapSettings struct {
	// host is the master's name or IP address.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-.:_A-Za-z0-9]+$`
	Host string `json:"host,omitempty"`

	// port is the master's port, as a string. The default is "6379".
	// +optional
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:XValidation:rule="self.matches('^[1-9][0-9]*$') && int(self) <= 65535",message="must be a number from 1 to 65535, in quotes"
	Port string `json:"port,omitempty"`

	// allowSentinels runs the Sentinels meanwhile, monitoring the outside master.
	// +optional
	AllowSentinels bool `json:"allowSentinels,omitempty"`
}

// RedisFailoverStatus is the state of the group.
//
// +kubebuilder:validation:MinProperties=1
type RedisFailoverStatus struct {
	// conditions holds Ready, Available (there is a master) and, only while they are
	// true, Reconciling, Stalled, Paused and AtRisk (the group works, but falls short of a guarantee).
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

	// master is the pod that is the master or, while Available is false, that last was.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Master string `json:"master,omitempty"`

	// readyRedis counts the master and the replicas that are in sync with it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ReadyRedis *int32 `json:"readyRedis,omitempty"`

	// readySentinels counts the Sentinels that monitor the master.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ReadySentinels *int32 `json:"readySentinels,omitempty"`
}

// RedisFailoverList is a list of RedisFailover objects.
//
// +kubebuilder:object:root=true
type RedisFailoverList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RedisFailover `json:"items"`
}
