package shake

import (
	"context"
	"fmt"
	"net"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/sandbox"
)

// startController runs the controller, and waits until it has started.
func (r *run) startController(ctx context.Context) error {
	l := launch{argv: r.Command, kubeconfig: r.kubeconfig()}
	if r.fault.Sort == faults.Upgrade && !r.injected.Load() {
		l.argv = []string{"sh", "-c", r.From}
	}
	if r.sandboxed {
		l.sandbox = &sandbox.Options{ListenPort: r.proxy.Port(), DialPort: r.cluster.webhooks.port}
	}
	if pod, replica := r.cluster.pod, 0; pod != nil {
		if r.frozen != nil {
			replica = 1
		}
		if err := pod.dress(ctx, &l, r.proxy, replica); err != nil {
			return err
		}
	}
	r.proxy.Note("the controller starts")
	p, err := startProcess(ctx, l, &r.output)
	if err != nil {
		return err
	}
	r.process.Store(p)
	if p.box == nil {
		r.cluster.relay.leadTo(net.JoinHostPort(loopback, strconv.Itoa(r.cluster.webhooks.port)))
	} else {
		r.proxy.Serve(p.box.Listener)
		r.cluster.relay.leadTo(p.box.Addr)
	}
	limit := r.Timeout
	if len(r.reference.Load().Runs) == 0 || r.fault.Sort == faults.Upgrade {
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
	if r.fault.Sort == "" {
		return nil
	}
	return r.waitForWatches(ctx, r.watchesBy(0))
}

// stopController kills the controller, waits for its last writes to finish, and frees its lock.
func (r *run) stopController(ctx context.Context) error {
	if p := r.process.Load(); p != nil {
		p.kill()
	}
	r.proxy.ForgetWatches()
	return r.freeLocks(ctx)
}

// freeLocks waits for the requests that are under way, and deletes the lock of the leader election, so that the
// next process need not wait for that to expire.
func (r *run) freeLocks(ctx context.Context) error {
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

// needsAttention reports whether attend has something to do.
func (r *run) needsAttention() bool {
	return len(r.followUp) > 0 || r.process.Load().killed.Load() || r.process.Load().ended()
}

// attend carries on a fault that began in a write, and restarts a controller that a fault has killed. It returns a
// problem for one that exited by itself.
func (r *run) attend(ctx context.Context) error {
	if len(r.followUp) > 0 {
		if err := (<-r.followUp)(ctx); err != nil {
			return err
		}
	}
	switch p := r.process.Load(); {
	case p.killed.Load():
	case !p.ended():
		return nil
	case r.frozen != nil && !r.sandboxed && r.phase == r.fault.Phase:
		return errNotReached // The frozen leader holds a port that the second replica needs.
	case r.fault.Sort == faults.Upgrade && !r.injected.Load():
		return fmt.Errorf("the previous release in --from exits (%s). Its last lines were:\n%s", p.state, r.output.tail())
	case r.phase == 0 && !r.restarted && (r.injected.Load() || p.state.Success()):
		// A controller may give up on an error while it starts, or exit to load a new certificate. Its pod restarts.
		r.restarted = true
	default:
		return &oracle.Problem{Verdict: oracle.Crashed, Differences: []oracle.Difference{{Object: "the controller", Got: p.state.String()}}, Log: r.output.tail()}
	}
	if err := r.stopController(ctx); err != nil {
		return err
	}
	return r.startController(ctx)
}
