package settletest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// latePeriod is how long a controller that is at rest has for expected writes that it has not yet made.
// On a busy machine, the event that causes them may take longer than a quiet period to arrive.
const latePeriod = 10 * time.Second

// repeatMark ends an expected write that may be made more than once.
const repeatMark = " ..."

// ExpectWrites waits until the controller is at rest, calls change, waits for rest again, and fails
// the test with a diff unless the controller has made exactly the wanted writes meanwhile, in any
// order. Use it to show that a change touches only what it should, or, with none wanted, nothing:
//
//	controller.ExpectWrites(func() { env.Edit(site, func() { site.Spec.Replicas = 3 }) },
//		"apply deployments blog",
//		"patch sites/status blog ...")
//	controller.ExpectWrites(controller.Restart)
//
// A write is "verb resource name", with the verbs and resources of [Request]. An object in another
// namespace is "namespace/name", and a name that the API server generates is its prefix and "*".
// A write that failed ends with its HTTP status, as in "apply services blog: 422". In want, "*" matches
// any part of a name, and " ..." at the end means once or more, which suits a status that follows a rollout.
//
// Events, leases, dry runs, token requests and access reviews are left out. So are writes that
// met a conflict (409), since those depend on timing. Afterwards [Controller.Requests] has all
// requests since change was called, in order.
//
// The controller is at rest when, for half a second, it has sent and received nothing, and no
// controller that is built with package settle has had a reconcile running or due.
func (c *Controller) ExpectWrites(change func(), want ...string) {
	e := c.env
	e.t.Helper()
	c.mu.Lock()
	running := c.queues != nil
	c.mu.Unlock()
	if running { // Otherwise change is expected to restart it.
		c.awaitRest()
	}
	c.traffic.mu.Lock()
	c.traffic.requests, c.traffic.writes = nil, nil
	c.traffic.mu.Unlock()

	change()
	c.awaitRest()
	deadline := time.Now().Add(min(latePeriod, e.patience))
	diff := compareWrites(want, c.writes())
	for diff.missing && !diff.unexpected && time.Now().Before(deadline) {
		c.awaitRest()
		diff = compareWrites(want, c.writes())
	}
	if diff.missing || diff.unexpected {
		e.t.Fatalf("the controller's writes are not the expected ones (- missing, + unexpected):\n%s", strings.Join(diff.lines, "\n"))
	}
}

// writes returns the writes that were recorded, in the form that ExpectWrites takes.
func (c *Controller) writes() (writes []string) {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	for _, w := range c.traffic.writes {
		if w.namespace != c.env.Namespace {
			w.Name = path.Join(w.namespace, w.Name)
		}
		switch {
		case w.Code == 0:
			writes = append(writes, w.String()+": no reply")
		case w.Code >= http.StatusMultipleChoices:
			writes = append(writes, fmt.Sprintf("%s: %d", w, w.Code))
		default:
			writes = append(writes, w.String())
		}
	}
	return writes
}

type writesDiff struct {
	// lines has the writes in the order in which they were made, and then the missing ones.
	lines               []string
	missing, unexpected bool
}

func compareWrites(want, got []string) (diff writesDiff) {
	matches := func(w, g int) bool {
		pattern := strings.TrimSuffix(want[w], repeatMark)
		matched, _ := path.Match(pattern, got[g]) // A malformed pattern matches nothing, and is shown as missing.
		// A wildcard at the end of a name must not hide that the write failed.
		return matched && strings.Contains(pattern, ": ") == strings.Contains(got[g], ": ")
	}
	// A wildcard may take a write that a later entry needs. It then moves to another write, if it can.
	takenBy := map[int]int{}
	var take func(w int, tried map[int]bool) bool
	take = func(w int, tried map[int]bool) bool {
		for g := range got {
			if tried[g] || !matches(w, g) {
				continue
			}
			tried[g] = true
			if other, taken := takenBy[g]; !taken || take(other, tried) {
				takenBy[g] = w
				return true
			}
		}
		return false
	}
	var missing []string
	for w := range want {
		if !take(w, map[int]bool{}) {
			missing, diff.missing = append(missing, "- "+want[w]), true
		}
	}
	for g := range got {
		_, expected := takenBy[g]
		for w := range want {
			expected = expected || strings.HasSuffix(want[w], repeatMark) && matches(w, g)
		}
		if expected {
			diff.lines = append(diff.lines, "  "+got[g])
		} else {
			diff.lines, diff.unexpected = append(diff.lines, "+ "+got[g]), true
		}
	}
	diff.lines = append(diff.lines, missing...)
	return diff
}

// write is a request that changes an object. Unlike other requests, it has a name for a create too.
type write struct {
	Request
	namespace string
}

// parseWrite reports false for a request that ExpectWrites leaves out.
func parseWrite(r *http.Request) (write, bool) {
	request, aboutObjects := parseRequest(r)
	if !aboutObjects || r.Method == http.MethodGet {
		return write{}, false
	}
	parsed := proxy.Parse(r)
	if request.Resource == "events" || request.Resource == "serviceaccounts/token" || isDryRun(r) ||
		slices.Contains([]string{"coordination.k8s.io", "authentication.k8s.io", "authorization.k8s.io"}, parsed.Resource.Group) {
		return write{}, false
	}
	if request.Verb == "create" && request.Name == "" {
		var created metav1.PartialObjectMetadata
		decodeBody(r, &created)
		request.Name = cmp.Or(created.Name, created.GenerateName+"*")
	}
	return write{request, parsed.Namespace}, true
}

func isDryRun(r *http.Request) bool {
	var options metav1.DeleteOptions
	if r.Method == http.MethodDelete { // Only a deletion has its options in the body.
		decodeBody(r, &options)
	}
	return r.URL.Query().Has("dryRun") || len(options.DryRun) > 0
}

// decodeBody reads a copy of the request's body, which is JSON or protobuf. Another body leaves into as it is.
func decodeBody(r *http.Request, into interface{ Unmarshal([]byte) error }) {
	if r.GetBody == nil {
		return
	}
	body, err := r.GetBody()
	if err != nil {
		return
	}
	defer body.Close()
	data, _ := io.ReadAll(body) // client-go holds the body in memory.
	var envelope runtime.Unknown
	if message, isProtobuf := bytes.CutPrefix(data, []byte("k8s\x00")); !isProtobuf {
		_ = json.Unmarshal(data, into)
	} else if envelope.Unmarshal(message) == nil {
		_ = into.Unmarshal(envelope.Raw)
	}
}
