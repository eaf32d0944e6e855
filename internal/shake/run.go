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
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// run is one pass through the scenario, with at most one fault.
type run struct {
	*session
	fault  fault
	proxy  *proxy.Proxy
	output output

	// These are shared with the proxy's handlers.
	process atomic.Pointer[process]
	struck  atomic.Bool
	mu      sync.Mutex
	phase   int
	matches int

	traced  int                // how much of the trace has gone into ours
	ours    map[objectID]bool  // what the files hold or the controller wrote
	created map[objectID]int   // the phase in which the controller made each child
	excused map[types.UID]bool // what the fault itself deleted
	cached  []string
	seen    []observation // by phase
	problem *problem
}

// observation is what happened in a phase.
type observation struct {
	trace, count int // where it starts in the proxy's trace and among the observer's changes
	// before and applied are the resource versions around the user's change.
	before, applied string
	writes          []proxy.Request
	changes         []change
	state           state
}

// perform leaves the cluster as it found it. What the controller did wrong is in the run, and is no error.
func (s *session) perform(ctx context.Context, f fault) (_ *run, err error) {
	r := &run{session: s, fault: f, ours: map[objectID]bool{}, created: map[objectID]int{}, excused: map[types.UID]bool{}}
	if s.Reset != "" {
		if _, err := s.shell(ctx, "--reset", s.Reset); err != nil {
			return nil, err
		}
	}
	s.cluster.observer.forget()
	if r.proxy, err = proxy.Start(s.cluster.Config, func(write proxy.Request, send func()) proxy.Reply { return r.tamper(ctx, write, send) }); err != nil {
		return nil, err
	}
	defer r.proxy.Close()
	if err := r.proxy.WriteKubeconfig(r.kubeconfig()); err != nil {
		return nil, err
	}

	err = r.play(ctx)
	r.cached = r.proxy.Cached()
	if errors.As(err, &r.problem) && ctx.Err() == nil {
		r.problem.phase, r.problem.trace, err = r.phase, r.proxy.Trace(), nil
	}
	if err := cmp.Or(err, r.stop(ctx)); err != nil {
		return nil, err
	}
	if err := s.cluster.wipe(ctx); err != nil {
		return nil, err
	}
	r.readTrace()
	for id := range r.ours {
		if err := s.cluster.revert(ctx, id); err != nil {
			return nil, fmt.Errorf("resetting %s: %w", id, err)
		}
	}
	return r, nil
}

func (r *run) kubeconfig() string { return filepath.Join(r.cluster.Dir, "shake.kubeconfig") }

func (r *run) play(ctx context.Context) error {
	for n, p := range r.phases {
		if p.again && r.fault.Class != "" && r.fault.Phase != n {
			break
		}
		version, err := r.cluster.version(ctx)
		if err != nil {
			return err
		}
		r.seen = append(r.seen, observation{trace: len(r.proxy.Trace()), count: r.cluster.observer.count(), before: version})
		r.mu.Lock()
		r.phase = n
		r.mu.Unlock()
		if r.abandoned() && !p.deletes {
			continue
		}
		r.proxy.Note(p.title)
		if err := r.act(ctx); err != nil {
			return err
		}
		if err := r.settle(ctx); err != nil {
			return err
		}
		if r.fault.Phase == n {
			if err := r.disturb(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// apply does what the user does in the phase.
func (r *run) apply(ctx context.Context) error {
	p := r.phases[r.phase]
	for _, o := range p.objects {
		r.ours[idOf(o.Unstructured)] = true
		r.secrets.learn(o.Unstructured)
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
			if err := cmp.Or(r.revive(ctx), clock.tick(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

// start runs the controller, and waits for its first read.
func (r *run) start(ctx context.Context) error {
	r.proxy.Note("the controller starts")
	p, err := startProcess(ctx, r.kubeconfig(), r.Command, &r.output)
	if err != nil {
		return err
	}
	r.process.Store(p)
	limit := r.Timeout
	if len(r.reference.runs) == 0 {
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

// stop kills the controller, lets its last writes land, and frees its leader's lock for the next one.
func (r *run) stop(ctx context.Context) error {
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

// revive restarts a controller that a fault has killed. One that ended by itself is a problem.
func (r *run) revive(ctx context.Context) error {
	switch p := r.process.Load(); {
	case p.killed.Load():
		if err := r.stop(ctx); err != nil {
			return err
		}
		return r.start(ctx)
	case p.ended():
		return &problem{verdict: crashed, differences: []Difference{{Object: "the controller", Got: p.status}}, log: r.output.tail()}
	}
	return nil
}

// readTrace learns which objects the controller has written.
func (r *run) readTrace() {
	trace, seen := r.proxy.Trace(), &r.seen[r.phase]
	for _, write := range trace[r.traced:] {
		if write.Note == "" {
			seen.writes = append(seen.writes, write)
		}
		id := objectID{r.cluster.names[write.Resource.GroupResource()], write.Namespace, write.Name}
		if id.kind == "" || id.name == "" || !write.Succeeded() {
			continue
		}
		if write.Code == 201 && write.Subresource == "" && !r.ours[id] {
			r.created[id] = r.phase
		}
		r.ours[id] = true
	}
	r.traced = len(trace)
}

// look records the present state as that of the phase.
func (r *run) look(ctx context.Context) error {
	r.readTrace()
	kinds := map[string]bool{}
	for id := range r.ours {
		if _, observed := r.cluster.kinds[id.kind]; observed {
			kinds[id.kind] = true
		}
	}
	objects, err := r.cluster.list(ctx, slices.Sorted(maps.Keys(kinds))...)
	if err != nil {
		return err
	}
	seen := &r.seen[r.phase]
	seen.state, seen.changes = nil, r.cluster.observer.since(seen.count)
	for _, obj := range objects {
		if id := idOf(obj); r.ours[id] {
			_, child := r.created[id]
			r.secrets.learn(obj)
			seen.state = append(seen.state, object{id: id, raw: obj, fields: fieldsOf(obj, child)})
		}
	}
	// The user's change is complete with the last of the first changes to its objects.
	var applied uint64
	for _, o := range r.phases[r.phase].objects {
		if i := slices.IndexFunc(seen.changes, func(c change) bool { return c.id == idOf(o.Unstructured) }); i >= 0 {
			version, _ := strconv.ParseUint(seen.changes[i].version, 10, 64)
			applied = max(applied, version)
		}
	}
	if seen.applied = seen.before; applied > 0 {
		seen.applied = strconv.FormatUint(applied, 10)
	}
	if r.Probe == "" {
		return nil
	}
	text, err := r.shell(ctx, "--probe", r.Probe)
	seen.state = append(seen.state, object{id: probeID, fields: probeFields(text)})
	return err
}

func (r *run) probeChanged() bool {
	return slices.ContainsFunc(r.seen, func(o observation) bool { return !maps.Equal(o.state.probe(), r.seen[0].state.probe()) })
}
