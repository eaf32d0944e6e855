// Package shake finds the crash and stale-cache bugs of a controller. It runs the unmodified controller
// through a scenario, first without faults and then once for each fault, and compares the states in which it
// settles. This package owns the cluster and the process of the controller, and injects the faults. The
// packages below it describe the scenario, record the traffic (proxy), list and place the faults, judge a run
// (oracle) and write the report.
package shake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/scenario"
	"github.com/settle-k8s/settle/internal/terminal"
)

// The defaults of [Options].
const (
	DefaultQuiet    = 200 * time.Millisecond
	DefaultPatience = 10 * time.Second
	DefaultTimeout  = time.Minute
)

// Options are a scenario and the faults to try it with.
type Options struct {
	// Setup is there before the controller starts. Each of Steps is then applied in turn.
	Setup []manifest.Object
	Steps [][]manifest.Object
	// Delete ends the scenario by deleting what the steps made.
	Delete bool
	// Command is the controller. It is given KUBECONFIG.
	Command []string
	// Probe and Reset are shell commands: one prints state outside the cluster, the other clears it.
	Probe, Reset string

	// Faults are names from [faults.Classes]. None means all.
	Faults []string
	// Replay is the ID of the only fault to run.
	Replay string
	// Repeat is how often each fault is run. Zero means once.
	Repeat int
	// Seed orders the faults.
	Seed uint64
	// MaxRuns and Budget, if set, stop the search after so many faults, or so much time.
	MaxRuns int
	Budget  time.Duration
	// Baseline, if set, is a file with the signatures of accepted findings.
	Baseline string

	// Quiet is the silence after which the expected state counts as settled, and Patience that after
	// which any other does. Timeout bounds a step. All three stretch on a busy machine.
	Quiet, Patience, Timeout time.Duration

	// Progress gets a line for each run.
	Progress io.Writer
	// ReplayCommand says how to run one fault again.
	ReplayCommand func(id string) string
}

func (o *Options) complete() error {
	o.Quiet, o.Patience, o.Timeout = cmp.Or(o.Quiet, DefaultQuiet), cmp.Or(o.Patience, DefaultPatience), cmp.Or(o.Timeout, DefaultTimeout)
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	if len(o.Faults) == 0 {
		o.Faults = faults.Classes()
	}
	for _, name := range o.Faults {
		if !slices.Contains(faults.Classes(), name) {
			return fmt.Errorf("--faults has %q: choose from %s", name, strings.Join(faults.Classes(), ", "))
		}
	}
	switch empty := slices.IndexFunc(o.Steps, func(step []manifest.Object) bool { return len(step) == 0 }); {
	case len(o.Command) == 0:
		return errors.New("no controller is given: put its command after --")
	case len(o.Steps) == 0:
		return errors.New("there is nothing for the controller to do: give at least one --step")
	case empty >= 0:
		return fmt.Errorf("--step number %d holds no objects", empty+1)
	case o.Quiet < 0 || o.Patience < o.Quiet || o.Timeout <= o.Patience:
		return errors.New("--quiet must be positive and at most --patience, which must be less than --timeout")
	case o.MaxRuns < 0 || o.Budget < 0 || o.Repeat < 0 || o.Repeat > 1000:
		return errors.New("--max-runs and --budget must not be negative, and --repeat must be from 1 to 1000")
	}
	if _, err := exec.LookPath(o.Command[0]); err != nil {
		return fmt.Errorf("the controller cannot be run: %w", err)
	}
	return nil
}

// Run shakes a controller in a cluster of its own. An error means that there is no verdict: the
// input is wrong, or the controller never acts or never settles even without faults.
func Run(ctx context.Context, o Options) (*report.Report, error) {
	accepted, err := report.ReadBaseline(o.Baseline)
	if err := cmp.Or(err, o.complete()); err != nil {
		return nil, err
	}
	s := &session{Options: o, accepted: accepted, began: time.Now(), report: &report.Report{Seed: o.Seed, Findings: []*report.Finding{}, Runs: []report.Result{}}}
	s.phases = scenario.Phases(o.Setup, o.Steps, o.Delete)
	var replay faults.Fault
	if o.Replay != "" {
		if replay, err = faults.Parse(o.Replay, len(s.phases)-1); err != nil {
			return nil, fmt.Errorf("--replay: %w", err)
		}
	}
	if s.cluster, err = startCluster(ctx, o, s.phases); err != nil {
		return nil, err
	}
	defer s.cluster.stop()
	if err := s.search(ctx, replay); err != nil {
		return nil, errors.New(s.secrets.Redact(err.Error()))
	}
	s.report.Seconds = seconds(s.began)
	return s.report, nil
}

// session is the state that all runs of one shake share.
type session struct {
	Options
	began     time.Time
	accepted  []string
	phases    []*scenario.Phase
	cluster   *cluster
	reference oracle.Reference
	secrets   oracle.Secrets
	report    *report.Report
}

func (s *session) progressf(format string, args ...any) {
	fmt.Fprintln(s.Progress, terminal.Line(s.secrets.Redact(fmt.Sprintf(format, args...))))
}

func seconds(since time.Time) float64 { return float64(time.Since(since).Milliseconds()) / 1000 }

func (s *session) search(ctx context.Context, replay faults.Fault) error {
	for range 2 {
		if err := s.addReferenceRun(ctx); err != nil {
			return err
		}
	}
	if p := s.reference.Leak(); p != nil {
		s.report.Runs = append(s.report.Runs, report.Result{Fault: faults.None, Outcome: report.Failed, Signature: p.Signature()})
		s.report.Findings = append(s.report.Findings, s.finding(faults.Fault{Class: faults.None}, p))
	}
	planned := slices.DeleteFunc(faults.Plan(&s.reference), func(f faults.Fault) bool { return !slices.Contains(s.Faults, f.Class) })
	rand.New(rand.NewPCG(s.Seed, 0)).Shuffle(len(planned), func(i, j int) { planned[i], planned[j] = planned[j], planned[i] })
	if replay.Class == faults.None {
		planned = nil
	} else if replay.Class != "" {
		planned = []faults.Fault{replay}
	}
	planned = slices.Repeat(planned, max(1, s.Repeat))
	for i, f := range planned {
		result := report.Result{Fault: f.ID(), Outcome: report.NotRun}
		if (s.MaxRuns == 0 || i < s.MaxRuns) && (s.Budget == 0 || time.Since(s.began) < s.Budget) {
			var err error
			if result, err = s.try(ctx, f); err != nil {
				return fmt.Errorf("running %s: %w", f.ID(), err)
			}
			s.progressf("[%d/%d] %s: %s (%.1fs)", i+1, len(planned), result.Fault, strings.TrimSpace(string(result.Outcome)+" "+result.Signature), result.Seconds)
		}
		s.report.Runs = append(s.report.Runs, result)
	}
	return nil
}

// addReferenceRun adds a run without faults to the reference.
func (s *session) addReferenceRun(ctx context.Context) error {
	began := time.Now()
	r, err := s.runScenario(ctx, faults.Fault{})
	if err != nil {
		return err
	}
	if r.problem != nil {
		return fmt.Errorf("the controller does not settle even without faults: in %s, %s\n%s",
			s.phases[r.problem.Phase].Title, r.problem.Verdict.Meaning(), s.finding(faults.Fault{}, r.problem).Evidence())
	}
	writes := 0
	for _, seen := range r.Seen[1:] {
		writes += len(seen.Writes)
	}
	if writes == 0 && (s.Probe == "" || !r.ProbeChanged()) {
		return fmt.Errorf("the controller never acts: it wrote nothing after any step. Check that it reads $KUBECONFIG, and watches the steps' kinds and namespaces\n%s", r.output.tail())
	}
	s.reference.Runs = append(s.reference.Runs, r.Record)
	s.progressf("Reference run %d: %d writes (%.1fs)", len(s.reference.Runs), writes, seconds(began))
	for n, seen := range r.Seen {
		if first := s.reference.Runs[0].Seen[n].State; len(first) != len(seen.State) {
			s.progressf("warning: %s ends with %d objects, but with %d in the first run, so less can be checked. If the controller pauses between writes, raise --quiet",
				s.phases[n].Title, len(seen.State), len(first))
		}
	}
	return nil
}

// try runs a fault. A problem that is new becomes a finding only if a replay shows it again.
func (s *session) try(ctx context.Context, f faults.Fault) (report.Result, error) {
	began := time.Now()
	r, err := s.runScenario(ctx, f)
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
	if known := s.report.Find(result.Signature); known != nil {
		if f.ID() != known.Fault && !slices.Contains(known.Also, f.ID()) {
			known.Also = append(known.Also, f.ID())
		}
		return result, nil
	}
	s.progressf("%s: %s; replaying it", f.ID(), result.Signature)
	if len(s.reference.Runs) < 3 { // Two runs can agree on a value by chance.
		if err := s.addReferenceRun(ctx); err != nil {
			return result, err
		}
	}
	for range 2 {
		again, err := s.runScenario(ctx, f)
		if err != nil {
			return result, err
		}
		if again.problem != nil && again.problem.Signature() == result.Signature {
			s.report.Findings = append(s.report.Findings, s.finding(f, again.problem))
			return result, nil
		}
	}
	result.Outcome, s.report.Unconfirmed = report.Unconfirmed, append(s.report.Unconfirmed, s.finding(f, r.problem))
	return result, nil
}

func (s *session) finding(f faults.Fault, p *oracle.Problem) *report.Finding {
	found := report.NewFinding(f, p, s.phases, &s.secrets)
	found.Accepted = slices.Contains(s.accepted, found.Signature)
	if s.ReplayCommand != nil {
		found.Replay = s.ReplayCommand(f.ID())
	}
	return found
}
