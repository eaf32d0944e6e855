package tree

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
)

const noEndpoints = "NoEndpoints"

// backends returns the pods that a Service selects or, if there are none, the workloads whose pods it would.
// If they give the Service no endpoints, that becomes its verdict. For any other node it returns nothing.
func (b *Builder) backends(ctx context.Context, n *Node) []*unstructured.Unstructured {
	var service corev1.Service
	if n.APIVersion != "v1" || n.Kind != "Service" || n.State == health.Terminating ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(n.source.Object, &service) != nil ||
		len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	lacks := func(state health.State, format string, args ...any) {
		n.Verdict = health.Verdict{State: state, Reason: noEndpoints, Message: fmt.Sprintf(format, args...)}
	}
	selector := labels.SelectorFromSet(service.Spec.Selector)
	found, ok := b.list(ctx, schema.GroupKind{Kind: "Pod"}, n.Namespace, selector.String())
	if !ok {
		return nil
	}
	var living []*unstructured.Unstructured
	var serving []corev1.Pod
	for _, u := range found {
		var pod corev1.Pod
		if runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &pod) != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
			continue
		}
		if living = append(living, u); serves(&service, &pod) {
			serving = append(serving, pod)
		}
	}

	switch {
	case len(living) == 0:
		workloads := b.workloadsFor(ctx, n.Namespace, selector)
		if len(workloads) == 0 {
			lacks(health.Failed, "no pod has the labels %s", selector)
		} else {
			lacks(health.Progressing, "%s/%s has no pods", workloads[0].GetKind(), workloads[0].GetName())
		}
		return workloads
	case len(serving) == 0:
		lacks(health.Progressing, "0 of the %d pods that it selects are ready", len(living))
	default:
		for _, port := range service.Spec.Ports {
			if port.TargetPort.Type == intstr.String && !slices.ContainsFunc(serving, func(pod corev1.Pod) bool { return hasPort(&pod, port) }) {
				lacks(health.Failed, "port %d leads to the %s port named %q, which no ready pod has", port.Port, port.Protocol, port.TargetPort.StrVal)
			}
		}
	}
	return living
}

func serves(service *corev1.Service, pod *corev1.Pod) bool {
	if service.Spec.PublishNotReadyAddresses {
		return pod.Status.PodIP != ""
	}
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func hasPort(pod *corev1.Pod, port corev1.ServicePort) bool {
	return slices.ContainsFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool {
			return p.Name == port.TargetPort.StrVal && p.Protocol == port.Protocol
		})
	})
}

func (b *Builder) workloadsFor(ctx context.Context, namespace string, selector labels.Selector) (matching []*unstructured.Unstructured) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		all, _ := b.list(ctx, schema.GroupKind{Group: "apps", Kind: kind}, namespace, "")
		for _, u := range all {
			if set, _, _ := unstructured.NestedStringMap(u.Object, "spec", "template", "metadata", "labels"); selector.Matches(labels.Set(set)) {
				matching = append(matching, u)
			}
		}
	}
	return matching
}

func (b *Builder) list(ctx context.Context, groupKind schema.GroupKind, namespace, selector string) (all []*unstructured.Unstructured, ok bool) {
	kind, served := b.Client.Kinds.Preferred(groupKind)
	if !served {
		return nil, false
	}
	err := b.Client.Each(ctx, kube.Query{Kind: kind, Namespace: namespace, Selector: selector, Depth: kube.Spec}, func(u *unstructured.Unstructured) {
		all = append(all, u)
	})
	if err != nil {
		b.warn("list "+kind.Resource, err)
	}
	return all, err == nil
}
