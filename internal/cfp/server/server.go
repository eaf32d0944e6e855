// Package server is the call-for-papers service.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/store"
)

// DefaultListen is the address that the KubeCon tutorial's clients expect.
const DefaultListen = "127.0.0.1:50001"

const (
	maxBody         = 1 << 20
	maxInFlight     = 512
	requestTimeout  = 30 * time.Second
	shutdownTimeout = 20 * time.Second
)

// Options configure a server. Only Database is required.
type Options struct {
	// Listen is HOST:PORT, by default DefaultListen. Port 0 picks a free one.
	Listen string
	// Database is the path of a SQLite file, a postgres:// URL, or libpq's keywords.
	Database string
	// TokenFile holds the bearer token that requests to /api must carry.
	TokenFile string
	// AllowUnauthenticated permits listening beyond loopback with no token.
	AllowUnauthenticated bool
	// Log gets failures, and each request at debug level. By default nothing is logged.
	Log *slog.Logger
}

// Server is a running service.
type Server struct {
	// URL is where it listens, such as http://127.0.0.1:50001.
	URL string

	serving errgroup.Group
}

// Start opens the database and serves in the background until ctx ends.
// The server takes requests as soon as Start returns.
func Start(ctx context.Context, opts Options) (*Server, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	addr, err := listenAddress(opts)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, opts.Database)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	httpServer := &http.Server{
		Handler:           newHandler(db, opts),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      2 * requestTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(opts.Log.Handler(), slog.LevelWarn),
	}
	s := &Server{URL: "http://" + listener.Addr().String()}
	s.serving.Go(func() error { return errors.Join(serve(ctx, httpServer, listener), db.Close()) })
	return s, nil
}

// Wait returns once the server has stopped, its requests have finished and the database is closed.
func (s *Server) Wait() error { return s.serving.Wait() }

func listenAddress(opts Options) (*net.TCPAddr, error) {
	listen := cmp.Or(opts.Listen, DefaultListen)
	addr, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, fmt.Errorf("--listen must be HOST:PORT: %w", err)
	}
	if opts.TokenFile != "" {
		_, err := cfp.ReadToken(opts.TokenFile)
		return addr, err
	}
	if !addr.IP.IsLoopback() && !opts.AllowUnauthenticated {
		return nil, fmt.Errorf("--listen %s would show speakers' e-mail addresses to other machines: set --token-file, or --allow-unauthenticated", listen)
	}
	return addr, nil
}

func serve(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("waiting for requests to finish: %w", err), server.Close())
	}
	return nil
}
