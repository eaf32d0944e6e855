package settle

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/settle-k8s/settle/internal/engine/queue"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Options tunes a controller. The zero value works. What is not here, such as
// warm-up and the cache sync timeout, comes from the manager's options.
type Options struct {
	// Name is used in logs, metrics and [ControllerLabel], and as the field
	// manager. It must not change once children exist. Default: the kind in lower case.
	Name string

	// Workers is how many objects are reconciled at once. Default: the manager's
	// MaxConcurrentReconciles, or else 16.
	Workers int

	// MinBackoff and MaxBackoff bound the delay after a transient error, or after
	// the API server has refused a child. A refusal waits at least a second.
	// Defaults: 50 ms and 5 minutes.
	MinBackoff, MaxBackoff time.Duration

	// Timeout ends the context of a pass. Default: the manager's
	// ReconciliationTimeout, or else 2 minutes.
	Timeout time.Duration

	// Interval, with jitter, is the longest time between passes over an object
	// that is not stalled, or is stalled by a child that has failed. Set it only if the controller
	// depends on something that cannot be watched. Default: no timer, or 5 minutes with [Builder.Manages].
	Interval time.Duration

	// Selector limits the controller to the objects whose labels match. Use it to share a kind among
	// processes, each with the same Name, a selector that overlaps no other, and a lease of its own.
	// It cannot be used with [Builder.Manages]. Default: all objects.
	Selector labels.Selector

	// FastCreate makes a new object cheaper. [Pass.Apply] then makes a child of a built-in kind with a
	// create in place of an apply, and converts the ownership of its fields when a change first removes one.
	// A parent's first children cause no event. While many parents wait, a watch of names takes the place of
	// the reads that check for a name that is taken. The option may be turned off again. Default: off.
	FastCreate bool
}

// Func is one pass over one object. It may change obj's status, which is stored
// however the pass ends. Other changes to obj are dropped.
type Func[T client.Object] func(ctx context.Context, pass *Pass, obj T) error

// Builder describes a controller. Start with [For] and end with [Builder.Run].
type Builder[T client.Object] struct {
	mgr        manager.Manager
	parent     T
	options    Options
	kinds      declaredKinds
	sources    []func(*watch.Watcher) source.Source
	conditions []string
	finalizer  string
	finalize   Func[T]
	externals  []manageable[T]
	users      []referrer
}

// For begins a controller for obj's kind. Call it once for each kind, before the manager starts.
func For[T client.Object](mgr manager.Manager, obj T) *Builder[T] {
	return &Builder[T]{mgr: mgr, parent: obj}
}

// Owns declares the kinds of the children, typed or unstructured. They are
// watched and pruned. A kind whose CRD is missing does not stop the controller:
// objects that need it wait until it is installed.
func (b *Builder[T]) Owns(kinds ...client.Object) *Builder[T] {
	b.kinds.owned = append(b.kinds.owned, kinds...)
	return b
}

// OwnsAnywhere is [Builder.Owns] for the kinds of children that are marked with [Anywhere]. Each parent gets a
// finalizer, as with [Builder.Finalize]. Leave a kind here for as long as such children of it may exist.
func (b *Builder[T]) OwnsAnywhere(kinds ...client.Object) *Builder[T] {
	b.kinds.anywhere = append(b.kinds.anywhere, kinds...)
	return b
}

// AnyKind stands for all kinds that are not declared, in [Builder.Owns], [Builder.OwnsAnywhere] and [CacheOptions].
// Use it if the controller learns the kinds of its children only at run time. Each is watched, as unstructured,
// from its first use. A parent records the kinds that it applies in an annotation, so that they are still pruned
// after a restart. As with [Once], that needs the right to patch the parent, and the pass to itself.
func AnyKind() client.Object { return &unstructured.Unstructured{} }

// Retired declares kinds that an earlier version applied. They are only pruned.
// Move a kind here when the controller stops making it, so that no child is left behind.
func (b *Builder[T]) Retired(kinds ...client.Object) *Builder[T] {
	b.kinds.retired = append(b.kinds.retired, kinds...)
	return b
}

// Watches is controller-runtime's Watches. Use it for objects that you read with the manager's client. Children,
// and objects read with [Get] or [List], do not need it. A panic in the handler or a predicate is logged, and drops that event.
func (b *Builder[T]) Watches(obj client.Object, h handler.EventHandler, filters ...predicate.Predicate) *Builder[T] {
	b.sources = append(b.sources, func(w *watch.Watcher) source.Source {
		return source.Kind(b.mgr.GetCache(), obj, w.Guarded(predicate.And(filters...), h))
	})
	return b
}

// WatchesRawSource starts passes from any source, such as a channel. The source
// runs on goroutines of its own, where the library cannot catch a panic.
func (b *Builder[T]) WatchesRawSource(s source.Source) *Builder[T] {
	b.sources = append(b.sources, func(*watch.Watcher) source.Source { return s })
	return b
}

// Conditions declares the types that [Pass.SetCondition] may set. One that a
// pass does not set is removed. Undeclared types belong to other writers.
// Use it for what Ready cannot say, such as a warning about an object that works.
func (b *Builder[T]) Conditions(types ...string) *Builder[T] {
	b.conditions = append(b.conditions, types...)
	return b
}

// Finalize stores the finalizer before an object's first pass, and calls fn in
// place of the pass once the object is being deleted, until fn returns nil.
// Use it for a last step, such as a backup. Children do not need it: Kubernetes collects them.
//
// [Builder.Manages], [Builder.HeldBy] and [Builder.OwnsAnywhere] use the same finalizer, by default
// settle.dev/NAME after the controller. A nil fn only gives it another name.
// A controller that no longer needs the finalizer removes it from its objects. If it
// had another name, go on calling Finalize with that name and a nil fn.
func (b *Builder[T]) Finalize(finalizer string, fn Func[T]) *Builder[T] {
	b.finalizer, b.finalize = finalizer, fn
	return b
}

// WithOptions sets the options. Leave it out unless one of their defaults does not suit.
func (b *Builder[T]) WithOptions(o Options) *Builder[T] {
	b.options = o
	return b
}

// Run adds the controller to the manager, with fn as its pass. It does not block.
func (b *Builder[T]) Run(fn Func[T]) error {
	e, err := newEngine(b.mgr, b.parent, b.options, b.kinds)
	if err != nil {
		return err
	}
	o, inherited, name := b.options, b.mgr.GetControllerOptions(), e.name()
	if o.Selector != nil && len(b.externals) > 0 {
		return fmt.Errorf("the %s controller has a Selector and Manages, and two processes could then claim one ID: remove the Selector", name)
	}
	if e.conditions = b.conditions; len(b.externals) > 0 {
		e.interval = cmp.Or(o.Interval, defaultDriftInterval)
	}
	r := &reconciler[T]{engine: e, run: fn, finalizer: cmp.Or(b.finalizer, e.defaultFinalizer())}
	if r.finalize, err = b.finalization(e); err != nil {
		return err
	}
	c, err := controller.New(name, b.mgr, controller.Options{
		Reconciler:              r,
		MaxConcurrentReconciles: cmp.Or(o.Workers, inherited.GroupKindConcurrency[e.store.Controller.ParentKind.String()], inherited.MaxConcurrentReconciles, 16),
		ReconciliationTimeout:   cmp.Or(o.Timeout, inherited.ReconciliationTimeout, 2*time.Minute),
		NewQueue:                queue.New,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](e.refusals.Min, e.refusals.Max),
	})
	if err != nil {
		return fmt.Errorf("adding the %s controller: %w", name, err)
	}
	e.watcher.OnStop = e.states.ForgetAll
	sources := []source.Source{e.watcher}
	for _, newSource := range b.sources {
		sources = append(sources, newSource(e.watcher))
	}
	for _, s := range sources {
		if err := c.Watch(s); err != nil {
			return fmt.Errorf("adding a watch to the %s controller: %w", name, err)
		}
	}
	return nil
}
