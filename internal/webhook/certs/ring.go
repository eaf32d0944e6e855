package certs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	lifetime    = 90 * 24 * time.Hour
	renewBefore = 30 * 24 * time.Hour
)

// ring is what the Secret holds. All three certificates are trusted and only current is served:
// next waits until every API server trusts it, and previous covers replicas that have yet to notice the change.
type ring struct {
	previous      []byte
	current, next Pair
}

// advance takes at most one step of a rotation. asked starts one early. nextTrusted says that
// the API servers have had time to learn of next.
func (r ring) advance(now time.Time, hosts []string, asked, nextTrusted bool) (ring, error) {
	var err error
	broken, staged := !r.current.Serves(now, hosts...), r.next.Serves(now, hosts...)
	switch {
	case staged && (nextTrusted || broken):
		r = ring{previous: r.current.Cert, current: r.next}
	case broken:
		r = ring{}
		r.current, err = SelfSigned(now, lifetime, hosts...)
	case !staged && (asked || !r.current.Serves(now.Add(renewBefore))):
		r.next, err = SelfSigned(now, lifetime, hosts...)
	}
	return r, err
}

func (r ring) bundle() []byte { return slices.Concat(r.current.Cert, r.next.Cert, r.previous) }

func readRing(data map[string][]byte) ring {
	return ring{
		previous: data["previous.crt"],
		current:  Pair{data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]},
		next:     Pair{data["next.crt"], data["next.key"]},
	}
}

func (r ring) data() map[string][]byte {
	data := map[string][]byte{corev1.TLSCertKey: r.current.Cert, corev1.TLSPrivateKeyKey: r.current.Key}
	if len(r.previous) > 0 {
		data["previous.crt"] = r.previous
	}
	if len(r.next.Cert) > 0 {
		data["next.crt"], data["next.key"] = r.next.Cert, r.next.Key
	}
	return data
}
