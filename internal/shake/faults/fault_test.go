package faults

import (
	"flag"
	"os"
	"strings"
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
			{Sort: Rewind, Mode: "previous", Target: target},
			{Sort: Crash, Mode: TwoSteps},
			{Sort: Missed, Mode: TwoSteps, Target: target},
			{Sort: Pause, Verb: "update", Target: target, Nth: nth},
			{Sort: Outage},
			{Sort: Outage, Verb: "patch", Target: target, Nth: nth},
			{Sort: Neighbour, Mode: SameLabels, Target: target},
			{Sort: Refusal, Mode: "422", Verb: "create", Target: target, Nth: nth},
			{Sort: Upgrade},
		}).Draw(t, "fault")
		want.Phase = rapid.IntRange(1, 8).Draw(t, "phase")
		if got, err := Parse(want.ID(), 9); err != nil || got != want {
			t.Fatalf("%s reads as %+v, %v", want.ID(), got, err)
		}
		for _, bad := range []string{want.ID() + ":", "x" + want.ID(), "rewind:0:previous", "restore:10", "crash:9:two-steps"} {
			if got, err := Parse(bad, 9); err == nil {
				t.Fatalf("%s reads as %+v", bad, got)
			}
		}
	})
}

func TestACommandLineKeepsTheFaultsThatItHad(t *testing.T) {
	t.Parallel()
	const released = "crash lost-reply errors stale missed rewind drift restore"
	for _, c := range []struct {
		names           []string
		previousRelease bool
		want            string
	}{
		{nil, false, released},
		{nil, true, released + " upgrade"},
		{[]string{Crash, Rewind}, true, "crash rewind"},
		{[]string{All}, false, released + " rewind-kind two-steps pause outage neighbour refusal"},
	} {
		if got, err := Choose(c.names, c.previousRelease); err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %v, %v, want %s", c.names, got, err, c.want)
		}
	}
	for _, f := range []Fault{{Sort: Crash, Mode: TwoSteps}, {Sort: Missed, Mode: TwoSteps}, {Sort: Rewind, Target: "pods"}} {
		if f.Choice() == f.Sort {
			t.Errorf("--faults %s chooses %s", f.Sort, f.ID())
		}
	}
}
