package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"golang.org/x/net/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// relay emits the events of one watch until it ends or the client's context does. It reports whether the watch
// ended in good order. If not, the connection must be broken off.
type relay func(client context.Context, emit func(event []byte) error) (orderly bool)

func watchOverHTTP(w http.ResponseWriter, r *http.Request, relay relay) {
	flusher := http.NewResponseController(w)
	if flusher.Flush() != nil {
		return
	}
	if !relay(r.Context(), func(event []byte) error {
		_, _ = w.Write(event) // Flush reports the same error.
		return flusher.Flush()
	}) {
		panic(http.ErrAbortHandler)
	}
}

// watchOverWebSocket sends each event as one text message, as the API server does.
func (p *Proxy) watchOverWebSocket(w http.ResponseWriter, r *http.Request, relay relay) {
	upgrade := p.newUpgrade(w)
	defer upgrade.cancel()
	websocket.Server{Handler: func(socket *websocket.Conn) {
		// Reading answers the client's pings, and shows when it has gone.
		go func() {
			_, _ = io.Copy(io.Discard, socket)
			upgrade.cancel()
		}()
		if relay(upgrade.ctx, func(event []byte) error { return websocket.Message.Send(socket, string(event)) }) {
			_ = socket.Close() // Without this, the connection ends with no closing message.
		}
	}}.ServeHTTP(upgrade, r)
}

// relayEvents passes on a watch event by event. The first part of a streaming list is a list, and is not held.
func (p *Proxy) relayEvents(ctx context.Context, events io.Reader, request Request, listing bool, emit func([]byte) error) {
	decoder := json.NewDecoder(events)
	for {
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
				case <-ctx.Done():
					return
				}
				if h.expired {
					p.drop(request.Target(), event.Object)
					_ = emit(expiredEvent)
					return
				}
			}
		}
		if ctx.Err() != nil { // The decoder may have read ahead before the watch was broken off.
			return
		}
		if listing || !bookmark && !request.isBackground() && !bytes.Contains(event.Object, []byte(LeaderAnnotation)) {
			p.locked(func() { p.activity++ })
		}
		listing = listing && (!bookmark || !bytes.Contains(event.Object, []byte(metav1.InitialEventsAnnotationKey)))
		if emit(encodeEvent(event.Type, event.Object)) != nil {
			return
		}
	}
}

func encodeEvent(eventType string, object []byte) []byte {
	return fmt.Appendf(nil, "{\"type\":%q,\"object\":%s}\n", eventType, object)
}
