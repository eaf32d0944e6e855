// Package v1 holds Tenant, Database, Bucket and Bundle.
//
// +kubebuilder:object:generate=true
// +groupName=platform.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Status has the two fields that the library needs.
type Status struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +kubebuilder:default=0
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "platform.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Tenant{}, &TenantList{}, &Database{}, &DatabaseList{}, &Bucket{}, &BucketList{}, &Bundle{}, &BundleList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}
