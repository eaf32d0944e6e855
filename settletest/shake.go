package settletest

import (
	"fmt"
	"testing"
	"time"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake"
)

// Scenario is what [Shake] runs. Each field is the flag of "settle shake" with the same name.
type Scenario struct {
	// Setup are files and folders with what must be there first, such as CRDs.
	Setup []string
	// Steps are files and folders to apply, one after another.
	Steps []string
	// Delete ends the scenario by deleting what the steps made.
	Delete bool
	// Command is the controller, which must read $KUBECONFIG.
	Command []string
	// From is a shell command that runs the previous release of the controller, for the upgrade fault.
	From string
	// ServiceAccount, as NAMESPACE/NAME, is the account from Setup whose rights the controller has.
	ServiceAccount string
	// OnExec is a shell command that answers the controller's exec calls.
	OnExec string
	// Ignore has the kinds and fields that are not compared, such as "deployment spec.replicas".
	Ignore []string
	// Probe and Reset are shell commands: one prints state outside the cluster, the other clears it.
	Probe, Reset string

	// Faults chooses the sorts of fault. Set it to "all" for more than the default ones. Replay picks one fault by
	// its ID.
	Faults []string
	Replay string
	// Explore also varies the specs of the steps' custom resources, by the schemas of their CRDs.
	Explore bool
	// Repeat is how often each fault is run. Default: once.
	Repeat int
	// MaxRuns and Budget limit the search to the first faults in the order that Seed gives.
	Seed    uint64
	MaxRuns int
	Budget  time.Duration
	// Jobs is the number of faults that run side by side, and Shard, as I/N, keeps one part of the faults.
	Jobs  int
	Shard string
	// Artifacts is a folder for report.html and the records of all runs.
	Artifacts string
	// Baseline is a file of accepted findings.
	Baseline string
	// Quiet, Patience and Timeout say when a step has settled. The defaults suit most controllers.
	Quiet, Patience, Timeout time.Duration
}

// Shake runs a controller through a scenario under crashes, errors and stale caches, in a cluster
// of its own. It fails the test with a report of each finding.
func Shake(t testing.TB, s Scenario) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("shaking the controller: %v", err)
		}
	}
	o := shake.Options{
		Delete: s.Delete, Command: s.Command, Probe: s.Probe, Reset: s.Reset, Baseline: s.Baseline,
		Faults: s.Faults, Explore: s.Explore, Replay: s.Replay, Repeat: s.Repeat, Seed: s.Seed, MaxRuns: s.MaxRuns, Budget: s.Budget,
		From: s.From, ServiceAccount: s.ServiceAccount, OnExec: s.OnExec, Ignore: s.Ignore, Jobs: s.Jobs, Shard: s.Shard, Artifacts: s.Artifacts,
		Quiet: s.Quiet, Patience: s.Patience, Timeout: s.Timeout,
		Progress: t.Output(),
		ReplayCommand: func(id string, steps []string) string {
			if len(steps) > 0 {
				return fmt.Sprintf("set Replay: %q and Steps: %#v in the Scenario", id, steps)
			}
			return fmt.Sprintf("set Replay: %q in the Scenario", id)
		},
	}
	var err error
	o.Setup, err = manifest.Reader{}.Read(s.Setup...)
	must(err)
	for _, path := range s.Steps {
		step, err := manifest.Reader{}.Read(path)
		must(err)
		o.Steps = append(o.Steps, step)
	}
	report, err := shake.Run(t.Context(), o)
	must(err)
	if report.Failed() {
		t.Error(report)
	} else {
		t.Log(report)
	}
}
