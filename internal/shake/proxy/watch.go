package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Everything stands for all resources in [Proxy.Hold].
const Everything = "*"

// Hold keeps the controller's view of a resource in the past.
type Hold struct {
	proxy              *Proxy
	resource, version  string
	ended              chan struct{}
	expired, effective bool
}

// Hold stops the watch events of a resource, and answers the lists that allow any age as of the
// resource version. Reads that ask for the present get it, as from any API server.
func (p *Proxy) Hold(resource, version string) *Hold {
	h := &Hold{proxy: p, resource: resource, version: version, ended: make(chan struct{})}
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
		if p.hold != nil && (p.hold.resource == resource || p.hold.resource == Everything) {
			h, p.hold.effective = p.hold, true
		}
	})
	return h
}

func (p *Proxy) read(w http.ResponseWriter, out *http.Request, request Request) {
	query, resource := out.URL.Query(), request.Target()
	anyAge := request.Verb == "list" && query.Get("resourceVersion") == "0"
	streaming := query.Get("sendInitialEvents") == "true"
	var isNew, rewound bool
	p.locked(func() {
		if request.isBackground() {
			return
		}
		// A repeated read is not activity, or a client that polls would never settle.
		key := request.Verb + out.URL.Path + query.Get("labelSelector") + query.Get("fieldSelector")
		isNew, p.reads[key] = !p.reads[key] || p.relists[resource], true
		if request.Verb == "watch" || anyAge {
			p.cached[resource] = true
		}
		if request.Verb != "get" {
			delete(p.relists, resource)
		}
		rewound = p.hold != nil && p.hold.resource == Everything
	})
	done := func() {}
	if isNew {
		done = p.busy()
	}

	if streaming && rewound {
		// A streaming list cannot be served from the past. This is the reply of a server without that
		// feature, after which clients fall back to an ordinary list.
		done()
		refuse(w, http.StatusUnprocessableEntity, "sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled")
		return
	}
	if anyAge {
		if h := p.held(resource); h != nil {
			query.Set("resourceVersion", h.version)
			query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
			query.Del("limit")
			out.URL.RawQuery = query.Encode()
		}
	}
	if request.Verb != "watch" {
		defer done()
		p.send(out).writeTo(w)
		return
	}
	reply, err := p.transport.RoundTrip(out)
	done()
	switch {
	case err != nil:
		refuse(w, http.StatusBadGateway, err.Error())
	case reply.StatusCode != http.StatusOK:
		readAll(reply).writeTo(w)
	default:
		p.relay(w, reply, request, streaming)
	}
}

// relay passes on a watch event by event. The first part of a streaming list is a list, and is not held.
func (p *Proxy) relay(w http.ResponseWriter, reply *http.Response, request Request, listing bool) {
	defer reply.Body.Close()
	w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
	flusher, decoder := http.NewResponseController(w), json.NewDecoder(reply.Body)
	for flusher.Flush() == nil {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		if decoder.Decode(&event) != nil {
			return
		}
		bookmark := event.Type == "BOOKMARK"
		if !listing && !bookmark && !request.isBackground() {
			if h := p.held(request.Target()); h != nil {
				select {
				case <-h.ended:
				case <-reply.Request.Context().Done():
					return
				}
				if h.expired {
					p.locked(func() { p.relists[request.Target()] = true })
					writeEvent(w, "ERROR", failure(http.StatusGone, "too old resource version").body)
					return
				}
			}
		}
		if listing || !bookmark && !request.isBackground() && !bytes.Contains(event.Object, []byte(LeaderAnnotation)) {
			p.locked(func() { p.activity++ })
		}
		listing = listing && (!bookmark || !bytes.Contains(event.Object, []byte(metav1.InitialEventsAnnotationKey)))
		writeEvent(w, event.Type, event.Object)
	}
}

func writeEvent(w http.ResponseWriter, eventType string, object []byte) {
	fmt.Fprintf(w, "{\"type\":%q,\"object\":%s}\n", eventType, object)
}
