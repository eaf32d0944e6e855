package myapp

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// recheck is how often the controller looks again at what it cannot watch.
const recheck = 15 * time.Second

// preflight says why next's pods are known not to start, if the rollout would stop a running pod before it finds that out.
func (r *run) preflight(ctx context.Context, next *rendered) error {
	d := next.children.Deployment
	takesPodsFirst := d.Spec.Strategy.RollingUpdate == nil || !render.IsNone(d.Spec.Strategy.RollingUpdate.MaxUnavailable) ||
		next.children.Migration != nil && exclusiveClaim(next) != ""
	if r.live == nil || r.live.Status.Replicas == 0 || !takesPodsFirst || !r.replacesPods(next) {
		return nil
	}
	const kept = "the old pods stay, since the new ones could not start: "
	if missing := next.config.missing; missing != nil {
		return settle.Waiting(next.config.absent.Kind+"NotFound", kept+"%w", missing)
	}
	for _, claim := range next.claims {
		if claim.DeletionTimestamp != nil {
			return settle.Waiting("PersistentVolumeClaimNotFound", kept+"PersistentVolumeClaim %s is being deleted", claim.Name)
		}
	}
	if why, err := r.missingKey(ctx, &d.Spec.Template.Spec); err != nil {
		return err
	} else if why != "" {
		return settle.Waiting("CreateContainerConfigError", kept+"%s", why)
	}
	if err := r.awaitAccount(ctx, next); err != nil {
		return err
	}

	refused, err := r.dryRun(ctx, &d.Spec.Template)
	// The old pods give their quota back as they stop.
	if refused == nil || refused.reason == "QuotaExceeded" {
		return err
	}
	if refused.reason == "PodsRefused" {
		// A policy may treat the operator otherwise than the ReplicaSet controller. It then refuses the running template too.
		if old, err := r.dryRun(ctx, &r.live.Spec.Template); old != nil && old.message == refused.message || err != nil {
			return err
		}
	}
	r.pass.RequeueAfter(recheck)
	return refused.because(kept)
}

// missingKey names a key that the pod needs and that its ConfigMap or Secret lacks.
func (r *run) missingKey(ctx context.Context, pod *corev1.PodSpec) (string, error) {
	for _, source := range render.Sources(pod) {
		if len(source.Keys) == 0 {
			continue
		}
		_, content, err := r.readSource(ctx, source.ConfigSource)
		if err != nil {
			return "", err
		}
		for _, key := range source.Keys {
			if !content.has(key) {
				return fmt.Sprintf("%s %s has no key %s", source.Kind, source.Name, key), nil
			}
		}
	}
	return "", nil
}

// awaitAccount returns a waiting error until the release's own account exists with its annotations.
func (r *run) awaitAccount(ctx context.Context, v *rendered) error {
	wanted := v.children.Account
	if wanted == nil {
		return nil
	}
	account, err := settle.Child[corev1.ServiceAccount](ctx, r.pass, wanted.Name)
	if err != nil {
		return err
	}
	ready := account != nil
	for key, value := range wanted.Annotations {
		ready = ready && account.Annotations[key] == value
	}
	if !ready {
		r.pass.RequeueAfter(0)
		return settle.Waiting(settle.ReasonProgressing, "waiting for ServiceAccount %s", wanted.Name)
	}
	return nil
}

// dryRun says why the API server would refuse a pod of this template, if it would.
func (r *run) dryRun(ctx context.Context, template *corev1.PodTemplateSpec) (*problem, error) {
	template = template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = r.app.Namespace, r.app.Name+"-dry-run"
	// Policies often refuse a pod that has no controller.
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "ReplicaSet", Name: r.app.Name, UID: r.live.UID, Controller: new(true),
	}}
	switch err := r.client.Create(ctx, pod, client.DryRunAll); {
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) && !strings.Contains(err.Error(), "does not support dry run"):
		return refusalOf(err.Error()), nil
	case err == nil || apierrors.IsAlreadyExists(err) || apierrors.IsBadRequest(err):
		return nil, nil
	default:
		return nil, fmt.Errorf("trying a new pod in a dry run: %w", err)
	}
}
