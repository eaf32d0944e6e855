// Package cfptest runs CFP services for tests: ours, a double of the KubeCon tutorial's,
// and a proxy that counts requests and injects faults.
package cfptest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/server"
)

// Server starts cfp-server on an empty database and returns its URL.
func Server(t testing.TB) string {
	t.Helper()
	s, err := server.Start(t.Context(), server.Options{Listen: "127.0.0.1:0", Database: filepath.Join(t.TempDir(), "cfp.db")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Wait(); err != nil {
			t.Error(err)
		}
	})
	return s.URL
}

// Client returns a client for a URL.
func Client(t testing.TB, url string) *cfp.Client {
	t.Helper()
	client, err := cfp.NewClient(url, "")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// A Fault handles a request in place of the service, which it may still call.
type Fault func(w http.ResponseWriter, r *http.Request, service http.Handler)

// Proxy stands in front of a service.
type Proxy struct {
	URL string

	mu      sync.Mutex
	fault   Fault
	methods []string
}

// NewProxy starts a proxy for the service at target.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	u, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	service := httputil.NewSingleHostReverseProxy(u)
	service.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	p := &Proxy{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.methods = append(p.methods, r.Method)
		fault := p.fault
		p.mu.Unlock()
		if fault != nil {
			fault(w, r, service)
		} else {
			service.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	p.URL = front.URL
	return p
}

// Inject hands all further requests to fault. Nil ends that.
func (p *Proxy) Inject(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = fault
}

// Count returns the number of requests so far with one of these methods, or with any if none is given.
func (p *Proxy) Count(methods ...string) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, method := range p.methods {
		if len(methods) == 0 || slices.Contains(methods, method) {
			n++
		}
	}
	return n
}
