package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// SchemeGroupVersion is the group and version of this package's kinds.
	SchemeGroupVersion = schema.GroupVersion{Group: "databases.spotahome.com", Version: "v1"}

	// AddToScheme registers this package's kinds.
	AddToScheme = func(scheme *runtime.Scheme) error {
		scheme.AddKnownTypes(SchemeGroupVersion, &RedisFailover{}, &RedisFailoverList{})
		metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
		return nil
	}
)

// Resource qualifies a resource name with this group. The generated listers call it.
func Resource(resource string) schema.GroupResource {
	return SchemeGroupVersion.WithResource(resource).GroupResource()
}
