package shake

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/terminal"
)

// agenda hands the faults and the trials to the jobs, in turn, and keeps their results in that order.
type agenda struct {
	session *session
	faults  []faults.Fault

	mu          sync.Mutex
	faultsTaken int
	results     []report.Result
	done        int
}

// turn is one fault or trial.
type turn struct {
	id    string
	index int
	run   func(context.Context, *cluster) (report.Result, error)
}

// take returns the next turn, which counts as not run until it is finished. With limits, there is none once the
// budget is spent.
func (a *agenda) take(limits bool) (t turn, found bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.session
	t.index = len(a.results)
	if limits && (s.List || s.MaxRuns > 0 && t.index >= s.MaxRuns || s.Budget > 0 && time.Since(s.began) >= s.Budget) {
		return t, false
	}
	faultsLeft := a.faultsTaken < len(a.faults)
	if t.index%2 == 1 || !faultsLeft {
		if trial, found := s.trials.Next(); found {
			t.id, t.run = trial.ID(), func(ctx context.Context, c *cluster) (report.Result, error) { return s.tryTrial(ctx, c, trial) }
		}
	}
	if t.run == nil && faultsLeft {
		f := a.faults[a.faultsTaken]
		a.faultsTaken++
		t.id, t.run = f.ID(), func(ctx context.Context, c *cluster) (report.Result, error) { return s.try(ctx, c, f) }
	}
	if t.run != nil {
		a.results = append(a.results, report.Result{Fault: t.id, Outcome: report.NotRun})
	}
	return t, t.run != nil
}

func (a *agenda) finish(t turn, result report.Result) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.results[t.index] = result
	a.done++
	outcome := strings.TrimSpace(string(result.Outcome) + " " + result.Signature)
	total := len(a.faults) + len(a.session.trials.Planned())
	a.session.progressf("[%d/%d] %s: %s (%.1fs)", a.done, total, terminal.Cut(t.id, 160), outcome, result.Seconds)
}
