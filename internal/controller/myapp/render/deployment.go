package render

import (
	"cmp"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// CounterAnnotation, on the pod template, counts the changes to the ConfigMaps and Secrets that the pods use.
const CounterAnnotation = "settle.dev/config-changes"

func (a *App) deployment(oneNode bool, s Surroundings) *appsv1.Deployment {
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
	if s.ConfigChanges > 0 {
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, CounterAnnotation, strconv.Itoa(s.ConfigChanges))
	}
	pod := &d.Spec.Template.Spec
	switch {
	case !oneNode:
		spread(pod, a.Selector)
	case a.hasSeveralPods() || d.Spec.Strategy.RollingUpdate != nil:
		keepTogether(pod, a.Selector)
	}
	a.nameMetricsPort(pod)
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, renderer.Annotation, history.Apply(s.Stamp, source{a, oneNode}, &d.Spec.Template).String())
	return d
}

// hasSeveralPods reports whether the app may have more than one replica.
func (a *App) hasSeveralPods() bool {
	_, n := MostReplicas(&a.Spec)
	return n > 1 || value(value(a.Spec.Autoscale).External)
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
