package render

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// source is what a Deployment's pod template is rendered from.
type source struct {
	*App
	oneNode bool
}

// history covers the Deployment alone. The pods of jobs and migrations are the same in every version, and so are the names of migrations.
var history = renderer.History[source]{undoZoneAffinity, undoLonePod, undoMetricsPortName}

// Newest is the version of the renderer that has every fix.
func Newest() renderer.Version { return history.Newest() }

// undoZoneAffinity gives version 0, which spread the pods over zones with a second constraint.
func undoZoneAffinity(s source, pod *corev1.PodTemplateSpec) {
	if !s.oneNode && s.Pod.Spec.TopologySpreadConstraints == nil {
		pod.Spec.Affinity = s.Pod.Spec.Affinity.DeepCopy()
		pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, softConstraint(corev1.LabelTopologyZone, s.Selector))
	}
}

// undoLonePod gives version 1, which kept the pods on one node even if there was only one.
func undoLonePod(s source, pod *corev1.PodTemplateSpec) {
	if s.oneNode {
		keepTogether(&pod.Spec, s.Selector)
	}
}

// undoMetricsPortName gives version 2, which left a scraped port without a name.
func undoMetricsPortName(s source, pod *corev1.PodTemplateSpec) {
	if given := s.monitoredPort(&s.Pod.Spec); given != nil {
		s.monitoredPort(&pod.Spec).Name = given.Name
	}
}
