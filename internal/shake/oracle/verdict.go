// Package oracle decides whether a controller behaved correctly. It keeps a record of each run, learns from
// the runs without faults what to expect, and compares a run under a fault with them. It sends no requests, so
// a verdict depends only on the records.
package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Verdict is the class of a problem, and the first word of its signature.
type Verdict string

const (
	Differs      Verdict = "differs"
	Missing      Verdict = "missing"
	Duplicate    Verdict = "duplicate"
	LeftBehind   Verdict = "left-behind"
	Deleted      Verdict = "deleted"
	NeverSettles Verdict = "never-settles"
	Crashed      Verdict = "crashed"
)

// Meaning explains the verdict. It is empty for a word that is not a verdict.
func (v Verdict) Meaning() string {
	return map[Verdict]string{
		Differs:      "it settles in another state than without the fault",
		Missing:      "an object is missing",
		Duplicate:    "there are more objects than without the fault",
		LeftBehind:   "something is left behind",
		Deleted:      "an object is deleted that is kept without the fault",
		NeverSettles: "the writes do not end",
		Crashed:      "the controller exits by itself",
	}[v]
}

// Problem is what a controller did wrong in one run.
type Problem struct {
	Verdict     Verdict
	Differences []Difference // The verdict is about the first.
	Log         string
	Phase       int
	// Trace is that of the run, and ReferenceTrace that of a run without faults up to the end of the same phase.
	Trace, ReferenceTrace []proxy.Request
	// LogNearFault is what the controller printed just before and after the fault.
	LogNearFault string
}

func (p *Problem) Error() string { return p.Signature() }

var indexes = regexp.MustCompile(`\[\d+\]`)

// Signature is the same for problems that look alike, whatever the fault, the step and the names.
func (p *Problem) Signature() string {
	first := p.Differences[0]
	field := indexes.ReplaceAllString(first.Field, "")
	if parts := strings.Split(field, "."); first.Kind == probeID.Kind {
		field = ""
	} else if len(parts) > 2 && parts[1] != "labels" && parts[1] != "annotations" {
		field = parts[0] + "." + parts[1]
	}
	return strings.Join(strings.Fields(string(p.Verdict)+" "+first.Kind+" "+field), " ")
}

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

// Leak returns what the deletion leaves behind in every run without faults.
func (ref *Reference) Leak() *Problem {
	last := ref.Runs[len(ref.Runs)-1]
	phase := slices.IndexFunc(last.Seen, func(o Observation) bool { return o.Phase.Deletes })
	if phase < 0 || slices.ContainsFunc(ref.Runs, func(r *Record) bool { return len(r.leftovers(phase)) == 0 }) {
		return nil
	}
	p := &Problem{Verdict: LeftBehind, Phase: phase, Trace: last.trace[:last.Seen[phase+1].FirstWrite]}
	for _, id := range last.leftovers(phase) {
		p.Differences = append(p.Differences, Difference{Kind: id.Kind, Object: id.String(), Want: "gone", Got: "still there"})
	}
	return p
}

// Unfinished reports whether the current phase of a run without faults looks as if the controller has more to
// do. A sign with which the first run ended too does not count.
func (ref *Reference) Unfinished(r *Record) bool {
	for i, sign := range r.signsOfWork(r.phase()) {
		if sign && (len(ref.Runs) == 0 || !ref.Runs[0].signsOfWork(r.phase())[i]) {
			return true
		}
	}
	return false
}

// Allowance is what even a correct controller may do under a fault.
type Allowance struct {
	// Missing allows that objects were never created, since the controller was down until the deletion.
	Missing bool
	// Miscount allows too many objects with generated names for a time. A controller that restarts onto a
	// stale cache cannot know what it has created already, so it only has to recover.
	Miscount bool
}

// Judge compares the current phase of a run with the reference. A permanent problem is an event that has
// happened. A current one is a state that the controller may still repair.
func (ref *Reference) Judge(r *Record, allow Allowance) (permanent, current *Problem) {
	var wants []State
	for _, other := range ref.Runs {
		wants = append(wants, other.Seen[r.phase()].State)
	}
	if allow.Missing {
		// The controller may never have created what outlasts the deletion, so only extra objects are a problem.
		return nil, surplus(ref.Key, wants, r.Seen[r.phase()].State)
	}
	return ref.history(r, allow), compare(ref.Key, wants, r.Seen[r.phase()].State, r.Seen[r.phase()].Phase.Deletes)
}

// history finds what the settled state no longer shows: an object that was deleted and created again, or too
// many objects at one time.
func (ref *Reference) history(r *Record, allow Allowance) *Problem {
	deletions, peaks := ref.tally(r, r.phase())
	mostDeletions, highestPeaks, kept := map[scenario.ID]int{}, map[scenario.ID]int{}, map[scenario.ID]bool{}
	for _, other := range ref.Runs {
		deletions, peaks := ref.tally(other, r.phase())
		for key, peak := range peaks {
			mostDeletions[key], highestPeaks[key] = max(mostDeletions[key], deletions[key]), max(highestPeaks[key], peak)
		}
		for _, o := range other.Seen[r.phase()].State {
			kept[ref.Key(o.ID)] = true
		}
	}
	for _, key := range sortedKeys(peaks) {
		d := Difference{Kind: key.Kind, Object: key.String()}
		switch {
		case !kept[key]:
		case key.Name == anyName && allow.Miscount:
		case peaks[key] > highestPeaks[key]:
			d.Want, d.Got = fmt.Sprint("at most ", highestPeaks[key], " at once"), fmt.Sprint(peaks[key], " at once")
			return &Problem{Verdict: Duplicate, Differences: []Difference{d}}
		case deletions[key] > mostDeletions[key]:
			d.Want, d.Got = fmt.Sprint(mostDeletions[key], " deleted"), fmt.Sprint(deletions[key], " deleted")
			return &Problem{Verdict: Deleted, Differences: []Difference{d}}
		}
	}
	return nil
}

// tally counts, for each key, the deletions in a phase and the most objects that lived at once.
func (ref *Reference) tally(r *Record, phase int) (deletions, peaks map[scenario.ID]int) {
	deletions, peaks = map[scenario.ID]int{}, map[scenario.ID]int{}
	alive, counts := map[types.UID]bool{}, map[scenario.ID]int{}
	for n, seen := range r.Seen[:phase+1] {
		if n == phase {
			maps.Copy(peaks, counts)
		}
		for _, c := range seen.Events {
			if !r.Tracked[c.ID] || alive[c.UID] != c.Deleted {
				continue
			}
			key := ref.Key(c.ID)
			if alive[c.UID] = !c.Deleted; c.Deleted {
				counts[key]--
			} else {
				counts[key]++
			}
			if n == phase {
				peaks[key] = max(peaks[key], counts[key])
				if c.Deleted && !r.DeletedByFault[c.UID] && !r.DeletedByFault[c.Owner] {
					deletions[key]++
				}
			}
		}
	}
	return deletions, peaks
}

func sortedKeys[V any](m map[scenario.ID]V) []scenario.ID {
	return slices.SortedFunc(maps.Keys(m), func(a, b scenario.ID) int { return cmp.Compare(a.String(), b.String()) })
}

// group is the objects under one key.
type group []Object

func grouped(key func(scenario.ID) scenario.ID, s State) map[scenario.ID]group {
	groups := map[scenario.ID]group{}
	for _, o := range s {
		groups[key(o.ID)] = append(groups[key(o.ID)], o)
	}
	return groups
}

// value returns what the objects hold at a path, sorted so that their order does not matter.
func (g group) value(path string) string {
	var values []string
	for _, o := range g {
		if value, ok := o.fields[path]; ok {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return strings.Join(values, ", ")
}

func (g group) String() string {
	var names []string
	for _, o := range g {
		names = append(names, o.ID.Name)
		if o.fields["metadata.deletionTimestamp"] != "" {
			names[len(names)-1] += ", held by finalizer " + o.fields["metadata.finalizers[0]"]
		}
	}
	if len(g) == 0 {
		return "none"
	}
	return fmt.Sprintf("%d (%s)", len(g), strings.Join(names, ", "))
}

// compare returns how got departs from all that the wanted states agree on, or nil.
// Where they differ among themselves, any value will do.
func compare(key func(scenario.ID) scenario.ID, wanted []State, got State, afterDeletion bool) *Problem {
	gots, keys := grouped(key, got), grouped(key, slices.Concat(append(wanted, got)...))
	var wants []map[scenario.ID]group
	for _, s := range wanted {
		wants = append(wants, grouped(key, s))
	}
	found := map[Verdict][]Difference{}
	for _, k := range sortedKeys(keys) {
		var alike []group
		for _, want := range wants {
			if len(want[k]) == len(gots[k]) {
				alike = append(alike, want[k])
			}
		}
		if len(alike) == 0 {
			v := Missing
			if more := len(gots[k]) > len(wants[0][k]); more && (afterDeletion || len(wants[0][k]) == 0 && k.Name != anyName) {
				v = LeftBehind
			} else if more {
				v = Duplicate
			}
			found[v] = append(found[v], Difference{Kind: k.Kind, Object: k.String(), Want: fmt.Sprint(len(wants[0][k])), Got: gots[k].String()})
		} else if len(alike) == len(wants) {
			found[Differs] = append(found[Differs], compareFields(k, alike, gots[k])...)
		}
	}
	// What is wrong in a status mostly follows from something else, so it comes last.
	inStatus := func(d Difference) int { return strings.Count(d.Field[:min(len(d.Field), 7)], "status.") }
	slices.SortStableFunc(found[Differs], func(a, b Difference) int { return inStatus(a) - inStatus(b) })
	p := &Problem{}
	for _, v := range []Verdict{LeftBehind, Duplicate, Missing, Differs} {
		if len(found[v]) > 0 {
			p.Verdict, p.Differences = cmp.Or(p.Verdict, v), append(p.Differences, found[v]...)
		}
	}
	if p.Verdict == "" {
		return nil
	}
	return p
}

func compareFields(key scenario.ID, wants []group, got group) (differences []Difference) {
	paths := fields{}
	for _, o := range slices.Concat(wants[0], got) {
		maps.Copy(paths, o.fields)
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		var values []string
		for _, want := range wants {
			values = append(values, want.value(path))
		}
		value, varies := got.value(path), slices.Min(values) != slices.Max(values)
		if !slices.Contains(values, value) && (!varies || value == "") {
			differences = append(differences, Difference{
				Kind: key.Kind, Object: key.String(), Field: path, Want: cmp.Or(values[0], "nothing"), Got: cmp.Or(value, "nothing"),
			})
		}
	}
	return differences
}

// surplus is like compare after a deletion, but reports only objects and records that no wanted state has.
func surplus(key func(scenario.ID) scenario.ID, wanted []State, got State) *Problem {
	p := compare(key, wanted, got, true)
	if p == nil || p.Verdict == LeftBehind {
		return p
	}
	known := map[string]bool{}
	for _, s := range wanted {
		for path, value := range s.probe() {
			known[indexes.ReplaceAllString(path, "")+value] = true
		}
	}
	p.Differences = slices.DeleteFunc(p.Differences, func(d Difference) bool {
		value, there := got.probe()[d.Field]
		return d.Kind != probeID.Kind || !there || known[indexes.ReplaceAllString(d.Field, "")+value]
	})
	if p.Verdict = LeftBehind; len(p.Differences) == 0 {
		return nil
	}
	return p
}

// Difference is one way in which a run departs from the reference.
type Difference struct {
	Object string `json:"object"`
	Field  string `json:"field,omitempty"`
	Want   string `json:"want,omitempty"`
	Got    string `json:"got"`

	// Kind goes into the signature.
	Kind string `json:"-"`
}
