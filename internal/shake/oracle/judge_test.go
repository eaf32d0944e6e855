package oracle

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// recordOf returns a run whose phases end with one Thing each.
func recordOf(t *testing.T, bodies ...string) *Record {
	t.Helper()
	r := NewRecord()
	for _, body := range bodies {
		state := stateOf(t, "Thing", "metadata: {name: thing}\nspec: "+body)
		r.Seen, r.Tracked[state[0].ID] = append(r.Seen, Observation{Phase: &scenario.Phase{}, State: state}), true
	}
	return r
}

func signature(p *Problem) string {
	if p == nil {
		return ""
	}
	return p.Signature()
}

func TestOnlyADifferenceWithAMeaningIsAProblem(t *testing.T) {
	t.Parallel()
	now := time.Now().Unix()
	for name, c := range map[string]struct {
		before, want, got string
		allow             Allowance
		differs           string
	}{
		"a list in another order":             {want: "{hosts: [a, b]}", got: "{hosts: [b, a]}"},
		"lists within a list":                 {want: "{rules: [{verbs: [a, d]}, {verbs: [b, c]}]}", got: "{rules: [{verbs: [c, b]}, {verbs: [d, a]}]}"},
		"a list with another item":            {want: "{hosts: [a, b]}", got: "{hosts: [c, a]}", differs: "hosts"},
		"arguments in another order":          {want: "{args: [a, b]}", got: "{args: [b, a]}", differs: "args"},
		"words in another order":              {want: "{peers: 'a,b'}", got: "{peers: 'b,a'}"},
		"other words":                         {want: "{peers: 'a,b'}", got: "{peers: 'b,c'}", differs: "peers"},
		"a time in a message":                 {want: "{note: 'at 2026-01-02 03:04:05.6 +0000 UTC m=+1.5'}", got: "{note: 'at 2026-01-02 03:04:07 +0000 UTC m=+2.5'}"},
		"a time in an HTTP header":            {want: "{note: 'Fri, 02 Jan 2026 03:04:05 GMT'}", got: "{note: 'Sat, 03 Jan 2026 00:00:00 GMT'}"},
		"seconds since 1970":                  {want: "{note: 'run-" + strconv.FormatInt(now, 10) + "'}", got: "{note: 'run-" + strconv.FormatInt(now+5, 10) + "'}"},
		"a size that looks like a time":       {want: "{bytes: 1073741824}", got: "{bytes: 1610612736}", differs: "bytes"},
		"another message beside a time":       {want: "{note: 'up at 03:04:05'}", got: "{note: 'down at 03:04:05'}", differs: "note"},
		"a pod's address in a message":        {want: "{note: 'dial 198.18.0.2:80'}", got: "{note: 'dial 198.18.1.22:80'}"},
		"an address that the user chose":      {want: "{peer: 10.0.0.1}", got: "{peer: 10.0.0.2}", differs: "peer"},
		"another hash":                        {before: "{hash: aaaa1111}", want: "{hash: bbbb2222}", got: "{hash: cccc3333}"},
		"a hash that was never updated":       {before: "{hash: aaaa1111}", want: "{hash: bbbb2222}", got: "{hash: aaaa1111}", differs: "hash"},
		"a counter after an extra change":     {want: "{revision: 2}", got: "{revision: 3}", allow: Allowance{Counters: true}},
		"a counter in a message":              {want: "{note: revision 1 is active}", got: "{note: revision 2 is active}", allow: Allowance{Counters: true}},
		"no restart for a step not seen":      {want: "{restarted: '2026-01-02T03:04:05Z'}", got: "{}", allow: Allowance{History: true}},
		"no restart for a step that was seen": {want: "{restarted: '2026-01-02T03:04:05Z'}", got: "{}", differs: "restarted"},
		"a counter after a crash":             {want: "{revision: 2}", got: "{revision: 3}", differs: "revision"},
	} {
		before := "{}"
		if c.before != "" {
			before = c.before
		}
		ref := &Reference{Runs: []*Record{recordOf(t, before, c.want), recordOf(t, before, c.want)}}
		want := ""
		if c.differs != "" {
			want = "differs thing spec." + c.differs
		}
		if permanent, current := ref.Judge(recordOf(t, before, c.got), c.allow); permanent != nil || signature(current) != want {
			t.Errorf("%s: got %v and %q, want %q", name, permanent, signature(current), want)
		}
	}
}

func TestARevisionMayBeMadeAgainUnderTheNextNumber(t *testing.T) {
	t.Parallel()
	run := func(kind string, names ...string) *Record {
		r := NewRecord()
		r.Seen = []Observation{{Phase: &scenario.Phase{}}}
		for _, name := range names {
			o := stateOf(t, kind, "metadata: {name: "+name+"}")[0]
			r.Seen[0].State, r.Tracked[o.ID] = append(r.Seen[0].State, o), true
		}
		return r
	}
	for _, c := range []struct {
		kind, names string
		passes      bool
	}{{"PlanRevision", "r2", true}, {"PlanRevision", "r1 r2", false}, {"PlanRevision", "", false}, {"Plan", "r2", false}} {
		ref := &Reference{Runs: []*Record{run(c.kind, "r1")}}
		if _, p := ref.Judge(run(c.kind, strings.Fields(c.names)...), Allowance{Counters: true}); (p == nil) != c.passes {
			t.Errorf("%+v: got %q", c, signature(p))
		}
	}
}

func TestAControllerReconcilesTheKindsWhoseStatusItWrites(t *testing.T) {
	t.Parallel()
	part, pod := scenario.ID{Kind: "part.example.com"}, scenario.ID{Kind: "pod"}
	r := &Record{Seen: []Observation{{
		Events: []Event{{ID: pod, Resource: "pods"}, {ID: part, Resource: "parts.example.com"}},
		Writes: []proxy.Request{
			{Resource: schema.GroupVersionResource{Resource: "pods"}},
			{Resource: schema.GroupVersionResource{Group: "example.com", Resource: "parts"}, Subresource: "status"},
		},
	}}}
	if !r.Reconciles(part) || r.Reconciles(pod) {
		t.Errorf("got %v for parts and %v for pods", r.Reconciles(part), r.Reconciles(pod))
	}
}

func TestAConditionThatIsFalseMayBeAbsent(t *testing.T) {
	t.Parallel()
	run := func(condition string) *Record { return recordOf(t, "{}\nstatus: {conditions: ["+condition+"]}") }
	for _, c := range []struct{ want, got, differs string }{
		{"{type: Progressing, status: 'False', reason: Done}", "", ""},
		{"", "{type: Degraded, status: 'False'}", ""},
		{"{type: Available, status: 'True'}", "", "Available"},
		{"{type: Ready, status: 'False'}", "", "Ready"},
		{"{type: Degraded, status: 'False'}", "{type: Degraded, status: 'True'}", "Degraded"},
		{"{type: Synced, status: 'False', reason: Paused}", "{type: Synced, status: 'False', reason: Failed}", "Synced"},
	} {
		want := ""
		if c.differs != "" {
			want = "differs thing status.conditions[" + c.differs + "]"
		}
		if _, p := (&Reference{Runs: []*Record{run(c.want)}}).Judge(run(c.got), Allowance{}); signature(p) != want {
			t.Errorf("%+v: got %q", c, signature(p))
		}
	}
}

func TestAGeneratedValueMustNotChangeWithinARun(t *testing.T) {
	t.Parallel()
	id := scenario.ID{Kind: "secret", Namespace: "default", Name: "login"}
	run := func(values string) *Record {
		r := NewRecord()
		r.Created[id], r.Seen = 1, []Observation{{Phase: &scenario.Phase{}}}
		for _, value := range strings.Fields(values) {
			if seen := &r.Seen[r.phase()]; value == "deletion" {
				r.Seen = append(r.Seen, Observation{Phase: &scenario.Phase{Deletes: true}})
			} else {
				seen.Events = append(seen.Events, Event{ID: id, Digests: map[string]string{"password": value}})
			}
		}
		return r
	}
	for _, c := range []struct{ first, second, faulty, want string }{
		{"a", "b b", "c c", ""},
		{"a", "b b", "c d", "differs secret data.password"},
		{"a", "b", "c deletion d", ""},
		{"a b", "c d", "e f g", ""}, // It changes without a fault too.
		{"a", "a", "b a", ""},       // It is not generated, and ends as it should.
	} {
		ref := &Reference{Runs: []*Record{run(c.first), run(c.second)}}
		if got := signature(ref.regenerated(run(c.faulty))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestADeletionIsExcusedOnlyByTheFault(t *testing.T) {
	t.Parallel()
	// Each object is named for its kind. Children come before their owners, as their events may.
	owners := [][2]string{{"service", "pod"}, {"pod", "statefulset.apps"}, {"persistentvolumeclaim", "statefulset.apps"}, {"statefulset.apps", ""}, {"secret", ""}}
	run := func(deleted string) *Record {
		r, seen := NewRecord(), Observation{Phase: &scenario.Phase{}}
		for _, pair := range owners {
			event := Event{ID: scenario.ID{Kind: pair[0], Name: "web"}, UID: types.UID(pair[0]), Owner: types.UID(pair[1])}
			r.Tracked[event.ID], seen.State, seen.Events = true, append(seen.State, Object{ID: event.ID}), append(seen.Events, event)
			if event.Deleted = true; pair[0] == deleted {
				seen.Events = append(seen.Events, event)
			}
		}
		r.Seen = []Observation{seen}
		return r
	}
	for _, c := range []struct {
		byFault  types.UID
		restarts bool
		deleted  string
		problem  bool
	}{
		{deleted: "service", problem: true},
		{deleted: "statefulset.apps", problem: true},
		{byFault: "statefulset.apps", deleted: "service"},
		{byFault: "statefulset.apps", deleted: "secret", problem: true},
		{restarts: true, deleted: "statefulset.apps"},
		{restarts: true, deleted: "service"},
		{restarts: true, deleted: "persistentvolumeclaim", problem: true},
	} {
		faulty := run(c.deleted)
		if c.byFault != "" {
			faulty.DeletedByFault[c.byFault] = true
		}
		if p := (&Reference{Runs: []*Record{run("")}}).history(faulty, Allowance{Restarts: c.restarts}); (p != nil) != c.problem {
			t.Errorf("%+v: got %q", c, signature(p))
		}
	}
}

func TestAWriteThatIsAlwaysRejectedBreaksTheScenario(t *testing.T) {
	t.Parallel()
	const invalid, bad, conflict, ok = http.StatusUnprocessableEntity, http.StatusBadRequest, http.StatusConflict, http.StatusOK
	for _, c := range []struct {
		codes  []int
		broken bool
	}{
		{[]int{invalid, invalid, invalid}, true},
		{[]int{ok, bad, bad, bad}, true},
		{[]int{invalid, invalid, invalid, ok}, false},
		{[]int{ok, invalid}, false},
		{[]int{conflict, conflict, conflict}, false},
	} {
		seen := Observation{Phase: &scenario.Phase{}}
		for _, code := range c.codes {
			seen.Writes = append(seen.Writes, proxy.Request{Verb: "update", Name: "web", Code: code})
		}
		if err := (&Record{Seen: []Observation{seen}}).Rejected(); (err != nil) != c.broken {
			t.Errorf("%v: got %v", c.codes, err)
		}
	}
}

func TestAPatternIgnoresAFieldAndAllBelowIt(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]int{
		"thing": 0, "* spec": 0, "Thing spec.port": 2, "thing:spec.ports": 1, "thing spec.ports.name": 2, "thing spec.*.name": 2, "thin spec": 3,
	} {
		ignored, err := ParseIgnored([]string{pattern})
		if err != nil {
			t.Fatal(err)
		}
		left := 0
		for _, o := range ignored.Filter(recordOf(t, "{port: 1, ports: [{name: a, number: 2}]}").Seen[0].State) {
			left += len(o.fields)
		}
		if left != want {
			t.Errorf("%q leaves %d fields, want %d", pattern, left, want)
		}
	}
}

func TestAStatusIsAwaitedOnlyOnce(t *testing.T) {
	t.Parallel()
	r := recordOf(t, "{}", "{}")
	r.Seen[1].Writes = []proxy.Request{{Verb: "create"}}
	if (&Reference{}).Unfinished(r) || !(&Reference{}).Unfinished(recordOf(t, "{}")) {
		t.Error("an object without a status must delay the first phase, and no other")
	}
}

func TestAStepThatEndsInADeleteIsUnfinishedUnlessItAlwaysDoes(t *testing.T) {
	t.Parallel()
	run := func(verbs ...string) *Record {
		seen := Observation{Phase: &scenario.Phase{}}
		for _, verb := range verbs {
			seen.Writes = append(seen.Writes, proxy.Request{Verb: verb})
		}
		return &Record{Seen: []Observation{seen}}
	}
	first := &Reference{}
	if !first.Unfinished(run("update", "delete")) || first.Unfinished(run("delete", "create")) {
		t.Error("the first run does not wait for a deleted child to be replaced")
	}
	if (&Reference{Runs: []*Record{run("delete")}}).Unfinished(run("delete")) {
		t.Error("a later run waits again")
	}
}
