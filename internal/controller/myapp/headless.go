package myapp

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// replaceService deletes the Service if it is to gain or lose its address, once a dry run has shown that the wanted one is valid.
func (r *run) replaceService(ctx context.Context, wanted *corev1.Service) error {
	if wanted == nil {
		return nil
	}
	live, err := settle.Child[corev1.Service](ctx, r.pass, wanted.Name)
	if live == nil || err != nil || !render.ReplacesService(live, wanted) {
		return err
	}
	if live.DeletionTimestamp == nil {
		// The name is taken, so a conflict means that all else is in order.
		if err := r.client.Create(ctx, wanted.DeepCopy(), client.DryRunAll); apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
			r.pass.RequeueAfter(recheck)
			return settle.Stalled(settle.ReasonInvalidChild, "Service %s stays until you delete it, since a dry run refuses its replacement: %w", live.Name, err)
		} else if client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("trying the replacement of Service %s in a dry run: %w", live.Name, err)
		}
		if err := r.pass.Delete(ctx, live); err != nil {
			return err
		}
	}
	return settle.Waiting(settle.ReasonProgressing, "making Service %s again, since only a new one can gain or lose its address", live.Name)
}
