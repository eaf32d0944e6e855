package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// However time, requests and propagation fall, the certificate in use verifies against the bundle
// of one step earlier (a slow API server) and one step later (a slow replica).
func TestEachStepOfARotationOverlapsTheLast(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	hosts := []string{"settle-webhook.settle-system.svc"}
	rapid.Check(t, func(t *rapid.T) {
		now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		verify := func(served Pair, bundle []byte) {
			roots := x509.NewCertPool()
			roots.AppendCertsFromPEM(bundle)
			cert, err := tls.X509KeyPair(served.Cert, served.Key)
			if err == nil {
				_, err = cert.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: hosts[0], CurrentTime: now})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		r, err := ring{}.advance(now, hosts, false, false)
		if err != nil {
			t.Fatal(err)
		}
		for step := range 40 {
			now = now.Add(time.Duration(rapid.IntRange(0, 7*24).Draw(t, "hours")) * time.Hour)
			trusted := step%3 == 0 || rapid.Bool().Draw(t, "trusted")
			after, err := readRing(r.data()).advance(now, hosts, rapid.IntRange(0, 30).Draw(t, "asked") == 30, trusted)
			if err != nil {
				t.Fatal(err)
			}
			verify(after.current, r.bundle())
			verify(r.current, after.bundle())
			if !trusted && !bytes.Equal(after.current.Cert, r.current.Cert) {
				t.Fatal("a certificate was served before it was trusted")
			}
			r = after
		}
	})
}

func TestAnUnusableCertificateIsReplacedAtOnce(t *testing.T) {
	now := time.Now()
	expired, _ := SelfSigned(now.Add(-2*lifetime), lifetime, "a")
	elsewhere, _ := SelfSigned(now, lifetime, "b")
	for name, pair := range map[string]Pair{"expired": expired, "other host": elsewhere, "garbage": {[]byte("x"), []byte("y")}} {
		if r, err := (ring{current: pair}).advance(now, []string{"a"}, false, false); err != nil || !r.current.Serves(now, "a") {
			t.Errorf("%s: not replaced: %v", name, err)
		}
	}
}
