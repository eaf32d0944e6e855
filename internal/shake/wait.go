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
	// endless is how many writes to one object, in one phase, make a loop.
	endless = 200
)

// clock measures silence. It counts round trips to the API server in which the controller is asleep,
// and not wall time, so that a starved controller is not taken for one at rest.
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
	if c.run.process.Load().computing() {
		c.total += tickLength / 4
	} else {
		c.total, c.silent = c.total+tickLength, c.silent+tickLength
	}
	if activity != c.activity || traffic.InFlight > 0 {
		c.activity, c.silent = activity, 0
	}
	return nil
}

// lull waits for a short silence while a fault lasts. A controller may well retry throughout, so it gives up soon.
func (r *run) lull(ctx context.Context) error {
	for clock := r.newClock(); clock.silent < 2*r.Quiet && clock.total < 8*r.Quiet; {
		if err := clock.tick(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settle waits until the phase is over, and returns a *problem if it ends badly. The expected state
// needs only a short silence. Any other is given r.Patience, for a retry that may yet come.
func (r *run) settle(ctx context.Context) error {
	quiet := r.Quiet
	if r.fault.Class == "" {
		quiet = min(4*r.Quiet, r.Patience) // Nothing says yet what to expect.
	}
	next, from := quiet, len(r.proxy.Trace())
	for clock := r.newClock(); ; {
		if r.abandoned() && !r.phases[r.phase].Deletes {
			return nil
		}
		if r.process.Load().ended() {
			clock = r.newClock()
			if err := r.revive(ctx); err != nil {
				return err
			}
		}
		if err := clock.tick(ctx); err != nil {
			return err
		}
		if write, n := mostRepeated(r.proxy.Trace()[from:]); n >= endless || clock.total > r.Timeout+r.Patience && clock.silent < quiet {
			return r.restless(write, n)
		}
		if clock.silent < quiet {
			next = quiet
		}
		// A controller with a slow heartbeat is never silent for long.
		over := clock.silent >= r.Patience || clock.total > r.Timeout && clock.silent >= quiet
		if !over && (clock.silent < next || r.proxy.Activity().Relisting) || r.process.Load().killed.Load() {
			continue
		}
		next = clock.silent + 2*r.Quiet
		if err := r.look(ctx); err != nil {
			return err
		}
		if r.fault.Class == "" {
			if over || !r.reference.Unfinished(r.Record) {
				return nil
			}
			continue
		}
		lasting, passing := r.reference.Judge(r.Record, oracle.Allowance{Missing: r.abandoned(), Miscount: r.fault.Class == faults.Rewind})
		switch {
		case lasting != nil:
			return lasting
		case passing == nil:
			return nil
		case over:
			return passing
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

func (r *run) restless(write proxy.Request, n int) *oracle.Problem {
	d := oracle.Difference{Object: "the cluster", Got: fmt.Sprintf("still changing after %v", r.Timeout)}
	if n > 0 {
		id := scenario.ID{Kind: write.Target(), Namespace: write.Namespace, Name: write.Name}
		d = oracle.Difference{Kind: write.Target(), Object: id.String(), Got: fmt.Sprintf("%s, %d times", write.Verb, n)}
	}
	return &oracle.Problem{Verdict: oracle.NeverSettles, Differences: []oracle.Difference{d}}
}
