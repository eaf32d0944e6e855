package operator

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// health answers the probes. It stands apart from the manager, so that an operator
// which is still waiting for the API server counts as alive.
type health struct {
	cache    cache.Cache
	kinds    []client.Object
	onSynced func()
	// serving, if set, reports whether the webhooks can answer.
	serving func() error

	ready atomic.Bool
}

func (h *health) serve(addr string) (stop func(), err error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !h.ready.Load() {
			http.Error(w, "the caches or the webhooks are not ready: see the log", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // If it stops early, the probes say so.
	return func() { _ = server.Close() }, nil
}

// NeedLeaderElection is false: a standby is ready too, and serves webhooks.
func (*health) NeedLeaderElection() bool { return false }

// Start waits for the caches and the webhooks. The controllers log what holds a cache up.
func (h *health) Start(ctx context.Context) error {
	if wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		return h.serving == nil || h.serving() == nil, nil
	}) != nil {
		return nil
	}
	for _, kind := range h.kinds {
		if wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
			_, err := h.cache.GetInformer(ctx, kind.DeepCopyObject().(client.Object))
			return err == nil, nil
		}) != nil {
			return nil
		}
	}
	if !h.cache.WaitForCacheSync(ctx) {
		return nil
	}
	h.ready.Store(true)
	log.FromContext(ctx).Info("Ready")
	if h.onSynced != nil {
		h.onSynced()
	}
	return nil
}

// awaitAPIServer returns when the API server answers or ctx ends. A leader exits when an outage
// costs it the lease; if its next start failed too, the kubelet's back-off would outlast the outage.
func awaitAPIServer(ctx context.Context, restConfig *rest.Config) error {
	restConfig = rest.CopyConfig(restConfig)
	restConfig.Timeout = 5 * time.Second
	c, err := discovery.NewDiscoveryClientForConfig(restConfig)
	if err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	for told := false; ; told = true {
		err := c.RESTClient().Get().AbsPath("/api").Do(ctx).Error()
		if err == nil || ctx.Err() != nil {
			return nil
		}
		if apierrors.IsUnauthorized(err) {
			return fmt.Errorf("the API server at %s refuses the operator's credentials: %w", restConfig.Host, err)
		}
		if !told {
			log.FromContext(ctx).Info("Waiting for the API server", "host", restConfig.Host, "cause", err.Error())
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}
