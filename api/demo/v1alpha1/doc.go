// Package v1alpha1 holds PodSet, which keeps a number of pods running.
//
// +kubebuilder:object:generate=true
// +groupName=demo.k8s.io
// +groupGoName=Demo
package v1alpha1
