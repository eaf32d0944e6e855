package shake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/explore"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// planTrials returns the first trials. It is called before the reference is made, since a replay of steps that
// hold a bad value needs a reference of the first step alone.
func (s *session) planTrials() ([]explore.Trial, error) {
	replays := strings.HasPrefix(s.Replay, explore.Prefix)
	if !replays && (!s.Explore || s.Replay != "") {
		return nil, nil
	}
	crds, err := manifest.CRDs(slices.DeleteFunc(slices.Clone(s.Setup), func(o manifest.Object) bool { return !scenario.IsCRD(o.Unstructured) }))
	if err != nil {
		return nil, err
	}
	stages := explore.Stages(s.phases)
	targets := explore.Targets(stages, crds)
	if !replays {
		if len(targets) == 0 {
			return nil, errors.New("--explore has nothing to vary: no step holds a custom resource whose CRD has a schema")
		}
		return slices.DeleteFunc(explore.Plan(stages, targets), func(t explore.Trial) bool { return !t.InShard(s.shard, s.shards) }), nil
	}
	t, err := explore.Parse(s.Replay, stages, targets)
	if err != nil {
		return nil, fmt.Errorf("--replay: %w", err)
	} else if t.Sort == explore.Delete && !s.Delete {
		return nil, fmt.Errorf("--replay: %s ends in a deletion: add --delete", s.Replay)
	}
	if t.Target == nil {
		s.phases = slices.Delete(s.phases, 2, len(stages)+1)
	}
	return slices.Repeat([]explore.Trial{t}, max(1, s.Repeat)), nil
}

// freshRuns are those of one stage.
type freshRuns struct {
	mu sync.Mutex
	*oracle.Fresh
}

// freshOf returns at least n runs that create the stage's objects at once. All trials share them. If admission refuses
// the objects, or the controller has a problem with them even so, it returns that run in their place.
func (s *session) freshOf(ctx context.Context, c *cluster, stage explore.Stage, n int) (*oracle.Fresh, *trialRun, error) {
	key, err := stage.YAML()
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	f := s.fresh[string(key)]
	if f == nil {
		f = &freshRuns{Fresh: &oracle.Fresh{}}
		s.fresh[string(key)] = f
	}
	s.mu.Unlock()

	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.Runs) < n {
		r := s.newTrialRun(c, "fresh", []explore.Stage{stage}, s.Delete, "")
		r.patient = len(f.Runs) > 0
		if err := r.execute(ctx, r.play); err != nil || r.problem != nil || !r.injected.Load() {
			return nil, r, err
		}
		// Other jobs may be reading the old value.
		f.Fresh = &oracle.Fresh{Runs: append(slices.Clone(f.Runs), r.Record)}
	}
	return f.Fresh, nil, nil
}

// runTrial compares each stage with n fresh runs. If one of those does not get through, it is the run that is returned.
func (s *session) runTrial(ctx context.Context, c *cluster, t explore.Trial, n int, replays string) (*trialRun, error) {
	stages := t.Stages()
	r := s.newTrialRun(c, t.ID(), stages, t.Sort == explore.Delete, replays)
	r.trial = t
	for _, stage := range stages {
		if t.Sort == explore.Neighbour {
			break // The sidecars make each state another.
		}
		fresh, failed, err := s.freshOf(ctx, c, stage, n)
		if fresh == nil {
			return failed, err
		}
		r.fresh = append(r.fresh, fresh)
	}
	return r, r.execute(ctx, r.play)
}

// accepts asks the API server about each form of the trial's object. The webhooks are not there between runs, so they
// have their say when the trial is run.
func (c *cluster) accepts(ctx context.Context, t explore.Trial) bool {
	return !slices.ContainsFunc(t.Objects(), func(o manifest.Object) bool {
		err := c.client.Create(ctx, o.DeepCopy(), client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
		return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
	})
}

// tryTrial runs a trial, and queues those that follow from it. A problem that is new is shrunk to the fewest edits,
// and becomes a finding only if it also shows against a second fresh run.
func (s *session) tryTrial(ctx context.Context, c *cluster, planned explore.Trial) (report.Result, error) {
	began := time.Now()
	t := s.trials.Screen(planned, func(t explore.Trial) bool { return c.accepts(ctx, t) })
	result := report.Result{Fault: planned.ID(), Outcome: report.NotReached}
	if t.Target != nil && len(t.Edits) == 0 {
		return result, nil
	}
	r, err := s.runTrial(ctx, c, t, 1, "")
	var first string
	if err == nil && r.problem != nil && !s.isFinding(r.problem.Signature()) {
		first = r.problem.Signature()
		s.progressf("%s: %s; replaying it", t.ID(), first)
		r, err = s.runTrial(ctx, c, t, 2, first)
	}
	if result.Seconds = seconds(began); err != nil {
		return result, err
	}
	switch {
	case r.problem == nil && !r.injected.Load():
		s.queue().Split(t)
		return result, nil
	case r.problem == nil:
		s.follow(r)
		result.Outcome = report.Passed
		return result, nil
	}
	result.Outcome, result.Signature = report.Failed, r.problem.Signature()
	if s.addToFinding(t.ID(), result.Signature, nil) {
		s.queue().Split(t)
		return result, nil
	}

	shows := func(t explore.Trial, n int) (shown bool) {
		if err == nil {
			var again *trialRun
			again, err = s.runTrial(ctx, c, t, n, first)
			if shown = err == nil && again.problem != nil && again.problem.Signature() == result.Signature; shown {
				r = again
			}
		}
		return shown
	}
	small := explore.Shrink(t, func(t explore.Trial) bool { return !s.isFinding(result.Signature) && shows(t, 1) })
	s.queue().Retry(t.With(slices.DeleteFunc(slices.Clone(t.Edits), func(e explore.Edit) bool {
		return slices.ContainsFunc(small.Edits, func(other explore.Edit) bool { return other.Name() == e.Name() })
	})))
	confirmed := shows(small, 2)
	if err != nil || confirmed && s.addToFinding(small.ID(), result.Signature, nil) {
		return result, err
	}
	found, err := s.trialFinding(small, r)
	if confirmed {
		s.addToFinding(small.ID(), result.Signature, found)
	} else {
		result.Outcome = s.addUnconfirmed(found)
	}
	return result, err
}

// queue returns where further trials go. Those of a replay are dropped.
func (s *session) queue() *explore.Queue {
	if s.Replay != "" {
		return explore.NewQueue(nil, 0, false)
	}
	return s.trials
}

// follow queues what a trial that has passed leads to, and notes the fields that had no effect.
func (s *session) follow(r *trialRun) {
	t := r.trial
	if t.Sort != explore.Revert || len(r.fresh) < 2 {
		return
	}
	ref := s.reference.Load()
	outcome := explore.Outcome{
		Trouble: r.trouble.String(), Refused: cmp.Or(r.trouble.Refused, ref.FirstRefusal(r.Record)),
		Claims: r.fresh[0].HasClaims(), Changed: ref.Effect(r.fresh[0], r.fresh[1]),
	}
	s.queue().Follow(t, outcome)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range t.Edits {
		if outcome.Trouble == "" && e.Risk == explore.Ordinary && e.From == nil && (len(outcome.Changed) == 0 || e.Mark() != "" && !r.fresh[1].Shows(e.Mark())) {
			s.report.NoEffect = append(s.report.NoEffect, t.Target.ID.Kind+" "+e.Field())
		}
	}
}

// trialFinding describes the problem of a run, and saves its stages as files for --step.
func (s *session) trialFinding(t explore.Trial, r *trialRun) (*report.Finding, error) {
	found := report.NewFinding(faults.Fault{}, r.problem, r.phases, &s.secrets)
	found.Fault, found.Description = t.ID(), s.secrets.Redact(t.Describe())
	if r.trial.Sort == "" {
		found.Description += "; it is enough to create the object with one of these specs"
	}
	found.Accepted = slices.Contains(s.accepted, found.Signature)
	if found.Accepted {
		return found, nil
	}
	var err error
	if found.Steps, err = s.saveStages(t.Stages()); err != nil {
		return found, fmt.Errorf("saving the steps of a finding: %w", err)
	}
	if s.ReplayCommand != nil {
		found.Replay = s.ReplayCommand(t.StepsID(), found.Steps)
	}
	return found, nil
}

// saveStages writes a file for each stage. Artifacts are meant to be sent to others, so stages with a Secret go to a
// temporary folder, as all do without --artifacts.
func (s *session) saveStages(stages []explore.Stage) (paths []string, err error) {
	parent := s.Artifacts
	if slices.ContainsFunc(stages[len(stages)-1], func(o manifest.Object) bool { return o.GetKind() == "Secret" }) {
		parent = ""
	}
	dir, err := os.MkdirTemp(parent, "settle-steps-")
	for i := 0; i < len(stages) && err == nil; i++ {
		text, marshalErr := stages[i].YAML()
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i+1, ".yaml")))
		err = errors.Join(marshalErr, os.WriteFile(paths[i], text, 0o600))
	}
	return paths, err
}
