package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Bucket is a bucket in a service outside the cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Bucket struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BucketSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status BucketStatus `json:"status,omitzero"`
}

// BucketSpec is what is wanted of a Bucket.
type BucketSpec struct {
	// credentials names a Secret whose key "token" opens an account of the service. It cannot change, since a bucket cannot move.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the credentials cannot change"
	Credentials string `json:"credentials"`
	// versioned keeps the earlier versions of each file.
	// +optional
	Versioned bool `json:"versioned,omitempty"`
	// policy says what may be done to the bucket.
	// +optional
	// +kubebuilder:validation:Enum=Manage;Adopt;Observe;Orphan
	Policy string `json:"policy,omitempty"`
}

// BucketStatus adds the bucket's ID.
type BucketStatus struct {
	Status `json:",inline"`
	// id is what the service has assigned.
	ID string `json:"id,omitempty"`
}

// BucketList is a list of Buckets.
//
// +kubebuilder:object:root=true
type BucketList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Bucket `json:"items"`
}
