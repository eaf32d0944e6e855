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
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/internal/engine/external"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
)

const (
	// servicePoll is how often a resource that takes a while to appear or to go is looked at.
	servicePoll = 2 * time.Second
	// creationGrace is how long a service may take to show a resource that it has just made, if it assigns the IDs.
	creationGrace = 30 * time.Second
)

// resource is one object's external resource in one pass.
type resource[T client.Object, R any] struct {
	*External[T, R]
	pass  *Pass
	obj   T
	calls Calls[R]

	// id is the resource's ID. If the service assigns those and there is no resource, it is the name.
	id   string
	have *R
	// claimed says that the object had a claim when the pass began.
	claimed bool
}

func (x *External[T, R]) resourceOf(p *Pass) *resource[T, R] {
	obj := p.view.Parent.(T)
	return &resource[T, R]{External: x, pass: p, obj: obj, id: x.claims.ID(obj)}
}

// Sync creates or updates the resource of the pass's object so that it is want. It
// returns the resource as last seen, if it is this object's; even with an error.
//
// It stalls if another object holds the ID. A resource that is there already, and
// that no object holds, is adopted if it is the Same as want: it is updated from then
// on, but not deleted. Otherwise it may be anyone's, so Sync stalls and names the
// annotation that would take it over. The object's [Policy] can change these rules.
func (x *External[T, R]) Sync(ctx context.Context, p *Pass, want R) (*R, error) {
	if x.claims.Watcher != p.engine.watcher {
		panic(fmt.Sprintf("settle: the External %q is not declared: add it to Manages", x.Name))
	}
	r := x.resourceOf(p)
	policy, err := r.policy()
	if err != nil {
		return nil, err
	}
	if policy == PolicyObserve {
		if err := r.locate(ctx); r.have != nil || err != nil {
			return r.have, err
		}
		return nil, Waiting(ReasonResourceNotFound, "waiting for %s %s, which does not exist, and which the policy %s does not create", x.Name, r.id, policy)
	}
	if r.claimed, err = x.claims.Has(r.obj); err != nil {
		return nil, err
	}
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	if r.have == nil {
		return r.create(ctx, want)
	}

	same := x.Same(*r.have, want)
	if err := r.checkFree(); err != nil {
		p.RequeueAfter(p.engine.driftDelay()) // No watch reports when that object lets the ID go.
		return nil, err
	}
	if !r.claimed && !same && policy != PolicyAdopt {
		p.RequeueAfter(p.engine.driftDelay()) // No watch reports its deletion.
		return nil, Stalled(ReasonNotOwned, "%s %s already exists with other content: use another name, or take it over with the annotation %s=%q, after which it is deleted with this %s",
			x.Name, r.id, x.claims.Annotation, x.claims.Value(r.obj, external.Holds, r.id), p.engine.watcher.Parent.GVK.Kind)
	}
	verb := external.Holds
	if !x.Exclusive && (!r.claimed || x.claims.Says(r.obj, external.Adopted)) {
		verb = external.Adopted
	}
	if err := x.claims.Take(ctx, p.view, verb, r.id); err != nil {
		return nil, err
	}
	if !r.claimed {
		r.changed(ctx, "Adopted")
	}
	if same {
		return r.have, nil
	}
	return r.update(ctx, want)
}

func (r *resource[T, R]) policy() (Policy, error) {
	if r.Policy == nil {
		return PolicyManage, nil
	}
	switch policy := cmp.Or(r.Policy(r.obj), PolicyManage); policy {
	case PolicyManage, PolicyAdopt, PolicyObserve, PolicyOrphan:
		return policy, nil
	default:
		return "", Stalled(ReasonInvalidPolicy, "the policy %q for the %s is unknown: use Manage, Adopt, Observe or Orphan", policy, r.Name)
	}
}

func (r *resource[T, R]) connect(ctx context.Context) (err error) {
	if r.Connect == nil {
		r.calls = r.ownCalls()
		return nil
	}
	known, deleting := r.memory.Of(r.obj), r.obj.GetDeletionTimestamp() != nil
	switch r.calls, err = r.Connect(ctx, r.pass, r.obj); {
	case deleting && apierrors.IsNotFound(err) && known.Calls != nil:
		r.calls = *known.Calls
	case deleting && err != nil:
		return fmt.Errorf("%s %s cannot be deleted: %w; to leave it in place, set the annotation %s=true", r.Name, r.id, err, KeepAnnotation)
	case err != nil:
		return err
	case !r.calls.complete():
		return fmt.Errorf("the Connect of the External %q must return Observe, Create, Update and Delete", r.Name)
	default:
		known.Calls = new(r.calls)
	}
	return nil
}

// locate connects, and looks for the resource. If it finds none and returns nil, a new one may be made.
func (r *resource[T, R]) locate(ctx context.Context) error {
	if err := r.connect(ctx); err != nil {
		return err
	}
	if r.AssignedID == nil {
		return r.read(ctx, r.calls.Observe)
	}
	known, name, recorded := r.memory.Of(r.obj), r.ID(r.obj), r.claims.AssignedID(r.obj)
	// A Create whose ID could not be recorded is still known in memory.
	if r.id = cmp.Or(recorded, known.CreatedID, name); r.id != name || recorded != "" {
		if err := r.read(ctx, r.calls.Observe); err != nil {
			return err
		}
	}
	// A claim on the name itself is from before the controller had AssignedID.
	if r.have == nil && r.id == name && r.calls.Find != nil {
		if err := r.read(ctx, r.calls.Find); err != nil {
			return err
		}
	}
	if r.have == nil {
		return r.explainMiss(known, r.id != name)
	}
	if r.id = r.AssignedID(*r.have); r.id == recorded {
		known.CreatedID, known.CreatedAt = "", time.Time{}
	}
	return nil
}

// explainMiss returns an error if a resource whose ID the service assigns may exist although no read shows it.
func (r *resource[T, R]) explainMiss(known *external.Known[Calls[R]], byID bool) error {
	switch {
	case !byID && r.calls.Find == nil && r.claimed:
		return Stalled(ReasonCreateUnconfirmed, "%s %s may have been made, and its ID is not known: if it exists, set the annotation %s=%q with its ID, and if not, remove that annotation",
			r.Name, r.id, r.claims.Annotation, r.claims.Value(r.obj, external.Holds, "ID"))
	case r.claimed && time.Since(known.CreatedAt) < creationGrace:
		r.pass.RequeueAfter(servicePoll)
		return Waiting(ReasonProgressing, "waiting to see whether %s %s appears", r.Name, r.id)
	case byID && r.claims.AssignedID(r.obj) != "" && r.obj.GetDeletionTimestamp() == nil:
		// The credentials may be another account's. A new resource would take the place of the only record of this one.
		r.pass.RequeueAfter(r.pass.engine.driftDelay())
		return Stalled(ReasonResourceNotFound, "%s %s cannot be found: check the credentials, or have a new one made by removing the annotation %s", r.Name, r.id, r.claims.Annotation)
	}
	r.id, known.CreatedID = r.ID(r.obj), ""
	return nil
}

// checkFree returns a stall if the resource was found by its name, and another object holds its ID.
func (r *resource[T, R]) checkFree() error {
	if r.id == r.claims.ID(r.obj) {
		return nil
	}
	return r.claims.CheckFree(r.obj, r.id)
}

func (r *resource[T, R]) create(ctx context.Context, want R) (*R, error) {
	v, verb, check := r.pass.view, external.Holds, r.pass.view.CheckParent
	if r.AssignedID != nil {
		// A second Create would make a second resource, so a parent from a stale cache must not lead to one.
		verb, check = external.Creates, v.ConfirmParent
	}
	// A stale cache must not bring back the resource of an object that has gone.
	if err := check(ctx); err != nil {
		return nil, err
	}
	if err := r.claims.Take(ctx, v, verb, r.id); err != nil {
		return nil, err
	}
	sent := false
	err := r.call(ctx, ConditionCreateFailed, "creating", func(ctx context.Context) (err error) {
		sent = true
		r.have, err = r.calls.Create(ctx, want)
		return err
	})
	if verb == external.Creates && sent && !definitelyRefused(err) {
		r.memory.Of(r.obj).CreatedAt = time.Now()
	}
	if err != nil {
		r.pass.RequeueAfter(r.pass.engine.driftDelay()) // No watch reports when the cause of a refusal has gone.
		// If the ID is the service's to assign, a claim of an earlier attempt stays, since that attempt may have made a resource.
		if verb == external.Holds && definitelyRefused(err) || verb == external.Creates && !r.claimed && (!sent || definitelyRefused(err)) {
			err = errors.Join(err, r.claims.Withdraw(ctx, v))
		}
		return nil, err
	}
	if r.AssignedID == nil {
		r.changed(ctx, "Created")
		return r.have, nil
	}
	if r.have == nil || r.AssignedID(*r.have) == "" {
		return nil, fmt.Errorf("the Create of the External %q must return the resource with its ID", r.Name)
	}
	r.id = r.AssignedID(*r.have)
	r.memory.Of(r.obj).CreatedID = r.id
	r.changed(ctx, "Created")
	return r.have, r.claims.Take(ctx, v, external.Holds, r.id)
}

// definitelyRefused reports whether an error of Create proves that it has made nothing.
// Errors from the API server count too, for resources that are Kubernetes objects.
func definitelyRefused(err error) bool {
	return IsStalled(err) || ssa.Refused(err) || apierrors.IsAlreadyExists(err)
}

func (r *resource[T, R]) update(ctx context.Context, want R) (now *R, err error) {
	// A stale cache must not change the resource of an object that has gone.
	if err := r.pass.view.CheckParent(ctx); err != nil {
		return nil, err
	}
	if err := r.call(ctx, ConditionUpdateFailed, "updating", func(ctx context.Context) (err error) {
		now, err = r.calls.Update(ctx, *r.have, want)
		return err
	}); err != nil {
		r.pass.RequeueAfter(r.pass.engine.driftDelay()) // No watch reports when the cause of a refusal has gone.
		return r.have, err
	}
	r.changed(ctx, "Updated")
	return now, nil
}

func (x *External[T, R]) finalize(ctx context.Context, p *Pass, obj T) error {
	if x.Owned == nil && obj.GetAnnotations()[x.claims.Annotation] == "" {
		return nil // It has claimed nothing, so it can go even if ID panics over it.
	}
	r := x.resourceOf(p)
	if r.claimed, _ = x.claims.Has(r.obj); !r.claimed {
		return nil // It wrote nothing, or the resource is another object's.
	}
	policy, err := r.policy()
	if obj.GetAnnotations()[KeepAnnotation] == "true" || policy == PolicyObserve || policy == PolicyOrphan ||
		policy == PolicyManage && !x.Exclusive && x.claims.Says(obj, external.Adopted) {
		r.changed(ctx, "Kept")
		return nil
	} else if err != nil {
		return err
	}
	if err := r.locate(ctx); err != nil {
		return err
	}
	if r.have == nil || r.checkFree() != nil {
		return nil //nolint:nilerr // The error says that the resource is another object's.
	}
	return r.delete(ctx)
}

func (r *resource[T, R]) delete(ctx context.Context) error {
	if r.calls.Keep != nil {
		keep := false
		if err := r.call(ctx, ConditionFetchFailed, "deciding whether to keep", func(ctx context.Context) (err error) {
			keep, err = r.calls.Keep(ctx, *r.have)
			return err
		}); err != nil {
			return err
		} else if keep {
			r.changed(ctx, "Kept")
			return nil
		}
	}
	if err := r.call(ctx, ConditionDeleteFailed, "deleting", func(ctx context.Context) error { return r.calls.Delete(ctx, r.id) }); err != nil {
		return err
	}
	if err := r.read(ctx, r.calls.Observe); err != nil {
		return err
	} else if r.have != nil {
		r.pass.RequeueAfter(servicePoll)
		return Waiting(ReasonDeleting, "waiting for %s %s to go", r.Name, r.id)
	}
	r.changed(ctx, "Deleted")
	return nil
}

func (r *resource[T, R]) read(ctx context.Context, by func(context.Context, string) (*R, error)) error {
	return r.call(ctx, ConditionFetchFailed, "reading", func(ctx context.Context) error {
		have, err := by(ctx, r.id)
		if err == nil {
			r.have = have
		}
		return err
	})
}

// call runs one of the author's functions, and sets the condition if that fails.
func (r *resource[T, R]) call(ctx context.Context, condition, doing string, fn func(context.Context) error) error {
	err := r.Service.pacer.Call(ctx, cmp.Or(r.Service.Rate, 50), cmp.Or(r.Service.Timeout, 10*time.Second), fn)
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	external.Failures.WithLabelValues(r.pass.engine.name(), r.Name, condition).Inc()
	err = fmt.Errorf("%s %s %s: %w", doing, r.Name, r.id, err)
	r.pass.SetCondition(condition, metav1.ConditionTrue, status.VerdictOf(err).Reason, err.Error())
	return err
}

func (r *resource[T, R]) changed(ctx context.Context, reason string) {
	external.Changes.WithLabelValues(r.pass.engine.name(), r.Name, strings.ToLower(reason)).Inc()
	log.FromContext(ctx).Info(reason+" an external resource", "resource", r.Name, "id", r.id)
	r.pass.journal.Changed(reason, r.Name+" "+r.id)
}
