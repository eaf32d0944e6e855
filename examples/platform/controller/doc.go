// Package controller holds four controllers, each in the file of its kind's name. The files
// that end in _children.go render the children, and are pure functions of the parent.
package controller

// Each of them writes annotations or a finalizer on its parent, and so needs the right to patch that.
//
// +kubebuilder:rbac:groups=platform.example.com,resources=tenants;databases;buckets;bundles,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=platform.example.com,resources=tenants/status;databases/status;buckets/status;bundles/status,verbs=patch
// +kubebuilder:rbac:groups=platform.example.com,resources=databases/finalizers;bundles/finalizers,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
