package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// spread prefers other nodes and zones than those of the app's other pods, unless podTemplate has constraints of its own.
// Zones are a matter of anti-affinity, since the scheduler ignores all spread constraints on a node that lacks the key of one.
func spread(pod *corev1.PodSpec, others *metav1.LabelSelector) {
	if pod.TopologySpreadConstraints != nil {
		return
	}
	pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{softConstraint(corev1.LabelHostname, others)}
	anti := ensure(&ensure(&pod.Affinity).PodAntiAffinity)
	anti.PreferredDuringSchedulingIgnoredDuringExecution = append(anti.PreferredDuringSchedulingIgnoredDuringExecution, corev1.WeightedPodAffinityTerm{
		Weight: 1, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelTopologyZone, LabelSelector: others},
	})
}

// softConstraint has no matchLabelKeys: the API server refuses to restore a pod that has them.
func softConstraint(key string, others *metav1.LabelSelector) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: others}
}

// keepTogether puts a pod on the node of the app's other pods. On any other, it
// would wait for ever for a ReadWriteOnce volume.
func keepTogether(pod *corev1.PodSpec, others *metav1.LabelSelector) {
	if affinity := ensure(&pod.Affinity); affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil {
		affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey:   corev1.LabelHostname,
			LabelSelector: others,
		}}}
	}
}
