package state

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Credentials are the paths of the files that the API server reads.
type Credentials struct {
	CA, ServerCert, ServerKey, ServiceAccountKey string
}

// IssueCredentials writes the server's certificate and a kubeconfig for the given address. Keys
// outlive the run, so that tokens and kubeconfigs from earlier runs stay valid.
func (d *Dir) IssueCredentials(address string) (Credentials, error) {
	c := Credentials{
		CA: d.File("pki/ca.crt"), ServerCert: d.File("pki/server.crt"),
		ServerKey: d.File("pki/server.key"), ServiceAccountKey: d.File("pki/service-account.key"),
	}
	if _, _, err := loadKey(c.ServiceAccountKey); err != nil {
		return c, err
	}
	caKey, _, err := loadKey(d.File("pki/ca.key"))
	if err != nil {
		return c, err
	}
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "settle-ca"}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	issue := func(template *x509.Certificate, keyPath string) (certPEM, keyPEM []byte, err error) {
		key, keyPEM, err := loadKey(keyPath)
		if err != nil {
			return nil, nil, err
		}
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
		der, err := x509.CreateCertificate(rand.Reader, template, ca, key.Public(), caKey)
		if err != nil {
			return nil, nil, err
		}
		certPEM, err = certutil.EncodeCertificates(&x509.Certificate{Raw: der})
		return certPEM, keyPEM, err
	}

	// The authority's certificate is made again too. With the same name and key it verifies the
	// same certificates, and a folder never expires.
	caPEM, _, err := issue(ca, d.File("pki/ca.key"))
	if err != nil {
		return c, err
	}
	serverPEM, _, err := issue(&x509.Certificate{
		Subject:  pkix.Name{CommonName: "kube-apiserver"},
		DNSNames: []string{"localhost", "kubernetes.default.svc"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, c.ServerKey)
	if err != nil {
		return c, err
	}
	adminPEM, adminKeyPEM, err := issue(&x509.Certificate{
		Subject:  pkix.Name{CommonName: "settle-admin", Organization: []string{"system:masters"}},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, d.File("pki/admin.key"))
	if err != nil {
		return c, err
	}

	const name = "settle"
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + address, CertificateAuthorityData: caPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificateData: adminPEM, ClientKeyData: adminKeyPEM}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
	if err != nil {
		return c, err
	}
	return c, errors.Join(writeFile(c.CA, caPEM), writeFile(c.ServerCert, serverPEM), writeFile(d.Kubeconfig(), kubeconfig))
}

// loadKey reads a private key, making it first if it is missing.
func loadKey(path string) (crypto.Signer, []byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if data, err = keyutil.MakeEllipticPrivateKeyPEM(); err == nil {
			err = writeFile(path, data)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	key, _ := keyutil.ParsePrivateKeyPEM(data)
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, nil, fmt.Errorf("%s holds no private key: delete it to get a new one", path)
	}
	return signer, data, nil
}
