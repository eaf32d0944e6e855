package sim

import (
	"context"
	"errors"
	"hash/crc32"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// newLoadBalancer gives an address to every Ingress, and to every LoadBalancer Service that does
// not name another implementation.
func newLoadBalancer(client kubernetes.Interface, factory informers.SharedInformerFactory) ([]*loop, error) {
	addressOf := func(name cache.ObjectName) string {
		return address(loadBalancerRange, 1+int(crc32.ChecksumIEEE([]byte(name.String()))%254))
	}
	services, ingresses := factory.Core().V1().Services(), factory.Networking().V1().Ingresses()

	serviceLoop, serviceErr := newLoop(services.Informer(), func(ctx context.Context, name cache.ObjectName) error {
		service, err := services.Lister().Services(name.Namespace).Get(name.Name)
		if err != nil || service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.Spec.LoadBalancerClass != nil || len(service.Status.LoadBalancer.Ingress) > 0 {
			return err
		}
		service = service.DeepCopy()
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: addressOf(name)}}
		_, err = client.CoreV1().Services(name.Namespace).UpdateStatus(ctx, service, metav1.UpdateOptions{})
		return err
	})
	ingressLoop, ingressErr := newLoop(ingresses.Informer(), func(ctx context.Context, name cache.ObjectName) error {
		ingress, err := ingresses.Lister().Ingresses(name.Namespace).Get(name.Name)
		if err != nil || len(ingress.Status.LoadBalancer.Ingress) > 0 {
			return err
		}
		ingress = ingress.DeepCopy()
		ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{IP: addressOf(name)}}
		_, err = client.NetworkingV1().Ingresses(name.Namespace).UpdateStatus(ctx, ingress, metav1.UpdateOptions{})
		return err
	})
	return []*loop{serviceLoop, ingressLoop}, errors.Join(serviceErr, ingressErr)
}
