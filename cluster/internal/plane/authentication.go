package plane

import (
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apiserver/pkg/authentication/authenticator"
)

// certificateTTL is how long upstream trusts a bearer token that it has verified.
const certificateTTL = 10 * time.Second

// cacheCertificates remembers whom a client certificate stands for. Upstream verifies its signature again for each
// request, which is a large part of what a small request costs.
func cacheCertificates(next authenticator.Request) authenticator.Request {
	verified := cache.NewExpiring()
	return authenticator.RequestFunc(func(r *http.Request) (*authenticator.Response, bool, error) {
		// With a token, the answer may be about the token. With a chain, it depends on more than the first certificate.
		if r.TLS == nil || len(r.TLS.PeerCertificates) != 1 || r.Header.Get("Authorization") != "" || r.Header.Get("Sec-WebSocket-Protocol") != "" {
			return next.AuthenticateRequest(r)
		}
		certificate := string(r.TLS.PeerCertificates[0].Raw)
		if response, ok := verified.Get(certificate); ok {
			return response.(*authenticator.Response), true, nil
		}
		response, ok, err := next.AuthenticateRequest(r)
		if ok && err == nil {
			verified.Set(certificate, response, certificateTTL)
		}
		return response, ok, err
	})
}
