package shake_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/terminal"
	"github.com/settle-k8s/settle/settletest"
)

type bug struct{ name, fault, signature string }

var bugs = []bug{
	{"create-then-record", "crash:1:after:create:configmaps:1", "duplicate configmap"},
	{"edge-clean-up", "crash:3:down", "left-behind configmap"},
	{"ignored-tombstone", "missed:3:widgets.example.com", "left-behind configmap"},
	{"delete-by-name", "rewind:4:previous-applied", "deleted configmap"},
	{"overshoot", "stale:1:configmaps", "duplicate configmap"},
	{"late-finalizer", "crash:1:abandon:update:widgets.example.com:1", "left-behind probe"},
	{"condition-on-create", "errors:1:409:update:widgets.example.com/status:1", "differs widget.example.com status.conditions[Ready]"},
	{"condition-on-create", "refusal:1:500:update:widgets.example.com/status:1", "differs widget.example.com status.conditions[Ready]"},
	{"no-readoption", "restore:1", "differs configmap metadata.ownerReferences"},
	{"no-child-watch", "drift:1:delete:configmap/default/demo", "missing configmap"},
	{"generation-shortcut", "drift:1:edit:configmap/default/demo", "differs configmap data.text"},
	{"swallowed-error", "errors:1:500:create:configmaps:1", "missing configmap"},
	{"gives-up", "lost-reply:1:create:configmaps:1", "differs widget.example.com status.conditions[Ready]"},
	{"trusts-status", "drift:1:delete:configmap/default/demo", "crashed"},
}

// furtherBugs have twins that pass the faults that run only with --faults all, too.
var furtherBugs = []bug{
	{"delete-by-cache", "rewind:4:previous-applied:widgets.example.com", "deleted configmap"},
	{"clean-up-by-spec", "crash:2:two-steps", "left-behind configmap"},
	{"clean-up-by-spec", "missed:2:two-steps:widgets.example.com", "left-behind configmap"},
	{"check-then-create", "pause:1:create:configmaps:1", "duplicate configmap"},
	{"few-retries", "outage:1:create:configmaps:1", "missing configmap"},
	{"ready-anyway", "refusal:1:403:create:configmaps:1", "false-ready widget.example.com"},
	{"new-password", "crash:1:after:create:secrets:1", "differs secret data.password"},
	{"replaces-labels", "neighbour:1:label:configmap/default/demo", "overwrites metadata.labels"},
	{"replaces-containers", "neighbour:1:sidecar:deployment.apps/default/demo", "overwrites spec.template"},
	{"takes-the-name", "neighbour:1:same-name:configmap/default/demo", "overwrites configmap"},
	{"prunes-by-label", "neighbour:1:same-labels:configmap/default/demo", "overwrites configmap"},
	{"renamed-child", "upgrade:1", "duplicate configmap"},
	{"version-in-pods", "upgrade:1", "deleted pod"},
}

var (
	hotLoop  = bug{name: "hot-loop", fault: "crash:1:after:update:widgets.example.com/status:1"}
	scenario = []string{"-f", "testdata/widget/crd.yaml", "--step", "testdata/widget/1.yaml", "--step", "testdata/widget/2.yaml", "--delete"}
	// A wrong state costs the whole patience. Runs that must pass keep the default.
	impatient = []string{"--patience=2s"}
)

// controller returns the end of the command line.
func (b bug) controller(t *testing.T, flags ...string) []string {
	if b.name != "late-finalizer" {
		previous := strings.Join(slices.Concat([]string{"widgets", "-previous"}, flags, []string{b.name}), " ")
		return slices.Concat([]string{"--from", previous, "--", "widgets"}, flags, []string{b.name})
	}
	records := t.TempDir()
	quoted := terminal.Word(records)
	return slices.Concat([]string{"--probe", "find " + quoted + " -type f -exec cat {} +", "--reset", "rm -f " + quoted + "/demo",
		"--", "widgets", "-records", records}, flags, []string{b.name})
}

func TestEachBugIsCaught(t *testing.T) {
	t.Parallel()
	for _, b := range slices.Concat(sample(bugs, 1), sample(furtherBugs, 1)) {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			// The search is told only the sort of fault, and has to place it.
			r := reportOf(t, 1, scenario, impatient, []string{"--faults", parse(t, b.fault).Choice()}, b.controller(t))
			if !slices.ContainsFunc(r.Runs, func(run report.Result) bool {
				return run.Fault == b.fault && run.Outcome == report.Failed && run.Signature == b.signature
			}) {
				t.Errorf("%s does not lead to %q: %+v", b.fault, b.signature, r.Runs)
			}
		})
	}
}

func TestAPauseThatLooksLikeAKnownFindingIsWaitedOut(t *testing.T) {
	t.Parallel()
	r := reportOf(t, 1, scenario[:4], []string{"--faults=crash,drift", "--max-runs=3", "--patience=4s", "--", "widgets", "slow-and-blind"})
	if f := r.Find("missing configmap"); f == nil || len(f.Also) > 0 || !strings.Contains(f.Evidence(), report.FaultMark) || r.Count(report.Passed) != 2 {
		t.Errorf("only the deletion of the child should fail, and after the fault: %+v", r.Runs)
	}
}

func TestAHotLoopIsCaughtWithoutFaults(t *testing.T) {
	t.Parallel()
	_, stderr := run(t, 2, slices.Concat([]string{"settle", "shake"}, scenario, hotLoop.controller(t))...)
	for _, want := range []string{"does not settle even without faults", "times: update widgets.example.com/status default/demo"} {
		if !strings.Contains(stderr, want) {
			t.Errorf("the error lacks %q:\n%s", want, stderr)
		}
	}
}

func TestWritesAreNoHotLoopWhileTheControllerHasYetToListAgain(t *testing.T) {
	t.Parallel()
	r := reportOf(t, 0, scenario, []string{"--replay=missed:3:widgets.example.com", "--", "widgets", "eager"})
	if r.Count(report.Passed) != 1 {
		t.Errorf("the fault should strike and pass: %+v", r.Runs)
	}
}

func TestTwinsPassTheFaultThatCatchesTheirSibling(t *testing.T) {
	t.Parallel()
	for _, b := range sample(slices.Concat(bugs, furtherBugs, []bug{hotLoop}), 1) {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			r := reportOf(t, 0, scenario, []string{"--replay", b.fault, "--repeat", strconv.Itoa(*repeats)}, b.controller(t, "-mended"))
			if r.Count(report.Passed) != *repeats {
				t.Errorf("not every run struck and passed: %+v", r.Runs)
			}
		})
	}
}

func TestTwinsPassEveryFault(t *testing.T) {
	if !*all {
		t.Skip("needs -all")
	}
	t.Parallel()
	for _, b := range eachOnce(slices.Concat(bugs, []bug{hotLoop})) {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			passes(t, reportOf(t, 0, scenario, b.controller(t, "-mended")))
		})
	}
	for _, b := range eachOnce(furtherBugs) {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			passes(t, reportOf(t, 0, scenario, []string{"--faults=all"}, b.controller(t, "-mended")))
		})
	}
}

// eachOnce leaves out the further faults of a bug that several catch.
func eachOnce(list []bug) []bug {
	return slices.CompactFunc(slices.Clone(list), func(a, b bug) bool { return a.name == b.name })
}

func parse(t *testing.T, id string) faults.Fault {
	t.Helper()
	fault, err := faults.Parse(id, 4)
	if err != nil {
		t.Fatal(err)
	}
	return fault
}

func passes(t *testing.T, r *report.Report) {
	t.Helper()
	if r.Count(report.Passed) == 0 {
		t.Errorf("no fault struck: %+v", r.Runs)
	}
}

// The controller runs under a shell here, so a kill that missed its group would leave it holding the lease.
func TestAFindingIsReplayedByItsCommandAndAcceptedByABaseline(t *testing.T) {
	t.Parallel()
	r := reportOf(t, 1, scenario[:4], impatient, []string{"--replay", bugs[0].fault, "--", "sh", "-c", "widgets 'create-then-record'; echo ended"})
	baseline := filepath.Join(t.TempDir(), "accepted")
	if err := os.WriteFile(baseline, []byte(r.Findings[0].Signature+" # known\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	replay := strings.Replace(r.Findings[0].Replay, " -- ", " -o junit --baseline "+terminal.Word(baseline)+" -- ", 1)
	if stdout, _ := run(t, 0, "sh", "-c", replay); !strings.Contains(stdout, `<skipped message="accepted: duplicate configmap">`) {
		t.Errorf("%s prints:\n%s", replay, stdout)
	}
}

func TestShakeRunsFromAGoTest(t *testing.T) {
	t.Parallel()
	recorder := &failures{TB: t}
	settletest.Shake(recorder, settletest.Scenario{
		Setup: []string{"testdata/widget/crd.yaml"}, Steps: []string{"testdata/widget/1.yaml"},
		Command: []string{"widgets", "trusts-status"}, Replay: "drift:1:delete:configmap/default/demo",
	})
	if !strings.Contains(recorder.report, "panic: runtime error: index out of range") {
		t.Errorf("the test was failed with %q, want the controller's panic", recorder.report)
	}
}

type failures struct {
	testing.TB
	report string
}

func (f *failures) Error(args ...any) { f.report = args[0].(*report.Report).String() }

func TestWhatCannotBeShakenIsRefused(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"put its command after --":       scenario,
		"give at least one --step":       {"--", "true"},
		`--faults has "fire"`:            append(scenario[:4:4], "--faults=fire", "--", "true"),
		"which this scenario lacks":      append(scenario[:4:4], "--replay=restore:2", "--", "true"),
		"1.yaml:1: this is not the sig":  append(scenario[:4:4], "--baseline=testdata/widget/1.yaml", "--", "true"),
		"1.yaml:2: Widget demo: the clu": {"--step", "testdata/widget/1.yaml", "--", "true"},
		"write I/N with I from 1 to N":   append(scenario[:4:4], "--shard=3/2", "--", "true"),
		"write NAMESPACE/NAME":           append(scenario[:4:4], "--service-account=widgets", "--", "true"),
		"give it with --from":            append(scenario[:4:4], "--faults=upgrade", "--", "true"),
		"would share the outside":        append(scenario[:4:4], "--jobs=2", "--probe=date", "--", "true"),
		`--ignore has "a b c"`:           append(scenario[:4:4], "--ignore=a b c", "--", "true"),
		"the API server rejects a write": append(scenario[:4:4], "--patience=200ms", "--", "widgets", "invalid-child"),
		"never acts: it wrote nothing":   append(scenario[:2:2], "--step=testdata/secret.yaml", "--patience=200ms", "--", "widgets", "overshoot"),
	} {
		if _, stderr := run(t, 2, append([]string{"settle", "shake"}, args...)...); !strings.Contains(stderr, want) {
			t.Errorf("%q: got %q, want %q", args, stderr, want)
		}
	}
}
