package lease

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Install changes a manager's config and options so that its clients are guarded.
func Install(config *rest.Config, options *manager.Options) {
	if !options.LeaderElection {
		return
	}
	guard := &leaseGuard{renewDeadline: options.RenewDeadline, now: readClocks}
	if lock := options.LeaderElectionResourceLockInterface; lock != nil {
		options.LeaderElectionResourceLockInterface = renewalLock{lock, guard}
	} else {
		options.LeaderElectionConfig = rest.CopyConfig(cmp.Or(options.LeaderElectionConfig, config))
		options.LeaderElectionConfig.Wrap(func(next http.RoundTripper) http.RoundTripper { return renewalTransport{next, guard} })
	}
	// The check goes innermost, so that it comes after each wait and each retry of the other wrappers.
	config.WrapTransport = transport.Wrappers(func(next http.RoundTripper) http.RoundTripper { return guardedTransport{next, guard} }, config.WrapTransport)

	base := options.BaseContext
	if base == nil {
		base = context.Background
	}
	options.BaseContext = func() context.Context { return context.WithValue(base(), guardKey{}, guard) }
}

// Check returns an error unless the process holds its lease, or has no guard.
func Check(ctx context.Context) error {
	if guard, ok := ctx.Value(guardKey{}).(*leaseGuard); ok {
		return guard.check()
	}
	return nil
}

type guardKey struct{}

var (
	errLeaseNeverHeld = errors.New("this process does not hold the leader lease")
	errLeaseRunOut    = errors.New("the leader lease of this process has run out")
)

// clockReading holds both clocks. The monotonic clock stands still while the
// machine is suspended, and the wall clock can be set back.
type clockReading struct {
	wall      time.Time
	monotonic time.Duration
}

var monotonicOrigin = time.Now()

func readClocks() clockReading {
	now := time.Now()
	return clockReading{wall: now.Round(0), monotonic: now.Sub(monotonicOrigin)}
}

func (r clockReading) since(earlier clockReading) time.Duration {
	return max(r.wall.Sub(earlier.wall), r.monotonic-earlier.monotonic)
}

// leaseGuard knows until when this process may act as the leader.
type leaseGuard struct {
	renewDeadline *time.Duration
	now           func() clockReading

	mu       sync.Mutex
	hasLed   bool
	renewed  clockReading // when the last successful renewal was sent
	validFor time.Duration
	released bool
}

func (g *leaseGuard) check() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case !g.hasLed:
		return errLeaseNeverHeld
	case g.released || g.expired():
		return errLeaseRunOut
	}
	return nil
}

func (g *leaseGuard) expired() bool { return g.now().since(g.renewed) >= g.validFor }

// beginUpdate is called before the elector stores a record in the lease.
// The caller calls stored if the API server has accepted the record.
func (g *leaseGuard) beginUpdate(record resourcelock.LeaderElectionRecord) (stored func(), err error) {
	if record.HolderIdentity == "" {
		return func() {}, g.release()
	}
	// A standby may start to count as soon as the server has the record, however late the reply arrives here.
	sent, duration := g.now(), time.Duration(record.LeaseDurationSeconds)*time.Second
	validFor := duration * 2 / 3
	if g.renewDeadline != nil {
		validFor = min(duration, *g.renewDeadline)
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.hasLed, g.renewed, g.validFor, g.released = true, sent, validFor, false
	}, nil
}

// release ends the right to write. It refuses to release an expired lease, because client-go
// decides from memory whether it leads, and would release the lease of a successor.
func (g *leaseGuard) release() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.expired() {
		return errLeaseRunOut
	}
	g.released = true
	return nil
}
