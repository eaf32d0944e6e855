package v1

import (
	corev1 "k8s.io/api/core/v1"
)

// RedisSettings describes the master and its replicas.
type RedisSettings struct {
	PodSettings `json:",inline"`

	// port is where Redis listens. The default is 6379.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// customConfig holds lines of redis.conf, such as "maxmemory 1gb". They take effect with no
	// restart. A line that is removed holds until the pod restarts. Lines about addresses,
	// replication and the default user are refused, and so are those that can lose data.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=2048
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('[[:cntrl:]]')",message="must be one line, with no control characters: make each line an item"
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('(?i)^ *(port|bind|dir|replicaof|slaveof|include|requirepass|masterauth|user +default)( |$)')",message="the operator sets this itself: remove the line, and use spec.redis.port, spec.redis.storage, spec.auth or spec.bootstrapNode"
	CustomConfig []string `json:"customConfig,omitempty"`

	// customCommandRenames renames or disables commands. The operator and Sentinel use the new names.
	// Renames with which replicas would lose writes are refused: set those of write commands when you create the object.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	CustomCommandRenames []RedisCommandRename `json:"customCommandRenames,omitempty"`

	// shutdownConfigMap names a ConfigMap whose key shutdown.sh runs before Redis is stopped,
	// after the master's role has moved to another pod.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ShutdownConfigMap string `json:"shutdownConfigMap,omitempty"`

	// terminationGracePeriod is how many seconds a pod has to hand over and save. The default is 30.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriod int64 `json:"terminationGracePeriod,omitempty"`

	// storage says where the data is kept. The default is an emptyDir.
	// +optional
	Storage RedisStorage `json:"storage,omitzero"`
}

// RedisCommandRename gives a command another name.
//
// +kubebuilder:validation:XValidation:rule="!(self.from.lowerAscii() in ['auth', 'ping', 'info', 'publish', 'subscribe'])",message="Sentinel and the probes need AUTH, PING, INFO, PUBLISH and SUBSCRIBE under one name on all pods at all times: remove this item"
// +kubebuilder:validation:XValidation:rule="has(self.to) && self.to.size() > 0 || !(self.from.lowerAscii() in ['config', 'slaveof', 'client', 'multi', 'exec'])",message="a failover needs CONFIG, SLAVEOF, CLIENT, MULTI and EXEC: instead of disabling them, give the first three names that are hard to guess, and leave MULTI and EXEC as they are"
type RedisCommandRename struct {
	// from is the command's usual name.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[-._A-Za-z0-9]+$`
	From string `json:"from,omitempty"`

	// to is its new name. An empty one disables the command.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[!-~]*$`
	To string `json:"to,omitempty"`
}

// RedisStorage is the volume at /data.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.emptyDir) && has(self.persistentVolumeClaim))",message="set emptyDir or persistentVolumeClaim, not both"
// +kubebuilder:validation:XValidation:rule="!self.?keepAfterDeletion.orValue(false) || has(self.persistentVolumeClaim)",message="keepAfterDeletion keeps claims: set persistentVolumeClaim too"
type RedisStorage struct {
	// emptyDir keeps each pod's data for as long as that pod exists.
	// +optional
	EmptyDir *corev1.EmptyDirVolumeSource `json:"emptyDir,omitempty"`

	// persistentVolumeClaim gives each pod a claim. Later, only its labels and annotations
	// can change, and its size can grow.
	// +optional
	PersistentVolumeClaim *ClaimTemplate `json:"persistentVolumeClaim,omitempty"`

	// keepAfterDeletion leaves the claims when this object is deleted. A new one of the
	// same name uses them again. The value at the time of the deletion counts, even if the spec is invalid then.
	// +optional
	KeepAfterDeletion bool `json:"keepAfterDeletion,omitempty"`
}

// ClaimTemplate describes the claim of each Redis pod.
type ClaimTemplate struct {
	// apiVersion may be left out.
	// +optional
	// +kubebuilder:validation:Enum=v1
	APIVersion string `json:"apiVersion,omitempty"`

	// kind may be left out.
	// +optional
	// +kubebuilder:validation:Enum=PersistentVolumeClaim
	Kind string `json:"kind,omitempty"`

	// metadata names and labels the claims.
	// +optional
	Metadata ClaimMetadata `json:"metadata,omitzero"`

	// spec is that of each claim.
	// +required
	Spec corev1.PersistentVolumeClaimSpec `json:"spec"`
}

// ClaimMetadata is the part of a claim's metadata that can be chosen.
type ClaimMetadata struct {
	// name comes before the pod's name in that of its claim. The default is redis-data.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`

	// labels are put on the claims.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on the claims.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// SentinelSettings describes the Sentinels.
type SentinelSettings struct {
	PodSettings `json:",inline"`

	// customConfig holds options of SENTINEL SET, which take effect with no restart. The
	// defaults are "down-after-milliseconds 5000" and "failover-timeout 10000".
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=2048
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('[[:cntrl:]]')",message="must be one line, with no control characters: make each line an item"
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('(?i)^ *(auth-pass|auth-user|rename-command)( |$)')",message="the operator sets this itself: remove the line, and use spec.auth or spec.redis.customCommandRenames"
	CustomConfig []string `json:"customConfig,omitempty"`

	// configCopy describes the init container that gives Sentinel a file that it can write.
	// +optional
	ConfigCopy SentinelConfigCopy `json:"configCopy,omitzero"`
}

// SentinelConfigCopy describes Sentinel's init container.
type SentinelConfigCopy struct {
	// containerSecurityContext is completed like that of the main container.
	// +optional
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitempty"`
}
