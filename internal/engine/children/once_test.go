package children

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestTheProgressFollowsTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		before progress
		job    seenJob
		want   progress
	}{
		"a new Job":                      {notMade, seenJob{ready.Progressing, "a", false}, started},
		"it completes":                   {started, seenJob{ready.Ready, "a", false}, done},
		"it completes as it is deleted":  {notMade, seenJob{ready.Ready, "a", true}, done},
		"it fails":                       {started, seenJob{ready.Failed, "a", false}, failed("a")},
		"it is replaced before it ran":   {notMade, seenJob{ready.Progressing, "a", true}, notMade},
		"the cache shows it before that": {failed("a"), seenJob{ready.Progressing, "a", false}, failed("a")},
		"its replacement is there":       {failed("a"), seenJob{ready.Progressing, "b", false}, started},
	} {
		if got := c.before.after(c.job); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoViewOfAJobAllowsAnotherOnceOneHasCompleted(t *testing.T) {
	hash := rapid.SampledFrom([]string{"", "a", "b"})
	rapid.Check(t, func(t *rapid.T) {
		p, completed := notMade, false
		for range rapid.IntRange(1, 12).Draw(t, "views") {
			job := seenJob{rapid.SampledFrom([]ready.State{ready.Progressing, ready.Failed, ready.Ready}).Draw(t, "state"), hash.Draw(t, "hash"), rapid.Bool().Draw(t, "deleting")}
			p, completed = p.after(job), completed || job.state == ready.Ready
			if completed && p.allowsCreate(hash.Draw(t, "wanted")) {
				t.Fatalf("%q allows a second Job", p)
			}
			if !job.deleting && p.allowsCreate(job.hash) {
				t.Fatalf("%q allows a second Job of the spec of %+v", p, job)
			}
		}
	})
}
