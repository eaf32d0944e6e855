// Package v1 holds Site, a static web site.
//
// +kubebuilder:object:generate=true
// +groupName=web.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Site serves the files of a ConfigMap.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Site struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SiteSpec `json:"spec"`
	// status has a default, so that Helm and Flux do not take a new Site for ready.
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status SiteStatus `json:"status,omitzero"`
}

// SiteSpec says what to serve.
type SiteSpec struct {
	// content names the ConfigMap.
	// +kubebuilder:validation:MinLength=1
	Content string `json:"content"`
}

// SiteStatus has the two fields that the library needs, and one of its own.
type SiteStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +kubebuilder:default=0
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// pages is the number of files.
	Pages int32 `json:"pages,omitempty"`
}

// SiteList is a list of Sites.
//
// +kubebuilder:object:root=true
type SiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Site `json:"items"`
}

// AddToScheme registers Site.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "web.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Site{}, &SiteList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}
