// Package proxy stands between a controller and an API server. It records the controller's writes,
// tells when the controller is quiet, and lets its owner tamper with writes and hold back watches.
// It also answers pods/exec, because no container runs.
package proxy

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/wsstream"

	"github.com/settle-k8s/settle/internal/webhook/certs"
)

// Reply is what the controller receives for a write: [Real], [Lost], or the HTTP status of an injected error.
type Reply int

// The replies that are no HTTP status.
const (
	Real Reply = 0
	Lost Reply = -1
)

const injected = "injected by settle shake"

// Tamper decides what happens to one write, which reaches the server only if it calls send. It must call send
// to return [Real].
type Tamper func(write Request, send func()) Reply

// Proxy serves on loopback, with TLS and a token of its own.
type Proxy struct {
	upstream  *url.URL
	transport http.RoundTripper
	tamper    Tamper
	server    *http.Server
	address   *net.TCPAddr
	started   time.Time
	life      context.Context // It ends at Close.
	stop      context.CancelFunc
	cert      []byte
	token     string

	mu        sync.Mutex
	trace     []Request
	locks     map[Request]bool
	digests   map[string][sha256.Size]byte // of the last write to each object
	cached    map[string]bool              // resources that the controller watches, or lists from the server's cache
	reads     map[string]bool              // reads since the last note
	relists   map[string]bool              // resources whose watch was expired or broken, until they are read again
	oldest    map[string]uint64            // the oldest version from which a resource can be watched after an expiry
	watches   map[*openWatch]bool
	used      map[Request]bool
	forbidden []Request
	onExec    func(context.Context, Exec) int
	outages   int // outages that have not ended
	epoch     int // outages that have begun
	hold      *Hold
	activity  int
	inFlight  int
}

// Start serves until Close.
func Start(upstream *rest.Config, tamper Tamper) (*Proxy, error) {
	p := &Proxy{
		tamper: tamper, token: rand.Text(), started: time.Now(),
		oldest: map[string]uint64{}, watches: map[*openWatch]bool{}, used: map[Request]bool{},
		digests: map[string][sha256.Size]byte{},
		locks:   map[Request]bool{}, cached: map[string]bool{}, reads: map[string]bool{}, relists: map[string]bool{},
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
	p.address, p.cert = listener.Addr().(*net.TCPAddr), pair.Cert
	p.life, p.stop = context.WithCancel(context.Background())
	p.server = &http.Server{
		Handler:           http.HandlerFunc(p.serve),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // Killed clients break off handshakes.
	}
	p.Serve(listener)
	return p, nil
}

// Serve also serves on this listener, in the background, until it or the proxy is closed.
// The certificate is valid only for 127.0.0.1.
func (p *Proxy) Serve(l net.Listener) {
	go func() { _ = p.server.ServeTLS(l, "", "") }()
}

// Close ends all connections, also those of WebSockets and execs.
func (p *Proxy) Close() {
	_ = p.server.Close()
	p.stop()
}

// Port returns the port of the proxy's own address.
func (p *Proxy) Port() int { return p.address.Port }

// Credentials returns the bearer token that the proxy asks for, and the PEM certificate that a client must trust.
func (p *Proxy) Credentials() (token string, caCert []byte) { return p.token, p.cert }

// WriteKubeconfig writes a file that leads to the proxy.
func (p *Proxy) WriteKubeconfig(path string) error {
	const name = "shake"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + p.address.String(), CertificateAuthorityData: p.cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: p.token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: metav1.NamespaceDefault}},
		CurrentContext: name,
	}, path)
}

// Note puts a remark into the trace. It also makes the next read of each URL count as activity.
func (p *Proxy) Note(text string) {
	p.locked(func() {
		p.trace = append(p.trace, Request{Note: text, At: time.Since(p.started)})
		clear(p.reads)
		p.activity++
	})
}

func (p *Proxy) record(r Request) {
	p.locked(func() {
		r.At = time.Since(p.started)
		p.trace = append(p.trace, r)
	})
}

// Trace returns the writes, execs and notes so far, in the order in which they ended.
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
	// Relisting says that a watch was expired or broken, and that the controller has not come back yet.
	Relisting bool
	// Watches is the number of different watches that were opened since the last note.
	Watches int
}

// Activity returns the present snapshot.
func (p *Proxy) Activity() (a Activity) {
	p.locked(func() {
		a = Activity{Count: p.activity, InFlight: p.inFlight, Reading: len(p.reads) > 0, Relisting: len(p.relists) > 0}
		for read := range p.reads {
			if strings.HasPrefix(read, "watch") {
				a.Watches++
			}
		}
	})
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
	for _, header := range []string{"Authorization", "Accept-Encoding", "Connection", "Upgrade"} {
		out.Header.Del(header)
	}
	if request.Resource.Resource != "" {
		out.Header.Set("Accept", withoutBinary(r.Header.Get("Accept")))
	}

	p.recordUse(request)
	isLock := bytes.Contains(body, []byte(LeaderAnnotation))
	isWrite := request.Resource.Resource != "" && !request.isRead() && !request.isBackground() && !r.URL.Query().Has("dryRun") && !isLock
	isExec := request.Target() == "pods/exec"
	if isExec {
		request.Verb = "create" // A WebSocket opens with GET.
	}
	var down bool
	p.locked(func() { down = p.outages > 0 })

	switch {
	case down:
		request.Code, request.Message = http.StatusServiceUnavailable, injected
		if isWrite || isExec {
			p.record(request)
		}
		refuse(w, request.Code, request.Message)
	case isExec:
		p.exec(w, r, request)
	case request.Verb == "watch" && wsstream.IsWebSocketRequest(r):
		p.read(w, out, request, func(relay relay) { p.watchOverWebSocket(w, r, relay) })
	case httpstream.IsUpgradeRequest(r):
		refuse(w, http.StatusNotImplemented, "settle shake runs no containers, so it cannot connect to "+r.URL.Path)
	case request.Resource.Resource == "": // Discovery and health checks, which some clients repeat for ever.
		p.send(out, request).writeTo(w)
	case request.isRead():
		p.read(w, out, request, func(relay relay) { watchOverHTTP(w, r, relay) })
	case !isWrite:
		reply := p.send(out.WithContext(context.WithoutCancel(r.Context())), request)
		if request.Resource.Resource == "leases" || isLock {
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

// Park calls wait, during which a write does not count as in flight. Call it only from inside a [Tamper] function.
func (p *Proxy) Park(wait func()) {
	p.locked(func() { p.inFlight-- })
	defer p.locked(func() { p.inFlight++ })
	wait()
}

func (p *Proxy) write(w http.ResponseWriter, out *http.Request, request Request) {
	done := p.busy()
	var actual response
	reply := p.tamper(request, func() {
		// The server finishes a write even if its sender is killed, so the trace needs the result in that case too.
		actual = p.send(out.WithContext(context.WithoutCancel(out.Context())), request)
		write := request.withReply(actual)
		if write.Succeeded() && !strings.HasPrefix(write.Verb, "delete") {
			object, digest := path.Join(write.Target(), write.Namespace, write.Name), write.digest(actual)
			p.locked(func() { write.Idle, p.digests[object] = p.digests[object] == digest, digest })
		}
		p.record(write)
	})
	if reply > 0 {
		request.Code, request.Message = int(reply), injected
		p.record(request)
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
