package proxy

import (
	"context"
	"net/http"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// read answers a get, a list or a watch. It calls deliver once the server has accepted a watch.
func (p *Proxy) read(w http.ResponseWriter, out *http.Request, request Request, deliver func(relay)) {
	query, resource := out.URL.Query(), request.Target()
	// A later page belongs to the version of the first, whatever version it asks for.
	anyAge := request.Verb == "list" && query.Get("resourceVersion") == "0" && query.Get("continue") == ""
	streaming := isSet(query, "sendInitialEvents")
	var isNew, rewound bool
	var epoch int
	p.locked(func() {
		epoch = p.epoch
		if request.isBackground() {
			return
		}
		// A repeated read is not activity, or a client that polls would never settle.
		key := request.Verb + out.URL.Path + query.Get("labelSelector") + query.Get("fieldSelector")
		isNew, p.reads[key] = !p.reads[key] || p.relists[resource], true
		if request.Verb == "watch" || anyAge {
			p.cached[resource] = true
		}
		rewound = p.hold.covers(resource) && p.hold.rewound
	})
	done := func() {}
	if isNew {
		done = p.busy()
	}
	answered := func(code int) {
		p.locked(func() {
			// A read that began before an outage does not show that the controller has come back from it.
			if code == http.StatusOK && request.Verb != "get" && epoch == p.epoch && p.outages == 0 {
				delete(p.relists, resource)
			}
		})
		done()
	}
	answer := func(reply response) {
		answered(reply.code)
		reply.writeTo(w)
	}

	if streaming && rewound {
		// A streaming list cannot be served from the past. This is the reply of a server without that
		// feature, after which clients fall back to an ordinary list.
		answer(failure(http.StatusUnprocessableEntity, "sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled"))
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
		answer(p.send(out, request))
		return
	}

	if !streaming && p.tooOld(resource, query.Get("resourceVersion")) {
		done()
		w.Header().Set("Content-Type", "application/json")
		deliver(func(_ context.Context, emit func([]byte) error) bool { return emit(expiredEvent) == nil })
		return
	}
	ctx, closeWatch := p.openWatch(out.Context(), resource)
	defer closeWatch()
	reply, err := p.transport.RoundTrip(out.WithContext(ctx))
	switch {
	case err != nil && ctx.Err() != nil:
		answer(failure(http.StatusServiceUnavailable, injected))
	case err != nil:
		answer(failure(http.StatusBadGateway, err.Error()))
	case reply.StatusCode != http.StatusOK:
		answer(p.recordAccess(request, readAll(reply)))
	default:
		defer reply.Body.Close()
		answered(reply.StatusCode)
		w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
		deliver(func(client context.Context, emit func([]byte) error) bool {
			defer context.AfterFunc(client, closeWatch)()
			p.relayEvents(ctx, reply.Body, request, streaming, emit)
			return ctx.Err() == nil
		})
	}
}

// isSet reads a boolean parameter as the API server does. Python, for one, sends "True".
func isSet(query url.Values, name string) (set bool) {
	values := query[name]
	_ = runtime.Convert_Slice_string_To_bool(&values, &set, nil) // It never fails.
	return set
}
