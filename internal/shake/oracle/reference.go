package oracle

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Reference is the runs without faults. What they agree on is expected of every run.
type Reference struct{ Runs []*Record }

const anyName = "*"

// Key returns the ID under which an object is compared. Objects with generated names share one key for each
// kind and namespace.
func (ref *Reference) Key(id scenario.ID) scenario.ID {
	if id != probeID && slices.ContainsFunc(ref.Runs, func(r *Record) bool { return !r.Tracked[id] }) {
		id.Name = anyName
	}
	return id
}

// AlwaysWrites reports whether every run makes such a write at least so many times in the phase.
func (ref *Reference) AlwaysWrites(phase int, like proxy.Request, times int) bool {
	return !slices.ContainsFunc(ref.Runs, func(r *Record) bool {
		n := 0
		for _, write := range r.Seen[phase].Writes {
			if write.Verb == like.Verb && write.Target() == like.Target() {
				n++
			}
		}
		return n < times
	})
}

// LongestPause returns the longest silence after which the work went on in a run without faults.
func (ref *Reference) LongestPause() (longest time.Duration) {
	for _, r := range ref.Runs {
		longest = max(longest, r.LongestPause)
	}
	return longest
}

// Leak returns what the deletion leaves behind in every run without faults.
func (ref *Reference) Leak() *Problem {
	last := ref.Runs[len(ref.Runs)-1]
	phase := slices.IndexFunc(last.Seen, func(o Observation) bool { return o.Phase.Deletes })
	if phase < 0 || slices.ContainsFunc(ref.Runs, func(r *Record) bool { return len(r.leftovers(phase)) == 0 }) {
		return nil
	}
	p := &Problem{Verdict: LeftBehind, Phase: phase, Trace: last.TraceUntil(phase)}
	for _, id := range last.leftovers(phase) {
		p.Differences = append(p.Differences, Difference{Kind: id.Kind, Object: id.String(), Want: "gone", Got: "still there"})
	}
	return p
}

// Unfinished reports whether the current phase of a run without faults looks as if the controller has more to
// do. A sign with which the first run ended too does not count.
func (ref *Reference) Unfinished(r *Record) bool {
	usual := make([]bool, len(r.signsOfWork(r.phase())))
	if len(ref.Runs) > 0 {
		// A step that the reference lacks is taken to be like its first.
		like := slices.IndexFunc(ref.Runs[0].Seen, func(o Observation) bool { return o.Phase == r.Seen[r.phase()].Phase })
		if like < 0 {
			like = min(1, r.phase())
		}
		usual = ref.Runs[0].signsOfWork(like)
	}
	for i, sign := range r.signsOfWork(r.phase()) {
		if sign && !usual[i] {
			return true
		}
	}
	return false
}

// Expects returns the objects with fixed names that the phase ends with in a run without faults.
func (ref *Reference) Expects(phase int) (ids []scenario.ID) {
	if len(ref.Runs) == 0 {
		return nil
	}
	for _, o := range ref.Runs[0].Seen[phase].State {
		if o.Raw != nil && ref.Key(o.ID) == o.ID {
			ids = append(ids, o.ID)
		}
	}
	return ids
}

// Rejected returns an error if the API server keeps rejecting a write of a run without faults as invalid. Faults
// would then be tried on a controller that is stuck anyway.
func (r *Record) Rejected() error {
	const often = 3
	for _, seen := range r.Seen {
		counts := map[proxy.Request]int{}
		like := func(write proxy.Request) proxy.Request {
			return proxy.Request{Verb: write.Verb, Resource: write.Resource, Subresource: write.Subresource, Namespace: write.Namespace, Name: write.Name}
		}
		for _, write := range seen.Writes {
			if write.Code == http.StatusBadRequest || write.Code == http.StatusUnprocessableEntity {
				counts[like(write)]++
			} else if write.Succeeded() {
				delete(counts, like(write))
				// A create that is rejected has no name in the trace.
				write.Name = ""
				delete(counts, like(write))
			}
		}
		for _, write := range slices.Backward(seen.Writes) {
			if n := counts[like(write)]; n >= often && !write.Succeeded() {
				return fmt.Errorf("the scenario is broken even without faults: in %s, the API server rejects a write %d times. Correct the step, or the controller\n  %s", seen.Phase.Title, n, write)
			}
		}
	}
	return nil
}
