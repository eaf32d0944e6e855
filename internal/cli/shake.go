package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/settle-k8s/settle/internal/shake"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/terminal"
)

func shakeCommand() *cobra.Command {
	var (
		o     shake.Options
		setup fileFlags
		steps []string
	)
	cmd := &cobra.Command{
		Use:   "shake (-f SETUP | -k DIR)... --step FILE... [--delete] [flags] -- COMMAND...",
		Short: "Find the crash and stale-cache bugs of any controller",
		Long: `Run a controller through the steps on a private cluster, first without faults and then once for
each fault, and report where it settles in another state, leaves things behind or never stops.

COMMAND is the unmodified controller, in any language. Its KUBECONFIG points at a proxy.

Exit status: 1 on a finding; 2 if the controller never acts, or never settles even without faults.`,
		Example: `  settle shake -f config/crd --step small.yaml --step large.yaml --delete -- bin/manager
  settle shake -f config/crd --step app.yaml --faults crash,stale --budget 2m -- go run ./cmd`,
		DisableFlagsInUseLine: true,
	}
	output := choiceFlag(cmd, "output", "o", "format of the report", "text", "json", "junit")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return fmt.Errorf("unexpected argument %q: put -f or --step before each path, and -- before the command", args[0])
		}
		if o.Quiet == 0 || o.Patience == 0 || o.Timeout == 0 {
			return errors.New("--quiet, --patience and --timeout must be positive")
		}
		if o.Setup, err = setup.read(cmd); err != nil {
			return err
		}
		for _, path := range steps {
			step, err := (&fileFlags{paths: []string{path}}).read(cmd)
			if err != nil {
				return err
			}
			o.Steps = append(o.Steps, step)
		}
		o.Command, o.Progress = args, cmd.ErrOrStderr()
		o.ReplayCommand = func(id string) string { return replayCommand(cmd, id, args) }
		report, err := shake.Run(cmd.Context(), o)
		if err != nil {
			return err
		}
		switch output.value {
		case "json":
			err = printJSON(cmd.OutOrStdout(), report)
		case "junit":
			err = report.WriteJUnit(cmd.OutOrStdout())
		default:
			_, err = io.WriteString(cmd.OutOrStdout(), report.String())
		}
		if err == nil && report.Failed() {
			return errNo
		}
		return err
	}
	setup.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("filename").Usage = "file or folder with what must be there first, such as CRDs; may be repeated"
	flags.StringArrayVar(&steps, "step", nil, "file or folder to apply; may be repeated, for one step after another")
	flags.BoolVar(&o.Delete, "delete", false, "end by deleting what the steps made")
	flags.StringSliceVar(&o.Faults, "faults", nil, "faults to try, from "+strings.Join(faults.Classes(), ", ")+" (default: all)")
	flags.Uint64Var(&o.Seed, "seed", 1, "seed for the order of the faults")
	flags.StringVar(&o.Replay, "replay", "", "run only the fault with this `ID`, from a report")
	flags.IntVar(&o.Repeat, "repeat", 1, "run each fault this many times, for bugs that depend on a race")
	flags.StringVar(&o.Probe, "probe", "", "shell command whose output is part of the state, such as an outside service's records")
	flags.StringVar(&o.Reset, "reset", "", "shell command that clears outside state before each run")
	flags.StringVar(&o.Baseline, "baseline", "", "file of accepted findings, one signature to a line")
	flags.DurationVar(&o.Budget, "budget", 0, "start no further fault after this long (default: no limit)")
	flags.IntVar(&o.MaxRuns, "max-runs", 0, "try at most this many faults (default: all)")
	flags.DurationVar(&o.Quiet, "quiet", shake.DefaultQuiet, "silence after which the expected state counts as settled")
	flags.DurationVar(&o.Patience, "patience", shake.DefaultPatience, "silence after which a wrong state counts as final; set it above the controller's retry or polling period")
	flags.DurationVar(&o.Timeout, "timeout", shake.DefaultTimeout, "how long a step may stay busy")
	complete(cmd, "faults", cobra.FixedCompletions(faults.Classes(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// replayCommand repeats the flags that describe the scenario, and not those that choose faults or output.
func replayCommand(cmd *cobra.Command, id string, command []string) string {
	var words []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"faults", "seed", "replay", "baseline", "budget", "max-runs", "repeat", "output"}, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+flag.Name+"="+terminal.Word(value))
		}
	})
	words = append(words, "--replay="+terminal.Word(id), "--")
	for _, word := range command {
		words = append(words, terminal.Word(word))
	}
	return cmd.CommandPath() + " " + strings.Join(words, " ")
}
