// Package certs makes and rotates the certificate that webhooks are served with.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

// issuer marks the certificates that this package made.
const issuer = "settle"

// Pair is a certificate and its key, in PEM.
type Pair struct {
	Cert, Key []byte
}

// SelfSigned makes a serving certificate for host names and addresses. It serves as its own
// caBundle, so there is no authority whose key could sign anything else.
func SelfSigned(now time.Time, lifetime time.Duration, hosts ...string) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{Organization: []string{issuer}, CommonName: "webhooks"},
		NotBefore:             now.Add(-time.Hour), // The API server's clock may be behind.
		NotAfter:              now.Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Pair{}, fmt.Errorf("making a certificate for %v: %w", hosts, err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Pair{}, err
	}
	return Pair{
		Cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		Key:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	}, nil
}

// Serves reports whether the pair is whole, and valid for all these hosts at that time.
func (p Pair) Serves(at time.Time, hosts ...string) bool {
	cert, err := tls.X509KeyPair(p.Cert, p.Key)
	return err == nil && !at.After(cert.Leaf.NotAfter) &&
		!slices.ContainsFunc(hosts, func(host string) bool { return cert.Leaf.VerifyHostname(host) != nil })
}

// MadeHere reports whether the certificate came from SelfSigned.
func (p Pair) MadeHere() bool {
	parsed, err := certutil.ParseCertsPEM(p.Cert)
	return err == nil && slices.Equal(parsed[0].Issuer.Organization, []string{issuer})
}
