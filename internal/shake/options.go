package shake

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/sandbox"
)

// The defaults of [Options].
const (
	DefaultQuiet    = 200 * time.Millisecond
	DefaultPatience = 10 * time.Second
	DefaultTimeout  = time.Minute
)

// maxJobs is far above what the memory of most machines allows, since each job has a control plane.
const maxJobs = 64

// Options are a scenario and the faults to try it with.
type Options struct {
	// Setup is there before the controller starts. Each of Steps is then applied in turn.
	Setup []manifest.Object
	Steps [][]manifest.Object
	// Delete ends the scenario by deleting what the steps made.
	Delete bool
	// Command is the controller. It is given KUBECONFIG.
	Command []string
	// From is a shell command that runs the previous release of the controller.
	From string
	// ServiceAccount, as NAMESPACE/NAME, limits the controller's rights. If a Deployment in Setup has that
	// account, the controller runs in its place.
	ServiceAccount string
	// Probe and Reset are shell commands: one prints state outside the cluster, the other clears it.
	Probe, Reset string
	// OnExec is a shell command that answers the controller's exec calls.
	OnExec string
	// Ignore has the kinds and fields that are not compared.
	Ignore []string

	// Faults are read by [faults.Choose].
	Faults []string
	// Explore also varies the specs of the steps' custom resources.
	Explore bool
	// Replay is the ID of the only fault or trial to run.
	Replay string
	// List plans the faults and runs none.
	List bool
	// Repeat is how often each fault is run. Zero means once.
	Repeat int
	// Seed orders the faults that are equally promising.
	Seed uint64
	// Jobs is the number of faults that run side by side. Zero means one.
	Jobs int
	// Shard, as I/N, keeps one part of the faults.
	Shard string
	// MaxRuns and Budget, if set, stop the search after so many faults, or so much time.
	MaxRuns int
	Budget  time.Duration
	// Baseline, if set, is a file with the signatures of accepted findings.
	Baseline string
	// Artifacts, if set, is the folder for the records of all runs and the HTML report.
	Artifacts string

	// Quiet is the silence after which the expected state counts as settled, and Patience that after
	// which any other does. Timeout bounds a step. All three stretch on a busy machine.
	Quiet, Patience, Timeout time.Duration

	// Progress gets a line for each run.
	Progress io.Writer
	// ReplayCommand says how to run one fault or trial again. If it is given steps, they replace the scenario's.
	ReplayCommand func(id string, steps []string) string

	shard, shards int
}

func (o *Options) complete() (err error) {
	o.Quiet, o.Patience, o.Timeout = cmp.Or(o.Quiet, DefaultQuiet), cmp.Or(o.Patience, DefaultPatience), cmp.Or(o.Timeout, DefaultTimeout)
	o.Jobs, o.Shard = cmp.Or(o.Jobs, 1), cmp.Or(o.Shard, "1/1")
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	if o.Faults, err = faults.Choose(o.Faults, o.From != ""); err != nil {
		return err
	}
	_, _ = fmt.Sscanf(o.Shard, "%d/%d", &o.shard, &o.shards) // What does not read back is refused below.
	namespace, account, _ := strings.Cut(o.ServiceAccount, "/")
	switch empty := slices.IndexFunc(o.Steps, func(step []manifest.Object) bool { return len(step) == 0 }); {
	case len(o.Command) == 0:
		return errors.New("no controller is given: put its command after --")
	case len(o.Steps) == 0:
		return errors.New("there is nothing for the controller to do: give at least one --step")
	case empty >= 0:
		return fmt.Errorf("--step number %d holds no objects", empty+1)
	case o.Quiet < 0 || o.Patience < o.Quiet || o.Timeout <= o.Patience:
		return errors.New("--quiet must be positive and at most --patience, which must be less than --timeout")
	case o.MaxRuns < 0 || o.Budget < 0 || o.Repeat < 0 || o.Repeat > 1000:
		return errors.New("--max-runs and --budget must not be negative, and --repeat must be from 1 to 1000")
	case o.Shard != fmt.Sprint(o.shard, "/", o.shards) || o.shard < 1 || o.shard > o.shards:
		return fmt.Errorf("--shard is %q: write I/N with I from 1 to N, such as 2/4", o.Shard)
	case o.ServiceAccount != "" && (namespace == "" || account == ""):
		return fmt.Errorf("--service-account is %q: write NAMESPACE/NAME", o.ServiceAccount)
	case strings.HasPrefix(o.Replay, faults.Upgrade+":") && o.From == "":
		return errors.New("--replay is an upgrade, which needs the previous release of the controller: give it with --from")
	case o.Jobs < 1 || o.Jobs > maxJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	case o.Jobs > 1 && o.usesOutsideService():
		return errors.New("--jobs must be 1 with --probe or --reset, since the jobs would share the outside service: use --shard, with a service for each shard")
	case o.Jobs > 1 && sandbox.Check() != nil:
		return fmt.Errorf("--jobs must be 1 on this machine, since each controller needs a network of its own: %w", sandbox.Check())
	}
	if _, err := exec.LookPath(o.Command[0]); err != nil {
		return fmt.Errorf("the controller cannot be run: %w", err)
	}
	return nil
}

func (o *Options) usesOutsideService() bool { return o.Probe != "" || o.Reset != "" }

// CanSandbox reports whether the controller can have a network and volumes of its own.
func (o *Options) CanSandbox() bool { return !o.usesOutsideService() && sandbox.Check() == nil }
