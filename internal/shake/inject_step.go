package shake

import (
	"cmp"
	"context"

	"github.com/settle-k8s/settle/internal/shake/faults"
)

// playPhase applies the phase, and injects the faults that last for all of it.
func (r *run) playPhase(ctx context.Context) error {
	f := r.fault
	begins, ends := r.phase == f.Phase, r.phase == f.LastPhase()
	switch {
	case r.phase == 0:
		if err := r.apply(ctx); err != nil {
			return err
		}
		return r.startController(ctx)
	case !begins && !ends && !r.abandoned():
	case r.abandoned(), f.Sort == faults.Crash && f.Verb == "":
		if !r.injected.Load() {
			r.markInjected("the controller is killed first")
		}
		if err := r.stopController(ctx); err != nil {
			return err
		}
		if err := r.apply(ctx); err != nil {
			return err
		}
		return r.waitForSilence(ctx)
	case f.Sort == faults.Stale, f.Sort == faults.Missed:
		if begins {
			r.hold = r.proxy.Hold(f.Target, r.Seen[r.phase].Before)
			r.markInjected("events of " + f.Target + " are held back")
		}
		if err := cmp.Or(r.apply(ctx), r.waitForSilence(ctx)); err != nil || !ends {
			return err
		}
		if f.Sort == faults.Stale {
			r.proxy.Note("the events are delivered")
			r.injected.Store(r.hold.Release())
		} else {
			r.proxy.Note("the events are dropped, and the watch ends with 410 Gone")
			r.injected.Store(r.hold.Expire())
		}
		return nil
	case f.Sort == faults.Outage && f.Verb == "":
		if r.phase == 1 {
			// The controller may still be starting, and may rightly exit if the API server is away then.
			if err := r.waitForWatches(ctx, r.watchesBy(1)-r.watchesBy(0)); err != nil {
				return err
			}
		}
		r.beginOutage()
	case f.Mode == faults.SameName:
		if err := r.addNeighbour(ctx, r.reference.Load().Runs[0].Seen[r.phase].State); err != nil {
			return err
		}
	}
	return r.apply(ctx)
}
