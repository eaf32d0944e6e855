package shake

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/report"
)

const (
	// conflictAnnotation is set on an object to cause a real conflict.
	conflictAnnotation = "shake.settle.dev/touched"
	longestOutage      = 4 * time.Second
	// mostRefusals is how often one object is refused. Each failure doubles the time until the next try, so that
	// a correct controller would need longer than the patience to recover from many more.
	mostRefusals = 6
)

func (r *run) markInjected(note string) {
	r.injected.Store(true)
	r.output.markFault()
	r.proxy.Note(report.FaultMark + note)
}

// endFault ends a refusal, and lets the write of a frozen leader go on.
func (r *run) endFault() { r.endOnce.Do(func() { close(r.over) }) }

// abandoned reports whether the controller has been killed, to stay down until the deletion.
func (r *run) abandoned() bool { return r.fault.Mode == faults.Abandon && r.injected.Load() }

// interceptWrite injects the faults that begin in one write.
func (r *run) interceptWrite(ctx context.Context, write proxy.Request, send func()) proxy.Reply {
	if r.refusesChild(write) {
		return http.StatusUnprocessableEntity
	}
	f := r.fault
	code, _ := strconv.Atoi(f.Mode)
	nth, tries := 0, 0
	r.mu.Lock()
	if r.phase == f.Phase && write.Verb == f.Verb && write.Target() == f.Target {
		r.matches++
		r.tries[write.Name]++
		nth, tries = r.matches, r.tries[write.Name]
	}
	r.mu.Unlock()
	if f.Sort == faults.Refusal && nth > f.Nth && r.stillRefuses(code, tries) {
		return proxy.Reply(code)
	}
	if nth == 0 || nth != f.Nth {
		send()
		if r.cluster.pod.uses(r.cluster.idOf(write)) {
			_ = r.cluster.pod.syncVolumes(ctx) // The controller's next start reports what is wrong.
		}
		return proxy.Real
	}

	switch f.Sort {
	case faults.Crash:
		note := "killed before it could " + write.Verb + " " + write.Target()
		if f.Mode == "after" {
			send()
			note = "killed before it saw the reply"
		}
		r.markInjected(note)
		r.process.Load().kill()
		return proxy.Lost
	case faults.LostReply:
		send()
		r.markInjected("the reply is lost")
		return proxy.Lost
	case faults.Outage:
		r.beginOutage()
		return http.StatusServiceUnavailable
	case faults.Pause:
		leader := r.process.Load()
		leader.signal(syscall.SIGSTOP)
		r.markInjected("the leader is frozen as it is about to " + write.Verb + " " + write.Target())
		r.followUp <- r.takeOver
		if r.proxy.Park(func() { <-r.over }); leader.killed.Load() {
			return proxy.Lost
		}
		send()
		return proxy.Real
	case faults.Refusal:
		if code == http.StatusInternalServerError {
			r.markInjected("every second " + write.Verb + " of " + write.Target() + " is refused")
		} else {
			r.markInjected("each " + write.Verb + " of " + write.Target() + " is refused for a while")
			r.followUp <- r.endRefusal
		}
		return proxy.Reply(code)
	}
	if code == http.StatusConflict {
		// A real conflict comes with a newer version of the object, and a controller may count on its event.
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, conflictAnnotation)
		if _, err := r.cluster.api.Dynamic.Resource(write.Resource).Namespace(write.Namespace).
			Patch(ctx, write.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
			send()
			return proxy.Real
		}
	}
	r.markInjected("the next write is refused")
	return proxy.Reply(code)
}

// beginOutage fails every request for a time that is too short for a leader to lose its lease.
func (r *run) beginOutage() {
	r.markInjected("the API server is away")
	end := r.proxy.Outage()
	r.followUp <- func(ctx context.Context) (err error) {
		defer end()
		for clock := r.newClock(); err == nil && clock.total < min(6*r.Quiet, longestOutage); {
			err = clock.tick(ctx)
		}
		r.proxy.Note("the API server is back")
		return err
	}
}

// stillRefuses reports whether a refusal that has begun also hits this try to write an object.
func (r *run) stillRefuses(code, tries int) bool {
	if code == http.StatusInternalServerError {
		return tries%2 == 1 && tries < 2*mostRefusals
	}
	if tries > mostRefusals {
		r.proxy.Park(func() { <-r.over })
	}
	select {
	case <-r.over:
		return false
	default:
		return true
	}
}

// endRefusal waits until the controller has reported on the refusal, checks what it says, and lifts the refusal.
func (r *run) endRefusal(ctx context.Context) error {
	defer r.endFault()
	if err := cmp.Or(r.waitForSilence(ctx), r.recordState(ctx)); err != nil {
		return err
	}
	if p := r.reference.Load().FalseReady(r.Record); p != nil {
		return p
	}
	r.proxy.Note("the refusal ends")
	return nil
}

// takeOver starts a second replica, for which the lease of the frozen leader has expired.
func (r *run) takeOver(ctx context.Context) error {
	r.frozen = r.process.Load()
	if err := r.freeLocks(ctx); err != nil {
		return err
	}
	r.proxy.Note("a second replica takes over")
	return r.startController(ctx)
}

// thaw lets the former leader go on for a moment, as it does until it notices that it has lost its lease.
func (r *run) thaw(ctx context.Context) error {
	r.proxy.Note("the former leader goes on")
	r.frozen.signal(syscall.SIGCONT)
	r.endFault()
	err := r.waitForSilence(ctx)
	r.frozen.kill()
	r.proxy.Note("the former leader exits")
	return err
}
