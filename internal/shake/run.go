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

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// run plays the scenario once, with at most one fault.
type run struct {
	*session
	*oracle.Record
	fault  faults.Fault
	proxy  *proxy.Proxy
	output output

	// These are shared with the proxy's handlers.
	process  atomic.Pointer[process]
	injected atomic.Bool
	mu       sync.Mutex
	phase    int
	matches  int

	problem *oracle.Problem
}

// runScenario plays the scenario under a fault, and then resets the cluster. What the controller did wrong is
// returned in run.problem, and not as an error.
func (s *session) runScenario(ctx context.Context, f faults.Fault) (_ *run, err error) {
	r := &run{session: s, fault: f, Record: oracle.NewRecord()}
	if s.Reset != "" {
		if _, err := s.shell(ctx, "--reset", s.Reset); err != nil {
			return nil, err
		}
	}
	s.cluster.observer.clearEvents()
	if r.proxy, err = proxy.Start(s.cluster.Config, func(write proxy.Request, send func()) proxy.Reply { return r.interceptWrite(ctx, write, send) }); err != nil {
		return nil, err
	}
	defer r.proxy.Close()
	if err := r.proxy.WriteKubeconfig(r.kubeconfig()); err != nil {
		return nil, err
	}

	err = r.playPhases(ctx)
	r.Cached = r.proxy.Cached()
	if errors.As(err, &r.problem) && ctx.Err() == nil {
		r.problem.Phase, r.problem.Trace, err = r.phase, r.proxy.Trace(), nil
	}
	if err := cmp.Or(err, r.stopController(ctx)); err != nil {
		return nil, err
	}
	if err := s.cluster.wipe(ctx); err != nil {
		return nil, err
	}
	r.AddWrites(r.proxy.Trace(), r.cluster.names)
	for id := range r.Tracked {
		if err := s.cluster.revert(ctx, id); err != nil {
			return nil, fmt.Errorf("resetting %s: %w", id, err)
		}
	}
	return r, nil
}

func (r *run) kubeconfig() string { return filepath.Join(r.cluster.Dir, "shake.kubeconfig") }

func (r *run) playPhases(ctx context.Context) error {
	for n, p := range r.phases {
		if p.Again && r.fault.Class != "" && r.fault.Phase != n {
			break
		}
		version, err := r.cluster.version(ctx)
		if err != nil {
			return err
		}
		r.Seen = append(r.Seen, oracle.Observation{Phase: p, FirstWrite: len(r.proxy.Trace()), FirstEvent: r.cluster.observer.count(), Before: version})
		r.mu.Lock()
		r.phase = n
		r.mu.Unlock()
		if r.abandoned() && !p.Deletes {
			continue
		}
		r.proxy.Note(p.Title)
		if err := r.playPhase(ctx); err != nil {
			return err
		}
		if err := r.waitUntilSettled(ctx); err != nil {
			return err
		}
		if r.fault.Phase == n {
			if err := r.injectWhenSettled(ctx); err != nil {
				return err
			}
		}
	}
	return nil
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
			if !strings.Contains(err.Error(), "failed calling webhook") && !strings.Contains(err.Error(), "conversion webhook") ||
				r.process.Load() == nil || clock.total > r.Timeout {
				return o.Errorf("", "%v", err)
			}
			if err := cmp.Or(r.restartIfKilled(ctx), clock.tick(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

// startController runs the controller, and waits for its first read.
func (r *run) startController(ctx context.Context) error {
	r.proxy.Note("the controller starts")
	p, err := startProcess(ctx, r.kubeconfig(), r.Command, &r.output)
	if err != nil {
		return err
	}
	r.process.Store(p)
	limit := r.Timeout
	if len(r.reference.Runs) == 0 {
		limit *= 5 // The command may have to compile first.
	}
	for clock := r.newClock(); !r.proxy.Activity().Reading && !p.ended(); {
		if clock.total > limit {
			return fmt.Errorf("the controller never acts: it read nothing in %v. Check that it uses $KUBECONFIG\n%s", limit, r.output.tail())
		}
		if err := clock.tick(ctx); err != nil {
			return err
		}
	}
	return nil
}

// stopController kills the controller and waits for its last writes to finish. It deletes the leader election
// lock, so that the next process need not wait for that to expire.
func (r *run) stopController(ctx context.Context) error {
	if p := r.process.Load(); p != nil {
		p.kill()
	}
	for clock := r.newClock(); r.proxy.Activity().InFlight > 0 && clock.total < r.Timeout; {
		if err := clock.tick(ctx); err != nil {
			return err
		}
	}
	for _, lock := range r.proxy.Locks() {
		if lock.Name == "" {
			continue
		}
		err := r.cluster.api.Dynamic.Resource(lock.Resource).Namespace(lock.Namespace).Delete(ctx, lock.Name, metav1.DeleteOptions{})
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("freeing the leader's lock: %w", err)
		}
	}
	return nil
}

// restartIfKilled restarts a controller that a fault has killed. It returns a problem for one that exited by
// itself.
func (r *run) restartIfKilled(ctx context.Context) error {
	switch p := r.process.Load(); {
	case p.killed.Load():
		if err := r.stopController(ctx); err != nil {
			return err
		}
		return r.startController(ctx)
	case p.ended():
		return &oracle.Problem{Verdict: oracle.Crashed, Differences: []oracle.Difference{{Object: "the controller", Got: p.status}}, Log: r.output.tail()}
	}
	return nil
}

// recordState records the present state as that of the phase.
func (r *run) recordState(ctx context.Context) error {
	r.AddWrites(r.proxy.Trace(), r.cluster.names)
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
	seen := &r.Seen[r.phase]
	seen.State, seen.Events = nil, r.cluster.observer.since(seen.FirstEvent)
	for _, obj := range objects {
		if id := scenario.IDOf(obj); r.Tracked[id] {
			_, child := r.Created[id]
			r.secrets.Add(obj)
			seen.State = append(seen.State, oracle.NewObject(obj, child))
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
	if r.Probe == "" {
		return nil
	}
	text, err := r.shell(ctx, "--probe", r.Probe)
	seen.State = append(seen.State, oracle.NewProbe(text))
	return err
}
