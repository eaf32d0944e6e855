package settle

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// guard runs code of the controller's author, and turns a panic into errPanic.
func guard(ctx context.Context, fn func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			logPanic(log.FromContext(ctx), value)
			err = errPanic
		}
	}()
	return fn()
}

// guardEvent is guard for a function that an event about obj calls. On an informer's
// goroutine, a panic over one object would end the whole process.
func (e *engine) guardEvent(obj client.Object, fn func()) (panicked bool) {
	defer func() {
		if value := recover(); value != nil {
			logPanic(e.log.WithValues("namespace", obj.GetNamespace(), "name", obj.GetName()), value)
			panicked = true
		}
	}()
	fn()
	return false
}

func logPanic(logger logr.Logger, value any) {
	logger.Error(nil, "The controller panicked", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
}

// guardedHandler runs an author's predicates and event handler. An event that makes one of them panic is dropped.
type guardedHandler struct {
	*engine
	filter  predicate.Predicate
	handler handler.EventHandler
}

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

func handle[E any](ctx context.Context, e *engine, obj client.Object, event E, q requestQueue, passes func(E) bool, handle func(context.Context, E, requestQueue)) {
	e.guardEvent(obj, func() {
		if passes(event) {
			handle(ctx, event, q)
		}
	})
}

func (g guardedHandler) Create(ctx context.Context, e event.CreateEvent, q requestQueue) {
	handle(ctx, g.engine, e.Object, e, q, g.filter.Create, g.handler.Create)
}

func (g guardedHandler) Update(ctx context.Context, e event.UpdateEvent, q requestQueue) {
	handle(ctx, g.engine, e.ObjectNew, e, q, g.filter.Update, g.handler.Update)
}

func (g guardedHandler) Delete(ctx context.Context, e event.DeleteEvent, q requestQueue) {
	handle(ctx, g.engine, e.Object, e, q, g.filter.Delete, g.handler.Delete)
}

func (g guardedHandler) Generic(ctx context.Context, e event.GenericEvent, q requestQueue) {
	handle(ctx, g.engine, e.Object, e, q, g.filter.Generic, g.handler.Generic)
}
