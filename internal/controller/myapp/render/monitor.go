package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// PodMonitor returns an empty PodMonitor. The kind is unstructured so that we need not import the Prometheus operator.
func PodMonitor() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetAPIVersion("monitoring.coreos.com/v1")
	u.SetKind("PodMonitor")
	return u
}

func (a *App) metricsPath() string { return cmp.Or(a.Spec.Metrics.Path, "/metrics") }

// scrapeAnnotations returns what the pods need to be scraped without a PodMonitor.
func (a *App) scrapeAnnotations() map[string]string {
	if a.Spec.Metrics == nil || a.settings.PodMonitor != nil {
		return nil
	}
	port, _ := listeningPort(a.allPorts(), a.Spec.Metrics.Port)
	return map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": strconv.Itoa(int(port)), "prometheus.io/path": a.metricsPath()}
}

func (a *App) addMetrics(pod *corev1.PodTemplateSpec) error {
	if a.Spec.Metrics == nil {
		return nil
	}
	port, ok := listeningPort(a.allPorts(), a.Spec.Metrics.Port)
	if !ok {
		return fieldError("spec.metrics.port", "it must be a port number, or the name of one of the app's TCP ports")
	}
	pod.Annotations = merge(pod.Annotations, a.scrapeAnnotations())
	// A PodMonitor finds only ports that the pod declares.
	main := &pod.Spec.Containers[0]
	if a.settings.PodMonitor != nil && !slices.ContainsFunc(a.allPorts(), func(p v1.Port) bool { return p.Port == port }) {
		declared := corev1.ContainerPort{Name: "metrics", ContainerPort: port, Protocol: corev1.ProtocolTCP}
		if slices.ContainsFunc(a.allPorts(), func(p v1.Port) bool { return cmp.Or(p.ContainerPortName, p.Name) == declared.Name }) {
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
	number, _ := listeningPort(a.allPorts(), a.Spec.Metrics.Port)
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
	endpoint := map[string]any{"path": a.metricsPath()}
	if name := value(a.monitoredPort(pod)).Name; name != "" {
		endpoint["port"] = name
	} else { // An older renderer has made the pods.
		// targetPort is deprecated, but Prometheus' operator refuses its successor, portNumber, before 0.79.
		number, _ := listeningPort(a.allPorts(), a.Spec.Metrics.Port)
		endpoint["targetPort"] = int64(number)
	}
	selector, err := runtime.DefaultUnstructuredConverter.ToUnstructured(a.Selector)
	utilruntime.Must(err) // A struct of strings always converts.

	u := PodMonitor()
	u.SetName(a.Name)
	u.SetNamespace(a.Namespace)
	u.SetLabels(merge(a.meta(a.Name).Labels, a.settings.PodMonitor.Labels))
	u.Object["spec"] = map[string]any{"selector": selector, "podMetricsEndpoints": []any{endpoint}}
	return u
}
