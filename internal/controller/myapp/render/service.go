package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func (a *App) service() *corev1.Service {
	if len(a.ports) == 0 {
		return nil
	}
	own := value(a.Spec.Service)
	s := &corev1.Service{
		ObjectMeta: a.meta(a.serviceName(), value(a.settings.Annotations).Service, own.Annotations),
		Spec: corev1.ServiceSpec{
			Type: cmp.Or(own.Type, corev1.ServiceTypeClusterIP), Selector: a.Selector.MatchLabels,
			ExternalTrafficPolicy: own.ExternalTrafficPolicy, SessionAffinity: own.SessionAffinity,
		},
	}
	s.Labels = merge(s.Labels, own.Labels)
	if value(own.Headless) {
		s.Spec.ClusterIP, s.Annotations = corev1.ClusterIPNone, merge(s.Annotations, map[string]string{headlessAnnotation: "true"})
	}
	if len(a.Selector.MatchExpressions) > 0 { // A Service cannot say those.
		s.Spec.Selector = merge(s.Spec.Selector, map[string]string{AppLabel: a.Name, RoleLabel: RoleApp})
	}
	main := a.mainPorts()
	for _, p := range a.ports {
		port := corev1.ServicePort{Name: p.Name, Port: p.ServicePort, Protocol: p.Protocol, AppProtocol: optional(p.AppProtocol), TargetPort: intstr.FromInt32(p.Port)}
		// By name, old and new pods both serve while the number changes. But the
		// pods from before an adoption may not have the name, and Kubernetes 1.32 does not find that of a sidecar's port.
		name := cmp.Or(p.ContainerPortName, p.Name)
		if name != "" && a.Spec.Existing == nil && slices.Contains(main, p) && value(portNumbered(&a.Pod.Spec, p.Port, p.Protocol)).Name == name {
			port.TargetPort = intstr.FromString(name)
		}
		if s.Spec.Type != corev1.ServiceTypeClusterIP {
			port.NodePort = p.NodePort
		}
		s.Spec.Ports = append(s.Spec.Ports, port)
	}
	return s
}

// headlessAnnotation marks a Service that an app has asked to be headless. One that was adopted as such lacks it.
const headlessAnnotation = "settle.dev/headless"

func isHeadless(s *corev1.Service) bool { return s.Spec.ClusterIP == corev1.ClusterIPNone }

// ReplacesService reports whether the live Service must be deleted to become the wanted one. An apply
// cannot take its address away, and silently gives a headless one none.
func ReplacesService(live, wanted *corev1.Service) bool {
	return isHeadless(live) != isHeadless(wanted) && (isHeadless(wanted) || live.Annotations[headlessAnnotation] != "")
}
