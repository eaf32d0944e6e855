package operator_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/webhook"
	"github.com/settle-k8s/settle/internal/webhook/certs"
)

func TestRotationUnderAStreamOfRequestsFailsNone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	hooks := r.installWebhooks()
	secret := &corev1.Secret{ObjectMeta: named("tls")}
	ctx, cancel := context.WithCancel(t.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()

	// Two replicas behind one address. Every request has its own handshake, with either.
	var replicas [2]*certs.Rotator
	for i := range replicas {
		replicas[i] = &certs.Rotator{
			Client: r.Client, Secret: client.ObjectKey{Namespace: r.Namespace, Name: secret.Name},
			Configuration: hooks.Name, Hosts: []string{"127.0.0.1"}, Interval: time.Duration(i+2) * 200 * time.Millisecond,
		}
		background.Go(func() { _ = replicas[i].Start(ctx) })
	}
	var handshakes atomic.Int32
	listener, err := tls.Listen("tcp", r.endpoint.Addr, &tls.Config{
		SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return replicas[handshakes.Add(1)%2].GetCertificate(hello)
		},
	})
	must(t, err)
	server := &http.Server{Handler: webhook.Handlers(r.Client, r.Client)["/validate-pod"]}
	server.SetKeepAlivesEnabled(false)
	background.Go(func() { _ = server.Serve(listener) })
	defer server.Close()

	bothServeTheSecret := func() error {
		r.Get(secret.Name, secret)
		current, _ := pem.Decode(secret.Data["tls.crt"])
		for _, replica := range replicas {
			if cert, err := replica.GetCertificate(nil); err != nil || !bytes.Equal(cert.Leaf.Raw, current.Bytes) {
				return errors.New("a replica serves another certificate")
			}
		}
		return nil
	}
	r.Eventually(bothServeTheSecret)
	r.Eventually(func() error { return r.try(newPod("p", goodImage)) })

	var requests atomic.Int32
	var stream sync.WaitGroup
	streaming, endStream := context.WithCancel(ctx)
	defer stream.Wait()
	defer endStream()
	stream.Go(func() {
		for ; streaming.Err() == nil; requests.Add(1) {
			if err := r.try(newPod("p", goodImage)); err != nil {
				t.Errorf("request %d: %v", requests.Load(), err)
				return
			}
		}
	})
	first := secret.Data["tls.crt"]
	for range 2 {
		before := secret.Data["tls.crt"]
		r.Edit(secret, func() { secret.Annotations = map[string]string{certs.RotateAnnotation: "now"} })
		r.WaitUntil(secret, "have a new certificate", func() bool { return !bytes.Equal(secret.Data["tls.crt"], before) })
		r.Eventually(bothServeTheSecret)
	}
	r.WaitUntil(hooks, "stop trusting the first certificate", func() bool { return !bytes.Contains(hooks.Webhooks[0].ClientConfig.CABundle, first) })
	t.Logf("%d requests, %d handshakes", requests.Load(), handshakes.Load())
	if requests.Load() == 0 || handshakes.Load() < requests.Load() {
		t.Error("the stream did not exercise the certificates")
	}
}

func TestTheOperatorMakesACertificateForItsService(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.options.WebhookCertDir = ""
	hooks := config.Webhooks()
	for i := range hooks.Webhooks {
		hooks.Webhooks[i].Rules = nil // No request must go to the Service's address.
	}
	r.Create(hooks)
	defer r.Delete(hooks)
	r.start()

	r.WaitUntil(hooks, "have a caBundle", func() bool { return len(hooks.Webhooks[2].ClientConfig.CABundle) > 0 })
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(hooks.Webhooks[2].ClientConfig.CABundle)
	conn, err := tls.Dial("tcp", r.endpoint.Addr, &tls.Config{RootCAs: trusted, ServerName: fmt.Sprintf("settle-webhook.%s.svc", r.options.Namespace)})
	must(t, err)
	conn.Close()
}
