package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// PodMonitor returns an empty PodMonitor. The kind is unstructured so that we need not import the Prometheus operator.
func PodMonitor() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetAPIVersion("monitoring.coreos.com/v1")
	u.SetKind("PodMonitor")
	return u
}

type podMonitorSpec struct {
	Selector  *metav1.LabelSelector `json:"selector"`
	Endpoints []podMetricsEndpoint  `json:"podMetricsEndpoints"`
}

type podMetricsEndpoint struct {
	Port string `json:"port,omitempty"`
	// TargetPort is deprecated, but Prometheus' operator refuses its successor, portNumber, before 0.79.
	TargetPort int32  `json:"targetPort,omitempty"`
	Path       string `json:"path"`
}

func (a *App) metricsPath() string { return cmp.Or(a.Spec.Metrics.Path, "/metrics") }

// scrapeAnnotations returns what the pods need to be scraped without a PodMonitor.
func (a *App) scrapeAnnotations() map[string]string {
	if a.Spec.Metrics == nil || a.settings.PodMonitor != nil {
		return nil
	}
	port, _ := a.listeningPort(a.Spec.Metrics.Port)
	return map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": strconv.Itoa(int(port)), "prometheus.io/path": a.metricsPath()}
}

func (a *App) addMetrics(pod *corev1.PodTemplateSpec) error {
	if a.Spec.Metrics == nil {
		return nil
	}
	port, ok := a.listeningPort(a.Spec.Metrics.Port)
	if !ok {
		return fieldError("spec.metrics.port", "it must be a port number, or the name of one of the app's TCP ports")
	}
	pod.Annotations = merge(pod.Annotations, a.scrapeAnnotations())
	// A PodMonitor finds only ports that the pod declares.
	main := &pod.Spec.Containers[0]
	if a.settings.PodMonitor != nil && !slices.ContainsFunc(main.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port }) {
		declared := corev1.ContainerPort{Name: "metrics", ContainerPort: port, Protocol: corev1.ProtocolTCP}
		if slices.ContainsFunc(main.Ports, func(p corev1.ContainerPort) bool { return p.Name == declared.Name }) {
			declared.Name = ""
		}
		main.Ports = append(main.Ports, declared)
	}
	return nil
}

// monitoredPort returns the port of the pod that a PodMonitor scrapes, or nil.
func (a *App) monitoredPort(pod *corev1.PodSpec) *corev1.ContainerPort {
	if a.Spec.Metrics == nil || a.settings.PodMonitor == nil {
		return nil
	}
	number, _ := a.listeningPort(a.Spec.Metrics.Port)
	return portNumbered(pod, number, corev1.ProtocolTCP)
}

// nameMetricsPort gives the scraped port a name, by which every version of Prometheus' operator can find it.
func (a *App) nameMetricsPort(pod *corev1.PodSpec) {
	if port := a.monitoredPort(pod); port != nil && port.Name == "" {
		port.Name = fmt.Sprintf("metrics-%d", port.ContainerPort)
	}
}

func (a *App) monitor(pod *corev1.PodSpec) *unstructured.Unstructured {
	if a.Spec.Metrics == nil || a.settings.PodMonitor == nil {
		return nil
	}
	endpoint := podMetricsEndpoint{Port: value(a.monitoredPort(pod)).Name, Path: a.metricsPath()}
	if endpoint.Port == "" { // An older renderer has made the pods.
		endpoint.TargetPort, _ = a.listeningPort(a.Spec.Metrics.Port)
	}
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&podMonitorSpec{a.Selector, []podMetricsEndpoint{endpoint}})
	utilruntime.Must(err) // A struct of strings and numbers always converts.

	u := PodMonitor()
	u.SetName(a.Name)
	u.SetNamespace(a.Namespace)
	u.SetLabels(merge(a.meta(a.Name).Labels, a.settings.PodMonitor.Labels))
	u.Object["spec"] = spec
	return u
}
