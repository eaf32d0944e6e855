package myapp_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestOnlyAChangeOfContentRollsOut(t *testing.T) {
	f := start(t)
	settings := &corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{"a": "1"}}
	ignored := &corev1.ConfigMap{ObjectMeta: named("ignored")}
	password := func(value string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: named("db"), Data: map[string][]byte{"password": []byte(value)}}
	}
	secret := password("hunter2")
	f.Create(settings, ignored, secret)
	app := f.ready("web", `image: "web:1", replicas: 1, envFrom: [{secretRef: {name: db}}, {configMapRef: {name: extra, optional: true}}],
		mounts: [{path: /a, configMap: settings}, {path: /b, configMap: ignored}], ignoreChangesTo: [{kind: ConfigMap, name: ignored}]`)

	for _, step := range []struct {
		name     string
		do       func()
		rollouts int
	}{
		{"a label", func() { f.Edit(settings, func() { settings.Labels = map[string]string{"a": "b"} }) }, 1},
		{"an ignored source", func() { f.Edit(ignored, func() { ignored.Data = map[string]string{"a": "b"} }) }, 1},
		{"a restore", func() { f.Delete(secret); f.operator.Settle(); secret = password("hunter2"); f.Create(secret) }, 1},
		{"a new key", func() {
			f.Delete(&corev1.Secret{ObjectMeta: named("settle-digest-key")})
			f.restart()
			f.Edit(secret, func() { secret.Labels = map[string]string{"a": "b"} })
			f.Edit(settings, func() { settings.Labels = nil })
			d := f.deployment("web")
			f.WaitUntil(d, "take a new baseline", func() bool {
				return strings.Contains(d.Annotations["settle.dev/sources"], fmt.Sprintf(`"version":%q`, settings.ResourceVersion))
			})
		}, 1},
		{"a ConfigMap's content", func() { f.Edit(settings, func() { settings.Data["a"] = "2" }) }, 2},
		{"a Secret replaced while the operator is down", func() { f.operator.Stop(); f.Delete(secret); f.Create(password("hunter3")); f.restart() }, 3},
		{"an optional source appears", func() { f.Create(&corev1.ConfigMap{ObjectMeta: named("extra")}) }, 4},
	} {
		t.Log(step.name)
		step.do()
		f.waitRollouts(app, step.rollouts)
	}

	published := fmt.Sprint(f.deployment("web"), app, f.operator.Log())
	if plain := fmt.Sprintf("%x", sha256.Sum256([]byte("hunter3"))); strings.Contains(published, "hunter") || strings.Contains(published, plain[:12]) {
		t.Error("the password, or its plain hash, is published")
	}
}
