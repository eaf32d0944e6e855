package cfp_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
)

func TestClientSeesBothServersAlike(t *testing.T) {
	for name, start := range map[string]func(testing.TB) string{"ours": cfptest.Server, "tutorial": cfptest.Tutorial} {
		t.Run(name, func(t *testing.T) {
			ctx, c := t.Context(), cfptest.Client(t, start(t))
			speaker := cfp.Speaker{ID: "default/a b?", Name: "Example Speaker", Email: "a+b_c@example.com"}
			talk := cfp.Proposal{ID: "talk", Type: "talk", SpeakerID: "default-a b?", Submission: cfp.Submission{Status: cfp.Draft}}
			expect := func(what string, err, want error) {
				t.Helper()
				if !errors.Is(err, want) {
					t.Errorf("%s: got %v, want %v", what, err, want)
				}
			}

			if got, err := c.Speakers.Get(ctx, speaker.ID); got != nil || err != nil {
				t.Errorf("missing speaker: got %v, %v", got, err)
			}
			if got, err := c.Proposals.Get(ctx, talk.ID); got != nil || err != nil {
				t.Errorf("missing proposal: got %v, %v", got, err)
			}
			expect("delete missing", c.Proposals.Delete(ctx, talk.ID), nil)
			_, err := c.Speakers.Update(ctx, speaker)
			expect("update missing speaker", err, cfp.ErrNotFound)
			_, err = c.Proposals.Create(ctx, talk)
			expect("proposal before its speaker", err, cfp.ErrConflict)
			_, err = c.Speakers.Create(ctx, cfp.Speaker{ID: "x", Name: "No Email"})
			expect("no e-mail", err, cfp.ErrInvalid)
			_, err = c.Speakers.Create(ctx, speaker)
			expect("create", err, nil)
			_, err = c.Speakers.Create(ctx, speaker)
			expect("create again", err, cfp.ErrConflict)
			_, err = c.Proposals.Update(ctx, talk)
			expect("update missing proposal", err, cfp.ErrNotFound)
			if got, err := c.Speakers.Get(ctx, speaker.ID); err != nil || got == nil || !got.Same(speaker) || got.Timestamp.IsZero() {
				t.Errorf("stored speaker: got %v, %v", got, err)
			}

			hasProposals := func(id string, want bool) {
				t.Helper()
				if got, err := c.ProposalsOf(ctx, id); (len(got) > 0) != want || err != nil {
					t.Errorf("ProposalsOf(%q) = %v, %v", id, got, err)
				}
			}
			hasProposals(speaker.ID, false)
			_, err = c.Proposals.Create(ctx, talk)
			expect("create proposal", err, nil)
			hasProposals(speaker.ID, true)
			hasProposals("other", false)
			expect("delete proposal", c.Proposals.Delete(ctx, talk.ID), nil)
			hasProposals(speaker.ID, false)
		})
	}
}

// IDs travel in paths and queries, where most punctuation means something.
func TestAnyRecordComesBackAsSentOrIsRefusedAsInvalid(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	ctx, c := t.Context(), cfptest.Client(t, cfptest.Server(t))
	rapid.Check(t, func(t *rapid.T) {
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		id := rapid.StringOfN(rapid.RuneFrom([]rune("./%2F?#&=+ -;\\é\n")), 0, 6, -1).Draw(t, "id")
		sent := cfp.Speaker{ID: id, Name: "Example Speaker", Bio: rapid.String().Draw(t, "bio"), Email: "speaker@example.com"}
		_, err := c.Speakers.Create(ctx, sent)
		if sent.Validate() != nil && errors.Is(err, cfp.ErrInvalid) {
			return
		}
		check(err)
		_, err = c.Speakers.Update(ctx, sent)
		check(err)
		_, err = c.Proposals.Create(ctx, cfp.Proposal{ID: id, Type: "talk", SpeakerID: id, Submission: cfp.Submission{Status: cfp.Draft}})
		check(err)
		got, err := c.Speakers.Get(ctx, id)
		check(err)
		used, err := c.ProposalsOf(ctx, id)
		if check(err); got == nil || got.ID != id || got.Bio != sent.Bio || len(used) != 1 {
			t.Fatalf("got %+v; has proposals: %v", got, used)
		}
		check(c.Proposals.Delete(ctx, id))
		check(c.Speakers.Delete(ctx, id))
		if got, err = c.Speakers.Get(ctx, id); got != nil || err != nil {
			t.Fatalf("after the delete: %v, %v", got, err)
		}
	})
}

func TestClientTakesNoOddReplyForAnAnswer(t *testing.T) {
	tokenFile := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(tokenFile, []byte("s3cret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for name, tc := range map[string]struct {
		status              int
		header, value, body string
		want                string
		waitAtLeast         time.Duration
	}{
		"not JSON":          {status: 200, body: "\x00\xff", want: "something other than that record"},
		"null":              {status: 200, body: "null", want: "something other than that record"},
		"another record":    {status: 200, body: `{"ID":"b"}`, want: "something other than that record"},
		"too long":          {status: 200, body: `{"ID":"a","Bio":"` + strings.Repeat("x", 2<<20) + `"}`, want: "something other than that record"},
		"a gateway's 404":   {status: 404, header: "Content-Type", value: "text/html", body: "<h1>Not Found</h1>", want: "404 Not Found"},
		"redirect":          {status: 302, header: "Location", value: "/login", want: "302 Found"},
		"request ID":        {status: 500, body: "request 8f3a failed", want: "500 Internal Server Error"},
		"escape and token":  {status: 400, body: "bad\x1b[2J s3cret", want: "bad [2J [token]"},
		"wait some seconds": {status: 429, header: "Retry-After", value: "7", want: "429 Too Many Requests", waitAtLeast: 7 * time.Second},
		"wait until a date": {status: 503, header: "Retry-After", value: inAnHour, want: "503 Service Unavailable", waitAtLeast: 30 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if tc.header != "" {
					w.Header().Set(tc.header, tc.value)
				}
				w.WriteHeader(tc.status)
				fmt.Fprint(w, tc.body)
			}))
			defer server.Close()
			c, err := cfp.NewClient(server.URL, tokenFile)
			if err != nil {
				t.Fatal(err)
			}
			_, err = c.Speakers.Get(t.Context(), "a")
			if err == nil || !strings.HasSuffix(err.Error(), tc.want) {
				t.Fatalf("got %v, want an error that ends in %q", err, tc.want)
			}
			var asked interface{ RetryAfter() time.Duration }
			if tc.waitAtLeast > 0 && (!errors.As(err, &asked) || asked.RetryAfter() < tc.waitAtLeast) {
				t.Errorf("%#v does not ask for a wait of %s", err, tc.waitAtLeast)
			}
		})
	}
}

func TestOnlyTheCFPCanSayThatARecordIsGone(t *testing.T) {
	server := cfptest.Server(t)
	if _, err := cfptest.Client(t, server).Speakers.Create(t.Context(), cfp.Speaker{ID: "a", Name: "Example Speaker", Email: "a@example.com"}); err != nil {
		t.Fatal(err)
	}
	// gateway answers 404 itself for the paths that begin with prefix.
	gateway := func(prefix, body string) string {
		proxy := cfptest.NewProxy(t, server)
		proxy.Inject(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
			if strings.HasPrefix(r.URL.Path, prefix) {
				http.Error(w, body, http.StatusNotFound)
			} else {
				service.ServeHTTP(w, r)
			}
		})
		return proxy.URL
	}
	for name, url := range map[string]string{
		"a wrong path":         server + "/v1",
		"no route":             gateway("/", "404 page not found"),
		"an empty reply":       gateway("/", ""),
		"another API":          gateway("/", `{"detail": "the page was not found"}`),
		"no route for records": gateway(cfp.SpeakersPath+"/", "default backend - 404"),
	} {
		c := cfptest.Client(t, url)
		_, getErr := c.Speakers.Get(t.Context(), "a")
		for _, err := range []error{getErr, c.Speakers.Delete(t.Context(), "a")} {
			if err == nil || errors.Is(err, cfp.ErrNotFound) || !strings.Contains(err.Error(), "check the CFP's URL") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	// A gateway may replace the text of the CFP's own 404.
	if got, err := cfptest.Client(t, gateway(cfp.SpeakersPath+"/", "nothing here")).Speakers.Get(t.Context(), "b"); got != nil || err != nil {
		t.Errorf("a record that the collection lacks: got %v, %v", got, err)
	}
}

func TestClientSaysWhyThereWasNoReply(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := cfptest.Client(t, server.URL).Speakers.Get(ctx, "a")
	if want := "cannot reach the CFP at " + server.URL + ": no reply in time"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestNewClientRefusesABadURLWithoutRepeatingIt(t *testing.T) {
	for _, url := range []string{"", "localhost:50001", "ftp://localhost", "http://me:s3cret@localhost", "http://localhost?token=s3cret"} {
		if _, err := cfp.NewClient(url, ""); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v", url, err)
		}
	}
}
