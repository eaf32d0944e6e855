package shake

import (
	"cmp"
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// injectWhenSettled injects the faults that follow a phase, and waits for the controller to settle again.
func (r *run) injectWhenSettled(ctx context.Context) (err error) {
	switch f := r.fault; {
	case r.frozen != nil && r.phase == f.LastPhase():
		err = r.thaw(ctx)
	case r.phase != f.Phase:
		return nil
	case f.Sort == faults.Rewind:
		err = r.rewind(ctx)
	case f.Sort == faults.Drift:
		err = r.drift(ctx)
	case f.Sort == faults.Restore:
		err = r.restore(ctx)
	case f.Sort == faults.Upgrade:
		return r.upgrade(ctx)
	case f.Sort == faults.Neighbour && f.Mode != faults.SameName:
		err = r.addNeighbour(ctx, r.Seen[r.phase].State)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return r.waitUntilSettled(ctx)
}

// upgrade replaces the previous release with the controller, which must not replace a pod for that alone.
func (r *run) upgrade(ctx context.Context) error {
	if err := r.stopController(ctx); err != nil {
		return err
	}
	r.markInjected("the previous release is killed, and the controller takes over")
	from := r.cluster.observer.count()
	if err := r.startController(ctx); err != nil {
		return err
	}
	err := r.waitUntilSettled(ctx)
	for _, event := range r.cluster.observer.since(from) {
		if event.ID.Kind == "pod" && event.Deleted {
			return &oracle.Problem{Verdict: oracle.Deleted, Differences: []oracle.Difference{{
				Kind: event.ID.Kind, Object: event.ID.String(), Want: "still running", Got: "deleted after the upgrade, with no change to any spec",
			}}}
		}
	}
	return err
}

func (r *run) rewind(ctx context.Context) error {
	if err := r.stopController(ctx); err != nil {
		return err
	}
	hold := r.proxy.Rewind(cmp.Or(r.fault.Target, proxy.Everything), map[string]string{
		"applied": r.Seen[r.phase].Applied, "previous": r.Seen[r.phase].Before, "previous-applied": r.Seen[r.phase-1].Applied,
	}[r.fault.Mode])
	r.markInjected("the controller is killed, and its next view of " + cmp.Or(r.fault.Target, "everything") + " is old")
	err := r.startController(ctx)
	if err == nil {
		// Some controllers start to work only once their webhook's certificate is ready, which is after the setup.
		err = cmp.Or(r.waitForWatches(ctx, r.watchesBy(1)), r.waitForSilence(ctx), r.checkRecords(ctx))
	}
	r.proxy.Note("the view catches up")
	r.injected.Store(hold.Release())
	return err
}

// checkRecords runs the probe while the view is still old. No watch shows the deletion of an outside record,
// and the controller may create it again once its view has caught up.
func (r *run) checkRecords(ctx context.Context) error {
	if r.Probe == "" {
		return nil
	}
	text, err := r.shell(ctx, "--probe", r.Probe)
	if lost := r.Seen[r.phase].State.LostRecords(text); err == nil && lost != nil {
		return lost
	}
	return err
}

func (r *run) drift(ctx context.Context) error {
	state := r.Seen[r.phase].State
	child := r.target(state)
	if child == nil {
		return errNotReached
	}
	edited := child.DeepCopy()
	r.markInjected("someone " + r.fault.Mode + "s " + scenario.IDOf(child).String())
	r.Drifted[scenario.IDOf(child)] = true
	var err error
	if r.fault.Mode == "delete" {
		r.DeletedByFault[child.GetUID()] = true
		for _, o := range state { // A namespace takes its content along.
			if o.Raw != nil && child.GetKind() == "Namespace" && o.Raw.GetNamespace() == child.GetName() {
				r.DeletedByFault[o.Raw.GetUID()], r.Drifted[o.ID] = true, true
			}
		}
		err = r.cluster.client.Delete(ctx, edited, client.PropagationPolicy(metav1.DeletePropagationBackground))
	} else if faults.Edit(edited) {
		err = r.cluster.client.Patch(ctx, edited, client.MergeFrom(child))
	}
	return notReachedIfRefused(err)
}

// target returns the child that the fault is aimed at, or nil.
func (r *run) target(state oracle.State) *unstructured.Unstructured {
	for _, o := range state {
		if o.Raw != nil && r.reference.Load().Key(o.ID).String() == r.fault.Target {
			return o.Raw
		}
	}
	return nil
}

// notReachedIfRefused ends a run whose fault is a write that the API server refuses to anyone.
func notReachedIfRefused(err error) error {
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		return errNotReached
	}
	return err
}

func (r *run) restore(ctx context.Context) error {
	if err := r.stopController(ctx); err != nil {
		return err
	}
	r.markInjected("the controller is killed, and the objects are lost and restored")
	objects, err := r.cluster.additions(ctx)
	if err != nil {
		return err
	}
	var saved, webhooks []*unstructured.Unstructured
	for _, obj := range objects {
		r.DeletedByFault[obj.GetUID()] = true
		switch {
		case apply.StageOf(obj) == apply.Webhooks:
			webhooks = append(webhooks, obj)
		case obj.GetNamespace() != "" && !strings.HasPrefix(obj.GetKind(), "Endpoint"), r.Tracked[scenario.IDOf(obj)]:
			saved = append(saved, obj)
		}
	}
	if err := r.cluster.wipe(ctx); err != nil {
		return err
	}
	for _, part := range [][]*unstructured.Unstructured{apply.Backup(saved), webhooks} {
		if err := errors.Join(apply.Restore(ctx, r.cluster.client, part, false)...); err != nil {
			r.proxy.Note("the restore is partial: " + err.Error())
		}
	}
	return r.waitForSilence(ctx)
}
