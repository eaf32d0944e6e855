package dev

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// balancerStatus has an address from the range for documentation that the cluster's own load balancer uses.
const balancerStatus = `{"status":{"loadBalancer":{"ingress":[{"ip":"203.0.113.255"}]}}}`

// missingBalancers finds the Services that name a load balancer class, which the cluster's own load balancer leaves alone.
func (s *session) missingBalancers(items []item) []placeholder {
	var missing []placeholder
	for _, i := range items {
		class, _, _ := unstructured.NestedString(i.object.Object, "spec", "loadBalancerClass")
		if i.kind.GroupKind().String() != "Service" || class == "" || i.object.GetName() == "" {
			continue
		}
		missing = append(missing, placeholder{"the load balancer class " + class, fmt.Sprintf(": %s has an address", i), func(ctx context.Context) error {
			if err := s.send(ctx, []item{i}); err != nil {
				return err
			}
			_, err := s.client.Typed.CoreV1().Services(i.object.GetNamespace()).
				Patch(ctx, i.object.GetName(), types.MergePatchType, []byte(balancerStatus), metav1.PatchOptions{FieldManager: fieldManager}, "status")
			return err
		}})
	}
	return missing
}
