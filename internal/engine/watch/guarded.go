package watch

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle/internal/engine/status"
)

// Guard runs a function of the controller's author that an event about obj calls, and reports whether it has panicked.
// On an informer's goroutine, a panic over one object would end the whole process.
func (w *Watcher) Guard(obj client.Object, fn func()) (panicked bool) {
	return status.Guard(w.log.WithValues("namespace", obj.GetNamespace(), "name", obj.GetName()), func() error { fn(); return nil }) != nil
}

// Guarded returns a handler that runs an author's predicate and handler. An event that makes one of them panic is dropped.
func (w *Watcher) Guarded(filter predicate.Predicate, h handler.EventHandler) handler.EventHandler {
	return guardedHandler{w, filter, h}
}

type guardedHandler struct {
	watcher *Watcher
	filter  predicate.Predicate
	handler handler.EventHandler
}

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

func handle[E any](ctx context.Context, w *Watcher, obj client.Object, event E, q requestQueue, passes func(E) bool, handle func(context.Context, E, requestQueue)) {
	w.Guard(obj, func() {
		if passes(event) {
			handle(ctx, event, q)
		}
	})
}

func (g guardedHandler) Create(ctx context.Context, e event.CreateEvent, q requestQueue) {
	handle(ctx, g.watcher, e.Object, e, q, g.filter.Create, g.handler.Create)
}

func (g guardedHandler) Update(ctx context.Context, e event.UpdateEvent, q requestQueue) {
	handle(ctx, g.watcher, e.ObjectNew, e, q, g.filter.Update, g.handler.Update)
}

func (g guardedHandler) Delete(ctx context.Context, e event.DeleteEvent, q requestQueue) {
	handle(ctx, g.watcher, e.Object, e, q, g.filter.Delete, g.handler.Delete)
}

func (g guardedHandler) Generic(ctx context.Context, e event.GenericEvent, q requestQueue) {
	handle(ctx, g.watcher, e.Object, e, q, g.filter.Generic, g.handler.Generic)
}
