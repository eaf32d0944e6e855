package resp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/redistest"
)

func newSentinel(t *testing.T, program string) *Sentinel {
	t.Helper()
	s, err := DialSentinel(t.Context(), redistest.Serve(t, program, "", "--sentinel"))
	must(t, err)
	t.Cleanup(s.Close)
	view(t, s)
	return s
}

// watch starts a Sentinel that monitors the master.
func watch(t *testing.T, program, master, password string) *Sentinel {
	t.Helper()
	s := newSentinel(t, program)
	must(t, s.Monitor(t.Context(), master, 1, password))
	return s
}

func view(t *testing.T, s *Sentinel) *plan.View {
	t.Helper()
	v, _, err := s.Observe(t.Context())
	must(t, err)
	return v
}

// slowHook has the Sentinel act between any two writes of the operator, as it does when the network is slow.
type slowHook struct{ between func() }

func (slowHook) DialHook(next redis.DialHook) redis.DialHook          { return next }
func (slowHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }
func (h slowHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		defer h.between()
		return next(ctx, cmds)
	}
}

func TestASentinelHasThePasswordBeforeItConnects(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		master, s := connect(t, redistest.Serve(t, program, "requirepass pw"), nil, "pw"), newSentinel(t, program)
		if watched, err := master.Watched(t.Context()); watched || err != nil {
			t.Fatalf("before any Sentinel, Watched gives %t and %v", watched, err)
		}
		s.client.AddHook(slowHook{func() {
			redistest.Await(t, "the Sentinel to connect", func() bool { return strings.Count(master.do(t.Context(), "CLIENT", "LIST").String(), " addr=") >= 3 })
		}})
		must(t, s.Monitor(t.Context(), master.addr, 1, "pw"))
		redistest.Await(t, "the Sentinel to log in", func() bool {
			watched, err := master.Watched(t.Context())
			return watched && err == nil
		})
	})
}

func TestASentinelCountsWhileItConnectsAgain(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		master := connect(t, redistest.Serve(t, program, ""), nil)
		watch(t, program, master.addr, "")
		redistest.Await(t, "the Sentinel to subscribe", func() bool { return strings.Contains(master.do(t.Context(), "CLIENT", "LIST").String(), " sub=1 ") })
		for range 5 {
			must(t, master.do(t.Context(), "CLIENT", "KILL", "TYPE", "normal").Err())
			if watched, err := master.Watched(t.Context()); !watched || err != nil {
				t.Fatalf("with only the Sentinel's subscription left, Watched gives %t and %v", watched, err)
			}
		}
	})
}

func TestASentinelThatHasNotLoggedInIsNoticed(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		master := redistest.Serve(t, program, "requirepass pw")
		right, wrong := watch(t, program, master, "pw"), watch(t, program, master, "wrong")
		redistest.Await(t, "the refusal to show", func() bool { return slices.Equal(view(t, wrong).RefusedBy, []string{master}) })
		if refusers := view(t, right).RefusedBy; len(refusers) > 0 {
			t.Errorf("the Sentinel with the right password is refused by %q", refusers)
		}
	})
}

func TestNoSubscriberHearsThePassword(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		s, master := newSentinel(t, program), redistest.Serve(t, program, "")
		if s.HidesPassword == strings.HasSuffix(program, redistest.Old) {
			t.Errorf("HidesPassword is %t", s.HidesPassword)
		}
		for _, tell := range []func() error{
			func() error { return s.Monitor(t.Context(), master, 1, "hunter2") },
			func() error { return s.SetPassword(t.Context(), "hunter2") },
		} {
			c := redis.NewClient(&redis.Options{Addr: s.addr, Protocol: 2})
			events := c.PSubscribe(t.Context(), "+set")
			_, err := events.Receive(t.Context())
			must(t, err)
			must(t, tell())
			// It is disconnected, or gets the event without the password.
			if message, err := events.ReceiveMessage(t.Context()); strings.Contains(fmt.Sprint(message, err), "hunter2") {
				t.Errorf("a subscriber got %s", message)
			}
			_, _ = events.Close(), c.Close()
		}
	})
}
