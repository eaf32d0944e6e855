package settle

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
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// update changes a child that exists, and returns the plan that it has carried out.
// Unless there is a reason to plan first, it plans only if a plain apply is refused.
func (p *Pass) update(ctx context.Context, d *desired, live client.Object, planFirst bool) (plan ssa.Plan, err error) {
	fields, err := fieldsOf(d.key.kind, live)
	if err != nil {
		return plan, fmt.Errorf("reading %s: %w", d.key, err)
	}
	plan.Action = ssa.Apply
	if planFirst || ssa.DropsReplicas(d.Object, fields) {
		if plan, live, err = p.plan(ctx, d, live.GetUID(), nil); err != nil {
			return plan, err
		}
	}
	err = p.carryOut(ctx, d, live, plan)
	if ssa.Invalid(err) {
		if plan, live, err = p.plan(ctx, d, live.GetUID(), err); err != nil {
			return plan, err
		}
		err = p.carryOut(ctx, d, live, plan)
	}
	return plan, p.explainApply(d.key, err)
}

// plan reads the child from the API server, since the cache may hold no managedFields, and
// decides what to do with it. It also returns the version that the decision is about.
func (p *Pass) plan(ctx context.Context, d *desired, uid types.UID, refusal error) (ssa.Plan, client.Object, error) {
	k, fields := d.key.kind, &unstructured.Unstructured{}
	fields.SetGroupVersionKind(k.gvk)
	err := p.live.Get(ctx, d.key.NamespacedName, fields)
	if apierrors.IsNotFound(err) || err == nil && fields.GetUID() != uid {
		p.withChild(d.key, func(c *child) { c.unsure = true })
		return ssa.Plan{}, nil, apierrors.NewConflict(k.mapping.Resource.GroupResource(), d.key.Name, errors.New("it was deleted meanwhile"))
	}
	live := k.new()
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields.Object, live)
	}
	if err != nil {
		return ssa.Plan{}, nil, fmt.Errorf("reading %s: %w", d.key, err)
	}
	p.learn(d.key, live)
	if err := p.claim(d.key, live); err != nil {
		return ssa.Plan{}, nil, err
	}

	program, _, _ := strings.Cut(p.mgr.GetConfig().UserAgent, "/")
	if program == "" {
		program, _, _ = strings.Cut(rest.DefaultKubernetesUserAgent(), "/")
	}
	plan, err := ssa.Decide(ssa.Child{
		Want: &d.Unstructured, Live: fields, Schema: p.schemaOf(ctx, k, refusal != nil), Resource: k.mapping.Resource.Resource,
		Manager: p.name, Program: program, Parent: p.stored.GetUID(), Recreate: d.recreate && !isCopy(live),
	}, refusal, dryRun{ctx, p.client, p.name})
	return plan, live, p.explainApply(d.key, err)
}

// carryOut follows a plan for this version of the child. A refusal of the apply comes back as the server gave it.
func (p *Pass) carryOut(ctx context.Context, d *desired, live client.Object, plan ssa.Plan) error {
	version := live.GetResourceVersion()
	switch plan.Action {
	case ssa.Nothing:
		p.noteMatch(d, live)
		return nil
	case ssa.Refuse:
		return p.explainPlan(d.key, plan)
	case ssa.Replace:
		if err := p.confirmParent(ctx); err != nil {
			return err
		}
		return p.delete(ctx, "Deleted", d.key, live, &version)
	}
	if plan.ManagedFields != nil {
		var err error
		if version, err = p.storeManagedFields(ctx, d.key, version, plan.ManagedFields); err != nil {
			return err
		}
	}
	// An adoption must not overtake another controller's. Otherwise the UID is
	// enough, and a busy child's status causes no conflicts.
	if metav1.GetControllerOfNoCopy(live) != nil {
		version = ""
	}
	return p.send(ctx, d, live.GetUID(), version)
}

// storeManagedFields replaces the managedFields of one version of a child, and returns the new version.
func (p *Pass) storeManagedFields(ctx context.Context, key objectKey, version string, entries []metav1.ManagedFieldsEntry) (string, error) {
	body, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: version, ManagedFields: entries}})
	reply := key.new()
	if err == nil {
		err = p.write(key, reply, func() error {
			return p.client.Patch(ctx, reply, client.RawPatch(types.MergePatchType, body), client.FieldOwner(p.name))
		})
	}
	if err != nil {
		return "", fmt.Errorf("taking over its fields: %w", err)
	}
	return reply.GetResourceVersion(), nil
}

// dryRun is the API server as [ssa.Decide] asks it.
type dryRun struct {
	ctx     context.Context
	client  client.Writer
	manager string
}

func (r dryRun) Create(obj *unstructured.Unstructured) error {
	return r.client.Create(r.ctx, obj.DeepCopy(), client.DryRunAll, client.FieldOwner(r.manager))
}

// Update sends a patch, since controllers have that right and may lack the right to update.
func (r dryRun) Update(before, after *unstructured.Unstructured) error {
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	return r.client.Patch(r.ctx, after.DeepCopy(), patch, client.DryRunAll, client.FieldOwner(r.manager))
}
