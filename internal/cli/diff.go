package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/settle-k8s/settle/internal/cli/diff"
)

type diffOptions struct {
	cluster clusterFlags
	files   fileFlags
	apply   diff.Options
	summary bool
	output  *choice
}

func diffCommand() *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff (-f PATH | -k DIR)...",
		Short: "Show what applying the files would change, with prunes and restarts",
		Long: `Show what "kubectl apply" of the files would change in a cluster: in the objects themselves, and in the
children of every MyApp that they concern. It writes nothing, and masks the values of Secrets.

Exit status: 0 if nothing would change; 1 if something would; 2 if the API server would refuse an
object or an app's child, or if the command could not run.`,
		Example: `  settle diff -f app.yaml -f settings.yaml
  settle diff -f class.yaml --summary
  settle diff -k overlays/production --server-side -o json`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.summary, "summary", false, "print only how many apps change, pods restart and objects are deleted")
	flags.BoolVar(&o.apply.ServerSide, "server-side", false, "compare with a server-side apply")
	flags.BoolVar(&o.apply.ForceConflicts, "force-conflicts", false, "with --server-side, take fields over from other managers")
	flags.StringVar(&o.apply.FieldManager, "field-manager", "", "name of the field manager that would apply (default: kubectl's)")
	o.output = choiceFlag(cmd, "output", "o", "output format", "text", "json")
	o.cluster.registerWithNamespace(cmd)
	o.files.register(cmd)
	o.files.require(cmd)
	return cmd
}

func (o *diffOptions) run(cmd *cobra.Command, _ []string) error {
	if o.apply.ForceConflicts && !o.apply.ServerSide {
		return errors.New("--force-conflicts needs --server-side")
	}
	objects, err := o.files.read(cmd)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return fmt.Errorf("no objects in %s", strings.Join(o.files.all(), ", "))
	}
	c, namespace, err := o.cluster.connect(cmd.Context())
	if err != nil {
		return err
	}
	o.apply.Namespace, o.apply.OnlyNamespace = namespace, *o.cluster.kubectl.Namespace != ""
	report, err := diff.Compare(cmd.Context(), c.Objects, objects, o.apply)
	if err != nil {
		return err
	}
	if err := cmp.Or(o.print(cmd, report), report.Err()); err != nil || len(report.Changes) == 0 {
		return err
	}
	return errNo
}

func (o *diffOptions) print(cmd *cobra.Command, report *diff.Report) error {
	for _, warning := range report.Warnings {
		warn(cmd, warning)
	}
	switch out := cmd.OutOrStdout(); {
	case o.output.value == "json":
		document := struct {
			Summary diff.Summary `json:"summary"`
			*diff.Report
		}{report.Summary(), report}
		if o.summary {
			document.Report = nil
		}
		return printJSON(out, document)
	case o.summary:
		report.Summary().Print(out)
	case len(report.Changes) == 0:
		printNotes(cmd, report.Notes()...) // With no difference, standard output stays empty.
	default:
		report.Print(out)
	}
	return nil
}
