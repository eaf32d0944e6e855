package render

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

func (a *App) deployment(oneNode bool) *appsv1.Deployment {
	rollout := value(a.Spec.Rollout)
	d := &appsv1.Deployment{ObjectMeta: a.meta(a.Name), Spec: appsv1.DeploymentSpec{
		Selector:                a.Selector,
		Template:                *a.Pod.DeepCopy(),
		Strategy:                a.strategy(oneNode),
		MinReadySeconds:         value(rollout.MinReadySeconds),
		ProgressDeadlineSeconds: optional(rollout.ProgressDeadlineSeconds),
		RevisionHistoryLimit:    rollout.RevisionHistoryLimit,
	}}
	if a.Spec.Autoscale == nil {
		d.Spec.Replicas = new(ptr.Deref(a.Spec.Replicas, 2))
	}
	if pod := &d.Spec.Template.Spec; oneNode {
		keepTogether(pod, a.Selector)
	} else if pod.TopologySpreadConstraints == nil {
		// Without matchLabelKeys: the API server refuses to restore a pod that has them.
		for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
			pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
				MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: a.Selector,
			})
		}
	}
	return d
}

func (a *App) strategy(oneNode bool) appsv1.DeploymentStrategy {
	r := value(a.Spec.Rollout)
	// What has a disk of its own seldom survives a second process on that disk.
	if r.Strategy == appsv1.RecreateDeploymentStrategyType || oneNode && r.Strategy == "" && r.MaxSurge == nil && r.MaxUnavailable == nil {
		return appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	surge, unavailable := cmp.Or(r.MaxSurge, new(intstr.FromString("25%"))), intstr.FromInt32(0)
	if IsNone(surge) {
		unavailable = intstr.FromInt32(1)
	}
	return appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: surge, MaxUnavailable: cmp.Or(r.MaxUnavailable, &unavailable)},
	}
}

// IsNone reports 0 or 0%.
func IsNone(v *intstr.IntOrString) bool { return v.String() == "0" || v.String() == "0%" }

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
