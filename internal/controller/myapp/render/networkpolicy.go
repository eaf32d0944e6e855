package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

func (a *App) networkPolicy() *networkingv1.NetworkPolicy {
	if a.Spec.AllowFrom == nil {
		return nil
	}
	// With the app itself the list is never empty, which would allow everyone.
	var from []networkingv1.NetworkPolicyPeer
	for _, peer := range slices.Concat(a.Spec.AllowFrom, []v1.Peer{{App: a.Name}}) {
		from = append(from, podsOf(peer.App, peer.Namespace))
	}
	return &networkingv1.NetworkPolicy{ObjectMeta: a.meta(a.Name), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: *a.Selector,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: append(from, a.settings.AlwaysAllowFrom...)}},
	}}
}

// podsOf selects the pods of an app, of a namespace, or of an app in a namespace.
func podsOf(app, namespace string) networkingv1.NetworkPolicyPeer {
	selector := func(key, value string) *metav1.LabelSelector {
		if value == "" {
			return nil
		}
		return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
	}
	return networkingv1.NetworkPolicyPeer{PodSelector: selector(AppLabel, app), NamespaceSelector: selector(corev1.LabelMetadataName, namespace)}
}
