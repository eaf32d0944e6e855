// Package shake finds the crash and stale-cache bugs of a controller. It runs the unmodified controller
// through a scenario, first without faults and then once for each fault, and compares the states in which it
// settles. This package owns the clusters and the processes of the controller, and injects the faults. The
// packages below it describe the scenario, record the traffic (proxy), list and place the faults, derive edits
// (explore), judge a run (oracle) and write the report.
package shake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/explore"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/scenario"
	"github.com/settle-k8s/settle/internal/terminal"
)

// session is the state that all runs of one shake share.
type session struct {
	Options
	began    time.Time
	accepted []string
	ignored  oracle.Ignored
	phases   []*scenario.Phase
	// install is nil unless the controller runs in place of a Deployment of the setup.
	install   *scenario.Install
	sandboxed bool
	// clusters has one for each job.
	clusters []*cluster
	secrets  oracle.Secrets
	// reference is replaced when it grows, since other jobs may be reading it.
	reference atomic.Pointer[oracle.Reference]
	// lateReference adds one more run to the reference before the first finding.
	lateReference sync.Once
	trials        *explore.Queue

	mu       sync.Mutex
	report   *report.Report
	used     map[proxy.Request]bool
	runCount int
	fresh    map[string]*freshRuns // by the YAML of the stage
}

// RefusedStep is the error for a step that the cluster refuses in a run without faults.
type RefusedStep struct {
	// Index is the step's place in Options.Steps.
	Index int
	Err   error
}

func (e *RefusedStep) Error() string { return e.Err.Error() }

// Run shakes a controller in clusters of its own. An error means that there is no verdict: the
// input is wrong, or the controller never acts or never settles even without faults.
func Run(ctx context.Context, o Options) (*report.Report, error) {
	s, err := newSession(o)
	if err != nil {
		return nil, err
	}
	var replay faults.Fault
	if o.Replay != "" && !strings.HasPrefix(o.Replay, explore.Prefix) {
		if replay, err = faults.Parse(o.Replay, len(s.phases)-1); err != nil {
			return nil, fmt.Errorf("--replay: %w", err)
		}
	}
	defer s.stopClusters()
	if err = s.startClusters(ctx); err == nil {
		err = s.search(ctx, replay)
	}
	if err != nil {
		redacted := errors.New(s.secrets.Redact(err.Error()))
		if refused, ok := errors.AsType[*RefusedStep](err); ok {
			return nil, &RefusedStep{refused.Index, redacted}
		}
		return nil, redacted
	}
	s.report.Seconds = seconds(s.began)
	return s.report, s.saveSummary()
}

func newSession(o Options) (*session, error) {
	accepted, baselineErr := report.ReadBaseline(o.Baseline)
	ignored, ignoreErr := oracle.ParseIgnored(o.Ignore)
	if err := cmp.Or(baselineErr, ignoreErr, o.complete(), makeArtifactsFolder(o.Artifacts)); err != nil {
		return nil, err
	}
	s := &session{
		Options: o, accepted: accepted, ignored: ignored, began: time.Now(), used: map[proxy.Request]bool{}, fresh: map[string]*freshRuns{},
		report: &report.Report{Seed: o.Seed, Findings: []*report.Finding{}, Runs: []report.Result{}},
	}
	s.reference.Store(&oracle.Reference{})
	if o.ServiceAccount != "" {
		installs, err := scenario.Installs(o.Setup)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(installs, func(in *scenario.Install) bool { return in.ServiceAccount() == o.ServiceAccount }); i >= 0 {
			s.install = installs[i]
			s.Setup = slices.DeleteFunc(slices.Clone(o.Setup), func(o manifest.Object) bool { return o.Unstructured == s.install.Deployment.Unstructured })
		}
	}
	s.sandboxed = (o.Jobs > 1 || s.install != nil) && o.CanSandbox()
	s.phases = scenario.Phases(s.Setup, o.Steps, o.Delete)
	return s, nil
}

func (s *session) startClusters(ctx context.Context) error {
	hooks, err := newWebhooks(s.install, slices.Concat(s.Setup, slices.Concat(s.Steps...)))
	if err != nil {
		return err
	}
	jobs := s.Jobs
	if s.Replay != "" {
		jobs = min(jobs, max(1, s.Repeat))
	}
	if jobs == 1 {
		s.progressf("Starting a private cluster. Its nodes are simulated: no container runs.")
	} else {
		s.progressf("Starting %d private clusters, one for each job. Their nodes are simulated: no container runs.", jobs)
	}
	for range jobs {
		s.clusters = append(s.clusters, &cluster{webhooks: hooks})
	}
	if err := s.onEachCluster(ctx, func(ctx context.Context, c *cluster) error { return c.start(ctx, s.Options) }); err != nil {
		return err
	}
	kinds := s.clusters[0].api.Kinds
	if s.install != nil {
		// An install often has objects for other controllers, such as cert-manager's and Prometheus'.
		s.phases[0].Objects = slices.DeleteFunc(slices.Clone(s.Setup), func(o manifest.Object) bool {
			_, known := kinds.Preferred(o.GroupVersionKind().GroupKind())
			if !known {
				s.progressf("Leaving out %s %s, since the setup has no CRD for it.", o.GetKind(), o.GetName())
			}
			return !known
		})
	}
	if err := scenario.Resolve(s.phases, kinds); err != nil {
		return err
	}
	s.secrets.Publish(faults.Drifted)
	for _, o := range slices.Concat(s.Steps...) {
		s.secrets.Publish(scenario.IDOf(o.Unstructured).String())
	}
	fixtures := s.takeFixtures(hooks)
	return s.onEachCluster(ctx, func(ctx context.Context, c *cluster) error { return c.prepare(ctx, s, fixtures) })
}

// takeFixtures takes from the first phase what is applied only once: the controller's rights, and its volumes,
// in which it may keep a certificate.
func (s *session) takeFixtures(hooks *webhooks) (fixtures []manifest.Object) {
	if s.ServiceAccount == "" {
		return nil
	}
	s.phases[0].Objects = slices.DeleteFunc(s.phases[0].Objects, func(o manifest.Object) bool {
		id := scenario.IDOf(o.Unstructured)
		if hooks.calls(id) {
			return true
		}
		fixed := id.Kind == "serviceaccount" || o.GroupVersionKind().Group == "rbac.authorization.k8s.io" ||
			s.install != nil && slices.ContainsFunc(s.install.Mounts(), func(m scenario.Mount) bool { return m.Source == id })
		if fixed {
			fixtures = append(fixtures, o)
		}
		return fixed
	})
	return fixtures
}

// onEachCluster runs a function for all clusters at once, and returns the first error.
func (s *session) onEachCluster(ctx context.Context, do func(context.Context, *cluster) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range s.clusters {
		group.Go(func() error { return do(ctx, c) })
	}
	return group.Wait()
}

func (s *session) stopClusters() {
	var stopping sync.WaitGroup
	for _, c := range s.clusters {
		stopping.Go(c.stop)
	}
	stopping.Wait()
}

func (s *session) progressf(format string, args ...any) {
	line := terminal.Line(s.secrets.Redact(fmt.Sprintf(format, args...)))
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(s.Progress, line)
}

func seconds(since time.Time) float64 { return float64(time.Since(since).Milliseconds()) / 1000 }
