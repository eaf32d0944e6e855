package v1

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Port is a port of the container and of the Service.
//
// +kubebuilder:validation:XValidation:rule="self.?service.orValue(true) || !(has(self.servicePort) || has(self.nodePort) || has(self.appProtocol))",message="servicePort, nodePort and appProtocol have no effect with service: false: remove them"
type Port struct {
	// name is needed if the Service has several ports.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]+(-[a-z0-9]+)*$') && self.matches('[a-z]')",message="use lower-case letters, digits and single '-' between them, with at least one letter"
	Name string `json:"name,omitempty"`

	// containerPortName is the port's name in the container, if that is not name. Probes and PodMonitors use that one.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^[a-z0-9]+(-[a-z0-9]+)*$`
	ContainerPortName string `json:"containerPortName,omitempty"`

	// port is the number that the container listens on.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	// servicePort is the number on the Service. The default is port.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	ServicePort int32 `json:"servicePort,omitempty"`

	// nodePort fixes the number on the nodes, for a Service of type NodePort or LoadBalancer.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	NodePort int32 `json:"nodePort,omitempty"`

	// protocol is TCP (the default), UDP or SCTP.
	// +optional
	// +default="TCP"
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP
	Protocol corev1.Protocol `json:"protocol,omitempty"`

	// appProtocol is a hint for proxies, as on a Service.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	AppProtocol string `json:"appProtocol,omitempty"`

	// service set to false keeps the port out of the Service. The default is true.
	// +optional
	Service *bool `json:"service,omitempty"`
}

// Service adjusts an app's Service.
//
// +kubebuilder:validation:XValidation:rule="!self.?headless.orValue(false) || self.?type.orValue('ClusterIP') == 'ClusterIP'",message="a headless Service has the type ClusterIP: remove type or headless"
// +kubebuilder:validation:XValidation:rule="!has(self.externalTrafficPolicy) || self.?type.orValue('ClusterIP') != 'ClusterIP'",message="externalTrafficPolicy needs the type NodePort or LoadBalancer"
type Service struct {
	// type is ClusterIP (the default), NodePort or LoadBalancer.
	// +optional
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// annotations go on the Service, over those of the class.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// labels go on the Service, over those of the app.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// headless gives the Service no address, so that its name resolves to the pods. Kubernetes cannot change
	// that in place, so a change deletes the Service and makes it again.
	// +optional
	Headless *bool `json:"headless,omitempty"`

	// externalTrafficPolicy is Cluster (the default) or Local, as in a Service.
	// +optional
	// +kubebuilder:validation:Enum=Cluster;Local
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// sessionAffinity is None (the default) or ClientIP, as in a Service.
	// +optional
	// +kubebuilder:validation:Enum=None;ClientIP
	SessionAffinity corev1.ServiceAffinity `json:"sessionAffinity,omitempty"`
}

// Expose routes a host and path to the app.
type Expose struct {
	// host is the DNS name, which may start with "*.".
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Host string `json:"host,omitempty"`

	// path is the prefix that is routed. The default is "/".
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/\S*$`
	Path string `json:"path,omitempty"`

	// port is the name or number of one of the app's ports. The default is the first.
	// +optional
	Port *intstr.IntOrString `json:"port,omitempty"`

	// tlsSecret names the Secret with the certificate; cert-manager can fill it. With a Gateway it is
	// not used, since the Gateway holds the certificates.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	TLSSecret string `json:"tlsSecret,omitempty"`

	// ingressClassName picks the ingress controller, if the class has not.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	IngressClassName string `json:"ingressClassName,omitempty"`

	// annotations go on the Ingress or HTTPRoute, over those of the class.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Peer is an app, a namespace, or an app in a namespace.
//
// +kubebuilder:validation:MinProperties=1
type Peer struct {
	// app names a MyApp, whose jobs count too. Without it, every pod in the namespace may connect.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	App string `json:"app,omitempty"`

	// namespace is where the peer runs. The default is the app's own.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`
}

// Destination is an app, a namespace, an app in a namespace or a range of addresses. With only ports, it is any address.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:XValidation:rule="!has(self.cidr) || !(has(self.app) || has(self.__namespace__))",message="set cidr, or else app and namespace"
type Destination struct {
	// app names a MyApp. Without it, the destination is every pod in the namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	App string `json:"app,omitempty"`

	// namespace is where the destination runs. The default is the app's own.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// cidr is a range of addresses outside the cluster, such as 10.0.0.0/16.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=49
	// +kubebuilder:validation:XValidation:rule="isCIDR(self) && cidr(self) == cidr(self).masked()",message="use the first address of a range and its length, such as 10.0.0.0/16, or 10.0.0.7/32 for one address"
	CIDR string `json:"cidr,omitempty"`

	// ports are as in a NetworkPolicy: those of the destination's pods, and not of its Service. The default is all.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	Ports []networkingv1.NetworkPolicyPort `json:"ports,omitempty"`
}

// Metrics says where Prometheus scrapes.
type Metrics struct {
	// port is a number, or the name of one of the app's ports. The default is the first.
	// +optional
	Port *intstr.IntOrString `json:"port,omitempty"`

	// path is the HTTP path. The default is "/metrics".
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/\S*$`
	Path string `json:"path,omitempty"`
}
