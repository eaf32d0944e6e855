package importer

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/manifest"
)

// item is one object of the input.
type item struct {
	manifest.Object
	namespace string
	typed     client.Object     // for the kinds that can become part of an app
	podLabels map[string]string // for workloads whose pods keep running
	app       string            // the app that replaces it, if any
}

func (it *item) String() string { return it.GetKind() + " " + it.GetName() }

// decode refuses a misspelt field, which decoding would drop.
func (it *item) decode(schemas *manifest.Schemas) error {
	gvk := it.GroupVersionKind()
	obj, err := offline.Scheme.New(gvk)
	if err != nil && gvk.GroupVersion() == appsv1.SchemeGroupVersion {
		return it.Errorf("kind", "there is no %s in %s: check the spelling, as in Deployment", gvk.Kind, gvk.GroupVersion())
	}
	switch obj.(type) {
	case *appsv1.Deployment, *corev1.Service, *corev1.ServiceAccount, *policyv1.PodDisruptionBudget, *networkingv1.Ingress,
		*autoscalingv2.HorizontalPodAutoscaler, *autoscalingv1.HorizontalPodAutoscaler:
	default:
		return nil
	}
	if err := schemas.Check(it.Object); err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(it.Desired().Object, obj); err != nil {
		return it.Errorf("", "%v", err)
	}
	it.typed = obj.(client.Object)
	return nil
}

func (it *item) text(path ...string) string {
	s, _, _ := unstructured.NestedString(it.Unstructured.Object, path...)
	return s
}

// indexReferences indexes an object that scales a Deployment or selects Services.
func (inv *inventory) indexReferences(it *item) {
	if target := it.text("spec", "scaleTargetRef", "name"); target != "" && cmp.Or(it.text("spec", "scaleTargetRef", "kind"), "Deployment") == "Deployment" {
		id := name{namespace: it.namespace, name: target}
		inv.byTarget[id] = append(inv.byTarget[id], it)
	}
	if it.GetKind() == monitorKind.Kind {
		inv.monitors = append(inv.monitors, it)
	}
}

func (inv *inventory) index(it *item) {
	inv.indexReferences(it)
	if _, isBudget := it.typed.(*policyv1.PodDisruptionBudget); isBudget {
		inv.budgets[it.namespace] = append(inv.budgets[it.namespace], it)
	}
	if metav1.GetControllerOf(it) != nil && (it.GetKind() == "ReplicaSet" || it.GetKind() == "Pod" || it.GetKind() == "Job") {
		return // Its controller is indexed instead.
	}
	for _, pod := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		if account := cmp.Or(it.text(append(pod, "serviceAccountName")...), it.text(append(pod, "serviceAccount")...)); account != "" {
			inv.byAccount[name{namespace: it.namespace, name: account}]++
		}
	}

	var indexed map[string]string
	if service, ok := it.typed.(*corev1.Service); ok {
		indexed = service.Spec.Selector
	} else if it.GetKind() != "Job" {
		it.podLabels, _, _ = unstructured.NestedStringMap(it.Unstructured.Object, "spec", "template", "metadata", "labels")
		indexed = it.podLabels
	}
	for key, value := range indexed {
		inv.byLabel[label{it.namespace, key, value}] = append(inv.byLabel[label{it.namespace, key, value}], it)
	}
}

// near returns candidates from the label index: all workloads and Services that have these labels, and maybe more.
func (inv *inventory) near(namespace string, all map[string]string) []*item {
	if len(all) == 0 {
		return slices.DeleteFunc(slices.Clone(inv.items), func(it *item) bool { return it.namespace != namespace })
	}
	var fewest []*item
	for i, key := range slices.Sorted(maps.Keys(all)) {
		if items := inv.byLabel[label{namespace, key, all[key]}]; i == 0 || len(items) < len(fewest) {
			fewest = items
		}
	}
	return fewest
}

func selects(selector *metav1.LabelSelector, podLabels map[string]string) bool {
	return podLabels != nil && render.Selects(selector, podLabels)
}
