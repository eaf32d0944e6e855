package shake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const (
	tickLength = 40 * time.Millisecond
	// loopThreshold is how many writes to one object in one phase count as an endless loop.
	loopThreshold = 200
)

// clock measures how long the controller and the cluster have been silent. It counts round trips to the API
// server during which the controller sleeps, and not wall time, so that a controller that waits for a CPU does
// not count as settled.
type clock struct {
	run           *run
	total, silent time.Duration
	activity      int
}

func (r *run) newClock() *clock { return &clock{run: r, activity: -1} }

func (c *clock) tick(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(tickLength):
	}
	activity, inFlight := c.run.activity()
	if activity == c.activity { // Otherwise the API server has just shown that it is served.
		if err := c.run.cluster.api.Typed.Discovery().RESTClient().Get().AbsPath("/livez/ping").Do(ctx).Error(); err != nil {
			return fmt.Errorf("the cluster does not answer: %w", err)
		}
		activity, inFlight = c.run.activity()
	}
	if c.run.process.Load().usesCPU() {
		c.total += tickLength / 4
	} else {
		c.total, c.silent = c.total+tickLength, c.silent+tickLength
	}
	if activity != c.activity || inFlight {
		c.run.LongestPause = max(c.run.LongestPause, c.silent)
		c.activity, c.silent = activity, 0
	}
	return nil
}

// activity returns a number that grows with all that the controller and the cluster do, and whether a request awaits its reply.
func (r *run) activity() (count int, inFlight bool) {
	traffic := r.proxy.Activity()
	return traffic.Count + r.cluster.observer.count(), traffic.InFlight > 0
}

// waitForSilence waits for a short silence while a fault lasts. It gives up soon, since a correct controller
// may retry for as long as the fault lasts.
func (r *run) waitForSilence(ctx context.Context) error {
	for clock := r.newClock(); clock.silent < 2*r.Quiet && clock.total < 8*r.Quiet; {
		if err := clock.tick(ctx); err != nil {
			return err
		}
	}
	return nil
}

// watchesBy returns how many watches the reference had opened by the end of a phase.
func (r *run) watchesBy(phase int) int { return r.reference.Load().Runs[0].Seen[phase].Watches }

// waitForWatches waits until a controller that has just started has opened so many watches since the last note.
// Before that it is not silent for lack of work. One that starts its watches only when it needs them may never
// get there, so the wait also ends after a longer silence.
func (r *run) waitForWatches(ctx context.Context, want int) error {
	for clock := r.newClock(); r.proxy.Activity().Watches < want && clock.silent < r.Patience/5 && clock.total < r.Timeout && !r.process.Load().ended(); {
		if err := clock.tick(ctx); err != nil {
			return err
		}
	}
	return nil
}

// comparable reports whether the run must end in the very state of the reference.
func (r *run) comparable() bool {
	return r.fault.Sort != "" && r.fault.Sort != faults.Upgrade && (r.neighbour == nil || r.fault.Mode == faults.Label)
}

// judge compares the current phase with the reference, as far as the fault allows.
func (r *run) judge() (permanent, current *oracle.Problem) {
	f := r.fault
	if p := r.checkNeighbour(); p != nil || f.Sort == "" || r.neighbour != nil && !r.comparable() {
		return p, nil
	}
	struck := r.injected.Load()
	skipped := struck && f.Mode == faults.TwoSteps
	return r.reference.Load().Judge(r.Record, oracle.Allowance{
		Missing:      r.abandoned() || skipped && r.phases[r.phase].Deletes,
		Miscount:     f.Sort == faults.Rewind || f.Sort == faults.Pause,
		Counters:     skipped || struck && slices.Contains([]string{faults.Restore, faults.Drift, faults.Rewind, faults.Pause, faults.Neighbour}, f.Sort),
		Restarts:     struck && f.Sort == faults.Drift,
		History:      skipped || f.Sort == faults.Upgrade,
		OtherRelease: f.Sort == faults.Upgrade,
	})
}

// waitUntilSettled waits until a phase of the scenario is over, and returns an *oracle.Problem if it ends badly.
func (r *run) waitUntilSettled(ctx context.Context) error {
	if r.neighbour != nil && r.neighbour.ownObject {
		return r.watchLookalike(ctx)
	}
	g := goal{quiet: r.Quiet, finished: func(time.Duration) bool { return r.comparable() || !r.reference.Load().Unfinished(r.Record) }}
	if !r.comparable() {
		g.quiet = min(4*r.Quiet, r.Patience) // Without an expected state, only a longer silence shows that the work is done.
	}
	g.judge = func() (*oracle.Problem, error) {
		permanent, current := r.judge()
		if permanent != nil {
			return nil, permanent
		}
		return current, nil
	}
	return r.waitFor(ctx, g)
}

// goal says when a phase is over. Its functions look at the state that was recorded last.
type goal struct {
	// quiet is the silence after which the state is first judged.
	quiet time.Duration
	// judge returns a problem that the controller may still repair, and as an error one that it cannot.
	judge func() (*oracle.Problem, error)
	// finished reports whether a state with no problem is final after this silence.
	finished func(silent time.Duration) bool
	// stuck, if set, reports whether the controller has a reason to keep trying for ever.
	stuck func() bool
}

// waitFor waits until the goal is reached. A wrong state counts only after r.Patience, since a retry may still
// come, unless an earlier run has waited that long for the same problem.
func (r *run) waitFor(ctx context.Context, g goal) error {
	next, from, lookAt := g.quiet, len(r.proxy.Trace()), r.Patience
	for clock := r.newClock(); ; {
		if r.abandoned() && !r.phases[r.phase].Deletes {
			return nil
		}
		if r.needsAttention() {
			if err := r.attend(ctx); err != nil {
				return err
			}
			clock, from = r.newClock(), len(r.proxy.Trace())
		}
		if err := clock.tick(ctx); err != nil {
			return err
		}
		if r.proxy.Activity().Relisting {
			// The fault lasts until the controller has caught up. A correct one may, for example, keep creating the
			// child of a parent that is gone, as fast as the garbage collector deletes it.
			from = len(r.proxy.Trace())
		}
		write, n := mostRepeated(r.proxy.Trace()[from:])
		stuck := false
		if g.stuck != nil && (n >= loopThreshold || clock.total > lookAt+clock.silent) {
			if err := r.recordState(ctx); err != nil {
				return err
			}
			stuck, lookAt = g.stuck(), lookAt+r.Patience
		}
		if !stuck && (n >= loopThreshold || clock.total > r.Timeout+r.Patience && clock.silent < g.quiet) {
			return r.neverSettles(write, n)
		}
		if clock.silent < g.quiet {
			next = g.quiet
		}
		// A controller that writes periodically never reaches r.Patience, so after r.Timeout a short silence is enough.
		over := stuck || clock.silent >= r.Patience || clock.total > r.Timeout && clock.silent >= g.quiet
		if !over && (clock.silent < next || r.proxy.Activity().Relisting) || r.needsAttention() {
			continue
		}
		next = clock.silent + 2*r.Quiet
		if err := r.recordState(ctx); err != nil {
			return err
		}
		switch current, err := g.judge(); {
		case err != nil:
			return err
		case current != nil:
			if over || r.showsAgain(current, clock.silent) {
				return current
			}
		case r.needsAttention():
		case over || g.finished(clock.silent):
			return nil
		}
	}
}

// shortPatience is long enough for each pause that the controller and the cluster make without faults.
func (r *run) shortPatience() time.Duration {
	return r.Patience/5 + 2*r.reference.Load().LongestPause()
}

// showsAgain reports whether a wrong state counts before the patience has run out, since an earlier run has waited that
// long for the same problem.
func (r *run) showsAgain(p *oracle.Problem, silent time.Duration) bool {
	return r.injected.Load() && silent >= r.shortPatience() && (p.Signature() == r.replays || r.isFinding(p.Signature()))
}

// watchLookalike gives the controller time to harm another's object. It does not wait for the controller to
// settle, since that may rightly try for ever to create a child whose name is taken.
func (r *run) watchLookalike(ctx context.Context) error {
	if err := cmp.Or(r.waitForSilence(ctx), r.attend(ctx), r.recordState(ctx)); err != nil {
		return err
	}
	if p := r.checkNeighbour(); p != nil {
		return p
	}
	return nil
}

func mostRepeated(trace []proxy.Request) (most proxy.Request, n int) {
	counts := map[proxy.Request]int{}
	for _, write := range trace {
		if write.Note != "" {
			continue
		}
		write.Code, write.Message, write.At, write.Idle = 0, "", 0, false
		if counts[write]++; counts[write] > n {
			most, n = write, counts[write]
		}
	}
	return most, n
}

func (r *run) neverSettles(write proxy.Request, n int) *oracle.Problem {
	d := oracle.Difference{Object: "the cluster", Got: fmt.Sprintf("still changing after %v", r.Timeout)}
	if n > 0 {
		id := scenario.ID{Kind: write.Target(), Namespace: write.Namespace, Name: write.Name}
		d = oracle.Difference{Kind: write.Target(), Object: id.String(), Got: fmt.Sprintf("%s, %d times", write.Verb, n)}
	}
	return &oracle.Problem{Verdict: oracle.NeverSettles, Differences: []oracle.Difference{d}}
}
