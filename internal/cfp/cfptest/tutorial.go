package cfptest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/settle-k8s/settle/internal/cfp"
)

// Tutorial starts a double of the KubeCon tutorial's server and returns its URL. It has that server's
// irregular replies: 400 for most refusals, plain text, two types of talk, and no foreign keys.
func Tutorial(t testing.TB) string {
	speakers := &shelf[cfp.Speaker]{noun: "speaker", missingOnGet: 400, missingOnPut: 404}
	speakers.accept = func(s *cfp.Speaker) (id, refusal string) {
		if s.ID == "" || s.Name == "" || s.Email == "" {
			refusal = "a speaker needs ID, Name and Email"
		}
		s.Timestamp = time.Now()
		return s.ID, refusal
	}
	proposals := &shelf[cfp.Proposal]{noun: "proposal", missingOnGet: 404, missingOnPut: 400}
	proposals.accept = func(p *cfp.Proposal) (id, refusal string) {
		if _, ok := speakers.records[cfp.Key(p.SpeakerID)]; !ok {
			refusal = fmt.Sprintf("failed to get speaker: could not find speaker with ID '%s'", p.SpeakerID)
		}
		if p.Type != "talk" && p.Type != "lightning" {
			refusal = "unknown type " + p.Type
		}
		p.Submission.LastUpdate = time.Now()
		return p.ID, refusal
	}

	var mu sync.Mutex
	mux := http.NewServeMux()
	for path, serve := range map[string]func(*http.Request) (int, string){cfp.SpeakersPath: speakers.serve, cfp.ProposalsPath: proposals.serve} {
		handler := func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			status, body := serve(r)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
		mux.HandleFunc(path, handler)
		mux.HandleFunc(path+"/{id}", handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

type shelf[R any] struct {
	noun                       string
	missingOnGet, missingOnPut int
	accept                     func(*R) (id, refusal string)
	records                    map[string]R
}

func (s *shelf[R]) serve(r *http.Request) (status int, body string) {
	id := r.PathValue("id")
	record, found := s.records[id]
	switch {
	case r.Method == http.MethodPost, r.Method == http.MethodPut:
		return s.write(r)
	case id == "" && s.records == nil:
		return 500, "no data folder"
	case id == "":
		return encode(slices.Collect(maps.Values(s.records)))
	case r.Method == http.MethodGet && found:
		return encode(record)
	case r.Method == http.MethodGet:
		return s.missingOnGet, fmt.Sprintf("could not find %s with ID '%s'", s.noun, id)
	case !found:
		return 404, fmt.Sprintf("%s with ID '%s' was not found", s.noun, id)
	}
	delete(s.records, id)
	return 200, ""
}

func (s *shelf[R]) write(r *http.Request) (status int, body string) {
	var record R
	if err := json.NewDecoder(r.Body).Decode(&record); err != nil {
		return 400, err.Error()
	}
	id, refusal := s.accept(&record)
	switch _, found := s.records[cfp.Key(id)]; {
	case refusal != "":
		return 400, refusal
	case r.Method == http.MethodPost && found:
		return 400, fmt.Sprintf("%s with ID '%s' already exists", s.noun, id)
	case r.Method == http.MethodPut && !found:
		return s.missingOnPut, fmt.Sprintf("%s with ID '%s' was not found", s.noun, id)
	}
	if s.records == nil {
		s.records = map[string]R{}
	}
	s.records[cfp.Key(id)] = record
	return encode(record)
}

func encode(v any) (status int, body string) {
	data, err := json.Marshal(v)
	if err != nil {
		return 500, err.Error()
	}
	return 200, string(data)
}
