package render

import (
	"cmp"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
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
