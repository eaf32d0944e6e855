package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Tenant gives a team a namespace for each of its environments.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Tenant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TenantSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status Status `json:"status,omitzero"`
}

// TenantSpec is what is wanted of a Tenant.
type TenantSpec struct {
	// environments each get the namespace TENANT-ENVIRONMENT. To remove one deletes its namespace, with all that is in it.
	// +listType=set
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]{1,20}$`
	Environments []string `json:"environments"`
	// quota is the limit of each namespace.
	// +optional
	Quota corev1.ResourceList `json:"quota,omitempty"`
}

// TenantList is a list of Tenants.
//
// +kubebuilder:object:root=true
type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tenant `json:"items"`
}
