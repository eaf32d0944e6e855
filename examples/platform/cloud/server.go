package cloud

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
)

// server keeps the buckets in memory. Any token opens an account of its own.
type server struct {
	mu       sync.Mutex
	accounts map[string][]Bucket
}

// NewServer returns the service. The query parameters id and name select the buckets that a request is about.
func NewServer() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/buckets", &server{accounts: map[string][]Bucket{}})
	return mux
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var sent Bucket
	if (r.Method == http.MethodPost || r.Method == http.MethodPut) && json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16)).Decode(&sent) != nil {
		http.Error(w, "the body is no bucket", http.StatusBadRequest)
		return
	}
	account, query := r.Header.Get("Authorization"), r.URL.Query()
	selected := func(b Bucket) bool {
		return (!query.Has("id") || b.ID == query.Get("id")) && (!query.Has("name") || b.Name == query.Get("name"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	buckets, reply := s.accounts[account], json.NewEncoder(w)
	// A reply fails only if the client has gone.
	switch i := slices.IndexFunc(buckets, selected); {
	case r.Method == http.MethodGet:
		_ = reply.Encode(slices.DeleteFunc(append([]Bucket{}, buckets...), func(b Bucket) bool { return !selected(b) }))
	case r.Method == http.MethodPost:
		sent.ID = rand.Text()
		s.accounts[account] = append(buckets, sent)
		_ = reply.Encode(sent)
	case r.Method == http.MethodPut && i >= 0:
		buckets[i].Versioned = sent.Versioned
		_ = reply.Encode(buckets[i])
	case r.Method == http.MethodDelete:
		s.accounts[account] = slices.DeleteFunc(buckets, selected)
		_ = reply.Encode(s.accounts[account])
	default:
		http.NotFound(w, r)
	}
}
