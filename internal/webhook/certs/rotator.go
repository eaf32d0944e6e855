package certs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// RotateAnnotation on the Secret starts a rotation now. The rotator removes it.
const RotateAnnotation = "settle.dev/rotate"

// Rotator keeps a certificate in a Secret, and a webhook configuration trusting it. Every replica
// runs one, leader or not, since every replica serves; resource versions keep them from undoing each other.
type Rotator struct {
	// Client must not read from a cache.
	Client client.Client
	Secret client.ObjectKey
	// Configuration names the ValidatingWebhookConfiguration. It need not exist yet.
	Configuration string
	// Hosts are the names that the API server dials.
	Hosts []string
	// Interval is how often the Secret and the configuration are read: 10 s by default.
	// A new certificate is trusted for six intervals before it is served.
	Interval time.Duration

	serving atomic.Pointer[tls.Certificate]
	// published is the bundle that this replica has found in the configuration since publishedAt.
	published   []byte
	publishedAt time.Time
}

// GetCertificate is for tls.Config.
func (r *Rotator) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if cert := r.serving.Load(); cert != nil {
		return cert, nil
	}
	return nil, errors.New("the webhook certificate has not been loaded yet")
}

// NeedLeaderElection tells the manager to run the rotator on a standby too.
func (*Rotator) NeedLeaderElection() bool { return false }

// Start runs until ctx ends. While the API server is away, the last certificate stays in use.
func (r *Rotator) Start(ctx context.Context) error {
	interval := cmp.Or(r.Interval, 10*time.Second)
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := retry.OnError(retry.DefaultRetry, lostRace, func() error { return r.sync(ctx, 6*interval) })
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot keep the webhook certificate", "secret", r.Secret)
		}
	}, interval)
	return nil
}

func (r *Rotator) sync(ctx context.Context, propagation time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// The configuration is read before the Secret. So if another replica publishes a newer
	// bundle than the one read here, the write below conflicts and cannot put the old one back.
	var config admissionv1.ValidatingWebhookConfiguration
	if err := r.Client.Get(ctx, client.ObjectKey{Name: r.Configuration}, &config); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the webhook configuration: %w", err)
	}
	secret := corev1.Secret{Type: corev1.SecretTypeTLS}
	secret.Namespace, secret.Name = r.Secret.Namespace, r.Secret.Name
	if err := r.Client.Get(ctx, r.Secret, &secret); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the Secret: %w", err)
	}

	old := readRing(secret.Data)
	_, asked := secret.Annotations[RotateAnnotation]
	trusted := bytes.Equal(r.published, old.bundle()) && time.Since(r.publishedAt) >= propagation
	ring, err := old.advance(time.Now(), r.Hosts, asked, trusted)
	if err != nil {
		return err
	}
	if asked || !bytes.Equal(ring.bundle(), old.bundle()) {
		if err := r.store(ctx, &secret, ring); err != nil {
			return fmt.Errorf("writing the Secret: %w", err)
		}
	}
	cert, err := tls.X509KeyPair(ring.current.Cert, ring.current.Key)
	if err != nil {
		return err
	}
	r.serving.Store(&cert)
	return r.publish(ctx, &config, ring.bundle())
}

func (r *Rotator) store(ctx context.Context, secret *corev1.Secret, ring ring) error {
	log.FromContext(ctx).Info("Storing webhook certificates", "secret", r.Secret, "rotating", len(ring.next.Cert) > 0)
	secret.Data = ring.data()
	delete(secret.Annotations, RotateAnnotation)
	if secret.ResourceVersion == "" {
		return r.Client.Create(ctx, secret)
	}
	return r.Client.Update(ctx, secret)
}

func (r *Rotator) publish(ctx context.Context, config *admissionv1.ValidatingWebhookConfiguration, bundle []byte) error {
	stale := false
	for i := range config.Webhooks {
		target := &config.Webhooks[i].ClientConfig.CABundle
		stale = stale || !bytes.Equal(*target, bundle)
		*target = bundle
	}
	if stale {
		r.published = nil
		if err := r.Client.Update(ctx, config); err != nil {
			return fmt.Errorf("writing the caBundle of %s: %w", r.Configuration, err)
		}
	}
	if !bytes.Equal(r.published, bundle) {
		r.published, r.publishedAt = bundle, time.Now()
	}
	return nil
}
