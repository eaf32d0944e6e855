package proxy

import (
	"encoding/json"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Everything stands for all resources in [Proxy.Hold] and [Proxy.Rewind].
const Everything = "*"

// Hold keeps the controller's view of a resource in the past.
type Hold struct {
	proxy              *Proxy
	resource, version  string
	ended              chan struct{}
	rewound            bool
	expired, effective bool
}

// Hold stops the watch events of a resource, and answers the lists that allow any age as of the
// resource version. Reads that ask for the present get it, as from any API server.
func (p *Proxy) Hold(resource, version string) *Hold {
	return p.begin(&Hold{resource: resource, version: version})
}

// Rewind is like [Proxy.Hold], for a controller that is about to start. It also refuses streaming lists of the
// resource, which are always current, so that the client falls back to a list.
func (p *Proxy) Rewind(resource, version string) *Hold {
	return p.begin(&Hold{resource: resource, version: version, rewound: true})
}

func (p *Proxy) begin(h *Hold) *Hold {
	h.proxy, h.ended = p, make(chan struct{})
	p.locked(func() {
		p.hold = h
		clear(p.oldest) // The hold may send the controller back to before an expiry.
	})
	return h
}

// Release delivers the events that were held. It reports whether the hold kept anything from the controller.
func (h *Hold) Release() bool { return h.end(false) }

// Expire is like Release, but drops the events and ends their watches with 410 Gone, which forces a new list.
// A watch that tries to resume from before those events gets 410 too.
func (h *Hold) Expire() bool { return h.end(true) }

func (h *Hold) end(expire bool) (effective bool) {
	h.proxy.locked(func() {
		h.proxy.hold, h.expired, effective = nil, expire, h.effective
		h.proxy.activity++
	})
	close(h.ended)
	return effective
}

// held returns the hold on a resource, if there is one, and marks it as effective. The caller must apply it.
func (p *Proxy) held(resource string) (h *Hold) {
	p.locked(func() {
		if p.hold.covers(resource) {
			h, p.hold.effective = p.hold, true
		}
	})
	return h
}

func (h *Hold) covers(resource string) bool {
	return h != nil && (h.resource == resource || h.resource == Everything)
}

var expiredEvent = encodeEvent("ERROR", failure(http.StatusGone, "too old resource version").body)

// drop records that the event of this object is lost. Python's client resumes once after a 410, and the server
// would send it the event after all.
func (p *Proxy) drop(resource string, object []byte) {
	var dropped metav1.PartialObjectMetadata
	_ = json.Unmarshal(object, &dropped) // Without a version, no later watch is refused.
	version, _ := strconv.ParseUint(dropped.ResourceVersion, 10, 64)
	p.locked(func() { p.relists[resource], p.oldest[resource] = true, max(p.oldest[resource], version) })
}

// tooOld reports whether a watch from this version would bring back a dropped event. If so, the controller must list.
func (p *Proxy) tooOld(resource, version string) (old bool) {
	from, _ := strconv.ParseUint(version, 10, 64) // Zero stands for the present.
	p.locked(func() {
		if old = 0 < from && from < p.oldest[resource]; old {
			p.relists[resource] = true
		}
	})
	return old
}
