package operator

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	tokenKey      = "token"
	tokenInterval = 10 * time.Second
)

// tokenSecret reads the CFP's token from a Secret, and generates one if the Secret has none. A chart cannot
// do that, since each rendering would differ. Every replica runs it; of two that race, one gets a conflict.
type tokenSecret struct {
	secrets corev1client.SecretInterface
	name    string
	current atomic.Pointer[string]
}

func (t *tokenSecret) get() (string, error) {
	if token := t.current.Load(); token != nil {
		return *token, nil
	}
	return "", fmt.Errorf("the CFP token has not been read from the Secret %s yet: see the operator's log", t.name)
}

// refresh leaves the last token in use if it fails.
func (t *tokenSecret) refresh(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, tokenInterval)
	defer cancel()
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return t.sync(limited) }); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot read or generate the CFP token", "secret", t.name)
	}
}

func (t *tokenSecret) sync(ctx context.Context) error {
	secret, err := t.secrets.Get(ctx, t.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	token := strings.TrimSpace(string(secret.Data[tokenKey]))
	if token == "" {
		token = rand.Text()
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[tokenKey] = []byte(token)
		if _, err := t.secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: "settle-operator"}); err != nil {
			return err
		}
		log.FromContext(ctx).Info("Generated the CFP token", "secret", t.name)
	}
	t.current.Store(&token)
	return nil
}
