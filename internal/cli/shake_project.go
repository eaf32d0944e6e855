package cli

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/settle-k8s/settle/internal/shake"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/project"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const projectBudget = 5 * time.Minute

// runInProject shakes the operator in the current folder. It sets the flags that the user left out, so that the
// command that it prints is the one that runs.
func (f *shakeFlags) runInProject(cmd *cobra.Command) (*report.Report, error) {
	samples := len(f.steps) == 0
	build, err := f.chooseForProject(cmd)
	if err != nil {
		return nil, fmt.Errorf("no controller is given: put its command after --, or run this in a Kubebuilder project. In this folder, %w", err)
	}
	for built := false; ; built = true {
		fmt.Fprintf(cmd.ErrOrStderr(), "Running:\n  %s\n  %s\n", shellWords(build), commandLine(cmd)+afterDash(f.Command))
		if !built {
			if err := project.Build(cmd.Context(), build); err != nil {
				return nil, err
			}
		}
		result, err := f.run(cmd)
		refused, is := errors.AsType[*shake.RefusedStep](err)
		if !is || !samples {
			return result, err
		} else if len(f.steps) == 1 {
			return nil, fmt.Errorf("%w\nNo sample is left: correct this one, or give a --step", err)
		}
		warn(cmd, "leaving out a sample that the cluster refuses: "+err.Error())
		f.steps = slices.Delete(f.steps, refused.Index, refused.Index+1)
	}
}

// chooseForProject returns the command line that builds the controller.
func (f *shakeFlags) chooseForProject(cmd *cobra.Command) (build []string, err error) {
	set := func(name string, values ...string) {
		for i := 0; i < len(values) && (i > 0 || !cmd.Flags().Changed(name)); i++ {
			_ = cmd.Flags().Set(name, values[i]) // Each value suits its flag.
		}
	}
	if len(f.setup.all()) == 0 {
		var dirs []string
		dirs, f.Setup, err = project.Install()
		set("kustomize", dirs...)
	} else {
		f.Setup, err = f.setup.read(cmd)
	}
	if err != nil {
		return nil, err
	}
	main, err := project.Main()
	if err != nil {
		return nil, err
	}
	if len(f.steps) == 0 {
		samples, err := project.Samples(f.Setup, func(message string) { warn(cmd, message) })
		if err != nil {
			return nil, err
		}
		set("step", samples...)
	}
	program, programErr := project.Program()
	installs, err := scenario.Installs(f.Setup)
	if err := errors.Join(programErr, err); err != nil {
		return nil, err
	}
	f.Command = []string{program}
	for _, install := range installs {
		if set("service-account", install.ServiceAccount()); install.ServiceAccount() == f.ServiceAccount {
			f.Command = slices.Concat(f.Command, install.Container.Command[min(1, len(install.Container.Command)):], install.Container.Args)
			break
		}
	}
	set("delete", "true")
	if f.Replay == "" {
		set("faults", faults.All)
		set("budget", projectBudget.String())
	}
	if f.CanSandbox() {
		// A run mostly waits, so there are more jobs than cores.
		set("jobs", fmt.Sprint(min(2*runtime.GOMAXPROCS(0), 8)))
	} else {
		// Outside a pod, controller-runtime cannot tell in which namespace to take its lease.
		f.Command = slices.DeleteFunc(f.Command, func(arg string) bool { return strings.TrimSuffix(arg, "=true") == "--leader-elect" })
	}
	return []string{"go", "build", "-ldflags=-s -w", "-o", program, main}, nil
}
