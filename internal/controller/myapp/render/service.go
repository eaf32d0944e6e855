package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

func (a *App) service() *corev1.Service {
	if len(a.ports) == 0 {
		return nil
	}
	own := value(a.Spec.Service)
	s := &corev1.Service{
		ObjectMeta: a.meta(a.serviceName(), value(a.settings.Annotations).Service, own.Annotations),
		Spec:       corev1.ServiceSpec{Type: cmp.Or(own.Type, corev1.ServiceTypeClusterIP), Selector: a.Selector.MatchLabels},
	}
	if len(a.Selector.MatchExpressions) > 0 { // A Service cannot say those.
		s.Spec.Selector = merge(s.Spec.Selector, map[string]string{AppLabel: a.Name, RoleLabel: RoleApp})
	}
	for _, p := range a.ports {
		port := corev1.ServicePort{Name: p.Name, Port: p.ServicePort, Protocol: p.Protocol, AppProtocol: optional(p.AppProtocol), TargetPort: intstr.FromInt32(p.Port)}
		// By name, old and new pods both serve while the number changes. But the
		// pods from before an adoption may not have the name.
		if p.Name != "" && a.Spec.Existing == nil && value(portNumbered(&a.Pod.Spec, p.Port, p.Protocol)).Name == p.Name {
			port.TargetPort = intstr.FromString(p.Name)
		}
		if s.Spec.Type != corev1.ServiceTypeClusterIP {
			port.NodePort = p.NodePort
		}
		s.Spec.Ports = append(s.Spec.Ports, port)
	}
	return s
}

// portsOf returns the app's ports, with their defaults.
func portsOf(spec *v1.MyAppSpec) []v1.Port {
	ports := slices.Clone(spec.Ports)
	if spec.Port != 0 {
		ports = []v1.Port{{Name: "http", Port: spec.Port}}
	}
	for i, p := range ports {
		ports[i].ServicePort, ports[i].Protocol = cmp.Or(p.ServicePort, p.Port), cmp.Or(p.Protocol, corev1.ProtocolTCP)
	}
	return ports
}

func (a *App) containerPorts() []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for _, p := range a.ports {
		ports = append(ports, corev1.ContainerPort{Name: p.Name, ContainerPort: p.Port, Protocol: p.Protocol})
	}
	return ports
}

// portNumbered returns the pod's port of this number, or nil.
func portNumbered(pod *corev1.PodSpec, number int32, protocol corev1.Protocol) *corev1.ContainerPort {
	return findPort(pod, protocol, func(p corev1.ContainerPort) bool { return p.ContainerPort == number })
}

func findPort(pod *corev1.PodSpec, protocol corev1.Protocol, matches func(corev1.ContainerPort) bool) *corev1.ContainerPort {
	for _, c := range Containers(pod) {
		for i, p := range c.Ports {
			if cmp.Or(p.Protocol, corev1.ProtocolTCP) == protocol && matches(p) {
				return &c.Ports[i]
			}
		}
	}
	return nil
}

// servedPort finds one of the app's TCP ports by name, number or Service number. Nil is the first.
func (a *App) servedPort(ref *intstr.IntOrString) (v1.Port, bool) {
	for _, matches := range []func(v1.Port) bool{
		func(p v1.Port) bool {
			return ref == nil || ref.StrVal != "" && ref.StrVal == p.Name || ref.IntVal == p.Port
		},
		func(p v1.Port) bool { return ref != nil && ref.IntVal == p.ServicePort },
	} {
		if i := slices.IndexFunc(a.ports, func(p v1.Port) bool { return p.Protocol == corev1.ProtocolTCP && matches(p) }); i >= 0 {
			return a.ports[i], true
		}
	}
	return v1.Port{}, false
}

// listeningPort is like servedPort for the container, where any number will do.
func (a *App) listeningPort(ref *intstr.IntOrString) (int32, bool) {
	if ref != nil && ref.Type == intstr.Int {
		return ref.IntVal, ref.IntVal > 0 && ref.IntVal <= 65535
	}
	p, ok := a.servedPort(ref)
	return p.Port, ok
}
