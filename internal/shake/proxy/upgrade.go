package proxy

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"

	"github.com/go-logr/logr"
)

// upgrade is the ResponseWriter for a request that leaves HTTP for WebSocket or SPDY. The HTTP server forgets such
// a connection, so upgrade closes it with the proxy, and ends ctx when the client goes.
type upgrade struct {
	http.ResponseWriter
	proxy  *Proxy
	ctx    context.Context
	cancel context.CancelFunc
}

func (p *Proxy) newUpgrade(w http.ResponseWriter) *upgrade {
	// The libraries log an error for each connection that closes.
	ctx, cancel := context.WithCancel(logr.NewContext(p.life, logr.Discard()))
	return &upgrade{w, p, ctx, cancel}
}

// Hijack implements [http.Hijacker].
func (u *upgrade) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	// The SPDY library stops reading when the client says goodbye, so the end of the connection is awaited here.
	received, pipe := io.Pipe()
	upgraded := upgradedConn{conn, received}
	forget := context.AfterFunc(u.proxy.life, func() { _ = upgraded.Close() })
	go func() {
		_, err := io.Copy(pipe, buffers.Reader)
		pipe.CloseWithError(err)
		u.cancel()
		forget()
		_ = conn.Close()
	}()
	return upgraded, bufio.NewReadWriter(bufio.NewReader(received), buffers.Writer), nil
}

type upgradedConn struct {
	net.Conn
	received *io.PipeReader
}

func (c upgradedConn) Read(data []byte) (int, error) { return c.received.Read(data) }

func (c upgradedConn) Close() error {
	_ = c.received.Close()
	return c.Conn.Close()
}
