package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Database is a PostgreSQL server with one database, behind a connection pooler.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DatabaseSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status Status `json:"status,omitzero"`
}

// DatabaseSpec is what is wanted of a Database.
type DatabaseSpec struct {
	// name is the name of the database. It cannot change, since the database is created once.
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9_]{0,62}$`
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the name cannot change"
	Name string `json:"name"`
	// image is PostgreSQL's.
	// +optional
	// +kubebuilder:default="postgres:17"
	Image string `json:"image,omitempty"`
	// poolers is the number of the pooler's pods.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	Poolers int32 `json:"poolers,omitempty"`
}

// DatabaseList is a list of Databases.
//
// +kubebuilder:object:root=true
type DatabaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Database `json:"items"`
}
