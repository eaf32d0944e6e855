package dev

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/reference"
)

// missingSecrets finds each Secret that the items need and the cluster lacks, with the keys that
// they name. A real repository leaves its Secrets to a vault.
func (s *session) missingSecrets(ctx context.Context, items []item) ([]placeholder, error) {
	wanted := map[string]*corev1.Secret{}
	for _, i := range items {
		for _, r := range reference.In(i.object, s.client.Kinds) {
			if r.Kind.Group != "" || r.Kind.Kind != "Secret" || r.Optional || r.Namespace != i.object.GetNamespace() {
				continue
			}
			id := r.Namespace + "/" + r.Name
			if wanted[id] == nil {
				wanted[id] = &corev1.Secret{
					ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name, Labels: map[string]string{placeholderLabel: "true"}},
					Data:       map[string][]byte{},
				}
			}
			for _, key := range r.Keys {
				wanted[id].Data[key] = []byte("placeholder")
			}
		}
	}
	var missing []placeholder
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		secret, live := wanted[id], &corev1.Secret{}
		// The same field manager applies the files, so a real Secret among them drops the label.
		err := s.client.Objects.Get(ctx, client.ObjectKeyFromObject(secret), live)
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("reading the Secret %s: %w", id, err)
		}
		if err == nil && (!isPlaceholder(live) || !s.SkipUnknown) {
			continue
		}
		keys := fmt.Sprintf(", with the keys [%s]", strings.Join(slices.Sorted(maps.Keys(secret.Data)), " "))
		missing = append(missing, s.objectPlaceholder("the Secret "+id, keys, secret))
	}
	return missing, nil
}

// isPlaceholder is false once someone has put a real value in.
func isPlaceholder(secret *corev1.Secret) bool {
	for _, value := range secret.Data {
		if string(value) != "placeholder" {
			return false
		}
	}
	return secret.Labels[placeholderLabel] == "true"
}
