package shake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/report"
)

// search makes the reference, plans the faults, and lets each job take the next one until the budget is spent.
func (s *session) search(ctx context.Context, replay faults.Fault) error {
	if usable, err := s.makeReference(ctx); !usable {
		return err
	}
	possible := slices.DeleteFunc(faults.Plan(s.reference.Load()), func(p faults.Planned) bool { return !p.InShard(s.shard, s.shards) })
	chosen := slices.DeleteFunc(slices.Clone(possible), func(p faults.Planned) bool { return !slices.Contains(s.Faults, p.Choice()) })
	queue := faults.Order(chosen, s.Seed)
	if replay.Sort == faults.None {
		queue = nil
	} else if replay.Sort != "" {
		queue = []faults.Fault{replay}
	}
	queue = slices.Repeat(queue, max(1, s.Repeat))
	results := make([]report.Result, len(queue))
	for i, f := range queue {
		results[i] = report.Result{Fault: f.ID(), Outcome: report.NotRun}
	}

	var taken, done atomic.Int64
	err := s.onEachCluster(ctx, func(ctx context.Context, c *cluster) (err error) {
		for {
			i := int(taken.Add(1) - 1)
			if s.List || i >= len(queue) || s.MaxRuns > 0 && i >= s.MaxRuns || s.Budget > 0 && time.Since(s.began) >= s.Budget {
				return nil
			}
			if results[i], err = s.try(ctx, c, queue[i]); err != nil {
				return fmt.Errorf("running %s: %w", queue[i].ID(), err)
			}
			outcome := strings.TrimSpace(string(results[i].Outcome) + " " + results[i].Signature)
			s.progressf("[%d/%d] %s: %s (%.1fs)", done.Add(1), len(queue), queue[i].ID(), outcome, results[i].Seconds)
		}
	})
	s.report.Runs = append(s.report.Runs, results...)
	if replay.Sort == "" {
		s.report.Cover(possible, s.Faults)
	}
	return err
}

// try runs a fault. A problem that is new becomes a finding only if a replay shows it again.
func (s *session) try(ctx context.Context, c *cluster, f faults.Fault) (report.Result, error) {
	began := time.Now()
	r, err := s.runScenario(ctx, c, f, "")
	if err != nil {
		return report.Result{}, err
	}
	result := report.Result{Fault: f.ID(), Outcome: report.Passed, Seconds: seconds(began)}
	if r.problem == nil {
		if !r.injected.Load() {
			result.Outcome = report.NotReached
		}
		return result, nil
	}
	result.Outcome, result.Signature = report.Failed, r.problem.Signature()
	if s.addToFinding(f, r.problem, false) {
		return result, nil
	}
	s.progressf("%s: %s; replaying it", f.ID(), result.Signature)
	// The first runs can agree on a value by chance, or because their clusters were new.
	if s.lateReference.Do(func() { err = s.addReferenceRun(ctx, c) }); err != nil {
		return result, err
	}
	for range 2 {
		again, err := s.runScenario(ctx, c, f, result.Signature)
		if err != nil {
			return result, err
		}
		if again.problem != nil && again.problem.Signature() == result.Signature {
			s.addToFinding(f, again.problem, true)
			return result, nil
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	result.Outcome, s.report.Unconfirmed = report.Unconfirmed, append(s.report.Unconfirmed, s.finding(f, r.problem))
	return result, nil
}

// addToFinding adds the fault to the finding with the problem's signature, and reports whether there is one. If
// there is none, a confirmed problem becomes one.
func (s *session) addToFinding(f faults.Fault, p *oracle.Problem, confirmed bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch known := s.report.Find(p.Signature()); {
	case known == nil && !confirmed:
		return false
	case known == nil:
		s.report.Findings = append(s.report.Findings, s.finding(f, p))
	case f.ID() != known.Fault && !slices.Contains(known.Also, f.ID()):
		known.Also = append(known.Also, f.ID())
	}
	return true
}

// isFinding reports whether a finding has this signature.
func (s *session) isFinding(signature string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.report.Find(signature) != nil
}

func (s *session) finding(f faults.Fault, p *oracle.Problem) *report.Finding {
	if f.Sort != "" && f.Sort != faults.None {
		p.ReferenceTrace = s.reference.Load().Runs[0].TraceUntil(p.Phase)
	}
	found := report.NewFinding(f, p, s.phases, &s.secrets)
	found.Accepted = slices.Contains(s.accepted, found.Signature)
	if s.ReplayCommand != nil {
		found.Replay = s.ReplayCommand(f.ID())
	}
	return found
}
