package shake

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

type verdict string

const (
	differs      verdict = "differs"
	missing      verdict = "missing"
	duplicate    verdict = "duplicate"
	leftBehind   verdict = "left-behind"
	deleted      verdict = "deleted"
	neverSettles verdict = "never-settles"
	crashed      verdict = "crashed"
)

func (v verdict) meaning() string {
	return map[verdict]string{
		differs:      "it settles in another state than without the fault",
		missing:      "an object is missing",
		duplicate:    "there are more objects than without the fault",
		leftBehind:   "something is left behind",
		deleted:      "an object is deleted that is kept without the fault",
		neverSettles: "the writes do not end",
		crashed:      "the controller exits by itself",
	}[v]
}

// problem is what a controller did wrong in one run.
type problem struct {
	verdict     verdict
	differences []Difference // the first is the one that the verdict is about
	log         string
	phase       int
	trace       []proxy.Request
}

func (p *problem) Error() string { return p.signature() }

var indexes = regexp.MustCompile(`\[\d+\]`)

// signature is the same for problems that look alike, whatever the fault, the step and the names.
func (p *problem) signature() string {
	first := p.differences[0]
	field := indexes.ReplaceAllString(first.Field, "")
	if parts := strings.Split(field, "."); first.kind == probeID.kind {
		field = ""
	} else if len(parts) > 2 && parts[1] != "labels" && parts[1] != "annotations" {
		field = parts[0] + "." + parts[1]
	}
	return strings.Join(strings.Fields(string(p.verdict)+" "+first.kind+" "+field), " ")
}

// reference is the runs without faults. What they agree on is expected of every run.
type reference struct{ runs []*run }

func (ref *reference) add(r *run) { ref.runs = append(ref.runs, r) }

const anyName = "*"

// key is what an object is compared under. Those with names that vary form one group for each kind and namespace.
func (ref *reference) key(id objectID) objectID {
	if id != probeID && slices.ContainsFunc(ref.runs, func(r *run) bool { return !r.ours[id] }) {
		id.name = anyName
	}
	return id
}

func (ref *reference) alwaysWrites(phase int, like proxy.Request, times int) bool {
	return !slices.ContainsFunc(ref.runs, func(r *run) bool {
		n := 0
		for _, write := range r.seen[phase].writes {
			if write.Verb == like.Verb && write.Target() == like.Target() {
				n++
			}
		}
		return n < times
	})
}

// leak returns what the deletion leaves behind in every run without faults.
func (ref *reference) leak() *problem {
	last := ref.runs[len(ref.runs)-1]
	phase := slices.IndexFunc(last.phases, func(p *phase) bool { return p.deletes })
	if phase < 0 || slices.ContainsFunc(ref.runs, func(r *run) bool { return len(r.leftovers(phase)) == 0 }) {
		return nil
	}
	p := &problem{verdict: leftBehind, phase: phase, trace: last.proxy.Trace()[:last.seen[phase+1].trace]}
	for _, id := range last.leftovers(phase) {
		p.differences = append(p.differences, Difference{kind: id.kind, Object: id.String(), Want: "gone", Got: "still there"})
	}
	return p
}

// judge compares the present phase of a run with the reference. What is lasting has happened;
// what is passing the controller may still mend.
func (ref *reference) judge(r *run) (lasting, passing *problem) {
	var wants []state
	for _, other := range ref.runs {
		wants = append(wants, other.seen[r.phase].state)
	}
	if r.abandoned() {
		// The controller may rightly never have made what outlasts the deletion, so only more is wrong.
		return nil, surplus(ref.key, wants, r.seen[r.phase].state)
	}
	return ref.history(r), compare(ref.key, wants, r.seen[r.phase].state, r.phases[r.phase].deletes)
}

// history finds what the settled state no longer shows: a deletion that was made good, or an overshoot.
func (ref *reference) history(r *run) *problem {
	deletions, peaks := ref.tally(r, r.phase)
	mostDeletions, highestPeaks, kept := map[objectID]int{}, map[objectID]int{}, map[objectID]bool{}
	for _, other := range ref.runs {
		deletions, peaks := ref.tally(other, r.phase)
		for key, peak := range peaks {
			mostDeletions[key], highestPeaks[key] = max(mostDeletions[key], deletions[key]), max(highestPeaks[key], peak)
		}
		for _, o := range other.seen[r.phase].state {
			kept[ref.key(o.id)] = true
		}
	}
	for _, key := range sortedKeys(peaks) {
		d := Difference{kind: key.kind, Object: key.String()}
		switch {
		case !kept[key]:
		case key.name == anyName && r.fault.Class == rewind:
			// With no memory and an old view, no controller can count right. It must only recover.
		case peaks[key] > highestPeaks[key]:
			d.Want, d.Got = fmt.Sprint("at most ", highestPeaks[key], " at once"), fmt.Sprint(peaks[key], " at once")
			return &problem{verdict: duplicate, differences: []Difference{d}}
		case deletions[key] > mostDeletions[key]:
			d.Want, d.Got = fmt.Sprint(mostDeletions[key], " deleted"), fmt.Sprint(deletions[key], " deleted")
			return &problem{verdict: deleted, differences: []Difference{d}}
		}
	}
	return nil
}

// tally counts, for each key, the deletions in a phase and the most objects that lived at once.
func (ref *reference) tally(r *run, phase int) (deletions, peaks map[objectID]int) {
	deletions, peaks = map[objectID]int{}, map[objectID]int{}
	alive, counts := map[types.UID]bool{}, map[objectID]int{}
	for n, seen := range r.seen[:phase+1] {
		if n == phase {
			maps.Copy(peaks, counts)
		}
		for _, c := range seen.changes {
			if !r.ours[c.id] || alive[c.uid] != c.gone {
				continue
			}
			key := ref.key(c.id)
			if alive[c.uid] = !c.gone; c.gone {
				counts[key]--
			} else {
				counts[key]++
			}
			if n == phase {
				peaks[key] = max(peaks[key], counts[key])
				if c.gone && !r.excused[c.uid] && !r.excused[c.owner] {
					deletions[key]++
				}
			}
		}
	}
	return deletions, peaks
}

func sortedKeys[V any](m map[objectID]V) []objectID {
	return slices.SortedFunc(maps.Keys(m), func(a, b objectID) int { return cmp.Compare(a.String(), b.String()) })
}

// group is the objects under one key.
type group []object

func grouped(key func(objectID) objectID, s state) map[objectID]group {
	groups := map[objectID]group{}
	for _, o := range s {
		groups[key(o.id)] = append(groups[key(o.id)], o)
	}
	return groups
}

// value returns what the objects hold at a path, in no order of theirs.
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
		names = append(names, o.id.name)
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
func compare(key func(objectID) objectID, wanted []state, got state, afterDeletion bool) *problem {
	gots, keys := grouped(key, got), grouped(key, slices.Concat(append(wanted, got)...))
	var wants []map[objectID]group
	for _, s := range wanted {
		wants = append(wants, grouped(key, s))
	}
	found := map[verdict][]Difference{}
	for _, k := range sortedKeys(keys) {
		var alike []group
		for _, want := range wants {
			if len(want[k]) == len(gots[k]) {
				alike = append(alike, want[k])
			}
		}
		if len(alike) == 0 {
			v := missing
			if more := len(gots[k]) > len(wants[0][k]); more && (afterDeletion || len(wants[0][k]) == 0 && k.name != anyName) {
				v = leftBehind
			} else if more {
				v = duplicate
			}
			found[v] = append(found[v], Difference{kind: k.kind, Object: k.String(), Want: fmt.Sprint(len(wants[0][k])), Got: gots[k].String()})
		} else if len(alike) == len(wants) {
			found[differs] = append(found[differs], compareFields(k, alike, gots[k])...)
		}
	}
	// What is wrong in a status mostly follows from something else, so it comes last.
	inStatus := func(d Difference) int { return strings.Count(d.Field[:min(len(d.Field), 7)], "status.") }
	slices.SortStableFunc(found[differs], func(a, b Difference) int { return inStatus(a) - inStatus(b) })
	p := &problem{}
	for _, v := range []verdict{leftBehind, duplicate, missing, differs} {
		if len(found[v]) > 0 {
			p.verdict, p.differences = cmp.Or(p.verdict, v), append(p.differences, found[v]...)
		}
	}
	if p.verdict == "" {
		return nil
	}
	return p
}

func compareFields(key objectID, wants []group, got group) (differences []Difference) {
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
				kind: key.kind, Object: key.String(), Field: path, Want: cmp.Or(values[0], "nothing"), Got: cmp.Or(value, "nothing"),
			})
		}
	}
	return differences
}

// surplus is like compare after a deletion, but minds only objects and records that no wanted state has.
func surplus(key func(objectID) objectID, wanted []state, got state) *problem {
	p := compare(key, wanted, got, true)
	if p == nil || p.verdict == leftBehind {
		return p
	}
	known := map[string]bool{}
	for _, s := range wanted {
		for path, value := range s.probe() {
			known[indexes.ReplaceAllString(path, "")+value] = true
		}
	}
	p.differences = slices.DeleteFunc(p.differences, func(d Difference) bool {
		value, there := got.probe()[d.Field]
		return d.kind != probeID.kind || !there || known[indexes.ReplaceAllString(d.Field, "")+value]
	})
	if p.verdict = leftBehind; len(p.differences) == 0 {
		return nil
	}
	return p
}
