package myapp

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// foreignBudgets indexes the budgets that no app made.
const foreignBudgets = "foreign"

// claims returns the app's claims. A missing one is waited for: a guess at its access mode could restart the pods later.
func (r *run) claims(ctx context.Context, a *render.App) (claims []*corev1.PersistentVolumeClaim, err error) {
	for _, name := range render.Claims(&a.Pod.Spec) {
		claim, err := settle.Get[corev1.PersistentVolumeClaim](ctx, r.pass, name)
		if err != nil {
			return nil, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// exclusiveClaim names a claim of the release that only one pod can mount, or is "".
func exclusiveClaim(v *rendered) string {
	for _, claim := range v.claims {
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			return claim.Name
		}
	}
	return ""
}

// listOtherBudgets returns the budgets in a namespace that no app made. They belong to the cache, and must not be changed.
func (c *controller) listOtherBudgets(ctx context.Context, namespace string) ([]policyv1.PodDisruptionBudget, error) {
	var budgets policyv1.PodDisruptionBudgetList
	if err := c.client.List(ctx, &budgets, client.InNamespace(namespace), client.MatchingFields{foreignBudgets: "true"}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing disruption budgets: %w", err)
	}
	return budgets.Items, nil
}

// HasOtherBudget reports whether a budget that the app may not make its own covers its pods. A second one would make every eviction fail.
func HasOtherBudget(a *render.App, budgets []policyv1.PodDisruptionBudget) bool {
	return slices.ContainsFunc(budgets, func(b policyv1.PodDisruptionBudget) bool {
		own := b.Name == a.Name && b.Annotations[settle.OwnerAnnotation] == Consent(a.Name, "PodDisruptionBudget", b.Name)
		return !own && a.SelectedBy(b.Spec.Selector)
	})
}

func indexBudget(obj client.Object) []string {
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && owner.Kind == "MyApp" {
		return nil
	}
	return []string{"true"}
}

func (c *controller) appsNearBudget(ctx context.Context, budget client.Object) []reconcile.Request {
	// One of ours that a restore left without an owner concerns its own app only.
	if indexBudget(budget) == nil || budget.GetAnnotations()[settle.OwnerAnnotation] == Consent(budget.GetName(), "PodDisruptionBudget", budget.GetName()) {
		return nil
	}
	return c.appsWhere(ctx, budget.GetNamespace(), func(*v1.MyApp) bool { return true })
}
