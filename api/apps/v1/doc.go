// Package v1 holds MyApp, a service in a few lines, and AppClass, the platform
// team's settings and rules for such services.
//
// +kubebuilder:object:generate=true
// +groupName=apps.settle.dev
// +groupGoName=Apps
package v1
