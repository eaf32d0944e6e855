package importer

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// takeService takes one Service that has the Deployment's selector: that of its name, or else the first.
func (c *conversion) takeService() {
	selector := c.deployment.Spec.Selector
	if len(selector.MatchExpressions) > 0 {
		return
	}
	named := c.inv.find("Service", c.source.namespace, c.app.Name)
	for _, it := range append([]*item{named}, c.inv.near(c.source.namespace, selector.MatchLabels)...) {
		if !isFree(it) {
			continue
		}
		service, ok := it.typed.(*corev1.Service)
		if !ok || !maps.Equal(service.Spec.Selector, selector.MatchLabels) || !isPlain(service.Spec) {
			continue
		}
		ports, ok := c.portsOf(service)
		if !ok {
			continue
		}
		spec, s := &c.app.Spec, service.Spec
		own := v1.Service{
			Type: s.Type, Annotations: ownAnnotations(service), Labels: c.absorb(it), Headless: unless(new(s.ClusterIP == corev1.ClusterIPNone), false),
			ExternalTrafficPolicy: s.ExternalTrafficPolicy, SessionAffinity: s.SessionAffinity,
		}
		maps.DeleteFunc(own.Labels, func(key, value string) bool { v, has := c.app.Labels[key]; return has && v == value })
		reset(&own.Type, corev1.ServiceTypeClusterIP)
		reset(&own.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		reset(&own.SessionAffinity, corev1.ServiceAffinityNone)
		c.service, spec.Ports, spec.Service = service, ports, unless(&own, v1.Service{})
		spec.Existing.ServiceName = ptr.Deref(unless(&service.Name, c.app.Name), "")
		return
	}
}

// isPlain reports a Service with nothing that an app cannot say.
func isPlain(s corev1.ServiceSpec) bool {
	if s.Type == corev1.ServiceTypeExternalName || len(s.Ports) == 0 {
		return false
	}
	s.Type, s.Selector, s.Ports, s.SessionAffinity, s.ExternalTrafficPolicy = "", nil, nil, "", ""
	if s.ClusterIP == corev1.ClusterIPNone {
		s.ClusterIP, s.ClusterIPs = "", nil
	}
	s.SessionAffinityConfig = unless(s.SessionAffinityConfig, corev1.SessionAffinityConfig{
		ClientIP: &corev1.ClientIPConfig{TimeoutSeconds: new(corev1.DefaultClientIPServiceAffinitySeconds)},
	})
	s.InternalTrafficPolicy = unless(s.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	s.AllocateLoadBalancerNodePorts = unless(s.AllocateLoadBalancerNodePorts, true)
	if s.IPFamilyPolicy = unless(s.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack); slices.Equal(s.IPFamilies, []corev1.IPFamily{corev1.IPv4Protocol}) {
		s.IPFamilies = nil
	}
	return isEmpty(s)
}

// portsOf returns a Service's ports as an app's, unless an app cannot express one, or one leads to a container that stays in podTemplate.
func (c *conversion) portsOf(service *corev1.Service) (ports []v1.Port, ok bool) {
	var all []corev1.ContainerPort
	for _, container := range render.Containers(&c.rest.Spec) {
		all = append(all, container.Ports...)
	}
	for _, sp := range service.Spec.Ports {
		p := v1.Port{Name: sp.Name, Port: cmp.Or(sp.TargetPort.IntVal, sp.Port), NodePort: sp.NodePort, Protocol: sp.Protocol, AppProtocol: ptr.Deref(sp.AppProtocol, "")}
		reset(&p.Protocol, corev1.ProtocolTCP)
		if name := sp.TargetPort.StrVal; name != "" {
			i := slices.IndexFunc(all, func(d corev1.ContainerPort) bool { return d.Name == name && d.Protocol == p.Protocol })
			if i < 0 {
				return nil, false
			}
			p.Port = all[i].ContainerPort
		}
		p.ServicePort = ptr.Deref(unless(&sp.Port, p.Port), 0)
		for _, container := range render.Containers(&c.rest.Spec) {
			for _, declared := range container.Ports {
				same := declared.ContainerPort == p.Port && declared.Protocol == p.Protocol
				hasPorts := container == c.main || isSidecar(*container) && fitsFields(c.rest.Spec.InitContainers)
				if same && !hasPorts || !same && p.Name != "" && declared.Name == p.Name {
					return nil, false
				}
			}
		}
		if p.Name != "" && len(validation.IsValidPortName(p.Name)) > 0 ||
			slices.ContainsFunc(ports, func(other v1.Port) bool { return other.Port == p.Port && other.Protocol == p.Protocol }) {
			return nil, false
		}
		ports = append(ports, p)
	}
	return ports, true
}

// takeIngress takes the Ingress of the app's name, if all of it leads to the app.
func (c *conversion) takeIngress() {
	it := c.inv.find("Ingress.networking.k8s.io", c.source.namespace, c.app.Name)
	if c.service == nil || !c.fits(it, true) {
		return
	}
	spec := it.typed.(*networkingv1.Ingress).Spec
	secrets := map[string]string{}
	for _, tls := range spec.TLS {
		if tls.SecretName == "" || len(tls.Hosts) == 0 {
			return
		}
		for _, host := range tls.Hosts {
			if secrets[host] != "" || !slices.ContainsFunc(spec.Rules, func(r networkingv1.IngressRule) bool { return r.Host == host }) {
				return
			}
			secrets[host] = tls.SecretName
		}
	}
	var entries []v1.Expose
	for _, rule := range spec.Rules {
		if rule.Host == "" || rule.HTTP == nil {
			return
		}
		for _, path := range rule.HTTP.Paths {
			port, ok := c.exposedPort(path.Backend.Service)
			if !ok || ptr.Deref(path.PathType, "") != networkingv1.PathTypePrefix {
				return
			}
			reset(&path.Path, "/")
			entries = append(entries, v1.Expose{
				Host: rule.Host, Path: path.Path, Port: port, TLSSecret: secrets[rule.Host],
				IngressClassName: ptr.Deref(spec.IngressClassName, ""), Annotations: ownAnnotations(it.typed),
			})
		}
	}
	if spec.DefaultBackend == nil && len(entries) > 0 {
		c.join(it)
		c.app.Spec.Expose = entries
	}
}

// exposedPort returns the name of the app's port that a backend means, or nil if there is no other.
func (c *conversion) exposedPort(backend *networkingv1.IngressServiceBackend) (*intstr.IntOrString, bool) {
	if backend == nil || backend.Name != c.service.Name {
		return nil, false
	}
	for _, p := range c.service.Spec.Ports {
		if cmp.Or(p.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP || p.Port != backend.Port.Number && (p.Name == "" || p.Name != backend.Port.Name) {
			continue
		}
		if len(c.service.Spec.Ports) == 1 {
			return nil, true
		}
		return new(intstr.FromString(p.Name)), true
	}
	return nil, false
}
