// Package local points a cluster on this machine at a webhook server that runs as a process
// beside it, where the manifests name a Service.
package local

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/webhook/certs"
)

const host = "127.0.0.1"

// Endpoint is where a local webhook server listens, and the certificate that it serves.
type Endpoint struct {
	// Addr is HOST:PORT, on loopback.
	Addr string
	// CertDir holds tls.crt and tls.key.
	CertDir string

	caBundle []byte
}

// Default is the endpoint of a controller-runtime manager that sets no webhook options.
func Default() (*Endpoint, error) {
	return at(9443, filepath.Join(os.TempDir(), "k8s-webhook-server", "serving-certs"))
}

// New is an endpoint on a free port, for a server that can be told where to listen.
func New(certDir string) (*Endpoint, error) {
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return at(listener.Addr().(*net.TCPAddr).Port, certDir)
}

// at keeps a certificate that is already in dir, since a running process or another cluster may rely on it.
func at(port int, dir string) (*Endpoint, error) {
	certFile, keyFile := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")
	var pair certs.Pair
	var err error
	for file, into := range map[string]*[]byte{certFile: &pair.Cert, keyFile: &pair.Key} {
		if *into, err = os.ReadFile(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading the webhook certificate: %w", err)
		}
	}
	if !pair.Serves(time.Now().Add(7*24*time.Hour), host) {
		if len(pair.Cert)+len(pair.Key) > 0 && !pair.MadeHere() {
			return nil, fmt.Errorf("%s holds a certificate that is not valid for %s: move it away, or set TMPDIR to another folder", dir, host)
		}
		if pair, err = certs.SelfSigned(time.Now(), 365*24*time.Hour, host, "localhost"); err != nil {
			return nil, err
		}
		if err := errors.Join(write(certFile, pair.Cert), write(keyFile, pair.Key)); err != nil {
			return nil, fmt.Errorf("writing the webhook certificate: %w", err)
		}
	}
	return &Endpoint{Addr: net.JoinHostPort(host, strconv.Itoa(port)), CertDir: dir, caBundle: pair.Cert}, nil
}

// write renames a new private file into place, so that it follows no link in a shared folder.
func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".tls")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// CallsService reports whether obj is a webhook configuration, or a CRD with a conversion webhook, that names a Service.
func CallsService(obj *unstructured.Unstructured) bool { return len(ServiceCalls(obj)) > 0 }

// Redirect makes each of obj's calls to a Service go to the endpoint, with the same path.
// It leaves webhooks that have a URL, and all other kinds, as they are.
func (e *Endpoint) Redirect(obj *unstructured.Unstructured) {
	for _, clientConfig := range ServiceCalls(obj) {
		path, _, _ := unstructured.NestedString(clientConfig, "service", "path")
		delete(clientConfig, "service")
		clientConfig["url"] = (&url.URL{Scheme: "https", Host: e.Addr, Path: path}).String()
		clientConfig["caBundle"] = base64.StdEncoding.EncodeToString(e.caBundle)
	}
}

// ServiceCalls returns those of obj's clientConfig maps that name a Service. They are obj's own, not copies.
func ServiceCalls(obj *unstructured.Unstructured) (calls []map[string]any) {
	var webhooks []any
	switch obj.GroupVersionKind().GroupKind().String() {
	case "ValidatingWebhookConfiguration.admissionregistration.k8s.io", "MutatingWebhookConfiguration.admissionregistration.k8s.io":
		webhooks, _ = obj.Object["webhooks"].([]any)
	case "CustomResourceDefinition.apiextensions.k8s.io":
		conversion, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "conversion", "webhook")
		webhooks = []any{conversion}
	}
	for _, webhook := range webhooks {
		fields, _ := webhook.(map[string]any)
		if clientConfig, _ := fields["clientConfig"].(map[string]any); clientConfig["service"] != nil {
			calls = append(calls, clientConfig)
		}
	}
	return calls
}
