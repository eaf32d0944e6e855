package settle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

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

func (r *reconciler[T]) reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := &Pass{engine: r.engine, key: req.NamespacedName}
	r.remember(p.key, func(m *memory) { p.memory = m })
	defer p.finish()

	if err := p.readParent(ctx); err != nil {
		if client.IgnoreNotFound(err) == nil {
			r.forget(p.key)
			return reconcile.Result{}, nil
		}
		return reconcile.Result{}, fmt.Errorf("reading the %s: %w", r.parent.gvk.Kind, err)
	}

	obj := clone(p.stored).(T)
	p.generation = obj.GetGeneration()
	var err error
	switch {
	case obj.GetDeletionTimestamp() != nil:
		if !slices.ContainsFunc(obj.GetFinalizers(), r.isOwnFinalizer) {
			return reconcile.Result{}, nil
		}
		if r.finalize != nil {
			err = guard(ctx, func() error { return r.finalize(ctx, p, obj) })
		}
		if err == nil && p.reported == nil {
			p.recordChanges()
			return reconcile.Result{}, ignoreGone(p.patchParent(ctx, r.removeFinalizers))
		}
	case obj.GetLabels()[ignoreLabel] == ignoreValue:
		return reconcile.Result{}, p.writeStatus(ctx, obj, paused)
	default:
		obj, err = r.pass(ctx, p)
	}
	return p.conclude(ctx, obj, err)
}

// pass runs the controller's function on a living object, and prunes after it.
func (r *reconciler[T]) pass(ctx context.Context, p *Pass) (T, error) {
	if err := r.updateFinalizers(ctx, p); err != nil {
		return clone(p.stored).(T), err
	}
	obj := clone(p.stored).(T)
	if obj.GetDeletionTimestamp() != nil {
		return obj, errParentGone
	}
	p.generation = obj.GetGeneration()
	if err := guard(ctx, func() error { return r.run(ctx, p, obj) }); err != nil {
		return obj, err
	}
	return obj, p.prune(ctx)
}

// conclude stores the status and decides when the next pass runs.
func (p *Pass) conclude(ctx context.Context, obj client.Object, err error) (reconcile.Result, error) {
	p.recordChanges()
	if errors.Is(err, errParentGone) || errors.Is(ctx.Err(), context.Canceled) {
		// When the manager stops, the lease may be gone: the next leader writes the status.
		return reconcile.Result{}, nil
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
	}
	if err == nil {
		err = p.reported
	}
	if err == nil {
		err = p.sumUp(ctx, p.applied...)
	}
	statusErr := p.writeStatus(ctx, obj, verdictOf(err))
	o := outcomeOf(err)
	if err != nil && o == nil {
		return reconcile.Result{}, errors.Join(err, statusErr)
	}
	if statusErr != nil {
		return reconcile.Result{}, statusErr
	}

	result := reconcile.Result{RequeueAfter: sooner(p.requeue, p.refusalDelay()), Priority: new(0)}
	if o != nil {
		result.RequeueAfter = sooner(result.RequeueAfter, o.retry)
	}
	if p.interval > 0 && (o == nil || !o.stalled) {
		timer := p.driftDelay()
		if sooner(result.RequeueAfter, timer) == timer {
			result = reconcile.Result{RequeueAfter: timer, Priority: new(handler.LowPriority)}
		}
	}
	return result, nil
}

// driftDelay is between 90% and 100% of the interval, so that objects made together drift apart.
func (e *engine) driftDelay() time.Duration { return wait.Jitter(e.interval*9/10, 1.0/9) }

func ignoreGone(err error) error {
	if errors.Is(err, errParentGone) {
		return nil
	}
	return err
}
