package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Bundle applies the manifests in a ConfigMap.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Bundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BundleSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status Status `json:"status,omitzero"`
}

// BundleSpec is what is wanted of a Bundle.
type BundleSpec struct {
	// configMap names the ConfigMap. Each of its values is YAML or JSON, with any number of objects.
	// +kubebuilder:validation:MinLength=1
	ConfigMap string `json:"configMap"`
}

// BundleList is a list of Bundles.
//
// +kubebuilder:object:root=true
type BundleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Bundle `json:"items"`
}
