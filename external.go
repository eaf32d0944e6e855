package settle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/internal/engine/external"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
)

// The conditions that say which call failed. They are present only while true.
const (
	conditionFetchFailed  = "FetchFailed"
	conditionCreateFailed = "CreateFailed"
	conditionUpdateFailed = "UpdateFailed"
	conditionDeleteFailed = "DeleteFailed"
)

const (
	defaultDriftInterval = 5 * time.Minute
	// deletionPoll is how often a resource that takes a while to go is looked at.
	deletionPoll = 2 * time.Second
)

// Service paces the calls that [External] resources make to one outside service.
// The zero value works.
//
// If a call's error has a method "RetryAfter() time.Duration" that returns more
// than zero, no call at all is made for that long, and the objects wait.
type Service struct {
	// Rate is the most calls a second, with bursts of as many. Default: 50.
	Rate float64
	// Timeout ends the context of each call. Default: 10 seconds.
	Timeout time.Duration

	pacer external.Pacer
}

// External is a resource outside the cluster, of Go type R, that each object of
// kind T stands for. Give it to [Builder.Manages], and call [External.Sync] in the pass.
//
// The library stores the finalizer and a claim on the ID before the first write,
// looks before it creates, and checks for drift every [Options.Interval]. It deletes
// the resource with the object if the object made it and lacks [KeepAnnotation].
// A function's error is retried with back-off, unless it is [Waiting] or [Stalled].
type External[T client.Object, R any] struct {
	// Name is a lower-case word for the resource, such as "bucket". It appears in messages, and
	// in the annotation settle.dev/claim-NAME, so it must not change once objects exist.
	Name string

	// Service paces the calls. Share one among all that call the same service.
	// Default: one with its own defaults.
	Service *Service

	// ID names an object's resource. It must not change during the object's life,
	// nor depend on its UID or status, which a restore loses.
	ID func(obj T) string

	// Observe returns the resource, or nil if there is none.
	Observe func(ctx context.Context, id string) (*R, error)
	// Same reports whether the resource needs no update.
	Same func(have, want R) bool
	// Create and Update return the resource as it now is. If the service has definitely
	// refused to create it, for one because the name has just been taken, Create should
	// return a [Stalled] error. The claim is then withdrawn. After any other error the
	// resource may exist, and one that appears under the ID counts as made by this object.
	Create func(ctx context.Context, want R) (*R, error)
	Update func(ctx context.Context, have, want R) (*R, error)
	// Delete starts the deletion. The finalizer stays until Observe finds nothing.
	Delete func(ctx context.Context, id string) error

	// Keep, if set, can leave a resource in place when its object is deleted.
	Keep func(ctx context.Context, have R) (bool, error)

	// Owned, if set, reports whether the object's status shows that it has had the
	// resource. That counts as a claim, and beats an annotation, which anyone can write.
	// It lets this controller take over from one that made no claims. Such a resource
	// counts as made by the object, unless the object's claim says that it was adopted.
	Owned func(obj T) bool

	// Exclusive says that nothing but this controller makes resources with these IDs.
	// A resource that an object has adopted is then deleted with it too.
	Exclusive bool

	claims external.Claims[T]
}

// manageable is an [External] of any resource type.
type manageable[T client.Object] interface {
	attach(*engine) error
	finalize(ctx context.Context, p *Pass, obj T) error
}

// Manages declares resources outside the cluster, each an [*External]. They are
// deleted in the reverse of this order. It makes [Options.Interval] default to 5 minutes.
func (b *Builder[T]) Manages(externals ...manageable[T]) *Builder[T] {
	b.externals = append(b.externals, externals...)
	return b.Conditions(conditionFetchFailed, conditionCreateFailed, conditionUpdateFailed, conditionDeleteFailed)
}

func (x *External[T, R]) attach(e *engine) error {
	switch {
	case x.ID == nil || x.Observe == nil || x.Same == nil || x.Create == nil || x.Update == nil || x.Delete == nil:
		return fmt.Errorf("the External %q needs ID, Observe, Same, Create, Update and Delete", x.Name)
	case len(validation.IsQualifiedName(external.AnnotationPrefix+x.Name)) > 0:
		return fmt.Errorf("the External's Name is %q: make it a lower-case word, such as bucket", x.Name)
	case x.claims.Watcher != nil:
		return fmt.Errorf("the External %q is managed twice: make one for each controller", x.Name)
	}
	x.Service = cmp.Or(x.Service, &Service{})
	x.claims = external.Claims[T]{Watcher: e.watcher, Annotation: external.AnnotationPrefix + x.Name, ID: x.ID, Owned: x.Owned}
	e.parentObservers = append(e.parentObservers, x.claims.OnEvent)
	return nil
}

// Sync creates or updates the resource of the pass's object so that it is want. It
// returns the resource as last seen, if it is this object's; even with an error.
//
// It stalls if another object holds the ID. A resource that is there already, and
// that no object holds, is adopted if it is the Same as want: it is updated from then
// on, but not deleted. Otherwise it may be anyone's, so Sync stalls and names the
// annotation that would take it over.
func (x *External[T, R]) Sync(ctx context.Context, p *Pass, want R) (*R, error) {
	if x.claims.Watcher != p.engine.watcher {
		panic(fmt.Sprintf("settle: the External %q is not declared: add it to Manages", x.Name))
	}
	obj := p.view.Parent.(T)
	id := x.ID(obj)
	claimed, err := x.claims.Has(obj)
	if err != nil {
		return nil, err
	}
	have, err := x.observe(ctx, p, id)
	if err != nil {
		return nil, err
	}
	if have != nil && !claimed && !x.Same(*have, want) {
		p.RequeueAfter(p.engine.driftDelay()) // No watch reports its deletion.
		return nil, Stalled(status.ReasonNotOwned, "%s %s already exists with other content: use another name, or take it over with the annotation %s=%q, after which it is deleted with this %s",
			x.Name, id, x.claims.Annotation, x.claims.Value(obj, external.Holds), p.engine.watcher.Parent.GVK.Kind)
	}
	verb := external.Holds
	if have != nil && !x.Exclusive && (!claimed || x.claims.Says(obj, external.Adopted)) {
		verb = external.Adopted
	}
	if err := x.claims.Take(ctx, p.view, verb); err != nil {
		return nil, err
	}
	if have != nil && x.Same(*have, want) {
		if !claimed {
			x.changed(ctx, p, "Adopted", id)
		}
		return have, nil
	}

	// A stale cache must not bring back the resource of an object that has gone.
	if err := p.view.CheckParent(ctx); err != nil {
		return nil, err
	}
	failure, doing, done, write := conditionCreateFailed, "creating", "Created", x.Create
	if have != nil {
		failure, doing, done = conditionUpdateFailed, "updating", "Updated"
		write = func(ctx context.Context, want R) (*R, error) { return x.Update(ctx, *have, want) }
	}
	var now *R
	if err := x.call(ctx, p, failure, doing, id, func(ctx context.Context) (err error) {
		now, err = write(ctx, want)
		return err
	}); err != nil {
		p.RequeueAfter(p.engine.driftDelay()) // No watch reports when the cause of a refusal has gone.
		if have == nil && definitelyRefused(err) {
			err = errors.Join(err, x.claims.Withdraw(ctx, p.view))
		}
		return have, err
	}
	x.changed(ctx, p, done, id)
	return now, nil
}

// definitelyRefused reports whether an error of Create proves that it has made nothing.
// Errors from the API server count too, for resources that are Kubernetes objects.
func definitelyRefused(err error) bool {
	o := status.OutcomeOf(err)
	return o != nil && o.Stalled || ssa.Refused(err) || apierrors.IsAlreadyExists(err)
}

func (x *External[T, R]) finalize(ctx context.Context, p *Pass, obj T) error {
	if x.Owned == nil && obj.GetAnnotations()[x.claims.Annotation] == "" {
		return nil // It has claimed nothing, so it can go even if ID panics over it.
	}
	id := x.ID(obj)
	if claimed, _ := x.claims.Has(obj); !claimed {
		return nil // It wrote nothing, or the resource is another object's.
	}
	if obj.GetAnnotations()[KeepAnnotation] == "true" || !x.Exclusive && x.claims.Says(obj, external.Adopted) {
		x.changed(ctx, p, "Kept", id)
		return nil
	}
	have, err := x.observe(ctx, p, id)
	if have == nil || err != nil {
		return err
	}
	keep := false
	if x.Keep != nil {
		err = x.call(ctx, p, conditionFetchFailed, "deciding whether to keep", id, func(ctx context.Context) (err error) {
			keep, err = x.Keep(ctx, *have)
			return err
		})
	}
	if err != nil {
		return err
	} else if keep {
		x.changed(ctx, p, "Kept", id)
		return nil
	}

	if err := x.call(ctx, p, conditionDeleteFailed, "deleting", id, func(ctx context.Context) error { return x.Delete(ctx, id) }); err != nil {
		return err
	}
	if have, err = x.observe(ctx, p, id); err != nil {
		return err
	} else if have != nil {
		p.RequeueAfter(deletionPoll)
		return Waiting(status.ReasonDeleting, "waiting for %s %s to go", x.Name, id)
	}
	x.changed(ctx, p, "Deleted", id)
	return nil
}

func (x *External[T, R]) observe(ctx context.Context, p *Pass, id string) (have *R, err error) {
	err = x.call(ctx, p, conditionFetchFailed, "reading", id, func(ctx context.Context) (err error) {
		have, err = x.Observe(ctx, id)
		return err
	})
	return have, err
}

// call runs one of the author's functions, and sets the condition if that fails.
func (x *External[T, R]) call(ctx context.Context, p *Pass, condition, doing, id string, fn func(context.Context) error) error {
	err := x.Service.pacer.Call(ctx, cmp.Or(x.Service.Rate, 50), cmp.Or(x.Service.Timeout, 10*time.Second), fn)
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	external.Failures.WithLabelValues(p.engine.name(), x.Name, condition).Inc()
	err = fmt.Errorf("%s %s %s: %w", doing, x.Name, id, err)
	p.SetCondition(condition, metav1.ConditionTrue, status.VerdictOf(err).Reason, err.Error())
	return err
}

func (x *External[T, R]) changed(ctx context.Context, p *Pass, reason, id string) {
	external.Changes.WithLabelValues(p.engine.name(), x.Name, strings.ToLower(reason)).Inc()
	log.FromContext(ctx).Info(reason+" an external resource", "resource", x.Name, "id", id)
	p.journal.Changed(reason, x.Name+" "+id)
}
