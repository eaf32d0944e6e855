package shake

import (
	"context"
	"fmt"
	"time"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const (
	tickLength = 25 * time.Millisecond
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
	if err := c.run.cluster.api.Typed.Discovery().RESTClient().Get().AbsPath("/livez/ping").Do(ctx).Error(); err != nil {
		return fmt.Errorf("the cluster does not answer: %w", err)
	}
	traffic := c.run.proxy.Activity()
	activity := traffic.Count + c.run.cluster.observer.count()
	if c.run.process.Load().usesCPU() {
		c.total += tickLength / 4
	} else {
		c.total, c.silent = c.total+tickLength, c.silent+tickLength
	}
	if activity != c.activity || traffic.InFlight > 0 {
		c.activity, c.silent = activity, 0
	}
	return nil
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

// waitUntilSettled waits until the phase is over, and returns an *oracle.Problem if it ends badly. The
// expected state counts after a short silence. Any other counts only after r.Patience, since a retry may still
// come.
func (r *run) waitUntilSettled(ctx context.Context) error {
	quiet := r.Quiet
	if r.fault.Class == "" {
		quiet = min(4*r.Quiet, r.Patience) // A reference run has no expected state, so it needs a longer silence.
	}
	next, from := quiet, len(r.proxy.Trace())
	for clock := r.newClock(); ; {
		if r.abandoned() && !r.phases[r.phase].Deletes {
			return nil
		}
		if r.process.Load().ended() {
			clock = r.newClock()
			if err := r.restartIfKilled(ctx); err != nil {
				return err
			}
		}
		if err := clock.tick(ctx); err != nil {
			return err
		}
		if write, n := mostRepeated(r.proxy.Trace()[from:]); n >= loopThreshold || clock.total > r.Timeout+r.Patience && clock.silent < quiet {
			return r.neverSettles(write, n)
		}
		if clock.silent < quiet {
			next = quiet
		}
		// A controller that writes periodically never reaches r.Patience, so after r.Timeout a short silence is enough.
		over := clock.silent >= r.Patience || clock.total > r.Timeout && clock.silent >= quiet
		if !over && (clock.silent < next || r.proxy.Activity().Relisting) || r.process.Load().killed.Load() {
			continue
		}
		next = clock.silent + 2*r.Quiet
		if err := r.recordState(ctx); err != nil {
			return err
		}
		if r.fault.Class == "" {
			if over || !r.reference.Unfinished(r.Record) {
				return nil
			}
			continue
		}
		permanent, current := r.reference.Judge(r.Record, oracle.Allowance{Missing: r.abandoned(), Miscount: r.fault.Class == faults.Rewind})
		switch {
		case permanent != nil:
			return permanent
		case current == nil:
			return nil
		case over:
			return current
		}
	}
}

func mostRepeated(trace []proxy.Request) (most proxy.Request, n int) {
	counts := map[proxy.Request]int{}
	for _, write := range trace {
		if write.Note != "" {
			continue
		}
		write.Code, write.Message = 0, ""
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
