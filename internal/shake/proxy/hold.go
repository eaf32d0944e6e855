package proxy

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
	p.locked(func() { p.hold = h })
	return h
}

// Release delivers the events that were held. It reports whether the hold kept anything from the controller.
func (h *Hold) Release() bool { return h.end(false) }

// Expire is like Release, but drops the events and ends their watches with 410 Gone, which forces a new list.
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
