package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/store"
)

// newHandler puts the API behind its guards. Health, metrics and the OpenAPI document hold no records and need no token.
func newHandler(db *store.Store, opts Options) http.Handler {
	routes := http.NewServeMux()
	registerAPI(routes, db, opts.Log)

	// A web page must not be able to post to a server on the visitor's loopback.
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(problem(http.StatusForbidden, "cross-origin requests from a browser are refused"))
	api := authenticate(opts.TokenFile, opts.Log, limit(maxInFlight, sameOrigin.Handler(route(routes, opts.Log))))

	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	durations := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "cfp_request_duration_seconds",
		Help: "Time to answer a request to the API.",
	}, []string{"method", "code"})

	mux := http.NewServeMux()
	mux.Handle("/", problem(http.StatusNotFound, "no such route: see /openapi.json"))
	mux.Handle("/api/", promhttp.InstrumentHandlerDuration(durations, api))
	mux.Handle("GET /openapi.json", routes)
	mux.Handle("GET /openapi.yaml", routes)
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		if err := db.Ping(ctx); err != nil {
			opts.Log.Error("The database does not answer", "error", err)
			problem(http.StatusServiceUnavailable, "the database does not answer")(w, r)
		}
	})
	return mux
}

// route takes an ID's slash in either spelling, and answers with a problem where the mux would send plain text.
func route(routes *http.ServeMux, log *slog.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		log.Debug("Request", "method", r.Method, "path", r.URL.Path)
		allow := ""
		for _, path := range []string{cfp.SpeakersPath, cfp.ProposalsPath} {
			if r.URL.Path == path {
				allow = "GET, POST"
			} else if id, ok := strings.CutPrefix(r.URL.Path, path+"/"); ok && cfp.ValidID(id) {
				r.URL.Path, r.URL.RawPath = path+"/"+cfp.Key(id), ""
				allow = "GET, PUT, DELETE"
			}
		}
		switch _, pattern := routes.Handler(r); {
		case pattern != "":
			routes.ServeHTTP(w, r)
		case allow != "":
			w.Header().Set("Allow", allow)
			problem(http.StatusMethodNotAllowed, "use one of "+allow)(w, r)
		default:
			problem(http.StatusNotFound, "no such route: see /openapi.json")(w, r)
		}
	}
}

func authenticate(tokenFile string, log *slog.Logger, next http.Handler) http.Handler {
	if tokenFile == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, err := cfp.ReadToken(tokenFile)
		if err != nil {
			log.Error("Cannot authenticate requests", "error", err)
			problem(http.StatusServiceUnavailable, "the server cannot read its token")(w, r)
			return
		}
		scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		// Comparing digests hides the token's length too.
		got, want := sha256.Sum256([]byte(sent)), sha256.Sum256([]byte(token))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			problem(http.StatusUnauthorized, "send the header Authorization: Bearer TOKEN")(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// limit bounds how many requests run at once, and for how long.
func limit(inFlight int, next http.Handler) http.HandlerFunc {
	slots := make(chan struct{}, inFlight)
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		default:
			w.Header().Set("Retry-After", "1")
			problem(http.StatusTooManyRequests, "too many requests are running at once")(w, r)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	}
}

// problem answers in the format of RFC 9457, as huma does for the API's own errors.
func problem(status int, detail string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(huma.NewError(status, detail)) // It fails only if the client has left.
	}
}
