package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/settle-k8s/settle/internal/shake/scenario"
)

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
		if finalizer := o.fields["metadata.finalizers[0]"] + o.fields["spec.finalizers[0]"]; o.fields["metadata.deletionTimestamp"] != "" {
			names[len(names)-1] += ", held by finalizer " + finalizer
		}
	}
	if len(g) == 0 {
		return "none"
	}
	return fmt.Sprintf("%d (%s)", len(g), strings.Join(names, ", "))
}

// An excuse reports whether a difference in a field of the objects under a key means nothing.
type excuse func(scenario.ID, Difference) bool

// compare returns how got departs from all that the wanted states agree on, or nil.
// Where they differ among themselves, any value will do.
func compare(key func(scenario.ID) scenario.ID, wanted []State, got State, afterDeletion bool, excused excuse) *Problem {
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
			differences := slices.DeleteFunc(compareFields(k, alike, gots[k]), func(d Difference) bool { return excused(k, d) })
			found[Differs] = append(found[Differs], differences...)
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
	p := compare(key, wanted, got, true, func(scenario.ID, Difference) bool { return false })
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
