package talks_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/settletest"
)

func TestObjectsSayThatTheCFPFailsAndRecover(t *testing.T) {
	t.Parallel()
	reply := func(status int, body string, header ...string) cfptest.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			for pair := range slices.Chunk(header, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for name, tc := range map[string]struct {
		fault        cfptest.Fault
		reason, text string
	}{
		"down":    {func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }, "Error", "cannot reach the CFP"},
		"slow":    {func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }, "Error", "no reply in time"},
		"429":     {reply(429, "", "Retry-After", "1"), "Throttled", "429 Too Many Requests"},
		"500":     {reply(500, "oops"), "Error", "500 Internal Server Error"},
		"garbage": {reply(200, "\x00<html>"), "Error", "something other than that record"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cfptest.Server)
			r.service.Rate, r.service.Timeout, r.options.MinBackoff, r.options.MaxBackoff = 20, time.Second, time.Millisecond, time.Millisecond
			started := time.Now()
			r.start()
			edited, deleted, created := newSpeaker("edited", "one"), newSpeaker("deleted", "bio"), newSpeaker("created", "bio")
			r.createReady(edited, deleted)

			r.proxy.Inject(tc.fault)
			r.Edit(edited, func() { edited.Spec.Bio = new("two") })
			r.Delete(deleted)
			r.Create(created)
			for _, obj := range []client.Object{edited, deleted, created} {
				r.awaitTrue(obj, "FetchFailed", tc.reason, tc.text)
				r.awaitTrue(obj, "Reconciling", tc.reason, tc.text)
			}

			r.proxy.Inject(nil)
			r.WaitReady(edited)
			r.WaitReady(created)
			r.WaitGone(deleted)
			r.expect(r.bio("edited"), "two")
			r.expect(r.bio("deleted"), absent)
			// net/http sends a GET again if an idle connection turns out to be dead.
			if calls, allowed := r.proxy.Count(), 10+r.service.Rate*(1+time.Since(started).Seconds()); float64(calls) > allowed {
				t.Errorf("%d calls, and the rate allows %.0f", calls, allowed)
			}
		})
	}
}

// crash is a process that dies just after one of its writes has landed, before it sees the reply.
// Since reads change nothing, trying each write in turn covers every moment.
type crash struct {
	mu   sync.Mutex
	left int
	dead atomic.Bool
}

func (c *crash) survives(r *http.Request, send func()) bool {
	if r.Method == http.MethodGet || strings.Contains(r.URL.Path, "/events") {
		send()
		return !c.dead.Load()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.dead.Load() {
		send()
		c.left--
		c.dead.Store(c.left == 0)
	}
	return !c.dead.Load()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// runUntilCrash runs the controllers up to their nth write, and reports whether there were that many.
func (r *rig) runUntilCrash(n int, done func() bool) bool {
	c := &crash{left: n}
	r.proxy.Inject(func(w http.ResponseWriter, req *http.Request, service http.Handler) {
		reply := httptest.NewRecorder()
		if !c.survives(req, func() {
			if req.Method == http.MethodPost {
				r.posts.Add(1)
			}
			service.ServeHTTP(reply, req)
		}) {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
	controller := r.start(settletest.WithTransport(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(req *http.Request) (resp *http.Response, err error) {
			if c.survives(req, func() { resp, err = next.RoundTrip(req) }) {
				return resp, err
			}
			if resp != nil {
				resp.Body.Close()
			}
			return nil, errors.New("the process is dead")
		})
	}))
	r.Eventually(func() error {
		if !c.dead.Load() && !done() {
			return errors.New("neither dead nor done")
		}
		return nil
	})
	controller.Stop()
	r.proxy.Inject(nil)
	return c.dead.Load()
}

func TestACrashAtAnyPointLeavesNoDuplicateLeakOrFinalizer(t *testing.T) {
	for _, step := range []string{"create", "create, deleted while down", "update", "delete"} {
		t.Run(step, func(t *testing.T) {
			onBothServers(t, func(t *testing.T, r *rig) {
				crashes := 0
				for crashed := true; crashed; crashes++ {
					name := fmt.Sprint("n", crashes)
					speaker, proposal := newSpeaker(name, "one"), newProposal(name, "one", name)
					want := "one"
					r.posts.Store(0)
					deleteBoth := func() { want = absent; r.Delete(speaker); r.Delete(proposal) }
					done := func() bool {
						speakerErr := r.Client.Get(t.Context(), client.ObjectKeyFromObject(speaker), speaker)
						proposalErr := r.Client.Get(t.Context(), client.ObjectKeyFromObject(proposal), proposal)
						if want == absent {
							return speakerErr != nil && proposalErr != nil
						}
						return speaker.Status.ObservedGeneration == speaker.Generation &&
							proposal.Status.ObservedGeneration == proposal.Generation && proposal.Status.Submission != ""
					}

					r.Create(speaker, proposal)
					switch step {
					case "update":
						r.runUntilCrash(-1, done)
						want = "two"
						r.Edit(speaker, func() { speaker.Spec.Bio = new("two") })
						r.Edit(proposal, func() { proposal.Spec.Title = "two" })
					case "delete":
						r.runUntilCrash(-1, done)
						deleteBoth()
					}
					crashed = r.runUntilCrash(crashes+1, done)
					if step == "create, deleted while down" {
						deleteBoth()
					}
					r.runUntilCrash(-1, done)

					r.expect(r.bio(name), want)
					r.expect(r.title(name), want)
					if n := r.posts.Load(); n > 2 {
						t.Errorf("a crash after write %d led to %d POSTs", crashes+1, n)
					}
				}
				if crashes < 5 {
					t.Errorf("only %d crashes, and each object takes two writes or more", crashes-1)
				}
			})
		})
	}
}
