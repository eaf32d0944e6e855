package importer

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// neighbours are the kinds that can belong to a Deployment, or share its labels or its account.
var neighbours = [][2]string{
	{"apps/v1", "Deployment"}, {"apps/v1", "StatefulSet"}, {"apps/v1", "DaemonSet"}, {"batch/v1", "CronJob"},
	{"v1", "ServiceAccount"}, {"v1", "Service"}, {"autoscaling/v2", "HorizontalPodAutoscaler"},
	{"policy/v1", "PodDisruptionBudget"}, {"networking.k8s.io/v1", "Ingress"}, {"apps.settle.dev/v1", "AppClass"},
}

// FromCluster imports the named Deployments. What belongs to them and cannot
// join the app passes through. ConfigMaps, Secrets and claims are not read.
func FromCluster(ctx context.Context, c client.Client, namespace string, names []string) (*Result, error) {
	// ScaledObjects come first, so that a note names one and not the autoscaler that it makes.
	objects, notes, err := listIfAllowed(ctx, c, scaledObjectKind, namespace)
	if err != nil {
		return nil, err
	}
	for _, kind := range neighbours {
		found, err := list(ctx, c, schema.FromAPIVersionAndKind(kind[0], kind[1]), namespace)
		if kind[1] == "AppClass" && (meta.IsNoMatchError(err) || apierrors.IsForbidden(err)) {
			continue
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	inv, err := newInventory(objects, namespace)
	if err != nil {
		return nil, err
	}
	inv.notes = notes
	if err := inv.addLiveMonitors(ctx, c, []string{namespace}); err != nil {
		return nil, err
	}

	wanted := sets.New[*item]()
	var used []mark
	for _, name := range names {
		it := inv.find("Deployment.apps", namespace, name)
		if it == nil {
			return nil, fmt.Errorf("there is no Deployment %s in namespace %s", name, namespace)
		}
		if owner := metav1.GetControllerOf(it); owner != nil {
			return nil, fmt.Errorf("Deployment %s is controlled by %s %s, so no app can take it over", name, owner.Kind, owner.Name)
		}
		wanted.Insert(inv.relatedTo(it)...)
		pod := &it.typed.(*appsv1.Deployment).Spec.Template.Spec
		for _, source := range render.Sources(pod) {
			used = append(used, mark{kind: corev1.SchemeGroupVersion.WithKind(source.Kind), key: client.ObjectKey{Namespace: namespace, Name: source.Name}})
		}
		for _, claim := range render.Claims(pod) {
			used = append(used, mark{kind: corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), key: client.ObjectKey{Namespace: namespace, Name: claim}})
		}
	}
	result := inv.convert(wanted.Has)
	for _, m := range used {
		result.Notes = append(result.Notes, fmt.Sprintf("%s %s is used but not printed: keep its manifest", m.kind.Kind, m.key.Name))
	}
	result.marks = append(result.marks, used...)
	return result, nil
}

// relatedTo returns a Deployment and what scales it, selects its pods, routes to them or names them.
func (inv *inventory) relatedTo(it *item) []*item {
	related := append([]*item{it}, inv.byTarget[name{namespace: it.namespace, name: it.GetName()}]...)
	account := it.typed.(*appsv1.Deployment).Spec.Template.Spec.ServiceAccountName
	var services []string
	for _, other := range inv.items { // Services are listed before Ingresses.
		belongs := false
		switch obj := other.typed.(type) {
		case *corev1.ServiceAccount:
			belongs = obj.Name == account && account != "default"
		case *corev1.Service:
			if belongs = len(obj.Spec.Selector) > 0 && selects(&metav1.LabelSelector{MatchLabels: obj.Spec.Selector}, it.podLabels); belongs {
				services = append(services, obj.Name)
			}
		case *policyv1.PodDisruptionBudget:
			belongs = selects(obj.Spec.Selector, it.podLabels)
		case *networkingv1.Ingress:
			for _, rule := range obj.Spec.Rules {
				for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
					belongs = belongs || path.Backend.Service != nil && slices.Contains(services, path.Backend.Service.Name)
				}
			}
		}
		if belongs {
			related = append(related, other)
		}
	}
	return related
}
