package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/settle-k8s/settle/internal/cli/check"
)

type checkOptions struct {
	cluster       clusterFlags
	files         fileFlags
	rules         rulesFlags
	scope         check.Scope
	selector      string
	allNamespaces bool
	watch         bool
	interval      time.Duration
	output        *choice
}

// errPartial ends a command that found no trouble, but did not see everything.
var errPartial = errors.New("some objects could not be read, so it is not known that all is well: see the warnings")

func checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List the objects that need attention, of any kind",
		Long: `Read every object of every kind, in all namespaces, and list those that need attention:
bad conditions, a status that lags its generation, deletions held by a finalizer, and owner
references that point nowhere. The first three words of a line can follow "kubectl describe -n".

It exits with 1 if it lists anything, and with 2 if it could not see enough to say that all is well.`,
		Example: `  settle check
  settle check -n 'team-*' --exclude-namespace team-sandbox -l tier=web
  kubectl get certificates -A -o yaml | settle check -f -`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&o.scope.Namespaces, "namespace", "n", nil, "check only these namespaces; takes globs")
	flags.StringSliceVar(&o.scope.Exclude, "exclude-namespace", nil, "leave out these namespaces; takes globs")
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "check all namespaces, as without -n")
	flags.StringVarP(&o.selector, "selector", "l", "", "check only objects with these labels")
	flags.BoolVarP(&o.watch, "watch", "w", false, "keep checking, and print what changes")
	flags.DurationVar(&o.interval, "interval", 5*time.Second, "pause between checks with --watch")
	o.output = choiceFlag(cmd, "output", "o", "output format", "text", "json")
	o.cluster.register(cmd)
	o.files.register(cmd)
	o.rules.register(cmd)
	complete(cmd, "namespace", o.cluster.completeNamespaces)
	complete(cmd, "exclude-namespace", o.cluster.completeNamespaces)
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command) error {
	checkOnce, err := o.prepare(cmd)
	if err != nil {
		return err
	}
	report, err := checkOnce()
	if err != nil {
		return err
	}
	if err := o.print(cmd, nil, report); err != nil {
		return err
	}
	for o.watch {
		select {
		case <-cmd.Context().Done():
			o.watch = false
		case <-time.After(o.interval):
			next, err := checkOnce()
			if cmd.Context().Err() != nil {
				break
			}
			if err != nil { // The earlier findings stay, because nothing shows that they are fixed.
				next = check.Report{Findings: report.Findings, Warnings: []string{err.Error()}, Partial: true}
			}
			if err := o.print(cmd, &report, next); err != nil {
				return err
			}
			report = next
		}
	}
	switch {
	case len(report.Findings) > 0:
		return errNo
	case report.Partial:
		return errPartial
	}
	return nil
}

// prepare checks the flags, and returns what makes one report.
func (o *checkOptions) prepare(cmd *cobra.Command) (func() (check.Report, error), error) {
	judge, err := o.rules.judge()
	if err := errors.Join(err, o.scope.Validate()); err != nil {
		return nil, err
	}
	if o.scope.Selector, err = labels.Parse(o.selector); err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	if o.allNamespaces {
		o.scope.Namespaces = nil
	}
	switch {
	case o.watch && len(o.files.all()) > 0:
		return nil, errors.New("--watch needs a cluster: leave out -f and -k")
	case o.interval < 100*time.Millisecond:
		return nil, errors.New("--interval must be at least 100ms")
	case len(o.files.all()) > 0:
		stdin := &io.LimitedReader{R: cmd.InOrStdin(), N: math.MaxInt64} // It counts what is read.
		cmd.SetIn(stdin)
		objects, err := o.files.read(cmd)
		if err == nil && len(objects) == 0 {
			if slices.Contains(o.files.paths, "-") && stdin.N == math.MaxInt64 {
				return nil, errors.New("standard input is empty: did the command before this one fail?")
			}
			warn(cmd, "the input holds no objects")
		}
		return func() (check.Report, error) { return check.Files(objects, judge, o.scope), nil }, err
	}
	return func() (check.Report, error) {
		client, _, err := o.cluster.connect(cmd.Context()) // Each check runs discovery again, to see new kinds.
		if err != nil {
			return check.Report{}, err
		}
		judge.BindsLate = client.BindsLate(cmd.Context())
		return check.Cluster(cmd.Context(), client, judge, o.scope)
	}, nil
}

// print writes what differs from the report before, if there is one.
func (o *checkOptions) print(cmd *cobra.Command, before *check.Report, now check.Report) error {
	changes := now.Findings
	if before != nil {
		changes = check.Changes(before.Findings, now.Findings)
	}
	for _, warning := range now.Warnings {
		if before == nil || !slices.Contains(before.Warnings, warning) {
			warn(cmd, warning)
		}
	}
	if o.output.value == "json" && (before == nil || len(changes) > 0) {
		return printJSON(cmd.OutOrStdout(), append([]check.Finding{}, now.Findings...))
	}
	return check.Print(cmd.OutOrStdout(), changes)
}
