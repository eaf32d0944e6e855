package render

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// mainPorts returns the ports of the main container, with their defaults.
func (a *App) mainPorts() []v1.Port {
	if a.Spec.Port != 0 {
		return withDefaults([]v1.Port{{Name: "http", Port: a.Spec.Port}})
	}
	return withDefaults(a.Spec.Ports)
}

// allPorts returns the ports of the main container, and then those of the sidecars.
func (a *App) allPorts() []v1.Port {
	ports := a.mainPorts()
	for _, e := range a.extras {
		ports = append(ports, e.Ports...)
	}
	return ports
}

func withDefaults(ports []v1.Port) []v1.Port {
	ports = slices.Clone(ports)
	for i, p := range ports {
		ports[i].ServicePort, ports[i].Protocol = cmp.Or(p.ServicePort, p.Port), cmp.Or(p.Protocol, corev1.ProtocolTCP)
	}
	return ports
}

func isServed(p v1.Port) bool { return ptr.Deref(p.Service, true) }

// served returns the ports that the Service has.
func served(ports []v1.Port) []v1.Port {
	return slices.DeleteFunc(slices.Clone(ports), func(p v1.Port) bool { return !isServed(p) })
}

// listPorts works out the ports of the Service, and checks what the CRD cannot: that no two ports of the pod share a name or a number.
func (a *App) listPorts() error {
	a.ports = served(a.allPorts())
	taken := map[string]bool{}
	take := func(p v1.Port) (clash string) {
		uses := []string{fmt.Sprintf("the number %d/%s", p.Port, p.Protocol)}
		for _, name := range slices.Compact([]string{p.Name, p.ContainerPortName}) {
			if name != "" {
				uses = append(uses, "the name "+name)
			}
		}
		if isServed(p) {
			uses = append(uses, fmt.Sprintf("the servicePort %d/%s", p.ServicePort, p.Protocol))
		}
		for _, use := range uses {
			if taken[use] {
				clash = cmp.Or(clash, use)
			}
			taken[use] = true
		}
		return clash
	}
	for i, p := range a.mainPorts() {
		if clash := take(p); clash != "" {
			return fieldError(index("spec.ports", i), "another port has %s too: change one", clash)
		}
	}
	unnamed := len(a.ports) > 1 && slices.ContainsFunc(a.ports, func(p v1.Port) bool { return p.Name == "" })
	for _, e := range a.extras {
		for i, p := range e.Ports {
			if clash := take(p); clash != "" {
				return fieldError(index(e.field+".ports", i), "another port of the pod has %s too: change one", clash)
			} else if unnamed && isServed(p) {
				return fieldError(index(e.field+".ports", i), "the Service has several ports with this one: give each of them a name")
			}
		}
	}
	return nil
}

func containerPorts(ports []v1.Port) (declared []corev1.ContainerPort) {
	for _, p := range ports {
		declared = append(declared, corev1.ContainerPort{Name: cmp.Or(p.ContainerPortName, p.Name), ContainerPort: p.Port, Protocol: p.Protocol})
	}
	return declared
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

// servedPort finds one of the Service's TCP ports.
func (a *App) servedPort(ref *intstr.IntOrString) (v1.Port, bool) { return tcpPort(a.ports, ref) }

// tcpPort finds a TCP port by name, number or Service number. Nil is the first.
func tcpPort(ports []v1.Port, ref *intstr.IntOrString) (v1.Port, bool) {
	for _, matches := range []func(v1.Port) bool{
		func(p v1.Port) bool {
			return ref == nil || ref.StrVal != "" && (ref.StrVal == p.Name || ref.StrVal == p.ContainerPortName) || ref.IntVal == p.Port
		},
		func(p v1.Port) bool { return ref != nil && ref.IntVal == p.ServicePort },
	} {
		if i := slices.IndexFunc(ports, func(p v1.Port) bool { return p.Protocol == corev1.ProtocolTCP && matches(p) }); i >= 0 {
			return ports[i], true
		}
	}
	return v1.Port{}, false
}

// listeningPort is like tcpPort for a container, where any number will do. It prefers a port of the Service.
func listeningPort(ports []v1.Port, ref *intstr.IntOrString) (int32, bool) {
	if ref != nil && ref.Type == intstr.Int {
		return ref.IntVal, ref.IntVal > 0 && ref.IntVal <= 65535
	}
	p, ok := tcpPort(slices.Concat(served(ports), ports), ref)
	return p.Port, ok
}
