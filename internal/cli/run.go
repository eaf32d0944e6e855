package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/run"
)

type runOptions struct {
	cluster clusterFlags
	job     string
	timeout time.Duration
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run myapp/NAME [--job JOB] [-- COMMAND...]",
		Short: "Run a command once with an app's image, environment and identity, and stream its log",
		Long: `Run a command once, in a Job with the image, environment and identity that the app's Deployment has. It gets no traffic.

The log goes to standard output, and the exit status is the command's. It is 2 if the command could not start.
The Job is deleted at the end, also after Ctrl-C.`,
		Example: `  settle run myapp/web -- ./manage.py showmigrations
  settle run myapp/web --job report`,
		ValidArgsFunction: o.cluster.completeObjects,
		RunE:              o.run,
	}
	cmd.Flags().StringVar(&o.job, "job", "", "run this one of the app's jobs now; a command after -- replaces the job's")
	cmd.Flags().DurationVar(&o.timeout, "start-timeout", 5*time.Minute, "how long the command may take to start")
	o.cluster.registerWithNamespace(cmd)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, args []string) error {
	var command []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, command = args[:dash], args[dash:]
	}
	if o.job == "" && len(command) == 0 {
		return errors.New("nothing to run: give a command after --, or one of the app's jobs with --job")
	}
	if o.timeout <= 0 {
		return errors.New("--start-timeout must be positive")
	}
	name, err := parseAppName(args)
	if err != nil {
		return err
	}
	c, namespace, err := o.cluster.connect(cmd.Context())
	if err != nil {
		return err
	}
	status, err := run.Run{
		Client: c, App: client.ObjectKey{Namespace: namespace, Name: name}, Job: o.job, Command: command, StartTimeout: o.timeout,
		Log: cmd.OutOrStdout(), Progress: func(line string) { printNotes(cmd, line) },
	}.Do(cmd.Context())
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
