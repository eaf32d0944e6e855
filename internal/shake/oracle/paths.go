package oracle

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Fresh is the runs that create some objects at once, and then perhaps delete them. A run that comes to the same
// objects through edits should end in the same state.
type Fresh struct{ Runs []*Record }

// The phases of a fresh run after its start.
const (
	created = 1
	deleted = 2
)

// Made returns what the creation has led to.
func (f *Fresh) Made() Observation { return f.Runs[0].Seen[created] }

// variable is one field of the objects under one key.
type variable struct {
	key  scenario.ID
	path string
}

// variables returns the fields that differ among the runs, such as passwords.
func (ref *Reference) variables() map[variable]bool {
	found := map[variable]bool{}
	for phase, seen := range ref.Runs[0].Seen {
		first := grouped(ref.Key, seen.State)
		for _, other := range ref.Runs[1:] {
			for key, objects := range grouped(ref.Key, other.Seen[phase].State) {
				for _, d := range compareFields(key, []group{first[key]}, objects) {
					found[variable{key, d.Field}] = true
				}
			}
		}
	}
	return found
}

// keyBeside is [Reference.Key] for other specs. There, an object that the reference lacks has a generated name only
// if others of its kind have one, or if the fresh runs disagree about it.
func (ref *Reference) keyBeside(fresh *Fresh) func(scenario.ID) scenario.ID {
	generated := map[string]bool{}
	for id := range ref.Runs[0].Tracked {
		generated[id.Kind] = generated[id.Kind] || ref.Key(id) != id
	}
	return func(id scenario.ID) scenario.ID {
		if generated[id.Kind] {
			return ref.Key(id)
		} else if len(fresh.Runs) > 1 {
			return (&Reference{Runs: fresh.Runs}).Key(id)
		}
		return id
	}
}

// withoutHistory leaves out the objects that are meant to outlast the spec that caused them. Among them are those that
// outlast even the deletion in the reference, which reports them by itself.
func (ref *Reference) withoutHistory(s State) State {
	var kept []scenario.ID
	if phase := slices.IndexFunc(ref.Runs[0].Seen, func(o Observation) bool { return o.Phase.Deletes }); phase >= 0 {
		kept = ref.Runs[0].leftovers(phase)
	}
	return slices.DeleteFunc(slices.Clone(s), func(o Object) bool {
		kind, _, _ := strings.Cut(o.ID.Kind, ".")
		return slices.Contains(historyKinds, o.ID.Kind) || strings.HasSuffix(kind, "revision") || slices.Contains(kept, o.ID)
	})
}

// Departure returns how the current phase of a run differs from the fresh runs of the same objects, or nil.
func (ref *Reference) Departure(r *Record, fresh *Fresh) *Problem {
	seen, key, phase := r.Seen[r.phase()], ref.keyBeside(fresh), created
	if seen.Phase.Deletes {
		phase = deleted
	}
	var wants []State
	for _, other := range fresh.Runs {
		wants = append(wants, ref.withoutHistory(other.Seen[phase].State))
	}
	got := ref.withoutHistory(seen.State)
	var p *Problem
	if seen.Phase.Deletes {
		p = surplus(key, wants, got)
	} else {
		variables, wanted, present := ref.variables(), grouped(key, wants[0]), grouped(key, got)
		otherSpec, oldPods := false, slices.ContainsFunc(wants[0], keepsOldPods)
		p = compare(key, wants, got, false, func(key scenario.ID, d Difference) bool {
			otherSpec = otherSpec || seen.inStep(key) && strings.HasPrefix(d.Field, "spec.")
			return oldPods && strings.HasPrefix(d.Field, "status.") || variables[variable{key, d.Field}] || sameWords(d) || falseOrAbsent(d, wanted[key], present[key]) || otherCount(d) ||
				otherHash(d) || neverHappened(d) || neverHappened(Difference{Want: d.Got, Got: d.Want})
		})
		if otherSpec {
			return nil // A webhook has filled in a default at the creation, so the children may rightly differ.
		}
	}
	if p != nil {
		p.Verdict, p.ReferenceTrace = PathDependent, fresh.Runs[0].TraceUntil(phase)
	}
	return p
}

// keepsOldPods reports a workload that is told not to replace all of its pods. What its parent says of them rightly depends on the earlier specs.
func keepsOldPods(o Object) bool {
	partition := o.fields["spec.updateStrategy.rollingUpdate.partition"]
	return o.foreignStatus && (o.fields["spec.updateStrategy.type"] == `"OnDelete"` || o.fields["spec.paused"] == "true" || partition != "" && partition != "0")
}

// Effect returns the kinds of the objects in which the fresh runs of two specs differ, apart from those of the step.
func (ref *Reference) Effect(before, after *Fresh) (kinds []string) {
	children := func(f *Fresh) State {
		return slices.DeleteFunc(slices.Clone(f.Made().State), func(o Object) bool { return f.Made().inStep(o.ID) })
	}
	variables := ref.variables()
	if p := compare(ref.keyBeside(before), []State{children(before)}, children(after), false, func(key scenario.ID, d Difference) bool {
		return variables[variable{key, d.Field}]
	}); p != nil {
		for _, d := range p.Differences {
			kinds = append(kinds, d.Kind)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

// Shows reports whether a text is in an object that the step lacks. It may be in any Secret, whose values are hidden.
func (f *Fresh) Shows(text string) bool {
	return slices.ContainsFunc(f.Made().State, func(o Object) bool {
		for path, value := range o.fields {
			if !f.Made().inStep(o.ID) && (strings.Contains(path+value+o.ID.Name, text) || strings.HasPrefix(value, secretMark)) {
				return true
			}
		}
		return false
	})
}

const claimKind = "persistentvolumeclaim"

// stored returns the claims and Secrets that the run has made, and that are there at the end of a phase.
func (r *Record) stored(phase int) map[scenario.ID]types.UID {
	alive := map[scenario.ID]types.UID{}
	for _, seen := range r.Seen[:phase+1] {
		for _, event := range seen.Events {
			if event.Deleted {
				delete(alive, event.ID)
			} else if event.ID.Kind == claimKind || event.ID.Kind == "secret" {
				alive[event.ID] = event.UID
			}
		}
	}
	return alive
}

// HasClaims reports whether the objects lead to a PersistentVolumeClaim.
func (f *Fresh) HasClaims() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.Runs[0].stored(created))), func(id scenario.ID) bool { return id.Kind == claimKind })
}

// certificateFiles matches the values that are rightly made again when the names in them change.
var certificateFiles = regexp.MustCompile(`\.(crt|key|pem)$`)

// LostData finds a claim or a generated value that the current phase has lost, although no spec since it was made has
// done without it. After a deletion, it finds one that the fresh runs leave. There is one Fresh for each step so far.
func (ref *Reference) LostData(r *Record, fresh []*Fresh) *Problem {
	now, last := r.phase(), fresh[len(fresh)-1]
	present := r.stored(now)
	lost := func(id scenario.ID, field, want, got string) *Problem {
		return &Problem{Verdict: DataLoss, Differences: []Difference{{Kind: id.Kind, Object: id.String(), Field: field, Want: want, Got: got}}}
	}
	if r.Seen[now].Phase.Deletes {
		for _, id := range sortedKeys(r.stored(now - 1)) {
			if present[id] == "" && !slices.ContainsFunc(last.Runs, func(other *Record) bool { return other.stored(deleted)[id] == "" }) {
				return lost(id, "", "it kept, as when the object is created with this spec", "deleted")
			}
		}
		return nil
	}
	for then := 1; then < now; then++ {
		// A spec that does not work is no wish to give up data.
		wanted := func(id scenario.ID) bool {
			return !slices.ContainsFunc(fresh[then:], func(f *Fresh) bool { return f.Runs[0].stored(created)[id] == "" && ref.FreshTrouble(f) == Trouble{} })
		}
		had := r.stored(then)
		for _, id := range sortedKeys(had) {
			if id.Kind == claimKind && present[id] != had[id] && wanted(id) {
				return lost(id, "", "it kept", "deleted while its parent lives")
			}
		}
		// A value may hold settings beside a password, so only its return to the same spec shows that the password is another.
		if fresh[then-1].Runs[0] != last.Runs[0] {
			continue
		}
		old, values := grouped(ref.Key, r.Seen[then].State), grouped(ref.Key, r.Seen[now].State)
		for _, v := range slices.SortedFunc(maps.Keys(ref.variables()), func(a, b variable) int { return strings.Compare(a.key.String()+a.path, b.key.String()+b.path) }) {
			was, is := old[v.key].value(v.path), values[v.key].value(v.path)
			if strings.HasPrefix(was, secretMark) && is != "" && is != was && v.key.Name != anyName && !certificateFiles.MatchString(v.path) && wanted(v.key) {
				return lost(v.key, v.path, "the value that was generated first", "another value")
			}
		}
	}
	return nil
}
