package redisfailover

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// maxPassword, in bytes, is well within what Redis reads from a client that has yet to log in.
const maxPassword = 512

// storePasswords copies the user's password into the group's own Secret, before any
// server hears of it. While it is missing, which says why, the stored one stays.
func storePasswords(ctx context.Context, pass *settle.Pass, g *render.Group) (passwords render.Passwords, missing, err error) {
	stored, err := settle.Child[corev1.Secret](ctx, pass, g.SecretName())
	if err != nil {
		return passwords, nil, err
	} else if stored != nil {
		passwords = render.ReadPasswords(stored)
	}

	var wanted string
	if name := g.Spec.Auth.SecretPath; name != "" {
		secret, err := settle.Get[corev1.Secret](ctx, pass, name)
		if apierrors.IsNotFound(err) {
			return passwords, err, nil
		} else if err != nil {
			return passwords, nil, err
		}
		if wanted = string(secret.Data["password"]); wanted == "" || len(wanted) > maxPassword {
			return passwords, settle.Waiting("NoPassword", "waiting for Secret %s to have the key password, with 1 to %d bytes", name, maxPassword), nil
		}
	}
	if stored == nil {
		passwords.Current = wanted
	}
	passwords = passwords.Change(wanted, time.Now())
	return passwords, nil, pass.Apply(ctx, settle.Object(g.Secret(passwords)))
}
