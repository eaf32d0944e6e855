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
	selector := func(key, value string) *metav1.LabelSelector {
		if value == "" {
			return nil
		}
		return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
	}
	// With the app itself the list is never empty, which would allow everyone.
	var from []networkingv1.NetworkPolicyPeer
	for _, peer := range slices.Concat(a.Spec.AllowFrom, []v1.Peer{{App: a.Name}}) {
		from = append(from, networkingv1.NetworkPolicyPeer{
			PodSelector: selector(AppLabel, peer.App), NamespaceSelector: selector(corev1.LabelMetadataName, peer.Namespace),
		})
	}
	return &networkingv1.NetworkPolicy{ObjectMeta: a.meta(a.Name), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: *a.Selector,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: append(from, a.settings.AlwaysAllowFrom...)}},
	}}
}
