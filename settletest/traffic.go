package settletest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// quietPeriod is longer than the delays with which controllers gather events.
const quietPeriod = 500 * time.Millisecond

// Request is one request of a controller for objects. Discovery is left out.
type Request struct {
	// Verb is get, list, watch, create, update, patch, apply or delete.
	Verb string
	// Resource is plural, with any subresource: "deployments", "myapps/status".
	Resource string
	// Name is empty for a list, a watch and a create.
	Name string
	// Code is the HTTP status, or 0 if no reply came.
	Code int
}

func (r Request) String() string { return strings.TrimSpace(r.Verb + " " + r.Resource + " " + r.Name) }

// Requests is a list of requests, in the order of their replies.
type Requests []Request

// Writes returns the requests that change objects, without those for events.
func (rs Requests) Writes() Requests {
	return slices.DeleteFunc(slices.Clone(rs), func(r Request) bool {
		return r.Verb == "get" || r.Verb == "list" || r.Verb == "watch" || r.Resource == "events"
	})
}

// Count counts the requests with this verb and resource. An empty string matches any.
func (rs Requests) Count(verb, resource string) int {
	n := 0
	for _, r := range rs {
		if (verb == "" || r.Verb == verb) && (resource == "" || r.Resource == resource) {
			n++
		}
	}
	return n
}

// Strings returns each request as "verb resource name", for comparing.
func (rs Requests) Strings() []string {
	var out []string
	for _, r := range rs {
		out = append(out, r.String())
	}
	return out
}

// Requests returns the controller's requests since it started, since [Controller.Settle], or
// since the change of the last [Controller.ExpectWrites] began.
func (c *Controller) Requests() Requests {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	return slices.Clone(c.traffic.requests)
}

// Settle waits until the controller watches something, and has neither sent nor
// received anything for half a second. It returns the requests so far and starts a new count.
func (c *Controller) Settle() Requests {
	c.env.t.Helper()
	called := time.Now()
	var requests Requests
	c.env.Eventually(func() error {
		t := &c.traffic
		t.mu.Lock()
		defer t.mu.Unlock()
		if err := t.checkQuiet(called); err != nil {
			return err
		}
		requests, t.requests = t.requests, nil
		return nil
	})
	return requests
}

// HoldWatches keeps watch events of the resources ("pods"; none means all) from
// the controller, so that its cache goes stale, until release is called.
func (c *Controller) HoldWatches(resources ...string) (release func()) {
	h := &hold{resources: resources, released: make(chan struct{})}
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	c.traffic.holds = append(c.traffic.holds, h)
	return sync.OnceFunc(func() { close(h.released) })
}

type hold struct {
	resources []string
	released  chan struct{}
}

type traffic struct {
	mu       sync.Mutex
	requests Requests
	writes   []write // since the change of the last ExpectWrites began
	holds    []*hold
	open     int
	last     time.Time
	watching bool
}

// checkQuiet returns an error unless a quiet period has passed since the last traffic, and since
// the given time. The caller holds the lock.
func (t *traffic) checkQuiet(since time.Time) error {
	if !t.watching {
		return errors.New("the controller watches nothing")
	}
	if t.open > 0 || time.Since(t.last) < quietPeriod || time.Since(since) < quietPeriod {
		return fmt.Errorf("the controller does not come to rest; its last requests: %q", t.requests[max(0, len(t.requests)-10):].Strings())
	}
	return nil
}

// forgetWatches keeps the watches of a manager that has stopped from counting for the next one.
func (t *traffic) forgetWatches() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watching = false
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (t *traffic) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		request, counted := parseRequest(r)
		written, isWrite := parseWrite(r)
		t.mu.Lock()
		t.open++
		t.mu.Unlock()
		response, err := next.RoundTrip(r)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.open, t.last = t.open-1, time.Now()
		if err == nil {
			request.Code = response.StatusCode
			if request.Verb == "watch" {
				t.watching = true
				response.Body = &watchBody{response.Body, r.Context(), t, request.Resource}
			}
		}
		if counted {
			t.requests = append(t.requests, request)
		}
		if isWrite && request.Code != http.StatusConflict {
			written.Code = request.Code
			t.writes = append(t.writes, written)
		}
		return response, err
	})
}

type watchBody struct {
	io.ReadCloser
	ctx      context.Context
	traffic  *traffic
	resource string
}

func (b *watchBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.traffic.mu.Lock()
	holds := b.traffic.holds
	b.traffic.last = time.Now()
	b.traffic.mu.Unlock()
	for _, h := range holds {
		if len(h.resources) == 0 || slices.Contains(h.resources, b.resource) {
			select {
			case <-h.released:
			case <-b.ctx.Done():
				return 0, b.ctx.Err()
			}
		}
	}
	return n, err
}

// parseRequest reports false for a request that is not about objects.
func parseRequest(r *http.Request) (Request, bool) {
	parsed := proxy.Parse(r)
	request := Request{Verb: parsed.Verb, Resource: path.Join(parsed.Resource.Resource, parsed.Subresource), Name: parsed.Name}
	switch request.Verb {
	case "list", "watch":
		request.Name = "" // The API server takes one from a field selector.
	case "deletecollection":
		request.Verb = "delete"
	}
	return request, request.Resource != ""
}
