package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Backend is a port of the Service, and the port of one release's pods that it leads to. It is a stored format.
type Backend struct {
	corev1.ServicePort
	// PodPort is the number in the pods, and PodPortName the name, if they give it one.
	PodPort     int32  `json:"podPort"`
	PodPortName string `json:"podPortName,omitempty"`
}

// Backends resolves the ports of a Service, which may be nil, in a pod.
func Backends(service *corev1.Service, pod *corev1.PodSpec) (backends []Backend) {
	for _, p := range value(service).Spec.Ports {
		b := Backend{ServicePort: p, PodPort: p.TargetPort.IntVal, PodPortName: p.TargetPort.StrVal}
		if b.PodPortName == "" {
			b.PodPortName = value(portNumbered(pod, b.PodPort, p.Protocol)).Name
		} else {
			b.PodPort = value(findPort(pod, p.Protocol, func(c corev1.ContainerPort) bool { return c.Name == b.PodPortName })).ContainerPort
		}
		backends = append(backends, b)
	}
	return backends
}

// Backends resolves the ports of the Service in the Deployment's pods.
func (c *Children) Backends() []Backend { return Backends(c.Service, &c.Deployment.Spec.Template.Spec) }

// SamePort reports whether two ports of a Service have the same number and protocol, which is how clients know them.
func SamePort(a, b corev1.ServicePort) bool { return a.Port == b.Port && a.Protocol == b.Protocol }

// typesByReach has the types of a Service. Each can be reached in every way that those before it can.
var typesByReach = []corev1.ServiceType{corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer}

// wideService returns a Service with the ports of all running releases. Those of replaced ones
// stay while pods are stopping, since a proxy may still send to them.
func (c *Children) wideService(earlier []Earlier, pods []corev1.Pod) *corev1.Service {
	stopping := slices.ContainsFunc(pods, IsStopping)
	var running, replaced [][]Backend
	wide := c.Service
	for _, e := range earlier {
		switch {
		case !e.Replaced:
			running = append(running, e.Backends)
		case stopping:
			replaced = append(replaced, e.Backends)
		default:
			continue
		}
		wide = cmp.Or(wide, value(e.Children).Service)
	}
	if wide == nil || len(running)+len(replaced) == 0 {
		return wide
	}
	wide = wide.DeepCopy()
	if i := Stable(earlier); i >= 0 && earlier[i].Service != nil {
		stable := earlier[i].Service
		wide.Annotations, wide.Labels = stable.Annotations, stable.Labels
		wide.Spec.ClusterIP, wide.Spec.SessionAffinity = stable.Spec.ClusterIP, stable.Spec.SessionAffinity
		if isHeadless(stable) || stable.Spec.Type != corev1.ServiceTypeClusterIP {
			wide.Spec.ExternalTrafficPolicy = stable.Spec.ExternalTrafficPolicy
		}
		wide.Spec.Type = typesByReach[max(slices.Index(typesByReach, wide.Spec.Type), slices.Index(typesByReach, stable.Spec.Type))]
		if isHeadless(stable) {
			wide.Spec.Type = stable.Spec.Type
		}
	}

	running, wide.Spec.Ports = append(running, c.Backends()), nil
	for _, b := range slices.Concat(slices.Concat(running...), slices.Concat(replaced...)) {
		if slices.ContainsFunc(wide.Spec.Ports, func(p corev1.ServicePort) bool { return SamePort(p, b.ServicePort) }) {
			continue
		}
		port := b.ServicePort
		if offers := offersOf(running, port); len(offers) > 0 {
			newest := offers[len(offers)-1]
			port.TargetPort = target(offers, len(offers) == len(running), pods)
			port.NodePort = cmp.Or(port.NodePort, newest.NodePort)
			if port.Name == "" && slices.ContainsFunc(running, func(backends []Backend) bool { return len(backends) > 1 }) {
				port.Name = newest.Name // It needs one now, and this saves a second renaming.
			}
		}
		wide.Spec.Ports = append(wide.Spec.Ports, port)
	}
	separate(wide)
	return wide
}

// IsStopping reports one of the Deployment's pods that has been told to stop.
func IsStopping(pod corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && pod.Labels[RoleLabel] == RoleApp
}

// offersOf returns the backends that the releases have for one port of the Service.
func offersOf(releases [][]Backend, port corev1.ServicePort) []Backend {
	return slices.DeleteFunc(slices.Concat(releases...), func(b Backend) bool { return !SamePort(b.ServicePort, port) })
}

// target returns a targetPort that is right for all pods that offer a port. A name is looked up in each pod, and leaves out
// the pods that lack it; a number leaves out none. If both the name and the number have changed, it follows most of the ready pods.
func target(offers []Backend, offeredByAll bool, pods []corev1.Pod) intstr.IntOrString {
	newest := offers[len(offers)-1]
	sameName := newest.PodPortName != "" && !slices.ContainsFunc(offers, func(b Backend) bool { return b.PodPortName != newest.PodPortName })
	sameNumber := !slices.ContainsFunc(offers, func(b Backend) bool { return b.PodPort != newest.PodPort })
	switch {
	case sameName && (!sameNumber || !offeredByAll || newest.TargetPort.Type == intstr.String):
		return intstr.FromString(newest.PodPortName)
	case sameNumber && newest.PodPort != 0:
		return intstr.FromInt32(newest.PodPort)
	}
	// Pods from before an adoption may not declare the port, so those that match no later release count for the oldest.
	ready := make([]int, len(offers))
	for _, pod := range pods {
		if pod.Labels[RoleLabel] == RoleApp && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, isReady) {
			ready[max(0, slices.IndexFunc(offers, func(b Backend) bool {
				declared := portNumbered(&pod.Spec, b.PodPort, b.Protocol)
				return declared != nil && declared.Name == b.PodPortName
			}))]++
		}
	}
	most := offers[slices.Index(ready, slices.Max(ready))]
	if most.PodPortName != "" {
		return intstr.FromString(most.PodPortName)
	}
	return intstr.FromInt32(most.PodPort)
}

func isReady(c corev1.PodCondition) bool {
	return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
}

// separate gives each port a name and a node port of its own. The earlier of two ports keeps what they share.
func separate(service *corev1.Service) {
	ports := service.Spec.Ports
	for i := range ports {
		p := &ports[i]
		if len(ports) > 1 && (p.Name == "" || slices.ContainsFunc(ports[:i], func(q corev1.ServicePort) bool { return q.Name == p.Name })) {
			// It starts with the old name, from which a mesh may take the protocol. No name in a spec is this long.
			p.Name = fmt.Sprintf("%s-%d-during-rollout", cmp.Or(p.Name, strings.ToLower(string(p.Protocol))), p.Port)
		}
		if service.Spec.Type == corev1.ServiceTypeClusterIP ||
			slices.ContainsFunc(ports[:i], func(q corev1.ServicePort) bool { return q.NodePort == p.NodePort && q.Port != p.Port }) {
			p.NodePort = 0
		}
	}
}
