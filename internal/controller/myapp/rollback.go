package myapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/rollout"
)

const reasonRolledBack = "RolledBack"

// rollBack applies an earlier revision in place of the spec. It runs no migration and no canary.
func (r *run) rollBack(ctx context.Context) error {
	to, err := r.stableRevision()
	if err != nil {
		return errors.Join(err, r.hold(ctx, nil, false))
	}
	// The library stores only the status, so from here on the pass can work as if this were the spec.
	r.app.Spec = *to.Spec
	if err := r.reportJobs(ctx); err != nil {
		return err
	}
	next, obstacle := r.prepare(ctx, to)
	if obstacle == nil {
		obstacle = r.preflight(ctx, next)
	}
	if obstacle != nil {
		return errors.Join(fmt.Errorf("revision %d cannot be brought back: %w", to.Number, obstacle), r.hold(ctx, next, false))
	}
	s, outcome, err := r.release(ctx, next, numbered{to.Number, true})
	if err != nil {
		return err
	}

	why := fmt.Sprintf("revision %d was rolled back", r.state.Revision)
	if r.state.Evidence != "" {
		why += ", since " + r.state.Evidence
	}
	if changed := next.config.sources.ChangedSince(to.Sources); len(changed) > 0 {
		why += fmt.Sprintf("; these have changed since revision %d, and were not put back: %s", to.Number, listed(changed, ", "))
	}
	switch {
	case settle.IsStalled(outcome):
		return r.conclude(s, settle.Stalled(reasonRolledBack, "%s; revision %d fails too: %s", why, to.Number, outcome.Error()))
	case outcome != nil || !s.rolledOut:
		return r.conclude(s, settle.Waiting(reasonRolledBack, "%s; revision %d is on its way back: %s", why, to.Number, cmp.Or(outcome, r.progressing()).Error()))
	}
	r.app.Status.Rollout.Phase = v1.RolloutRolledBack
	return r.conclude(s, settle.Stalled(reasonRolledBack, "%s; revision %d runs until the spec changes, or until \"settle rollout retry\"", why, to.Number))
}

// onFailure records that the rollout of a revision has stalled, and starts a rollback if the app asks for that.
func (r *run) onFailure(ctx context.Context, s *served, cause error) (rollingBack bool, err error) {
	// Pods that fail after their rollout are no verdict on the revision.
	stable, failed := r.app.Status.StableRevision, r.history().Find(s.revision.number)
	if failed == nil || failed.Stable == 0 || stable == failed.Number {
		return false, nil
	}
	r.app.Status.Failure = v1.Failure{Revision: failed.Number, Evidence: cause.Error()}
	if stable == 0 { // A restore has lost the status, so the revision may have been good, and only lack what has yet to be restored.
		return false, nil
	}
	to := r.history().Find(failed.Stable)
	// A rollback cannot put a ConfigMap back, and would hide a bad change of the class from its wave.
	if ptr.Deref(r.app.Spec.Rollout, v1.Rollout{}).OnFailure != v1.FailureRollback || to == nil ||
		rollout.SpecDigest(r.app.Name, to.Spec) == rollout.SpecDigest(r.app.Name, &r.app.Spec) {
		return false, nil
	}
	if before, err := r.renderAgain(release{Release: to.Release}); before == nil || err != nil || before.stamp() == s.stamp() {
		return false, err // With the same pods, the change is not the cause.
	}
	r.pass.RequeueAfter(0)
	return true, r.setState(ctx, rollout.RollBack(r.app, failed.Number, to.Number, cause.Error()))
}
