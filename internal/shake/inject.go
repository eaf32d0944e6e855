package shake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// conflictAnnotation is set on an object to cause a real conflict.
const conflictAnnotation = "shake.settle.dev/touched"

func (r *run) markInjected(note string) {
	r.injected.Store(true)
	r.proxy.Note(report.FaultMark + note)
}

// abandoned reports whether the controller has been killed, to stay down until the deletion.
func (r *run) abandoned() bool { return r.fault.Mode == "abandon" && r.injected.Load() }

// interceptWrite injects the faults that affect one write.
func (r *run) interceptWrite(ctx context.Context, write proxy.Request, send func()) proxy.Reply {
	f := r.fault
	r.mu.Lock()
	matches := r.phase == f.Phase && write.Verb == f.Verb && write.Target() == f.Target
	if matches {
		r.matches++
		matches = r.matches == f.Nth
	}
	r.mu.Unlock()
	if !matches {
		send()
		return proxy.Real
	}
	switch f.Class {
	case faults.Crash:
		note := "killed before it could " + write.Verb + " " + write.Target()
		if f.Mode == "after" {
			send()
			note = "killed before it saw the reply"
		}
		r.markInjected(note)
		r.process.Load().kill()
		return proxy.Lost
	case faults.LostReply:
		send()
		r.markInjected("the reply is lost")
		return proxy.Lost
	}
	code, _ := strconv.Atoi(f.Mode)
	if code == http.StatusConflict {
		// A real conflict comes with a newer version of the object, and a controller may count on its event.
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, conflictAnnotation)
		if _, err := r.cluster.api.Dynamic.Resource(write.Resource).Namespace(write.Namespace).
			Patch(ctx, write.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
			send()
			return proxy.Real
		}
	}
	r.markInjected("the next write is refused")
	return proxy.Reply(code)
}

// playPhase applies the phase, and injects the faults that last for all of it.
func (r *run) playPhase(ctx context.Context) error {
	f := r.fault
	switch {
	case r.phase == 0:
		if err := r.apply(ctx); err != nil {
			return err
		}
		return r.startController(ctx)
	case r.abandoned(), f.Phase == r.phase && f.Mode == "down":
		if !r.abandoned() {
			r.markInjected("the controller is killed first")
		}
		if err := r.stopController(ctx); err != nil {
			return err
		}
		if err := r.apply(ctx); err != nil {
			return err
		}
		return r.waitForSilence(ctx)
	case f.Phase == r.phase && (f.Class == faults.Stale || f.Class == faults.Missed):
		hold := r.proxy.Hold(f.Target, r.Seen[r.phase].Before)
		r.proxy.Note(report.FaultMark + "events of " + f.Target + " are held back")
		err := cmp.Or(r.apply(ctx), r.waitForSilence(ctx))
		if f.Class == faults.Stale {
			r.proxy.Note("the events are delivered")
			r.injected.Store(hold.Release())
		} else {
			r.proxy.Note("the events are dropped, and the watch ends with 410 Gone")
			r.injected.Store(hold.Expire())
		}
		return err
	}
	return r.apply(ctx)
}

// injectWhenSettled injects the faults that follow a phase, and waits for the controller to settle again.
func (r *run) injectWhenSettled(ctx context.Context) (err error) {
	switch r.fault.Class {
	case faults.Rewind:
		err = r.rewind(ctx)
	case faults.Drift:
		err = r.drift(ctx)
	case faults.Restore:
		err = r.restore(ctx)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return r.waitUntilSettled(ctx)
}

func (r *run) rewind(ctx context.Context) error {
	if err := r.stopController(ctx); err != nil {
		return err
	}
	hold := r.proxy.Rewind(proxy.Everything, map[string]string{
		"applied": r.Seen[r.phase].Applied, "previous": r.Seen[r.phase].Before, "previous-applied": r.Seen[r.phase-1].Applied,
	}[r.fault.Mode])
	r.proxy.Note(report.FaultMark + "the controller is killed, and its next view is old")
	err := r.startController(ctx)
	if err == nil {
		err = cmp.Or(r.waitForSilence(ctx), r.checkRecords(ctx))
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
	i := slices.IndexFunc(state, func(o oracle.Object) bool { return o.Raw != nil && r.reference.Key(o.ID).String() == r.fault.Target })
	if i < 0 {
		return nil
	}
	child, edited := state[i].Raw, state[i].Raw.DeepCopy()
	r.proxy.Note(report.FaultMark + "someone " + r.fault.Mode + "s " + state[i].ID.String())
	var err error
	if r.fault.Mode == "delete" {
		r.DeletedByFault[child.GetUID()] = true
		for _, o := range state { // A namespace takes its content along.
			if o.Raw != nil && child.GetKind() == "Namespace" && o.Raw.GetNamespace() == child.GetName() {
				r.DeletedByFault[o.Raw.GetUID()] = true
			}
		}
		err = r.cluster.client.Delete(ctx, edited, client.PropagationPolicy(metav1.DeletePropagationBackground))
	} else if faults.Edit(edited) {
		err = r.cluster.client.Patch(ctx, edited, client.MergeFrom(child))
	}
	r.injected.Store(err == nil)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		return nil // The API server refuses this edit to anyone, so the fault counts as not reached.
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
