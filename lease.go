package settle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// GuardLease stops a leader from writing once its lease has run out by its own clock.
// Without it, a leader that was frozen goes on acting beside its successor when it
// wakes, until it has failed to renew the lease for a whole RenewDeadline.
//
// It changes config and options. Call it when both are complete, just before manager.New:
//
//	settle.GuardLease(config, &options)
//	mgr, err := manager.New(config, options)
//
// Every client made from config then refuses to write while the last successful renewal
// was sent longer ago than RenewDeadline, or than two thirds of the lease's duration if that
// option is not set. The rest of the duration is left for writes that are on their way.
// Reads, token reviews and access reviews always pass, and so do the writes of a standby
// that has never led. Without leader election, GuardLease does nothing.
func GuardLease(config *rest.Config, options *manager.Options) {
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
	options.BaseContext = func() context.Context { return context.WithValue(base(), leaseGuardKey{}, guard) }
}

// CheckLease returns an error unless this process holds its lease, as [GuardLease] counts it.
// Call it right before each write that does not go to the API server, with the context that
// the manager gave to the controller. [External] does that before each of its calls.
// It returns nil if the manager has no guard or no leader election.
func CheckLease(ctx context.Context) error {
	if guard, ok := ctx.Value(leaseGuardKey{}).(*leaseGuard); ok {
		return guard.check()
	}
	return nil
}

type leaseGuardKey struct{}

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

// renewalTransport reports to the guard what the manager's own lock stores in the lease.
type renewalTransport struct {
	next  http.RoundTripper
	guard *leaseGuard
}

var leasePath = regexp.MustCompile(`/apis/coordination\.k8s\.io/v1/namespaces/[^/]+/leases(/[^/]+)?$`)

func (t renewalTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t renewalTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body == nil || !leasePath.MatchString(request.URL.Path) {
		return t.next.RoundTrip(request)
	}
	body, err := io.ReadAll(request.Body)
	if err = errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	var lease coordinationv1.Lease
	if _, _, err := clientgoscheme.Codecs.UniversalDeserializer().Decode(body, nil, &lease); err != nil {
		return nil, fmt.Errorf("decoding the lease: %w", err)
	}
	stored, err := t.guard.beginUpdate(*resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec))
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	response, err := t.next.RoundTrip(request)
	if err == nil && (response.StatusCode == http.StatusOK || response.StatusCode == http.StatusCreated) {
		stored()
	}
	return response, err
}

// renewalLock does the same for a lock that the user supplies.
type renewalLock struct {
	resourcelock.Interface
	guard *leaseGuard
}

func (l renewalLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.store(ctx, record, l.Interface.Create)
}

func (l renewalLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.store(ctx, record, l.Interface.Update)
}

func (l renewalLock) store(ctx context.Context, record resourcelock.LeaderElectionRecord, write func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	stored, err := l.guard.beginUpdate(record)
	if err != nil {
		return err
	}
	if err := write(ctx, record); err != nil {
		return err
	}
	stored()
	return nil
}

// guardedTransport refuses the writes of a leader whose lease has run out.
type guardedTransport struct {
	next  http.RoundTripper
	guard *leaseGuard
}

// reviewPath matches token reviews and access reviews, which are POSTs that store nothing.
var reviewPath = regexp.MustCompile(`/apis/(authentication|authorization)\.k8s\.io/`)

func (t guardedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.Method == http.MethodHead || reviewPath.MatchString(request.URL.Path) {
		return t.next.RoundTrip(request)
	}
	err := t.guard.check()
	if errors.Is(err, errLeaseNeverHeld) {
		return t.next.RoundTrip(request) // A standby runs only what needs no lease, such as a certificate rotator.
	} else if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	return t.next.RoundTrip(t.withGuardedBody(request))
}

// withGuardedBody makes the check again when the body is sent. Until then, net/http
// may wait for a connection, or retry the request on another one.
func (t guardedTransport) withGuardedBody(request *http.Request) *http.Request {
	if request.Body == nil || request.Body == http.NoBody {
		return request
	}
	guarded := request.WithContext(request.Context())
	guarded.Body = guardedBody{request.Body, t.guard}
	if request.GetBody != nil {
		guarded.GetBody = func() (io.ReadCloser, error) {
			body, err := request.GetBody()
			return guardedBody{body, t.guard}, err
		}
	}
	return guarded
}

type guardedBody struct {
	io.ReadCloser
	guard *leaseGuard
}

func (b guardedBody) Read(p []byte) (int, error) {
	if err := b.guard.check(); err != nil {
		return 0, err
	}
	return b.ReadCloser.Read(p)
}
