package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/settle-k8s/settle/internal/cfp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(ctx context.Context, t *testing.T, opts Options) *Server {
	t.Helper()
	opts.Listen, opts.Database = "127.0.0.1:0", filepath.Join(t.TempDir(), "cfp.db")
	s, err := Start(ctx, opts)
	must(t, err)
	t.Cleanup(func() { must(t, s.Wait()) })
	return s
}

// call sends a request such as "GET /api/speakers", with headers given as name and value.
func call(t *testing.T, s *Server, request, body string, headers ...string) (*http.Response, string) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	must(t, err)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	must(t, err)
	return resp, string(reply)
}

func speaker(id string) string {
	return fmt.Sprintf(`{"id":%q,"NAME":"Example Speaker","email":"speaker@example.com"}`, id)
}

func proposal(title, status string) string {
	return fmt.Sprintf(`{"id":"default/talk","title":%q,"abstract":"A","type":"keynote","speakerID":"default-one","submission":{"status":%q}}`, title, status)
}

func TestWireFormat(t *testing.T) {
	s := start(t.Context(), t, Options{})
	for i, step := range []struct {
		request, body string
		status        int
		want          string
	}{
		{"GET /api/speakers", "", 200, "[]"},
		{"GET /api/speakers/default-one", "", 404, "was not found"},
		{"PUT /api/speakers/default-one", speaker("default/one"), 404, "was not found"},
		{"DELETE /api/speakers/default-one", "", 404, "was not found"},
		{"POST /api/proposals", proposal("T", "draft"), 400, "create the speaker first"},
		{"POST /api/speakers", speaker("default/one"), 200, `{"ID":"default/one","Name":"Example Speaker","Bio":"","Email":"speaker@example.com","Timestamp":"2`},
		{"POST /api/speakers", speaker("default-one"), 409, "already exists"},
		{"GET /api/speakers/default-one", "", 200, `"ID":"default/one"`},
		{"GET /api/speakers/default/one", "", 200, `"ID":"default/one"`},
		{"GET /api/speakers/default%2Fone", "", 200, `"ID":"default/one"`},
		{"PUT /api/speakers/default-one", speaker("other"), 400, "make them agree"},
		{"PUT /api/proposals/default-talk", proposal("T", "draft"), 404, "was not found"},
		{"POST /api/proposals", proposal("", "draft"), 200, `"Type":"keynote","SpeakerID":"default-one","Final":false,"Submission":{"LastUpdate":"2`},
		{"GET /api/proposals?speaker=default/one", "", 200, `[{"ID":"default/talk"`},
		{"GET /api/proposals?speaker=other", "", 200, "[]"},
		{"DELETE /api/speakers/default-one", "", 409, "default/talk"},
		{"PUT /api/proposals/default-talk", proposal("", "final"), 400, "Title is required"},
		{"PUT /api/proposals/default-talk", proposal("T", "final"), 200, `"Status":"final"`},
		{"PUT /api/proposals/default-talk", proposal("T", "final"), 200, `"Status":"final"`},
		{"PUT /api/proposals/default-talk", proposal("U", "final"), 409, "is final"},
		{"DELETE /api/proposals/default-talk", "", 409, "force=true"},
		{"GET /api/proposals", "", 200, `[{"ID":"default/talk","Title":"T"`},
		{"DELETE /api/proposals/default-talk?force=true", "", 200, ""},
		{"DELETE /api/speakers/default-one", "", 200, ""},

		{"POST /api/speakers", "", 400, "body is required"},
		{"POST /api/speakers", "{}", 400, "ID is required; Name is required; Email is required"},
		{"POST /api/speakers", `{"id":`, 400, "one JSON object"},
		{"POST /api/speakers", speaker("a") + speaker("b"), 400, "one JSON object"},
		{"POST /api/speakers", strings.Repeat("[", 100_000), 400, "one JSON object"},
		{"POST /api/speakers", `{"emial":"x"}`, 400, "emial"},
		{"POST /api/speakers", `{"name":1}`, 400, "Name must be a string"},
		{"POST /api/speakers", `{"bio":"\u0000"}`, 400, "Bio must be UTF-8 with no NUL"},
		{"POST /api/speakers", speaker("a/b/c"), 400, "at most one slash"},
		{"POST /api/speakers", speaker(".."), 400, "no path can name"},
		{"POST /api/speakers", speaker(strings.Repeat("x", 401)), 400, "shorten it to 400"},
		{"POST /api/speakers", speaker(strings.Repeat("x", maxBody)), 413, "too large"},
		{"GET /api/speakers/%00", "", 404, "was not found"},
		{"GET /api/speakers?limit=1001", "", 422, "query.limit"},
		{"PATCH /api/speakers/a", "", 405, "GET, PUT, DELETE"},
		{"GET /api/rooms", "", 404, "no such route"},

		{"GET /healthz", "", 200, ""},
		{"GET /readyz", "", 200, ""},
		{"GET /metrics", "", 200, `cfp_request_duration_seconds_count{code="409",method="delete"} 2`},
		{"GET /openapi.json", "", 200, `"requestBody":{"content":{"application/json":{"schema":{"$ref":"#/components/schemas/Proposal"}`},
	} {
		var headers []string
		if i%2 == 0 {
			headers = []string{"Content-Type", "application/x-www-form-urlencoded"} // curl's default
		}
		resp, reply := call(t, s, step.request, step.body, headers...)
		if resp.StatusCode != step.status || !strings.Contains(reply, step.want) {
			t.Errorf("step %d, %s: got %d %.300s, want %d with %s", i, step.request, resp.StatusCode, reply, step.status, step.want)
		}
		if kind := resp.Header.Get("Content-Type"); step.status != 200 && kind != "application/problem+json" {
			t.Errorf("step %d, %s: the error is %s", i, step.request, kind)
		}
	}
}

func TestListsHoldEveryRecordOnceWithAndWithoutPaging(t *testing.T) {
	s := start(t.Context(), t, Options{})
	var want []string
	for i := range batch + 2 {
		want = append(want, fmt.Sprintf("a&b/%04d", i))
		call(t, s, "POST /api/speakers", speaker(want[i]))
	}
	for first, wantPages := range map[string]int{"/api/speakers": 1, "/api/speakers?limit=200": 3, "/api/speakers?limit=251": 2} {
		var got []string
		pages := 0
		for next := first; next != "" && pages < 10; pages++ {
			resp, reply := call(t, s, "GET "+next, "")
			var page []cfp.Speaker
			must(t, json.Unmarshal([]byte(reply), &page))
			for _, speaker := range page {
				got = append(got, speaker.ID)
			}
			next, _, _ = strings.Cut(strings.TrimPrefix(resp.Header.Get("Link"), "<"), ">")
		}
		if diff := cmp.Diff(want, got); diff != "" || pages != wantPages {
			t.Errorf("%s: %d pages, want %d\n%s", first, pages, wantPages, diff)
		}
	}
}

func TestTokenGuardsTheRecordsAndCanBeRotated(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(file, []byte("first\n"), 0o600))
	s := start(t.Context(), t, Options{TokenFile: file})
	expect := func(request, authorization string, want int) {
		t.Helper()
		if resp, _ := call(t, s, request, "", "Authorization", authorization); resp.StatusCode != want {
			t.Errorf("%s with %q: got %d, want %d", request, authorization, resp.StatusCode, want)
		}
	}
	expect("GET /api/speakers", "", 401)
	expect("GET /api/speakers", "Basic first", 401)
	expect("GET /api/speakers", "Bearer first", 200)
	expect("GET /readyz", "", 200)
	must(t, os.WriteFile(file, []byte("second"), 0o600))
	expect("GET /api/speakers", "Bearer first", 401)
	expect("GET /api/speakers", "Bearer second", 200)
	must(t, os.WriteFile(file, nil, 0o600))
	expect("GET /api/speakers", "Bearer ", 503)
}

func TestListeningBeyondLoopbackTakesATokenOrAFlag(t *testing.T) {
	for _, listen := range []string{":50001", "0.0.0.0:50001", "[::]:50001"} {
		if _, err := listenAddress(Options{Listen: listen}); err == nil || !strings.Contains(err.Error(), "--allow-unauthenticated") {
			t.Errorf("%s: got %v", listen, err)
		}
		_, err := listenAddress(Options{Listen: listen, AllowUnauthenticated: true})
		must(t, err)
	}
}

func TestAWebPageCannotWrite(t *testing.T) {
	resp, _ := call(t, start(t.Context(), t, Options{}), "POST /api/speakers", speaker("a"), "Sec-Fetch-Site", "cross-site")
	if resp.StatusCode != http.StatusForbidden {
		t.Errorf("got %d", resp.StatusCode)
	}
}

func TestRequestsPastTheLimitAreToldToWait(t *testing.T) {
	var limited http.Handler
	second := httptest.NewRecorder()
	limited = limit(1, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { limited.ServeHTTP(second, r) }))
	limited.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	if second.Code != http.StatusTooManyRequests || second.Header().Get("Retry-After") != "1" {
		t.Errorf("got %d %v", second.Code, second.Header())
	}
}

func TestShutdownFinishesARunningRequest(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	addr := strings.TrimPrefix(start(ctx, t, Options{}).URL, "http://")
	conn, err := net.Dial("tcp", addr)
	must(t, err)
	defer conn.Close()
	replies := bufio.NewReader(conn)
	expect := func(want int) {
		t.Helper()
		resp, err := http.ReadResponse(replies, nil)
		must(t, err)
		if resp.StatusCode != want {
			t.Fatalf("got %d, want %d", resp.StatusCode, want)
		}
	}
	fmt.Fprintf(conn, "POST /api/speakers HTTP/1.1\r\nHost: cfp\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(speaker("a")))
	expect(http.StatusContinue)

	stop()
	for range time.Tick(5 * time.Millisecond) {
		probe, err := net.Dial("tcp", addr)
		if err != nil {
			break // The shutdown has begun.
		}
		probe.Close()
	}
	fmt.Fprint(conn, speaker("a"))
	expect(http.StatusOK)
}
