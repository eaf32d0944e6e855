package lease

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"

	coordinationv1 "k8s.io/api/coordination/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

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
