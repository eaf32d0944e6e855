package shake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/settle-k8s/settle/internal/shake/explore"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/report"
)

// search makes the reference, plans the faults, and lets each job take the next fault or trial, in turn, until the
// budget is spent.
func (s *session) search(ctx context.Context, replay faults.Fault) error {
	trials, err := s.planTrials()
	if err != nil {
		return err
	}
	s.trials = explore.NewQueue(trials, s.Seed, s.Delete)
	if usable, err := s.makeReference(ctx); !usable {
		return err
	}
	possible := slices.DeleteFunc(faults.Plan(s.reference.Load()), func(p faults.Planned) bool { return !p.InShard(s.shard, s.shards) })
	chosen := slices.DeleteFunc(slices.Clone(possible), func(p faults.Planned) bool { return !slices.Contains(s.Faults, p.Choice()) })
	queue := faults.Order(chosen, s.Seed)
	if s.Replay != "" {
		if queue = nil; replay.Sort != "" && replay.Sort != faults.None {
			queue = []faults.Fault{replay}
		}
	}
	a := &agenda{session: s, faults: slices.Repeat(queue, max(1, s.Repeat))}

	err = s.onEachCluster(ctx, func(ctx context.Context, c *cluster) error {
		for {
			turn, found := a.take(true)
			if !found {
				return nil
			}
			result, err := turn.run(ctx, c)
			if err != nil {
				return fmt.Errorf("running %s: %w", turn.id, err)
			}
			a.finish(turn, result)
		}
	})
	for found := true; found; {
		_, found = a.take(false)
	}
	s.report.Runs = append(s.report.Runs, a.results...)
	if s.Replay == "" {
		s.report.Cover(possible, s.Faults)
		s.report.CoverTrials(s.trials.Planned())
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
	if s.addToFinding(f.ID(), result.Signature, nil) {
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
			s.addToFinding(f.ID(), result.Signature, s.finding(f, again.problem))
			return result, nil
		}
	}
	result.Outcome = s.addUnconfirmed(s.finding(f, r.problem))
	return result, nil
}

// addToFinding adds a fault or trial to the finding with this signature, and reports whether there is one. If there
// is none, it adds the confirmed finding, unless that is nil.
func (s *session) addToFinding(id, signature string, confirmed *report.Finding) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch known := s.report.Find(signature); {
	case known == nil && confirmed == nil:
		return false
	case known == nil:
		s.report.Findings = append(s.report.Findings, confirmed)
	case id != known.Fault && !slices.Contains(known.Also, id):
		known.Also = append(known.Also, id)
	}
	return true
}

func (s *session) addUnconfirmed(f *report.Finding) report.Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Unconfirmed = append(s.report.Unconfirmed, f)
	return report.Unconfirmed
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
		found.Replay = s.ReplayCommand(f.ID(), nil)
	}
	return found
}
