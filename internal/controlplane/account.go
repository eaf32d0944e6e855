package controlplane

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/settle-k8s/settle/internal/apply"
)

// ServiceAccountConfig returns a config that acts as a service account, making the account and its
// namespace if they are missing. The caller grants it rights.
func (c *Cluster) ServiceAccountConfig(ctx context.Context, namespace, name string) (*rest.Config, error) {
	client, err := corev1client.NewForConfig(c.Config)
	if err != nil {
		return nil, err
	}
	if _, err := apply.ServiceAccount(ctx, client, namespace, name); err != nil {
		return nil, fmt.Errorf("creating service account %s/%s: %w", namespace, name, err)
	}
	year := int64(365 * 24 * 60 * 60)
	token, err := client.ServiceAccounts(namespace).CreateToken(ctx, name, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: &year},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("getting a token for service account %s/%s: %w", namespace, name, err)
	}
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = token.Status.Token
	return config, nil
}
