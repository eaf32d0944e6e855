package v1

import corev1 "k8s.io/api/core/v1"

// SecurityProfile is a set of security settings.
//
// +kubebuilder:validation:Enum=Restricted;Unset
type SecurityProfile string

const (
	// SecurityRestricted makes pods that pass the restricted Pod Security level.
	SecurityRestricted SecurityProfile = "Restricted"
	// SecurityUnset sets nothing, so that the image runs as it was built.
	SecurityUnset SecurityProfile = "Unset"
)

// Security sets how pods are confined. Each field goes over the profile.
type Security struct {
	// profile is Restricted (the default), which passes that Pod Security level, or Unset, which sets
	// nothing and which a class can forbid.
	// +optional
	Profile SecurityProfile `json:"profile,omitempty"`

	// runAsUser is the user ID. Under Restricted the default is 65532.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RunAsUser *int64 `json:"runAsUser,omitempty"`

	// runAsGroup is the group ID. Under Restricted the default is the user ID.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RunAsGroup *int64 `json:"runAsGroup,omitempty"`

	// fsGroup is the group that owns the volumes. Under Restricted the default is the user ID.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	FSGroup *int64 `json:"fsGroup,omitempty"`

	// fsGroupChangePolicy is Always (the default) or OnRootMismatch, as in a pod.
	// +optional
	// +kubebuilder:validation:Enum=Always;OnRootMismatch
	FSGroupChangePolicy corev1.PodFSGroupChangePolicy `json:"fsGroupChangePolicy,omitempty"`

	// assignIDs set to false keeps Restricted from choosing a user or a group, for clusters that
	// choose them, as OpenShift does. The default is true.
	// +optional
	AssignIDs *bool `json:"assignIDs,omitempty"`

	// runAsNonRoot keeps a container from starting as root, as in a pod. Under Restricted the default is true.
	// +optional
	RunAsNonRoot *bool `json:"runAsNonRoot,omitempty"`

	// seccompProfile is as in a pod. Under Restricted the default is RuntimeDefault.
	// +optional
	SeccompProfile *corev1.SeccompProfile `json:"seccompProfile,omitempty"`

	// readOnlyRootFilesystem lets the main container write only to its mounts.
	// +optional
	ReadOnlyRootFilesystem *bool `json:"readOnlyRootFilesystem,omitempty"`

	// allowPrivilegeEscalation is for the main container, as in a container. Under Restricted the default is false.
	// +optional
	AllowPrivilegeEscalation *bool `json:"allowPrivilegeEscalation,omitempty"`

	// capabilities are for the main container, as in a container. Under Restricted, the default of drop is ALL.
	// +optional
	Capabilities *corev1.Capabilities `json:"capabilities,omitempty"`
}

// ContainerSecurity sets how a sidecar or an init container is confined. Each field is as in a
// container, and goes over the app's profile, user and group.
type ContainerSecurity struct {
	// runAsUser is the user ID.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RunAsUser *int64 `json:"runAsUser,omitempty"`

	// runAsGroup is the group ID.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RunAsGroup *int64 `json:"runAsGroup,omitempty"`

	// runAsNonRoot keeps the container from starting as root.
	// +optional
	RunAsNonRoot *bool `json:"runAsNonRoot,omitempty"`

	// seccompProfile limits the system calls.
	// +optional
	SeccompProfile *corev1.SeccompProfile `json:"seccompProfile,omitempty"`

	// readOnlyRootFilesystem lets the container write only to its mounts.
	// +optional
	ReadOnlyRootFilesystem *bool `json:"readOnlyRootFilesystem,omitempty"`

	// allowPrivilegeEscalation lets a process gain more privileges than its parent.
	// +optional
	AllowPrivilegeEscalation *bool `json:"allowPrivilegeEscalation,omitempty"`

	// capabilities are the Linux capabilities to add and to drop.
	// +optional
	Capabilities *corev1.Capabilities `json:"capabilities,omitempty"`
}
