package proxy_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// dial opens a WebSocket with the headers that fabric8 sends: an Origin, and neither Accept nor a subprotocol.
func (f *fixture) dial(path string) (*websocket.Conn, int) {
	f.t.Helper()
	tls, err := rest.TLSConfigFor(f.config)
	must(f.t, err)
	socket, reply, err := (&websocket.Dialer{TLSClientConfig: tls}).DialContext(f.ctx,
		strings.Replace(f.config.Host, "https", "wss", 1)+"/api/v1/namespaces/"+f.namespace+path,
		http.Header{"Authorization": {"Bearer " + f.config.BearerToken}, "Origin": {f.config.Host}})
	if !errors.Is(err, websocket.ErrBadHandshake) {
		must(f.t, err)
		deadline, _ := f.ctx.Deadline()
		must(f.t, socket.SetReadDeadline(deadline))
		f.t.Cleanup(func() { _ = socket.Close() })
	}
	return socket, reply.StatusCode
}

const watchPath = "/configmaps?allowWatchBookmarks=true&watch=true&labelSelector=" + ours

// next returns the next event's type with its object's name or reason, or else the error. It skips bookmarks.
func next(t *testing.T, socket *websocket.Conn) string {
	t.Helper()
	kind, message, err := socket.ReadMessage()
	if err != nil {
		return err.Error()
	}
	var event struct {
		Type   string
		Object struct {
			Metadata metav1.ObjectMeta
			Reason   string
		}
	}
	must(t, json.Unmarshal(message, &event))
	equal(t, "the kind of message", kind, websocket.TextMessage)
	if event.Type == "BOOKMARK" {
		return next(t, socket)
	}
	return event.Type + " " + event.Object.Metadata.Name + event.Object.Reason
}

func TestAWatchOverAWebSocket(t *testing.T) {
	t.Parallel()
	const broken = "websocket: close 1006 (abnormal closure): unexpected EOF"
	held := func(f *fixture) *proxy.Hold {
		hold := f.Hold("configmaps", "")
		f.add("b")
		f.eventually("the event is held", hold.Effective)
		return hold
	}
	for _, tc := range []struct {
		name      string
		disturb   func(*fixture)
		want      []string
		relisting bool
	}{
		{"is held", func(f *fixture) { held(f).Release() }, []string{"ADDED b"}, false},
		{"expires", func(f *fixture) { held(f).Expire() }, []string{"ERROR Expired", "websocket: close 1000 (normal)"}, true},
		{"is broken by an outage", func(f *fixture) { f.Outage() }, []string{broken}, true},
		{"is broken by an outage while held", func(f *fixture) { held(f); f.Outage() }, []string{broken}, true},
		{"ends with the proxy", func(f *fixture) { f.Close() }, []string{broken}, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			f := start(t, cluster.Config, passOn)
			socket, code := f.dial(watchPath)
			if code != http.StatusSwitchingProtocols {
				t.Fatalf("got %d, want 101", code)
			}
			f.add("a")
			equal(t, "the first message", next(t, socket), "ADDED a")
			tc.disturb(f)
			for _, want := range tc.want {
				equal(t, "the next message", next(t, socket), want)
			}
			equal(t, "Relisting", f.Activity().Relisting, tc.relisting)
		})
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheServersWatchEndsWhenAWebSocketClientGoes(t *testing.T) {
	t.Parallel()
	upstream, requests := rest.CopyConfig(cluster.Config), make(chan *http.Request, 1)
	upstream.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			requests <- r
			return next.RoundTrip(r)
		})
	})
	f := start(t, upstream, passOn)
	socket, _ := f.dial(watchPath)

	// fabric8 sends pings, and gives up on a server that does not answer them.
	socket.SetPongHandler(func(string) error { return io.EOF })
	must(t, socket.WriteMessage(websocket.PingMessage, nil))
	equal(t, "the answer to a ping", next(t, socket), "EOF")

	must(t, socket.Close())
	request := <-requests
	f.eventually("the server's watch ends", func() bool { return request.Context().Err() != nil })
}

func TestOtherUpgradesAreRefused(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	for path, want := range map[string]int{
		"/pods/db/attach?stdout=true":   http.StatusNotImplemented,
		"/pods/db/portforward?ports=80": http.StatusNotImplemented,
		"/unknown?watch=true":           http.StatusNotFound,
	} {
		_, code := f.dial(path)
		equal(t, path, code, want)
	}
}
