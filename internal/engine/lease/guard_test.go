package lease

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// leaseClocks are the two clocks of a guard, which a test moves by hand.
type leaseClocks struct{ wall, monotonic atomic.Int64 }

func (c *leaseClocks) advance(wall, monotonic time.Duration) {
	c.wall.Add(int64(wall))
	c.monotonic.Add(int64(monotonic))
}

func (c *leaseClocks) read() clockReading {
	return clockReading{wall: time.Unix(0, c.wall.Load()), monotonic: time.Duration(c.monotonic.Load())}
}

// storeInLease stores a record for 15 seconds through the guard. The server's part is played by reply.
func storeInLease(guard *leaseGuard, holder string, reply func() error) error {
	record := resourcelock.LeaderElectionRecord{HolderIdentity: holder, LeaseDurationSeconds: 15}
	return renewalLock{guard: guard}.store(context.Background(), record, func(context.Context, resourcelock.LeaderElectionRecord) error { return reply() })
}

func leadingGuard(t *testing.T, renewDeadline *time.Duration) (*leaseGuard, *leaseClocks) {
	t.Helper()
	clocks := &leaseClocks{}
	guard := &leaseGuard{renewDeadline: renewDeadline, now: clocks.read}
	if err := storeInLease(guard, "me", func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	return guard, clocks
}

func TestALeaseRunsOutByEitherClock(t *testing.T) {
	t.Parallel()
	const s = time.Second
	for name, tc := range map[string]struct {
		renewDeadline   *time.Duration
		wall, monotonic time.Duration
		want            error
	}{
		"within two thirds of the duration": {nil, 9 * s, 9 * s, nil},
		"after two thirds of the duration":  {nil, 10 * s, 10 * s, errLeaseRunOut},
		"within the deadline":               {new(12 * s), 11 * s, 11 * s, nil},
		"after the deadline":                {new(12 * s), 12 * s, 12 * s, errLeaseRunOut},
		"after the stored duration":         {new(15500 * time.Millisecond), 15 * s, 15 * s, errLeaseRunOut},
		"the machine was suspended":         {nil, time.Hour, s, errLeaseRunOut},
		"the wall clock was set back":       {nil, -time.Hour, 10 * s, errLeaseRunOut},
	} {
		guard, clocks := leadingGuard(t, tc.renewDeadline)
		clocks.advance(tc.wall, tc.monotonic)
		if got := guard.check(); !errors.Is(got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}

func TestOnlyATimelyRenewalRestoresALease(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		delay       time.Duration
		reply, want error
	}{
		"accepted":               {time.Second, nil, nil},
		"refused":                {time.Second, errors.New("conflict"), errLeaseRunOut},
		"accepted, a late reply": {time.Minute, nil, errLeaseRunOut},
	} {
		guard, clocks := leadingGuard(t, nil)
		clocks.advance(time.Minute, time.Minute)
		err := storeInLease(guard, "me", func() error {
			clocks.advance(tc.delay, tc.delay)
			return tc.reply
		})
		if got := guard.check(); !errors.Is(err, tc.reply) || !errors.Is(got, tc.want) {
			t.Errorf("%s: the renewal gives %v and the check %v, want %v", name, err, got, tc.want)
		}
	}
}

func TestALeaseIsReleasedOnlyWhileItIsHeld(t *testing.T) {
	t.Parallel()
	guard, clocks := leadingGuard(t, nil)
	sent := 0
	release := func() error {
		return storeInLease(guard, "", func() error {
			if sent++; guard.check() == nil {
				t.Error("writes are allowed while the lease is being released")
			}
			return nil
		})
	}
	// The elector tries again after a conflict.
	if err := errors.Join(release(), release()); err != nil {
		t.Error(err)
	}
	clocks.advance(time.Minute, time.Minute)
	if err := release(); !errors.Is(err, errLeaseRunOut) || sent != 2 {
		t.Errorf("releasing an expired lease gives %v, and %d releases were sent in all; want 2", err, sent)
	}
}

func TestAWriteIsNotSentIfTheLeaseRunsOutWhileItConnects(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if body, _ := io.ReadAll(request.Body); len(body) > 0 {
			t.Errorf("the server received %q", body)
		}
	}))
	defer server.Close()
	guard, clocks := leadingGuard(t, nil)
	slow := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		clocks.advance(time.Minute, time.Minute)
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	response, err := (&http.Client{Transport: guardedTransport{slow, guard}}).Post(server.URL, "text/plain", strings.NewReader("a write"))
	if err == nil {
		response.Body.Close()
	}
	if err == nil || !strings.Contains(err.Error(), errLeaseRunOut.Error()) {
		t.Errorf("got %v, want %v", err, errLeaseRunOut)
	}
}
