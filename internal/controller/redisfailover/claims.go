package redisfailover

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// checkStorage refuses a change that neither the StatefulSet nor its claims can take.
func checkStorage(g *render.Group, live *appsv1.StatefulSet) error {
	want := g.Claim()
	if live == nil || want == nil && len(live.Spec.VolumeClaimTemplates) == 0 {
		return nil
	}
	if want != nil && len(live.Spec.VolumeClaimTemplates) == 1 {
		have := live.Spec.VolumeClaimTemplates[0]
		want.Spec.Resources.Requests = have.Spec.Resources.Requests
		if want.Name == have.Name && equality.Semantic.DeepEqual(want.Spec, have.Spec) {
			return nil
		}
	}
	return errors.New("of spec.redis.storage.persistentVolumeClaim, only the size, labels and annotations can change: " +
		"undo the change, or copy the data to a new RedisFailover with bootstrapNode")
}

// updateClaims gives the claims the size, labels and annotations of the spec.
func (c *controller) updateClaims(ctx context.Context, pass *settle.Pass, g *render.Group, replicas int32) error {
	want := g.Claim()
	if want == nil {
		return nil
	}
	size := *want.Spec.Resources.Requests.Storage()
	for ordinal := range replicas {
		have, err := settle.Get[corev1.PersistentVolumeClaim](ctx, pass, fmt.Sprintf("%s-%s-%d", want.Name, g.RedisName(), ordinal))
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return err
		}
		claim := have.DeepCopy()
		claim.Labels, claim.Annotations = labels.Merge(have.Labels, want.Labels), labels.Merge(have.Annotations, want.Annotations)
		switch requested := have.Spec.Resources.Requests.Storage(); {
		case size.Cmp(*requested) < 0:
			pass.Report(settle.Stalled("ClaimTooLarge", "PersistentVolumeClaim %s has %s and cannot shrink: request that much in spec.redis.storage", have.Name, requested))
		case size.Cmp(*requested) > 0 && have.Status.Phase == corev1.ClaimBound:
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = size
		}
		if equality.Semantic.DeepEqual(claim, have) {
			continue
		}
		if err := c.client.Patch(ctx, claim, client.MergeFrom(have)); apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
			return settle.Stalled("ClaimRefused", "changing PersistentVolumeClaim %s: %w", have.Name, err)
		} else if err != nil {
			return fmt.Errorf("changing PersistentVolumeClaim %s: %w", have.Name, err)
		}
	}
	return nil
}
