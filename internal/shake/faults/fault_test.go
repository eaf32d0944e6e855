package faults

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestFaultIDsReadBack(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		target := rapid.StringMatching(`[a-z][a-z0-9./:*-]{0,20}`).Draw(t, "target")
		nth := rapid.IntRange(1, 999).Draw(t, "nth")
		want := rapid.SampledFrom([]Fault{
			{Sort: Crash, Mode: "abandon", Verb: "create", Target: target, Nth: nth},
			{Sort: Crash, Mode: "down"},
			{Sort: LostReply, Verb: "apply", Target: target, Nth: nth},
			{Sort: Errors, Mode: "429", Verb: "delete", Target: target, Nth: nth},
			{Sort: Stale, Target: target},
			{Sort: Missed, Target: target},
			{Sort: Rewind, Mode: "previous-applied"},
			{Sort: Drift, Mode: "edit", Target: target},
			{Sort: Restore},
		}).Draw(t, "fault")
		want.Phase = rapid.IntRange(1, 9).Draw(t, "phase")
		if got, err := Parse(want.ID(), 9); err != nil || got != want {
			t.Fatalf("%s reads as %+v, %v", want.ID(), got, err)
		}
		for _, bad := range []string{want.ID() + ":", "x" + want.ID(), "rewind:0:previous", "restore:10"} {
			if got, err := Parse(bad, 9); err == nil {
				t.Fatalf("%s reads as %+v", bad, got)
			}
		}
	})
}
