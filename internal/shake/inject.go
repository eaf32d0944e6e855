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

	"github.com/settle-k8s/settle/internal/backup"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// touched is the annotation that a made-up conflict changes.
const touched = "shake.settle.dev/touched"

func (r *run) strike(note string) {
	r.struck.Store(true)
	r.proxy.Note(report.FaultMark + note)
}

// abandoned reports whether the controller has been killed, to stay down until the deletion.
func (r *run) abandoned() bool { return r.fault.Mode == "abandon" && r.struck.Load() }

// tamper injects the faults that strike a write.
func (r *run) tamper(ctx context.Context, write proxy.Request, send func()) proxy.Reply {
	f := r.fault
	r.mu.Lock()
	hit := r.phase == f.Phase && write.Verb == f.Verb && write.Target() == f.Target
	if hit {
		r.matches++
		hit = r.matches == f.Nth
	}
	r.mu.Unlock()
	if !hit {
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
		r.strike(note)
		r.process.Load().kill()
		return proxy.Lost
	case faults.LostReply:
		send()
		r.strike("the reply is lost")
		return proxy.Lost
	}
	code, _ := strconv.Atoi(f.Mode)
	if code == http.StatusConflict {
		// A real conflict comes with a newer version of the object, and a controller may count on its event.
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, touched)
		if _, err := r.cluster.api.Dynamic.Resource(write.Resource).Namespace(write.Namespace).
			Patch(ctx, write.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
			send()
			return proxy.Real
		}
	}
	r.strike("the next write is refused")
	return proxy.Reply(code)
}

// act applies the phase, under the faults that last for all of it.
func (r *run) act(ctx context.Context) error {
	f := r.fault
	switch {
	case r.phase == 0:
		if err := r.apply(ctx); err != nil {
			return err
		}
		return r.start(ctx)
	case r.abandoned(), f.Phase == r.phase && f.Mode == "down":
		if !r.abandoned() {
			r.strike("the controller is killed first")
		}
		if err := r.stop(ctx); err != nil {
			return err
		}
		if err := r.apply(ctx); err != nil {
			return err
		}
		return r.lull(ctx)
	case f.Phase == r.phase && (f.Class == faults.Stale || f.Class == faults.Missed):
		hold := r.proxy.Hold(f.Target, r.Seen[r.phase].Before)
		r.proxy.Note(report.FaultMark + "events of " + f.Target + " are held back")
		err := cmp.Or(r.apply(ctx), r.lull(ctx))
		if f.Class == faults.Stale {
			r.proxy.Note("the events are delivered")
			r.struck.Store(hold.Release())
		} else {
			r.proxy.Note("the events are dropped, and the watch ends with 410 Gone")
			r.struck.Store(hold.Expire())
		}
		return err
	}
	return r.apply(ctx)
}

// disturb injects the faults that strike a settled state, and waits for it to settle again.
func (r *run) disturb(ctx context.Context) (err error) {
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
	return r.settle(ctx)
}

func (r *run) rewind(ctx context.Context) error {
	if err := r.stop(ctx); err != nil {
		return err
	}
	hold := r.proxy.Hold(proxy.Everything, map[string]string{
		"applied": r.Seen[r.phase].Applied, "previous": r.Seen[r.phase].Before, "previous-applied": r.Seen[r.phase-1].Applied,
	}[r.fault.Mode])
	r.proxy.Note(report.FaultMark + "the controller is killed, and its next view is old")
	err := r.start(ctx)
	if err == nil {
		err = cmp.Or(r.lull(ctx), r.checkRecords(ctx))
	}
	r.proxy.Note("the view catches up")
	r.struck.Store(hold.Release())
	return err
}

// checkRecords looks for outside records that have gone since the phase settled. No watch shows
// that, and once its view has caught up the controller may make them again.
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
		err = r.cluster.client.Delete(ctx, edited, client.PropagationPolicy(metav1.DeletePropagationBackground))
	} else if faults.Edit(edited) {
		err = r.cluster.client.Patch(ctx, edited, client.MergeFrom(child))
	}
	r.struck.Store(err == nil)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		return nil // Nobody else could do it either.
	}
	return err
}

func (r *run) restore(ctx context.Context) error {
	if err := r.stop(ctx); err != nil {
		return err
	}
	r.strike("the controller is killed, and the objects are lost and restored")
	objects, err := r.cluster.additions(ctx)
	if err != nil {
		return err
	}
	var saved, webhooks []*unstructured.Unstructured
	for _, obj := range objects {
		r.DeletedByFault[obj.GetUID()] = true
		switch {
		case scenario.IsWebhook(obj):
			webhooks = append(webhooks, obj)
		case obj.GetNamespace() != "" && !strings.HasPrefix(obj.GetKind(), "Endpoint"), r.Tracked[scenario.IDOf(obj)]:
			saved = append(saved, obj)
		}
	}
	if err := r.cluster.wipe(ctx); err != nil {
		return err
	}
	for _, part := range [][]*unstructured.Unstructured{backup.Select(saved), webhooks} {
		if err := errors.Join(backup.Restore(ctx, r.cluster.client, part, false)...); err != nil {
			r.proxy.Note("the restore is partial: " + err.Error())
		}
	}
	return r.lull(ctx)
}
