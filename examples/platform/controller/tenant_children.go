package controller

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"

	platformv1 "example.com/platform/api/v1"
)

func namespace(name string) *coreac.NamespaceApplyConfiguration {
	return coreac.Namespace(name).WithLabels(map[string]string{"pod-security.kubernetes.io/enforce": "baseline"})
}

// quota returns nil if the tenant has none.
func quota(tenant *platformv1.Tenant, namespace string) *coreac.ResourceQuotaApplyConfiguration {
	if len(tenant.Spec.Quota) == 0 {
		return nil
	}
	return coreac.ResourceQuota("tenant", namespace).WithSpec(coreac.ResourceQuotaSpec().WithHard(tenant.Spec.Quota))
}

func copies(originals []*corev1.ConfigMap, namespace string) (copied []*corev1.ConfigMap) {
	for _, c := range originals {
		copied = append(copied, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.Name}, Data: c.Data, BinaryData: c.BinaryData})
	}
	return copied
}
