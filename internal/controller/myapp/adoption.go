package myapp

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// Consent returns the value of [settle.OwnerAnnotation] that hands an object to an app.
func Consent(app, childKind, child string) string {
	return settle.Consent(v1.SchemeGroupVersion.WithKind("MyApp").GroupKind(), app, childKind, child)
}

// checkSelector refuses, before anything is written, a selector that cannot be
// applied or that would send traffic to another workload's pods.
func (c *controller) checkSelector(ctx context.Context, pass *settle.Pass, a *render.App, live *appsv1.Deployment) error {
	if live != nil && !equality.Semantic.DeepEqual(live.Spec.Selector, a.Selector) {
		return settle.Stalled("ImmutableField", "Deployment %s has the selector %s, which cannot change: make the app again with that in spec.existing.selector",
			live.Name, metav1.FormatLabelSelector(live.Spec.Selector))
	}
	if a.Spec.Existing == nil || live != nil && live.Labels[settle.ControllerLabel] == render.Controller {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(a.Selector)
	if err != nil {
		return settle.Stalled("InvalidSpec", "spec.existing.selector: %w", err)
	}
	// Other people's pods are not in the cache.
	var pods corev1.PodList
	if err := c.live.List(ctx, &pods, client.InNamespace(a.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return fmt.Errorf("listing the pods that spec.existing.selector matches: %w", err)
	}
	for _, pod := range pods.Items {
		owner := metav1.GetControllerOfNoCopy(&pod)
		if owner == nil || hasEnded(&pod) || owner.Kind == "ReplicaSet" && owner.Name == a.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] {
			continue
		}
		pass.RequeueAfter(15 * time.Second)
		return settle.Stalled("SelectorOverlap", "spec.existing.selector also matches the pods of %s %s: change the labels of those, or remove them", owner.Kind, owner.Name)
	}
	return nil
}

// carryOver adjusts the Deployment for where it comes from.
func carryOver(a *render.App, d, live *appsv1.Deployment) {
	if a.Status.ClassRevision != builtinRevision {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, revisionAnnotation, a.Status.ClassRevision)
	}
	// An autoscaler would take a while to start from one pod, and never starts from none.
	if least := a.MinReplicas(); least > 0 && (live == nil || *live.Spec.Replicas == 0) {
		d.Spec.Replicas = &least
	}
	// The rollout that an adoption starts is not one that the team asked for, so it takes no pod away first.
	if r := d.Spec.Strategy.RollingUpdate; r != nil && live != nil && a.Spec.Existing != nil && a.Status.Image == "" && !render.IsNone(r.MaxSurge) {
		r.MaxUnavailable = new(intstr.FromInt32(0))
	}
}
