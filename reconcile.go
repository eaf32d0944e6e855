package settle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle/internal/engine/children"
	"github.com/settle-k8s/settle/internal/engine/queue"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// An object with this label and value is paused.
const (
	ignoreLabel = "reconciler"
	ignoreValue = "ignore"
)

var paused = status.Verdict{State: status.StatePaused, Reason: status.ReasonPaused, Message: "not reconciled while it has the label " + ignoreLabel + "=" + ignoreValue}

// reconciler runs the passes of one controller.
type reconciler[T client.Object] struct {
	*engine
	run       Func[T]
	finalizer string
	finalize  Func[T]
}

func (r *reconciler[T]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	result, err := r.reconcile(ctx, req)
	if errors.Is(ctx.Err(), context.Canceled) {
		return reconcile.Result{}, nil // The manager is stopping, which is no fault to log or count.
	}
	return result, err
}

// reconcile is one pass, from the read of the parent to the time of the next one.
func (r *reconciler[T]) reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := &Pass{engine: r.engine, reads: r.references.Begin(req.NamespacedName)}
	defer p.reads.End()
	p.view = r.store.Open(req.NamespacedName, &p.journal)
	defer p.view.Close()
	p.children = children.NewSet(&r.children, p.view, p.reads, &p.journal)

	if err := p.view.ReadParent(ctx); apierrors.IsNotFound(err) || err == nil && !r.store.Selects(p.view.Parent) {
		r.forget(req.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, fmt.Errorf("reading the %s: %w", r.watcher.Parent.GVK.Kind, err)
	}

	obj := p.view.Begin().(T)
	var err error
	switch {
	case obj.GetDeletionTimestamp() != nil:
		if !slices.ContainsFunc(obj.GetFinalizers(), r.isOwnFinalizer) {
			return reconcile.Result{}, nil
		}
		if r.finalize != nil {
			err = status.Guard(log.FromContext(ctx), func() error { return r.finalize(ctx, p, obj) })
		}
		if err == nil && p.journal.Reported == nil {
			p.journal.SendEvents(r.states.Recorder, p.view.Parent)
			return reconcile.Result{}, ignoreGone(p.view.PatchParent(ctx, r.removeFinalizers))
		}
	case obj.GetLabels()[ignoreLabel] == ignoreValue:
		return reconcile.Result{}, r.writeStatus(ctx, p, obj, paused)
	default:
		obj, err = r.runAndPrune(ctx, p)
	}
	return r.conclude(ctx, p, obj, err)
}

// runAndPrune runs the controller's function on an object that is not being deleted, and prunes after it.
func (r *reconciler[T]) runAndPrune(ctx context.Context, p *Pass) (T, error) {
	if err := r.updateFinalizers(ctx, p); err != nil {
		return watch.Clone(p.view.Parent).(T), err
	}
	obj := p.view.Begin().(T)
	if obj.GetDeletionTimestamp() != nil {
		return obj, status.ErrParentGone
	}
	if err := status.Guard(log.FromContext(ctx), func() error { return r.run(ctx, p, obj) }); err != nil {
		return obj, err
	}
	return obj, p.children.Prune(ctx)
}

// conclude sends the events, stores the status and decides when the next pass runs.
func (e *engine) conclude(ctx context.Context, p *Pass, obj client.Object, err error) (reconcile.Result, error) {
	p.journal.SendEvents(e.states.Recorder, p.view.Parent)
	if errors.Is(err, status.ErrParentGone) || errors.Is(ctx.Err(), context.Canceled) {
		// When the manager stops, the lease may be gone: the next leader writes the status.
		return reconcile.Result{}, nil
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
	}
	if err == nil {
		err = p.journal.Reported
	}
	if err == nil {
		err = p.children.AllReady(ctx)
	}
	statusErr := e.writeStatus(ctx, p, obj, status.VerdictOf(err))
	o := status.OutcomeOf(err)
	if err != nil && o == nil {
		return reconcile.Result{}, errors.Join(err, statusErr)
	}
	if statusErr != nil {
		return reconcile.Result{}, statusErr
	}

	afterRefusal := e.refusals.Next(p.view.Key, p.view.Given.GetGeneration(), p.journal.Refused)
	result := reconcile.Result{RequeueAfter: queue.Sooner(p.journal.Requeue, afterRefusal), Priority: new(0)}
	if o != nil {
		result.RequeueAfter = queue.Sooner(result.RequeueAfter, o.Retry)
	}
	// What the timer is there to notice, such as a new commit, may be what replaces a child that has failed.
	if e.interval > 0 && (o == nil || !o.Stalled || o.Reason == status.ReasonChildFailed) {
		timer := e.driftDelay()
		if queue.Sooner(result.RequeueAfter, timer) == timer {
			result = reconcile.Result{RequeueAfter: timer, Priority: new(handler.LowPriority)}
		}
	}
	return result, nil
}

// writeStatus stores obj's status, with the conditions of the verdict, if that differs from what is stored.
// If the API server refuses that status, the library's conditions are stored alone, so that the object says what is wrong.
func (e *engine) writeStatus(ctx context.Context, p *Pass, obj client.Object, v status.Verdict) error {
	before := p.view.Given
	write := func(base client.Object, conditions []metav1.Condition) error {
		change := status.Change{Before: base, After: obj, Verdict: v, Declared: e.conditions, Conditions: conditions}
		return p.view.PatchStatus(ctx, e.status, func(target client.Object) { e.status.Merge(target, change) })
	}
	err := write(before, p.journal.Conditions)
	if ssa.Invalid(err) {
		stall := p.journal.Refuse(status.ReasonInvalidStatus, "the API server refuses the status that the controller has set: %s", ssa.Describe(err))
		if v.State != status.StateStalled { // A stall is more likely to name the field of the spec that is at fault.
			v = status.VerdictOf(stall)
		}
		err = write(obj, nil)
	}
	if err != nil {
		return ignoreGone(fmt.Errorf("writing the status: %w", err))
	}
	e.states.Announce(ctx, p.view.Parent, *e.status.Conditions(before), v)
	return nil
}

func ignoreGone(err error) error {
	if errors.Is(err, status.ErrParentGone) {
		return nil
	}
	return err
}
