package myapp

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// keySecret is in the operator's namespace. Losing it restarts nothing: each
// source takes a new baseline.
const keySecret = "settle-digest-key"

// digestKey makes digests from which no one can guess a Secret.
type digestKey struct {
	client    client.Writer
	live      client.Reader
	namespace string

	mu  sync.Mutex
	key []byte
}

// digest returns the ID of the key and the digest of the parts.
func (k *digestKey) digest(ctx context.Context, parts ...[]byte) (id, digest string, err error) {
	key, err := k.load(ctx)
	if err != nil {
		// Not wrapped: a missing namespace must not read as a missing source.
		return "", "", fmt.Errorf("getting the operator's Secret %s/%s: %s", k.namespace, keySecret, err.Error())
	}
	mac := hmac.New(sha256.New, key)
	id = hex.EncodeToString(mac.Sum(nil)[:4])
	for _, part := range parts {
		mac.Write(part)
	}
	return id, hex.EncodeToString(mac.Sum(nil)[:12]), nil
}

func (k *digestKey) load(ctx context.Context) ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.key != nil {
		return k.key, nil
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: keySecret}}
	err := k.live.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	if apierrors.IsNotFound(err) {
		secret.Immutable, secret.Data = new(true), map[string][]byte{"key": []byte(rand.Text())}
		err = k.client.Create(ctx, secret)
	}
	if err != nil {
		return nil, err
	}
	if len(secret.Data["key"]) < 16 {
		return nil, fmt.Errorf("its key is too short: delete the Secret to have a new one made")
	}
	k.key = secret.Data["key"]
	return k.key, nil
}
