package explore

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func names(edits []Edit) (names []string) {
	for _, e := range edits {
		names = append(names, e.Name())
	}
	return names
}

func drain(q *Queue) (trials []Trial) {
	for t, found := q.Next(); found; t, found = q.Next() {
		trials = append(trials, t)
	}
	return trials
}

func TestThePlanHoldsEachEditOnceAndEachIDLeadsBackToItsTrial(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		target := drawTarget(t)
		var planned []string
		for _, trial := range drain(NewQueue(Plan(nil, []*Target{target}), rapid.Uint64().Draw(t, "seed"), true)) {
			planned = append(planned, names(trial.Edits)...)
			for i, e := range trial.Edits {
				if e.overlapsAny(trial.Edits[:i]) || e.Risk == Bad && len(trial.Edits) > 1 {
					t.Fatalf("%s may be hidden by another edit of %s", e.Name(), trial.ID())
				}
			}
			parsed, err := Parse(trial.ID(), nil, []*Target{target})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(trial.Objects()[1].Object, parsed.Objects()[1].Object); diff != "" {
				t.Fatal(diff)
			}
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(names(target.edits))), slices.Sorted(slices.Values(planned))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAWrongIDIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	targets := []*Target{thing(t, "keep: {type: boolean}", "{}")}
	for id, want := range map[string]string{
		"explore:undo":     "is not the ID of a trial",
		"explore:revert:1": "is not the ID of a trial",
		"explore:revert:2:thing.example.com/a:spec.keep=set": "an object that step 2 lacks",
		"explore:revert:1:thing.example.com/a:spec.size=set": `has no edit "spec.size=set"`,
	} {
		if _, err := Parse(id, nil, targets); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
}

func TestAFailureIsShrunkToTheEditsThatItNeeds(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var all, needed []Edit
		for _, name := range strings.Split("abcdefgh", "")[:rapid.IntRange(1, 8).Draw(t, "edits")] {
			e := Edit{Path: []string{name}}
			if all = append(all, e); rapid.Bool().Draw(t, "needed") {
				needed = append(needed, e)
			}
		}
		if needed == nil {
			needed = all[:1]
		}
		small := Shrink(Trial{Edits: all}, func(trial Trial) bool {
			return !slices.ContainsFunc(needed, func(e Edit) bool { return !e.overlapsAny(trial.Edits) })
		})
		if diff := cmp.Diff(names(needed), names(small.Edits)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestOneBadValueOfEachClassRunsBeforeASecondOfAny(t *testing.T) {
	t.Parallel()
	target := thing(t, "{image: {type: string}, otherImage: {type: string}, a: {type: object, properties: {port: {type: integer}}}}", "{}")
	var classes []string
	for _, trial := range drain(NewQueue(Plan(nil, []*Target{target}), 1, true)) {
		if trial.Edits[0].Risk == Bad {
			classes = append(classes, trial.Edits[0].Variant)
		}
	}
	if len(classes) != 5 || classes[2] != "refused" {
		t.Errorf("the bad values run in the order %v, want both of one image, the deeper port, and then those of the other image", classes)
	}
}

func TestScreeningDropsWhatIsRefusedAloneAndKeepsForLaterWhatIsRefusedBesideOthers(t *testing.T) {
	t.Parallel()
	target := thing(t, "{a: {type: boolean, default: false}, b: {type: boolean, default: false}, c: {type: boolean, default: false}}", "{}")
	q := NewQueue(nil, 1, true)
	kept := q.Screen(Trial{Sort: Revert, Target: target, Edits: target.edits}, func(trial Trial) bool {
		spec := trial.Objects()[1].Object["spec"].(map[string]any)
		return spec["b"] == nil && (spec["a"] == nil || spec["c"] == nil)
	})
	got := [][]string{names(kept.Edits)}
	for _, later := range drain(q) {
		got = append(got, names(later.Edits))
	}
	if diff := cmp.Diff([][]string{{"spec.a=set"}, {"spec.c=set"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheOutcomeOfATrialChoosesTheNextOnes(t *testing.T) {
	t.Parallel()
	target := thing(t, "{image: {type: string}, keep: {type: boolean}}", "{}")
	for _, c := range []struct {
		name, edits string
		outcome     Outcome
		deletion    bool
		want        []string
	}{
		{"no effect", "image=set", Outcome{}, true, nil},
		{"carried out", "image=set", Outcome{Changed: []string{"pod"}}, true, []string{"delete image=set", "neighbour image=set", "refusal image=set"}},
		{"no deletion in the scenario", "image=set", Outcome{Changed: []string{"pod"}}, false, []string{"neighbour image=set", "refusal image=set"}},
		{"trouble among several", "image=set,spec.keep=set", Outcome{Trouble: "pod"}, true, []string{"revert image=set", "revert keep=set"}},
		{"a refused write", "image=crash", Outcome{Trouble: "pods", Refused: "pods"}, true,
			[]string{"delete image=crash keep=set", "neighbour image=crash image=set", "pair image=crash keep=set"}},
	} {
		trial, err := Parse("explore:revert:1:thing.example.com/a:spec."+c.edits, nil, []*Target{target})
		if err != nil {
			t.Fatal(err)
		}
		q := NewQueue(nil, 1, c.deletion)
		q.Follow(trial, c.outcome)
		var got []string
		for _, next := range drain(q) {
			got = append(got, string(next.Sort)+" "+strings.ReplaceAll(strings.Join(names(next.Edits), " "), "spec.", ""))
		}
		if diff := cmp.Diff(c.want, slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
