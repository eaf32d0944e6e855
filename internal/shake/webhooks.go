package shake

import (
	"cmp"
	"encoding/base64"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/scenario"
	"github.com/settle-k8s/settle/internal/webhook/certs"
	"github.com/settle-k8s/settle/internal/webhook/local"
)

const loopback = "127.0.0.1"

// webhooks says how the clusters reach the controller's webhook server.
type webhooks struct {
	// port is the one on which the controller listens.
	port int
	// endpoint is set for a controller that has no install, and so serves the certificate of settle dev.
	endpoint *local.Endpoint
	// services and certificate are those of an install. Its webhooks keep their Services, since a controller
	// that makes its own certificate makes it for their names.
	services    []*corev1.Service
	certificate certs.Pair
}

func newWebhooks(install *scenario.Install, objects []manifest.Object) (w *webhooks, err error) {
	w = &webhooks{port: scenario.DefaultWebhookPort}
	hosts := []string{loopback}
	for _, o := range objects {
		for _, call := range local.ServiceCalls(o.Unstructured) {
			if install == nil {
				w.endpoint, err = local.Default()
				return w, err
			}
			name, namespace := ready.Text(call, "service", "name"), ready.Text(call, "service", "namespace")
			w.port = install.WebhookPort(name, int32(cmp.Or(ready.Number(call, "service", "port"), 443)))
			if !w.calls(scenario.ID{Kind: "service", Namespace: namespace, Name: name}) {
				hosts = append(hosts, name+"."+namespace+".svc")
				w.services = append(w.services, &corev1.Service{
					ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
					Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: loopback},
				})
			}
		}
	}
	w.certificate, err = certs.SelfSigned(time.Now(), 365*24*time.Hour, hosts...)
	return w, err
}

// calls reports whether this is the Service of a webhook of the install.
func (w *webhooks) calls(id scenario.ID) bool {
	return slices.ContainsFunc(w.services, func(s *corev1.Service) bool {
		return id == scenario.ID{Kind: "service", Namespace: s.Namespace, Name: s.Name}
	})
}

// redirected returns the object, or a copy whose webhooks call this port on loopback.
func (w *webhooks) redirected(obj *unstructured.Unstructured, port int) *unstructured.Unstructured {
	if !local.CallsService(obj) {
		return obj
	}
	obj = obj.DeepCopy()
	if w.endpoint != nil {
		endpoint := *w.endpoint
		endpoint.Addr = net.JoinHostPort(loopback, strconv.Itoa(port))
		endpoint.Redirect(obj)
	}
	for _, call := range local.ServiceCalls(obj) {
		_ = unstructured.SetNestedField(call, int64(port), "service", "port") // The API server reports a service that is no map.
		// A chart may bring a certificate of its own, which the controller then serves.
		own, _ := base64.StdEncoding.DecodeString(ready.Text(call, "caBundle"))
		call["caBundle"] = base64.StdEncoding.EncodeToString(slices.Concat(w.certificate.Cert, own))
	}
	return obj
}

// relay does the work of a Service: it gives a cluster one address for the webhooks, whichever process serves them.
type relay struct {
	listener net.Listener

	mu     sync.Mutex
	target string
	open   []net.Conn
}

func startRelay() (*relay, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(conn)
		}
	}()
	return r, nil
}

func (r *relay) port() int { return r.listener.Addr().(*net.TCPAddr).Port }

// leadTo sends new connections to this address, and closes those to the former one.
func (r *relay) leadTo(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.target, r.open = target, nil
}

func (r *relay) pass(from net.Conn) {
	defer from.Close()
	r.mu.Lock()
	target := r.target
	r.open = append(r.open, from)
	r.mu.Unlock()
	to, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer to.Close()
		_, _ = io.Copy(to, from)
	}()
	_, _ = io.Copy(from, to)
}
