package proxy

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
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
	ctx, cancel := context.WithCancel(p.life)
	return &upgrade{w, p, ctx, cancel}
}

// Hijack implements [http.Hijacker].
func (u *upgrade) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(u.proxy.life, func() { _ = conn.Close() })
	upgraded := upgradedConn{conn, buffers.Reader, u.cancel}
	return upgraded, bufio.NewReadWriter(bufio.NewReader(upgraded), buffers.Writer), nil
}

type upgradedConn struct {
	net.Conn
	reader io.Reader
	gone   func()
}

func (c upgradedConn) Read(data []byte) (int, error) {
	n, err := c.reader.Read(data)
	if err != nil {
		c.gone()
	}
	return n, err
}
