package importer

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
)

var (
	deploymentKind = schema.FromAPIVersionAndKind("apps/v1", "Deployment")
	serviceKind    = schema.FromAPIVersionAndKind("v1", "Service")
	autoscalerKind = schema.FromAPIVersionAndKind("autoscaling/v2", "HorizontalPodAutoscaler")
	// While a ScaledObject is paused it has no HorizontalPodAutoscaler, so nothing else shows that it exists.
	scaledObjectKind = schema.FromAPIVersionAndKind("keda.sh/v1alpha1", "ScaledObject")
	monitorKind      = schema.FromAPIVersionAndKind("monitoring.coreos.com/v1", "ServiceMonitor")
)

// FromRunningFiles is [FromFiles] for objects that run in a cluster. It also heeds
// what the files do not say: the number of pods, and the autoscalers and monitors that are there.
func FromRunningFiles(ctx context.Context, c client.Client, objects []manifest.Object, namespace string) (*Result, error) {
	inv, err := filesInventory(objects, namespace)
	if err != nil {
		return nil, err
	}
	var namespaces []string
	for _, it := range inv.items {
		if _, ok := it.typed.(*appsv1.Deployment); ok && !slices.Contains(namespaces, it.namespace) {
			namespaces = append(namespaces, it.namespace)
		}
	}
	for _, namespace := range namespaces {
		for _, kind := range []schema.GroupVersionKind{deploymentKind, serviceKind, scaledObjectKind, autoscalerKind} {
			if err := inv.addLive(listIfAllowed(ctx, c, kind, namespace)); err != nil {
				return nil, err
			}
		}
	}
	if err := inv.addLiveMonitors(ctx, c, namespaces); err != nil {
		return nil, err
	}
	return inv.convert(func(*item) bool { return true }), nil
}

// addLive makes the objects of a list known, and passes its error on. They are never part of the result.
func (inv *inventory) addLive(objects []manifest.Object, notes []string, err error) error {
	inv.notes = append(inv.notes, notes...)
	for _, o := range objects {
		it := &item{Object: o, namespace: o.GetNamespace()}
		id := name{o.GroupVersionKind().GroupKind().String(), it.namespace, o.GetName()}
		inv.live[id] = it
		if owner := metav1.GetControllerOf(o); inv.byName[id] == nil && (owner == nil || owner.Kind != "MyApp") {
			inv.indexReferences(it)
		}
	}
	return err
}

// addLiveMonitors looks in all namespaces if it may, since monitors are often kept beside Prometheus.
func (inv *inventory) addLiveMonitors(ctx context.Context, c client.Client, namespaces []string) error {
	found, err := list(ctx, c, monitorKind, metav1.NamespaceAll)
	if err == nil || meta.IsNoMatchError(err) {
		return inv.addLive(found, nil, nil)
	}
	for _, namespace := range namespaces {
		if err := inv.addLive(listIfAllowed(ctx, c, monitorKind, namespace)); err != nil {
			return err
		}
	}
	return nil
}

func list(ctx context.Context, c client.Client, kind schema.GroupVersionKind, namespace string) ([]manifest.Object, error) {
	found, err := kube.List(ctx, c, kind, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing %ss: %w", kind.Kind, err)
	}
	var objects []manifest.Object
	for _, obj := range found {
		objects = append(objects, manifest.Object{Unstructured: obj, File: "the cluster"})
	}
	return objects, nil
}

// listIfAllowed finds nothing of a kind that the cluster lacks, and gives a note for one that the user may not list.
func listIfAllowed(ctx context.Context, c client.Client, kind schema.GroupVersionKind, namespace string) (objects []manifest.Object, notes []string, err error) {
	switch objects, err = list(ctx, c, kind, namespace); {
	case meta.IsNoMatchError(err):
		return nil, nil, nil
	case apierrors.IsForbidden(err):
		return nil, []string{fmt.Sprintf("you may not list %ss in namespace %s, so the apps take no account of them: check those yourself before you apply", kind.Kind, namespace)}, nil
	}
	return objects, nil, err
}
