package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// history finds what the settled state no longer shows: an object that was deleted and created again, or too
// many objects at one time.
func (ref *Reference) history(r *Record, allow Allowance) *Problem {
	deletions, peaks := ref.tally(r, r.phase(), allow)
	mostDeletions, highestPeaks, kept := map[scenario.ID]int{}, map[scenario.ID]int{}, map[scenario.ID]bool{}
	for _, other := range ref.Runs {
		deletions, peaks := ref.tally(other, r.phase(), allow)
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

var workloadKinds = []string{"pod", "replicaset.apps", "deployment.apps", "statefulset.apps", "daemonset.apps", "job.batch"}

// mayGo returns the objects whose deletion is no problem: those that the fault deleted, with all that they own,
// and those that a restart replaces.
func (r *Record) mayGo(allow Allowance) map[types.UID]bool {
	doomed, excused := maps.Clone(r.DeletedByFault), map[types.UID]bool{}
	for size := -1; size != len(doomed); { // The event of an owner can come after that of its child.
		size = len(doomed)
		for _, seen := range r.Seen {
			for _, event := range seen.Events {
				if doomed[event.Owner] || allow.Restarts && event.ID.Kind == "pod" {
					doomed[event.UID] = true
				}
				excused[event.UID] = allow.Restarts && slices.Contains(workloadKinds, event.ID.Kind)
			}
		}
	}
	maps.Copy(excused, doomed)
	return excused
}

// tally counts, for each key, the deletions in a phase and the most objects that lived at once.
func (ref *Reference) tally(r *Record, phase int, allow Allowance) (deletions, peaks map[scenario.ID]int) {
	deletions, peaks = map[scenario.ID]int{}, map[scenario.ID]int{}
	mayGo := r.mayGo(allow)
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
				if c.Deleted && !mayGo[c.UID] {
					deletions[key]++
				}
			}
		}
	}
	return deletions, peaks
}

// secretKey is one value of one Secret.
type secretKey struct {
	id  scenario.ID
	key string
}

// secretValues returns the values that each key of a child Secret has had in turn, as digests.
func (r *Record) secretValues() map[secretKey][]string {
	values := map[secretKey][]string{}
	for _, seen := range r.Seen {
		if seen.Phase.Deletes {
			break // Nobody needs the old value once its parent is deleted.
		}
		for _, event := range seen.Events {
			for key, digest := range event.Digests {
				if k := (secretKey{event.ID, key}); r.Created[event.ID] > 0 && !r.Drifted[event.ID] {
					values[k] = slices.Compact(append(values[k], digest))
				}
			}
		}
	}
	return values
}

// regenerated finds a generated value, such as a password, that changed within the run. A value is generated if
// it is another in each run without faults, and stays the same throughout each of them.
func (ref *Reference) regenerated(r *Record) *Problem {
	changed := r.secretValues()
	maps.DeleteFunc(changed, func(_ secretKey, values []string) bool { return len(values) < 2 })
	if len(changed) == 0 {
		return nil
	}
	generated := map[secretKey]map[string]bool{}
	for _, other := range ref.Runs {
		for k, values := range other.secretValues() {
			if generated[k] == nil {
				generated[k] = map[string]bool{}
			}
			if len(values) == 1 {
				generated[k][values[0]] = true
			}
		}
	}
	var differences []Difference
	for k, values := range changed {
		if len(generated[k]) == len(ref.Runs) {
			differences = append(differences, Difference{
				Kind: k.id.Kind, Object: k.id.String(), Field: "data." + k.key, Want: "one generated value", Got: fmt.Sprint(len(values), " values in turn"),
			})
		}
	}
	if len(differences) == 0 {
		return nil
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Object+a.Field, b.Object+b.Field) })
	return &Problem{Verdict: Differs, Differences: differences}
}
