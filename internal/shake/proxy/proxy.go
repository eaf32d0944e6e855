// Package proxy stands between a controller and an API server. It records the controller's writes,
// tells when the controller is quiet, and lets its owner tamper with writes and hold back watches.
package proxy

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/settle-k8s/settle/internal/webhook/certs"
)

// Reply is what the controller receives for a write: [Real], [Lost], or the HTTP status of an injected error.
type Reply int

// The replies that are no HTTP status.
const (
	Real Reply = 0
	Lost Reply = -1
)

// Tamper decides what happens to one write, which reaches the server only if it calls send. It must call send
// to return [Real].
type Tamper func(write Request, send func()) Reply

// Proxy serves on loopback, with TLS and a token of its own.
type Proxy struct {
	upstream  *url.URL
	transport http.RoundTripper
	tamper    Tamper
	server    *http.Server
	address   string
	cert      []byte
	token     string

	mu       sync.Mutex
	trace    []Request
	locks    map[Request]bool
	cached   map[string]bool // resources that the controller watches, or lists from the server's cache
	reads    map[string]bool // reads since the last note
	relists  map[string]bool // resources whose watch was expired, until they are read again
	hold     *Hold
	activity int
	inFlight int
}

// Start serves until Close.
func Start(upstream *rest.Config, tamper Tamper) (*Proxy, error) {
	p := &Proxy{
		tamper: tamper, token: rand.Text(),
		locks: map[Request]bool{}, cached: map[string]bool{}, reads: map[string]bool{}, relists: map[string]bool{},
	}
	var err error
	if p.upstream, err = url.Parse(upstream.Host); err != nil {
		return nil, err
	}
	if p.transport, err = rest.TransportFor(upstream); err != nil {
		return nil, err
	}
	pair, err := certs.SelfSigned(time.Now(), 24*time.Hour, "127.0.0.1")
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.address, p.cert = listener.Addr().String(), pair.Cert
	p.server = &http.Server{
		Handler:           http.HandlerFunc(p.serve),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // Killed clients break off handshakes.
	}
	go func() { _ = p.server.ServeTLS(listener, "", "") }()
	return p, nil
}

// Close ends all connections.
func (p *Proxy) Close() { _ = p.server.Close() }

// WriteKubeconfig writes a file that leads to the proxy.
func (p *Proxy) WriteKubeconfig(path string) error {
	const name = "shake"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + p.address, CertificateAuthorityData: p.cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: p.token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: metav1.NamespaceDefault}},
		CurrentContext: name,
	}, path)
}

// Note puts a remark into the trace. It also makes the next read of each URL count as activity.
func (p *Proxy) Note(text string) {
	p.locked(func() {
		p.trace = append(p.trace, Request{Note: text})
		clear(p.reads)
		p.activity++
	})
}

// Trace returns the writes and notes so far, in the order in which they ended.
func (p *Proxy) Trace() (trace []Request) {
	p.locked(func() { trace = slices.Clip(p.trace) })
	return trace
}

// Locks returns the objects that the controller has used for leader election.
func (p *Proxy) Locks() (locks []Request) {
	p.locked(func() { locks = slices.Collect(maps.Keys(p.locks)) })
	return locks
}

// Cached returns the resources of which the controller's view can lag.
func (p *Proxy) Cached() (resources []string) {
	p.locked(func() { resources = slices.Sorted(maps.Keys(p.cached)) })
	return resources
}

// Activity is a snapshot of the controller's traffic. Leases, events and repeated reads do not count.
type Activity struct {
	// Count grows with every request and watch event.
	Count int
	// InFlight is the number of requests that await a reply.
	InFlight int
	// Reading says that there was a read since the last note.
	Reading bool
	// Relisting says that a watch was expired, and that the controller has not come back yet.
	Relisting bool
}

// Activity returns the present snapshot.
func (p *Proxy) Activity() (a Activity) {
	p.locked(func() { a = Activity{p.activity, p.inFlight, len(p.reads) > 0, len(p.relists) > 0} })
	return a
}

func (p *Proxy) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+p.token)) != 1 {
		refuse(w, http.StatusUnauthorized, "use the credentials in $KUBECONFIG")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 16<<20))
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	request := Parse(r)
	out := r.Clone(r.Context())
	out.RequestURI, out.Host, out.URL.Scheme, out.URL.Host = "", "", p.upstream.Scheme, p.upstream.Host
	out.Body, out.ContentLength, out.TransferEncoding = http.NoBody, int64(len(body)), nil
	if len(body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	out.Header.Del("Authorization")
	out.Header.Del("Accept-Encoding")
	if request.Resource.Resource != "" {
		out.Header.Set("Accept", withoutBinary(r.Header.Get("Accept")))
	}

	switch {
	case request.Resource.Resource == "": // Discovery and health checks, which some clients repeat for ever.
		p.send(out).writeTo(w)
	case request.isRead():
		p.read(w, out, request)
	case request.isBackground() || r.URL.Query().Has("dryRun") || bytes.Contains(body, []byte(LeaderAnnotation)):
		reply := p.send(out.WithContext(context.WithoutCancel(r.Context())))
		if request.Resource.Resource == "leases" || bytes.Contains(body, []byte(LeaderAnnotation)) {
			lock := Request{Resource: request.Resource, Namespace: request.Namespace, Name: request.withReply(reply).Name}
			p.locked(func() { p.locks[lock] = true })
		}
		reply.writeTo(w)
	default:
		p.write(w, out, request)
	}
}

// busy counts a request as in flight until the result is called.
func (p *Proxy) busy() (done func()) {
	p.locked(func() { p.inFlight++ })
	return func() { p.locked(func() { p.inFlight--; p.activity++ }) }
}

func (p *Proxy) write(w http.ResponseWriter, out *http.Request, request Request) {
	done := p.busy()
	record := func(r Request) { p.locked(func() { p.trace = append(p.trace, r) }) }
	var actual response
	reply := p.tamper(request, func() {
		// The server finishes a write even if its sender is killed, so the trace needs the result in that case too.
		actual = p.send(out.WithContext(context.WithoutCancel(out.Context())))
		record(request.withReply(actual))
	})
	if reply > 0 {
		request.Code, request.Message = int(reply), "injected by settle shake"
		record(request)
	}
	done()
	switch reply {
	case Real:
		actual.writeTo(w)
	case Lost:
		panic(http.ErrAbortHandler)
	default:
		refuse(w, request.Code, request.Message)
	}
}

type response struct {
	code   int
	header http.Header
	body   []byte
}

func (p *Proxy) send(out *http.Request) response {
	reply, err := p.transport.RoundTrip(out)
	if err != nil {
		return failure(http.StatusBadGateway, err.Error())
	}
	return readAll(reply)
}

func readAll(reply *http.Response) response {
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return failure(http.StatusBadGateway, err.Error())
	}
	return response{reply.StatusCode, reply.Header, body}
}

func (r response) writeTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.code)
	_, _ = w.Write(r.body)
}

func refuse(w http.ResponseWriter, code int, message string) { failure(code, message).writeTo(w) }

func failure(code int, message string) response {
	status := apierrors.NewGenericServerResponse(code, "", Request{}.Resource.GroupResource(), "", "", 0, false).ErrStatus
	status.Kind, status.APIVersion, status.Message = "Status", "v1", message
	if code == http.StatusGone {
		status.Reason = metav1.StatusReasonExpired
	}
	body, _ := json.Marshal(status) // It holds only strings and numbers.
	return response{code, http.Header{"Content-Type": {"application/json"}}, body}
}
