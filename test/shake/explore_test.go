package shake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/sandbox"
)

// editBugs name the edits that their findings are shrunk to.
var editBugs = []bug{
	{"merges-labels", "revert:1:widget.example.com/default/demo:spec.labels=add", "path-dependent configmap metadata.labels"},
	{"stays-failed", "revert", "no-recovery widget.example.com status.conditions[Ready]"},
	{"ready-regardless", "revert", "false-ready widget.example.com"},
	{"password-per-spec", "revert:1:widget.example.com/default/demo:spec.keep=set", "data-loss secret data.password"},
	{"keeps-too-late", "delete:1:widget.example.com/default/demo:spec.storageClass=", "data-loss persistentvolumeclaim"},
	{"replaces-on-error", "neighbour:1:widget.example.com/default/demo:spec.labels=refused", "overwrites metadata.labels"},
	{"divides-by-size", "revert:1:widget.example.com/default/demo:spec.size=", "crashed"},
	{"loops-when-empty", "revert:1:widget.example.com/default/demo:spec.text=", "never-settles widget.example.com/status"},
}

var explored = []string{"-f", "testdata/widget/larger-crd.yaml", "--step", "testdata/widget/1.yaml", "--delete", "--explore", "--faults=none"}

// jobs returns the flag for so many jobs, if this machine can run them.
func jobs(n int) []string {
	if sandbox.Check() != nil {
		return nil
	}
	return []string{fmt.Sprint("--jobs=", n)}
}

func TestEachBugOfAnEditIsFoundShrunkAndReplayedFromItsSteps(t *testing.T) {
	t.Parallel()
	for _, b := range sample(editBugs, 1) {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			r := reportOf(t, 1, explored, impatient, jobs(2), []string{"--artifacts", t.TempDir(), "--", "widgets", b.name})
			found := r.Find(b.signature)
			if found == nil || !strings.HasPrefix(found.Fault, "explore:"+b.fault) || strings.Count(found.Fault, ",") > strings.Count(b.fault, "delete:") {
				t.Fatalf("no finding %q has the smallest edit of %s", b.signature, b.fault)
			}
			if strings.Contains(found.Replay, "testdata/widget/1.yaml") {
				t.Errorf("the replay does not use the saved steps: %s", found.Replay)
			}
			stdout, _ := run(t, 1, "sh", "-c", found.Replay)
			contains(t, stdout, "Finding: "+b.signature)
		})
	}
}

func TestTheTwinOfTheBugsOfEditsHasNoFinding(t *testing.T) {
	t.Parallel()
	for i := range uint64(*repeats) {
		r := reportOf(t, 0, explored, jobs(2), []string{fmt.Sprint("--seed=", *seed+i), "--", "widgets", "-mended", "merges-labels"})
		var sorts []string
		for _, c := range r.Coverage {
			if c.FaultsRun > 0 {
				sorts = append(sorts, strings.TrimPrefix(c.Sort, "explore:"))
			}
		}
		if want := []string{"revert", "pair", "delete", "neighbour", "refusal"}; !slices.Equal(sorts, want) || r.Count(report.NotRun)+r.Count(report.Unconfirmed) > 0 {
			t.Errorf("the sorts that ran are %v, want %v: %+v", sorts, want, r.Runs)
		}
	}
}
