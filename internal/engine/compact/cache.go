package compact

import (
	"context"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// CacheOptions returns the options of such a cache, which holds only labelled objects of the given kinds.
func CacheOptions(children ...client.Object) cache.Options {
	return cache.Options{
		DefaultTransform: trim,
		// ByObject cannot do this: it would filter the metadata of the kind too, and needs every CRD at start.
		NewInformer: func(lw toolscache.ListerWatcher, obj runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			if slices.ContainsFunc(children, func(child client.Object) bool {
				return SameKind(child, obj) || IsAnyKind(child) && reflect.TypeOf(obj) == reflect.TypeOf(child)
			}) {
				lw = onlyChildren(toolscache.ToListerWatcherWithContext(lw))
			}
			informer := toolscache.NewSharedIndexInformer(lw, obj, resync, indexers)
			if packable(obj) {
				return packingInformer{informer}
			}
			return informer
		},
	}
}

// IsAnyKind reports whether obj is an unstructured object with no kind, which stands for all that are cached as unstructured.
func IsAnyKind(obj runtime.Object) bool {
	u, ok := obj.(*unstructured.Unstructured)
	return ok && u.Object == nil
}

// SameKind reports whether two objects are of one kind and one Go type.
func SameKind(a, b runtime.Object) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch a.(type) {
	case *unstructured.Unstructured, *metav1.PartialObjectMetadata:
		return a.GetObjectKind().GroupVersionKind() == b.GetObjectKind().GroupVersionKind()
	}
	return true
}

func onlyChildren(lw toolscache.ListerWatcherWithContext) toolscache.ListerWatcher {
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			o.LabelSelector = ssa.ControllerLabel
			return lw.ListWithContext(ctx, o)
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
			o.LabelSelector = ssa.ControllerLabel
			return lw.WatchWithContext(ctx, o)
		},
	}
}

func trim(in any) (any, error) {
	obj, ok := in.(client.Object)
	if !ok {
		return in, nil
	}
	if obj.GetManagedFields() != nil {
		obj.SetManagedFields(nil)
	}
	if _, partial := obj.(*metav1.PartialObjectMetadata); partial {
		// kubectl's last-applied annotation holds a Secret's data.
		obj.SetAnnotations(nil)
	} else if obj.GetLabels()[ssa.ControllerLabel] != "" {
		delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	return in, nil
}
