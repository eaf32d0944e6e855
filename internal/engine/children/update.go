package children

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// update changes a child that exists, and returns the plan that it has carried out.
// Unless there is a reason to plan first, it plans only if a plain apply is refused.
func (s *Set) update(ctx context.Context, d *desired, live client.Object, planFirst bool) (plan ssa.Plan, err error) {
	fields, err := d.key.Kind.Fields(live)
	if err != nil {
		return plan, fmt.Errorf("reading %s: %w", d.key, err)
	}
	plan.Action = ssa.Apply
	if planFirst || ssa.DropsReplicas(d.Object, fields) || ssa.DropsAccount(d.Object, fields) {
		if plan, live, err = s.plan(ctx, d, live.GetUID(), nil); err != nil {
			return plan, err
		}
	}
	err = s.carryOut(ctx, d, live, plan)
	if ssa.Invalid(err) {
		if plan, live, err = s.plan(ctx, d, live.GetUID(), err); err != nil {
			return plan, err
		}
		err = s.carryOut(ctx, d, live, plan)
	}
	return plan, s.explainApply(d.key, err)
}

// plan reads the child from the API server, since the cache may hold no managedFields, and
// decides what to do with it. It also returns the version that the decision is about.
func (s *Set) plan(ctx context.Context, d *desired, uid types.UID, refusal error) (ssa.Plan, client.Object, error) {
	k, fields := d.key.Kind, &unstructured.Unstructured{}
	fields.SetGroupVersionKind(k.GVK)
	err := s.Live.Get(ctx, d.key.NamespacedName, fields)
	if apierrors.IsNotFound(err) || err == nil && fields.GetUID() != uid {
		s.view.MarkUnknown(d.key)
		return ssa.Plan{}, nil, apierrors.NewConflict(k.Resource().GroupResource(), d.key.Name, errors.New("it was deleted meanwhile"))
	}
	live := k.New()
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields.Object, live)
	}
	if err != nil {
		return ssa.Plan{}, nil, fmt.Errorf("reading %s: %w", d.key, err)
	}
	s.view.RecordLive(d.key, live)
	if err := s.checkOwner(d.key, live); err != nil {
		return ssa.Plan{}, nil, err
	}

	var sent ssa.Shape
	if last := s.view.Known(d.key).Applied; last.Hash == live.GetAnnotations()[ssa.HashAnnotation] {
		sent = last.Sent
	}
	plan, err := ssa.Decide(ssa.Child{
		Want: &d.Unstructured, Live: fields, Sent: sent, Schema: s.Watcher.Schema(ctx, k, refusal != nil), Resource: k.Resource().Resource,
		Manager: s.Controller.Name, Program: s.Program, Parent: s.view.Parent.GetUID(), Recreate: d.marks.Recreate && !ssa.IsCopy(live),
	}, refusal, &ssa.DryRunner{Context: ctx, Client: s.Client, Manager: s.Controller.Name})
	return plan, live, s.explainApply(d.key, err)
}

// carryOut follows a plan for this version of the child. A refusal of the apply comes back as the server gave it.
func (s *Set) carryOut(ctx context.Context, d *desired, live client.Object, plan ssa.Plan) error {
	version := live.GetResourceVersion()
	switch plan.Action {
	case ssa.Nothing:
		s.recordUnchanged(ctx, d, live)
		return nil
	case ssa.Refuse:
		return s.explainPlan(d.key, plan)
	case ssa.Replace:
		if err := s.view.ConfirmParent(ctx); err != nil {
			return err
		}
		return s.delete(ctx, "Deleted", d.key, live, &version)
	}
	if plan.ManagedFields != nil {
		var err error
		if version, err = s.storeManagedFields(ctx, d.key, version, plan.ManagedFields); err != nil {
			return err
		}
	}
	// An adoption must not overtake another controller's. Otherwise the UID is
	// enough, and a busy child's status causes no conflicts.
	if metav1.GetControllerOfNoCopy(live) != nil {
		version = ""
	}
	return s.send(ctx, d, live.GetUID(), version)
}

// storeManagedFields replaces the managedFields of one version of a child, and returns the new version.
func (s *Set) storeManagedFields(ctx context.Context, key watch.Key, version string, entries []metav1.ManagedFieldsEntry) (string, error) {
	body, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: version, ManagedFields: entries}})
	var reply client.Object
	if err == nil {
		reply, err = s.rawPatch(ctx, key, types.MergePatchType, body)
	}
	if err != nil {
		return "", fmt.Errorf("taking over its fields: %w", err)
	}
	return reply.GetResourceVersion(), nil
}

// explainApply turns the failure of an apply into a stall if the API server objects to the content.
func (s *Set) explainApply(key watch.Key, err error) error {
	switch {
	case err == nil, status.OutcomeOf(err) != nil:
		return err
	case ssa.Invalid(err):
		return s.journal.Refuse(status.ReasonInvalidChild, "the API server refuses %s: %s", key, ssa.Describe(err))
	}
	return fmt.Errorf("applying %s: %w", key, err)
}

// explainPlan turns a plan that refuses into a stall.
func (s *Set) explainPlan(key watch.Key, plan ssa.Plan) error {
	if len(plan.Immutable) > 0 {
		return s.journal.Refuse(status.ReasonImmutableField, "%s of %s cannot change: undo the change, or delete the %s to have it made again (%s)",
			strings.Join(plan.Immutable, ", "), key, key.Kind.GVK.Kind, ssa.Describe(plan.Refusal))
	}
	return s.journal.Refuse(status.ReasonInvalidChild, "the API server refuses %s: %s", key, ssa.Describe(plan.Refusal))
}
