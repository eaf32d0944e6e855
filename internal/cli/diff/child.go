package diff

import (
	"context"
	"fmt"
	"maps"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// parentOf returns an app as the library sees it when it decides about children.
func parentOf(a *render.App) ssa.Parent {
	return ssa.Parent{Controller: ssa.Controller{Name: render.Controller, ParentKind: appKind}, Name: a.Name, UID: a.UID}
}

// child returns a child as it is, which may be nil, and as the operator would leave it.
// The error is a [stall] if the child is someone else's, and an [objection] if the API server refuses it.
func (c *appComparison) child(ctx context.Context, a *render.App, child client.Object) (live, after *unstructured.Unstructured, err error) {
	want, err := offline.Plain(child)
	if err != nil {
		return nil, nil, err
	}
	live, after, err = c.dryRunAgainstLive(ctx, want, func(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		if err := c.checkOwner(a, want, live); err != nil {
			return nil, err
		}
		if service, isService := child.(*corev1.Service); isService && live != nil {
			var running corev1.Service
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &running); err != nil {
				return nil, err
			}
			if render.ReplacesService(&running, service) {
				c.note("deletes Service %s and makes it again, since only a new one can gain or lose its address", service.Name)
				return unchecked(asApplied(a, want, nil), live), client.IgnoreAlreadyExists(c.client.Create(ctx, want.DeepCopy(), client.DryRunAll))
			}
		}
		return c.inSequence(ctx, &c.own, asApplied(a, want, live), live, c.operatorApply)
	})
	if err = c.explainDryRun(ctx, want, live, err); live == nil {
		after = want // A dry run makes up addresses that will not be the real ones.
	}
	return live, after, err
}

// tryMigration has the API server check a migration's Job, which the operator creates and never changes.
func (c *appComparison) tryMigration(ctx context.Context, job client.Object) error {
	want, err := offline.Plain(job)
	if err != nil {
		return err
	}
	_, err = c.inSequence(ctx, &c.own, want, nil, func(ctx context.Context, want, _ *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return want, client.IgnoreAlreadyExists(c.client.Create(ctx, want.DeepCopy(), client.DryRunAll))
	})
	return c.explainDryRun(ctx, want, nil, err)
}

// checkOwner looks at the object as the files leave it, since they may bring it or hand it over.
func (c *appComparison) checkOwner(a *render.App, want, live *unstructured.Unstructured) error {
	if r := c.byID[identityOf(want)]; r != nil {
		live = r.after
	}
	if live != nil && parentOf(a).Owns(live.GetKind(), live) != ssa.Ours {
		return stall{fmt.Errorf("%s %s is not its own: `settle import --adopt` hands it over", live.GetKind(), live.GetName())}
	}
	return nil
}

// explainDryRun turns the answer to a child's dry run into what it says about the operator's own write.
func (c *appComparison) explainDryRun(ctx context.Context, want, live *unstructured.Unstructured, err error) error {
	name := want.GetKind() + " " + want.GetName()
	switch {
	case meta.IsNoMatchError(err):
		return objection{fmt.Errorf("its %s cannot be made, since the cluster has no such kind: install the CRD", name)}
	case apierrors.IsForbidden(err) && !c.mayWrite(ctx, want, live):
		// The user's lack of rights says nothing about the operator's. A new child is a change even without a dry run.
		if live != nil {
			return fmt.Errorf("comparing its %s takes the right to patch it, although nothing is written: %w", name, err)
		}
		c.own.warn("new children of the kind %s could not be checked, since you may not create one", want.GetKind())
		return nil
	case isRefusal(err):
		return objection{fmt.Errorf("the API server would refuse its %s: %s", name, ssa.Describe(err))}
	}
	return err
}

// mayWrite asks whether the user has the rights for a child's dry run.
func (c *appComparison) mayWrite(ctx context.Context, want, live *unstructured.Unstructured) bool {
	verbs := []string{"patch"}
	if live == nil {
		verbs = append(verbs, "create")
	}
	for _, verb := range verbs {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Verb: verb, Group: want.GroupVersionKind().Group, Resource: c.resourceOf(want), Namespace: want.GetNamespace(),
		}
		if err := c.client.Create(ctx, review); err == nil && !review.Status.Allowed {
			return false
		}
	}
	return true
}

func (c *appComparison) resourceOf(obj *unstructured.Unstructured) string {
	gvk := obj.GroupVersionKind()
	mapping, err := c.client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return ""
	}
	return mapping.Resource.Resource
}

// asApplied adds what the operator and its library send besides the rendered child. Settle's own annotations keep their live values.
func asApplied(a *render.App, want, live *unstructured.Unstructured) *unstructured.Unstructured {
	want = want.DeepCopy()
	want.SetLabels(labels.Merge(want.GetLabels(), labels.Set{settle.ControllerLabel: render.Controller}))
	if live == nil {
		return want
	}
	records := live.GetAnnotations()
	maps.DeleteFunc(records, func(key, _ string) bool { return !isRecord(key) })
	want.SetAnnotations(labels.Merge(records, want.GetAnnotations()))
	if owner := metav1.GetControllerOf(live); owner != nil {
		want.SetOwnerReferences([]metav1.OwnerReference{*owner})
	}
	// An autoscaler does not scale up from zero, so the operator sets the minimum.
	if replicas, has, _ := unstructured.NestedInt64(live.Object, "spec", "replicas"); has && replicas == 0 && a.MinReplicas() > 0 {
		_ = unstructured.SetNestedField(want.Object, int64(a.MinReplicas()), "spec", "replicas")
	}
	return want
}

// operatorApply follows the library's plan for a child, with dry runs in place of its writes.
func (c *appComparison) operatorApply(ctx context.Context, want, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	apply := func() (*unstructured.Unstructured, error) {
		after := want.DeepCopy()
		// The library gives up its ownership of spec.replicas, and keeps the value.
		if live != nil && ssa.DropsReplicas(want.Object, live.Object) {
			replicas, _, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
			_ = unstructured.SetNestedField(after.Object, replicas, "spec", "replicas")
		}
		return after, c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(after), client.DryRunAll, client.FieldOwner(render.Controller), client.ForceOwnership)
	}
	if live == nil {
		return apply()
	}

	child := ssa.Child{Want: want, Live: live, Schema: ssa.Unknown, Resource: c.resourceOf(want), Manager: render.Controller, Program: "settle-operator", Parent: c.app.UID}
	if gvk := want.GroupVersionKind(); ssa.IsBuiltin(gvk) {
		var err error
		if child.Schema, err = ssa.Builtin(gvk); err != nil {
			return nil, err
		}
	}
	// decide returns nil if a plain apply will do. Otherwise the plan takes fields over first, and has tried the result.
	decide := func(refusal error) (*unstructured.Unstructured, error) {
		server := &ssa.DryRunner{Context: ctx, Client: c.client, Manager: render.Controller, AnyVersion: true}
		plan, err := ssa.Decide(child, refusal, server)
		if err == nil && plan.Action == ssa.Refuse {
			err = plan.Refusal
		}
		return server.Accepted, err
	}
	if after, err := decide(nil); after != nil || err != nil {
		return after, err
	}
	after, refusal := apply()
	if !ssa.Invalid(refusal) {
		return after, refusal
	}
	if after, err := decide(refusal); after != nil || err != nil {
		return after, err
	}
	return nil, refusal
}
