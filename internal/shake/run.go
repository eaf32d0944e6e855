package shake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// run plays the scenario once, with at most one fault.
type run struct {
	*session
	*oracle.Record
	cluster *cluster
	fault   faults.Fault
	// name is that of the run's folder among the artifacts, and phases are the session's unless the run is a trial's.
	name   string
	phases []*scenario.Phase
	// replays is the signature of the problem that this run is to confirm, if any.
	replays string
	proxy   *proxy.Proxy
	output  output

	// These are shared with the proxy's handlers.
	process  atomic.Pointer[process]
	injected atomic.Bool
	// refusesChildren is set while a trial refuses the writes of all children.
	refusesChildren atomic.Bool
	// followUp takes the rest of a fault that began in a write.
	followUp chan func(context.Context) error
	// over is closed when the fault, or else the run, has ended.
	over    chan struct{}
	endOnce sync.Once
	mu      sync.Mutex
	phase   int
	// matches counts the writes like the one that the fault names, and tries counts them for each object.
	matches int
	tries   map[string]int

	// These belong to the faults that last: the events that are held back, the former leader in a pause, and what
	// another manager has written.
	hold      *proxy.Hold
	frozen    *process
	neighbour *neighbour
	// restarted says that the controller was started again after it had exited by itself.
	restarted bool

	problem *oracle.Problem
}

// errNotReached ends a run whose fault turns out to be impossible.
var errNotReached = errors.New("the fault cannot be injected")

func (s *session) newRun(c *cluster, f faults.Fault, replays string) *run {
	r := &run{session: s, cluster: c, fault: f, name: "reference", phases: s.phases, replays: replays, Record: oracle.NewRecord(), tries: map[string]int{}}
	r.followUp, r.over = make(chan func(context.Context) error, 1), make(chan struct{})
	if f.Sort != "" {
		r.name = f.ID()
	}
	return r
}

// runScenario plays the scenario under a fault. The run is returned with an error too.
func (s *session) runScenario(ctx context.Context, c *cluster, f faults.Fault, replays string) (*run, error) {
	r := s.newRun(c, f, replays)
	return r, r.execute(ctx, r.playPhases)
}

// execute calls play with the proxy running, and then resets the cluster. What the controller did wrong is left in
// r.problem, and is not an error.
func (r *run) execute(ctx context.Context, play func(context.Context) error) (err error) {
	c := r.cluster
	if r.Reset != "" {
		if _, err := r.shell(ctx, "--reset", r.Reset); err != nil {
			return err
		}
	}
	c.observer.clearEvents()
	if r.proxy, err = proxy.Start(c.controllerConfig, func(write proxy.Request, send func()) proxy.Reply { return r.interceptWrite(ctx, write, send) }); err != nil {
		return err
	}
	defer r.proxy.Close()
	if r.OnExec != "" {
		r.proxy.OnExec(r.answerExec)
	}
	if err := r.proxy.WriteKubeconfig(r.kubeconfig()); err != nil {
		return err
	}

	err = play(ctx)
	r.Cached, r.Elects = r.proxy.Cached(), len(r.proxy.Locks()) > 0
	if errors.As(err, &r.problem) && ctx.Err() == nil {
		r.problem.Phase, r.problem.Trace, r.problem.LogNearFault, err = r.phase, r.proxy.Trace(), r.output.nearFault(), nil
	} else if errors.Is(err, errNotReached) {
		err = nil
		r.injected.Store(false)
	}
	for _, p := range []*process{r.frozen, r.process.Load()} {
		if p != nil {
			p.kill()
		}
	}
	r.endFault()
	if err := cmp.Or(err, r.stopController(ctx), r.save()); err != nil {
		return err
	}
	if err := c.wipe(ctx); err != nil {
		return err
	}
	r.AddWrites(r.proxy.Trace(), c.names)
	for id := range r.Tracked {
		if err := c.revert(ctx, id); err != nil {
			return fmt.Errorf("resetting %s: %w", id, err)
		}
	}
	return nil
}

func (r *run) kubeconfig() string { return filepath.Join(r.cluster.Dir, "shake.kubeconfig") }

// playPhases plays the scenario until the fault is over and the state is that of the reference. From there on
// the run would only repeat the reference.
func (r *run) playPhases(ctx context.Context) error {
	for n, p := range r.phases {
		if n > r.fault.LastPhase() || p.Again && r.fault.Sort != "" && r.fault.Phase != n {
			break
		}
		if err := r.beginPhase(ctx, n); err != nil {
			return err
		}
		if r.abandoned() && !p.Deletes {
			continue
		}
		r.proxy.Note(p.Title)
		if err := r.playPhase(ctx); err != nil {
			return err
		}
		if r.fault.Mode == faults.TwoSteps && n == r.fault.Phase {
			if err := r.recordState(ctx); err != nil {
				return err
			}
			continue
		}
		if err := r.waitUntilSettled(ctx); err != nil {
			return err
		}
		if r.Seen[n].Watches = r.proxy.Activity().Watches; n > 0 {
			r.Seen[n].Watches += r.Seen[n-1].Watches
		}
		if err := r.injectWhenSettled(ctx); err != nil {
			return err
		}
		if n == r.fault.Phase && r.fault.Sort != "" && !r.injected.Load() {
			break
		}
	}
	return nil
}

func (r *run) beginPhase(ctx context.Context, n int) error {
	version, err := r.cluster.version(ctx)
	r.Seen = append(r.Seen, oracle.Observation{Phase: r.phases[n], FirstWrite: len(r.proxy.Trace()), FirstEvent: r.cluster.observer.count(), Before: version})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.phase = n
	return err
}

// apply does what the user does in the phase.
func (r *run) apply(ctx context.Context) error {
	p := r.phases[r.phase]
	for _, o := range p.Objects {
		r.Tracked[scenario.IDOf(o.Unstructured)] = true
		r.secrets.Add(o.Unstructured)
		for clock := r.newClock(); ; {
			err := r.cluster.send(ctx, p, o)
			if err == nil {
				break
			}
			// The controller may serve the webhook, and be down or still starting.
			away := strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "conversion webhook")
			switch refused := o.Errorf("", "%v", err); {
			case !away && r.injected.Load() && ctx.Err() == nil:
				return errNotReached // A webhook rightly refuses the step, in the state to which the fault has led.
			case !away && r.phase > 0 && r.phase <= len(r.Steps) && (apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err)):
				return &RefusedStep{r.phase - 1, refused}
			case !away || r.process.Load() == nil:
				return refused
			case clock.total > r.Timeout:
				return fmt.Errorf("%w\nThe controller's last lines were:\n%s", refused, r.output.tail())
			case r.fault.Mode == faults.TwoSteps && r.fault.Sort == faults.Crash && r.injected.Load():
				return errNotReached // Nobody can apply this step while the controller is down.
			}
			if err := cmp.Or(r.attend(ctx), clock.tick(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

// recordState records the present state as that of the phase.
func (r *run) recordState(ctx context.Context) error {
	r.AddWrites(r.proxy.Trace(), r.cluster.names)
	ref := r.reference.Load()
	expected := map[scenario.ID]bool{}
	if r.fault.Sort != "" && r.fault.Sort != exploring {
		// An object that the reference changed is compared even if this run never wrote it.
		for _, id := range ref.Expects(r.phase) {
			r.Tracked[id] = true
		}
		for _, o := range ref.Runs[0].Seen[r.phase].State {
			expected[ref.Key(o.ID)] = true
		}
	}
	kinds := map[string]bool{}
	for id := range r.Tracked {
		if _, observed := r.cluster.kinds[id.Kind]; observed {
			kinds[id.Kind] = true
		}
	}
	objects, err := r.cluster.list(ctx, slices.Sorted(maps.Keys(kinds))...)
	if err != nil {
		return err
	}
	inFiles := map[scenario.ID]bool{}
	for _, p := range r.phases {
		for _, o := range p.Objects {
			inFiles[scenario.IDOf(o.Unstructured)] = true
		}
	}
	seen := &r.Seen[r.phase]
	seen.State, seen.Events = nil, r.cluster.observer.since(seen.FirstEvent)
	for _, obj := range objects {
		id := scenario.IDOf(obj)
		_, child := r.Created[id]
		// The install's certificate is another in each cluster. Someone else's object, such as a pod that the
		// controller labels only under the fault, has nothing to be compared with.
		certificate := r.cluster.pod.uses(id) || r.install != nil && apply.StageOf(obj) == apply.Webhooks
		if r.Tracked[id] && !certificate && (r.fault.Sort == "" || child || inFiles[id] || expected[ref.Key(id)]) {
			r.secrets.Add(obj)
			seen.State = append(seen.State, oracle.NewObject(obj, child || !inFiles[id] && r.cluster.fixtures[id] == nil))
		}
	}
	// The first event of each object is the user's change to it, so the step is applied with the latest of those events.
	var applied uint64
	for _, o := range r.phases[r.phase].Objects {
		if i := slices.IndexFunc(seen.Events, func(c oracle.Event) bool { return c.ID == scenario.IDOf(o.Unstructured) }); i >= 0 {
			version, _ := strconv.ParseUint(seen.Events[i].Version, 10, 64)
			applied = max(applied, version)
		}
	}
	if seen.Applied = seen.Before; applied > 0 {
		seen.Applied = strconv.FormatUint(applied, 10)
	}
	if r.Probe != "" {
		var text []byte
		text, err = r.shell(ctx, "--probe", r.Probe)
		seen.State = append(seen.State, oracle.NewProbe(text))
	}
	seen.State = r.ignored.Filter(seen.State)
	return err
}
