package myapp

import (
	"context"
	"errors"
	"time"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/rollout"
)

// deploy takes a release that has nothing in its way through its canary, if it needs one, and then rolls it out.
func (r *run) deploy(ctx context.Context, next *rendered) error {
	if r.state.HasCanary() && !r.isTried(next) {
		if err := r.setState(ctx, rollout.State{}); err != nil {
			return err
		}
	}
	revision := numbered{r.state.Revision, true}
	if r.state.Phase == "" {
		var obstacle error
		if revision, obstacle = r.begin(ctx, next); errors.Is(obstacle, errOutdatedView) {
			return obstacle // A hold would store a copy of the record on the newer app, which needs none.
		} else if obstacle != nil {
			return errors.Join(obstacle, r.hold(ctx, next, false))
		}
	}
	if r.state.Phase == v1.RolloutCanary || r.state.IsStopped() {
		return r.serveCanary(ctx, next)
	}

	s, outcome, err := r.release(ctx, next, revision)
	if err != nil {
		return err
	}
	if err := r.setState(ctx, rollout.State{}); err != nil { // The Deployment has the promoted revision now.
		return err
	}
	if settle.IsStalled(outcome) {
		if rollingBack, err := r.onFailure(ctx, s, outcome); err != nil {
			return err
		} else if rollingBack {
			return settle.Waiting(reasonRolledBack, "revision %d is being rolled back, since %s", revision.number, outcome.Error())
		}
	}
	if outcome == nil {
		r.paceCounts(s)
	}
	return r.conclude(s, outcome)
}

// isTried reports whether the canary in the state is that of this release. The spec is known to be the same.
func (r *run) isTried(next *rendered) bool {
	switch {
	case r.live != nil && !r.replacesPods(next):
		return r.state.Phase == v1.RolloutPromoted && r.state.Identity == next.Identity()
	case r.state.Phase == v1.RolloutAborted:
		return true // A rotated Secret or a class's wave must not bring back what a person has stopped.
	}
	tried := r.history().Find(r.state.Revision)
	return r.state.Identity == next.Identity() && (tried == nil || len(next.config.sources.ChangedSince(tried.Sources)) == 0)
}

// begin returns the revision of a release, and starts its canary if it needs one.
func (r *run) begin(ctx context.Context, next *rendered) (numbered, error) {
	if !r.needsCanary(next) {
		return r.enter(ctx, next)
	}
	if missing := next.config.missing; missing != nil {
		return numbered{}, missing
	}
	if rollout.PlanOf(next.Spec).Verify.Prometheus != nil && next.prometheus == "" {
		return numbered{}, settle.Stalled("NoPrometheus", "spec.rollout.canary.verify.prometheus needs the server's address: set prometheus.url in the app's AppClass")
	}
	revision, err := r.enter(ctx, next)
	if err != nil || revision.number == r.running.number { // The pods may change for a reason that makes no revision.
		return revision, err
	}
	return revision, r.setState(ctx, rollout.Start(r.app, revision.number, r.running.number, next.Identity(), *r.live.Spec.Replicas, time.Now()))
}

// needsCanary reports whether the release asks for a canary, and changes the pods of an app that has served.
func (r *run) needsCanary(next *rendered) bool {
	if rollout.CanaryOf(next.Spec) == nil || r.nothingHasServed() || !r.replacesPods(next) || r.recorded().Current == nil {
		return false
	}
	if want := next.children.Deployment.Spec.Replicas; want != nil && *want == 0 {
		return false
	}
	// The revert of a rollout that has not finished goes back to pods that are known to work.
	good := r.history().Find(r.lastGood())
	return good == nil || good.Identity() != next.Identity()
}
