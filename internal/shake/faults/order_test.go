package faults

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func drawPlan(t *rapid.T) []Planned {
	return rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) Planned {
		f := Fault{
			Sort: rapid.SampledFrom([]string{LostReply, Outage, Pause}).Draw(t, "sort"), Phase: rapid.IntRange(1, 2).Draw(t, "phase"),
			Verb: "create", Target: rapid.SampledFrom([]string{"pods", "services"}).Draw(t, "target"), Nth: rapid.IntRange(1, 4).Draw(t, "nth"),
		}
		return Planned{f, rapid.IntRange(first, late).Draw(t, "delay")}
	}), func(p Planned) Fault { return p.Fault }).Draw(t, "plan")
}

func TestEachClassHasItsTurnBeforeAnyHasAnother(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		plan, seed := drawPlan(t), rapid.Uint64().Draw(t, "seed")
		ordered := Order(plan, seed)
		if len(ordered) != len(plan) || slices.ContainsFunc(plan, func(p Planned) bool { return !slices.Contains(ordered, p.Fault) }) {
			t.Fatalf("%v is not the plan %v", ordered, plan)
		}
		turns, round := map[Fault]int{}, 0
		for _, f := range ordered {
			if turns[f.Class()]++; turns[f.Class()] < round {
				t.Fatalf("%s has turn %d after another class had turn %d: %v", f.ID(), turns[f.Class()], round, ordered)
			}
			round = turns[f.Class()]
		}
		if diff := cmp.Diff(ordered, Order(rapid.Permutation(plan).Draw(t, "shuffled"), seed)); diff != "" {
			t.Fatalf("the order depends on that of the plan:\n%s", diff)
		}
	})
}

func TestTheSortsTakeTurnsAndEachBeginsWithItsBestFault(t *testing.T) {
	t.Parallel()
	plan := []Planned{
		{Fault{Sort: LostReply, Phase: 1, Verb: "create", Target: "pods", Nth: 1}, late},
		{Fault{Sort: LostReply, Phase: 1, Verb: "delete", Target: "pods", Nth: 1}, first},
		{Fault{Sort: LostReply, Phase: 1, Verb: "delete", Target: "pods", Nth: 2}, early},
		{Fault{Sort: Drift, Phase: 1, Mode: "delete", Target: "pod/default/a"}, first},
		{Fault{Sort: Drift, Phase: 1, Mode: "delete", Target: "pod/default/b"}, early},
		{Fault{Sort: Restore, Phase: 1}, late},
	}
	var got []string
	for _, f := range Order(plan, 1) {
		got = append(got, f.ID())
	}
	want := strings.Fields(`lost-reply:1:delete:pods:1 drift:1:delete:pod/default/a restore:1 lost-reply:1:create:pods:1
		lost-reply:1:delete:pods:2 drift:1:delete:pod/default/b`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachFaultIsInOneShard(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		shards := rapid.IntRange(1, 9).Draw(t, "shards")
		for _, p := range drawPlan(t) {
			in := 0
			for shard := range shards {
				if p.InShard(shard+1, shards) {
					in++
				}
			}
			if in != 1 {
				t.Fatalf("%s is in %d of %d shards", p.ID(), in, shards)
			}
		}
	})
}
