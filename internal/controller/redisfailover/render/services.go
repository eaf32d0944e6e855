package render

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (g *Group) redisServices() []client.Object {
	redis := g.Spec.Redis
	byRole := func(prefix, role string) *corev1.Service {
		s := g.service(prefix+g.Name, Redis, redis.Port, redis.ServiceAnnotations)
		s.Spec.Selector[RoleLabel] = role
		return s
	}
	all := g.service(g.RedisName(), Redis, redis.Port, redis.ServiceAnnotations)
	all.Spec.ClusterIP = corev1.ClusterIPNone
	if redis.Exporter.Enabled {
		all.Spec.Ports = append(all.Spec.Ports, servicePort("http-metrics", redisExporterPort, "metrics"))
		all.Annotations = labels.Merge(labels.Set{
			"prometheus.io/scrape": "true", "prometheus.io/port": strconv.Itoa(redisExporterPort), "prometheus.io/path": "/metrics",
		}, all.Annotations)
	}
	return []client.Object{all, byRole("rfrm-", RoleMaster), byRole("rfrs-", RoleReplica)}
}

func (g *Group) sentinelService() *corev1.Service {
	s := g.service(g.SentinelName(), Sentinel, sentinelPort, g.Spec.Sentinel.ServiceAnnotations)
	if g.Spec.Sentinel.Exporter.Enabled {
		s.Spec.Ports = append(s.Spec.Ports, servicePort("http-metrics", sentinelExporterPort, "metrics"))
	}
	return s
}

func (g *Group) service(name, component string, port int32, annotations map[string]string) *corev1.Service {
	s := &corev1.Service{ObjectMeta: g.meta(name, component), Spec: corev1.ServiceSpec{
		Selector: g.selector(component), Ports: []corev1.ServicePort{servicePort(component, port, component)},
	}}
	s.Annotations = annotations
	return s
}

func servicePort(name string, port int32, target string) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromString(target), Protocol: corev1.ProtocolTCP}
}

func (g *Group) budget(name, component string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: g.meta(name, component), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: g.selector(component)}, MaxUnavailable: new(intstr.FromInt32(1)),
	}}
}
