package render

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// maxFormer is how many changes of password a pod can miss and still be reached.
const maxFormer = 4

// Passwords is the group's password and its history. It is stored in a Secret of
// the group's own, since it takes the old password to tell Redis the new one.
type Passwords struct {
	// Current is empty if Redis takes none.
	Current string
	// Former has the newest first.
	Former  []string
	Changed time.Time
}

// ReadPasswords is the reverse of [Group.Secret].
func ReadPasswords(secret *corev1.Secret) Passwords {
	p := Passwords{Current: string(secret.Data["password"])}
	p.Changed, _ = time.Parse(time.RFC3339, string(secret.Data["changed"]))
	for i := range maxFormer {
		if former, ok := secret.Data[fmt.Sprint("former-", i)]; ok {
			p.Former = append(p.Former, string(former))
		}
	}
	return p
}

// Change returns the history with this password as the current one.
func (p Passwords) Change(password string, now time.Time) Passwords {
	if password == p.Current {
		return p
	}
	former := p.Known()
	return Passwords{Current: password, Former: former[:min(len(former), maxFormer)], Changed: now.UTC().Truncate(time.Second)}
}

// Known returns every password that one of the pods may take, the likeliest first.
func (p Passwords) Known() []string { return slices.Concat([]string{p.Current}, p.Former) }

// Accepted returns the passwords that Redis is to take now, the current one first.
func (g *Group) Accepted(p Passwords, now time.Time) []string {
	grace := time.Duration(ptr.Deref(g.Spec.Auth.GracePeriodSeconds, 300)) * time.Second
	switch {
	case p.Current == "":
		return nil
	case len(p.Former) > 0 && p.Former[0] != "" && now.Before(p.Changed.Add(grace)):
		return []string{p.Current, p.Former[0]}
	}
	return []string{p.Current}
}

// Alias returns a second password that stands for this one, for the Sentinels. It is one plain word, since they
// write it to their file with no quotes, and it does not give away the user's password if they log it.
func (g *Group) Alias(password string) string {
	mac := hmac.New(sha256.New, []byte(password))
	mac.Write([]byte(g.Identity()))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

// SecretName is the name of the group's own Secret.
func (g *Group) SecretName() string { return g.RedisName() + "-passwords" }

// Secret stores the passwords, and the files by which Redis and its scripts get the
// current one. It exists with no password too, so that adding one restarts nothing.
func (g *Group) Secret(p Passwords) *corev1.Secret {
	conf, login := "\n", "PING\n"
	if word := quote(p.Current); p.Current != "" {
		conf, login = "requirepass "+word+"\nmasterauth "+word+"\n", "AUTH "+word+"\n"
	}
	data := map[string][]byte{"password": []byte(p.Current), "auth.conf": []byte(conf), "login": []byte(login)}
	if !p.Changed.IsZero() {
		data["changed"] = []byte(p.Changed.Format(time.RFC3339))
	}
	for i, former := range p.Former {
		data[fmt.Sprint("former-", i)] = []byte(former)
	}
	return &corev1.Secret{ObjectMeta: g.meta(g.SecretName(), Redis), Data: data}
}
