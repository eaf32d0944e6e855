package shake

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/backup"
	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// touched is the annotation that a made-up conflict changes.
const touched = "shake.settle.dev/touched"

func (r *run) strike(note string) {
	r.struck.Store(true)
	r.proxy.Note(faultMark + note)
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
	case crash:
		note := "killed before it could " + write.Verb + " " + write.Target()
		if f.Mode == "after" {
			send()
			note = "killed before it saw the reply"
		}
		r.strike(note)
		r.process.Load().kill()
		return proxy.Lost
	case lostReply:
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
	case f.Phase == r.phase && (f.Class == stale || f.Class == missed):
		hold := r.proxy.Hold(f.Target, r.seen[r.phase].before)
		r.proxy.Note(faultMark + "events of " + f.Target + " are held back")
		err := cmp.Or(r.apply(ctx), r.lull(ctx))
		if f.Class == stale {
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
	case rewind:
		err = r.rewind(ctx)
	case drift:
		err = r.drift(ctx)
	case restore:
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
		"applied": r.seen[r.phase].applied, "previous": r.seen[r.phase].before, "previous-applied": r.seen[r.phase-1].applied,
	}[r.fault.Mode])
	r.proxy.Note(faultMark + "the controller is killed, and its next view is old")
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
	if had, has := r.seen[r.phase].state.probe().records(), probeFields(text).records(); err == nil && has < had {
		return &problem{verdict: deleted, differences: []Difference{{
			kind: probeID.kind, Object: probeID.String(), Want: fmt.Sprint(had), Got: fmt.Sprint(has, " records while the view was old"),
		}}}
	}
	return err
}

func (r *run) drift(ctx context.Context) error {
	state := r.seen[r.phase].state
	i := slices.IndexFunc(state, func(o object) bool { return o.raw != nil && r.reference.key(o.id).String() == r.fault.Target })
	if i < 0 {
		return nil
	}
	child, edited := state[i].raw, state[i].raw.DeepCopy()
	r.proxy.Note(faultMark + "someone " + r.fault.Mode + "s " + state[i].id.String())
	var err error
	if r.fault.Mode == "delete" {
		r.excused[child.GetUID()] = true
		err = r.cluster.client.Delete(ctx, edited, client.PropagationPolicy(metav1.DeletePropagationBackground))
	} else if tamperWith(edited) {
		err = r.cluster.client.Patch(ctx, edited, client.MergeFrom(child))
	}
	r.struck.Store(err == nil)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		return nil // Nobody else could do it either.
	}
	return err
}

// tamperWith changes one value that a controller is expected to keep, if it finds one.
func tamperWith(obj *unstructured.Unstructured) bool {
	firstString := func(value string, path ...string) bool {
		found, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
		fields, _ := found.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if _, ok := fields[key].(string); ok {
				fields[key] = value
				return true
			}
		}
		return false
	}
	const drifted = "drifted"
	if immutable, _, _ := unstructured.NestedBool(obj.Object, "immutable"); immutable {
		return false
	}
	switch idOf(obj).kind {
	case "configmap":
		return firstString(drifted, "data")
	case "secret":
		return firstString(base64.StdEncoding.EncodeToString([]byte(drifted)), "data")
	case "service":
		return firstString(drifted, "spec", "selector")
	case "deployment.apps", "statefulset.apps", "daemonset.apps", "replicaset.apps":
		// Not the replicas, which may be an autoscaler's to set.
		containers, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "template", "spec", "containers")
		containers.([]any)[0].(map[string]any)["image"] = drifted
		return true
	}
	return !scheme.Scheme.Recognizes(obj.GroupVersionKind()) && firstString(drifted, "spec")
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
		r.excused[obj.GetUID()] = true
		switch {
		case isWebhook(obj):
			webhooks = append(webhooks, obj)
		case obj.GetNamespace() != "" && !strings.HasPrefix(obj.GetKind(), "Endpoint"), r.ours[idOf(obj)]:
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
