package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle-k8s/settle/internal/cli/tree"
)

type treeOptions struct {
	cluster clusterFlags
	rules   rulesFlags
	expand  bool
	output  *choice
}

func treeCommand() *cobra.Command {
	var o treeOptions
	cmd := &cobra.Command{
		Use:   "tree KIND/NAME",
		Short: "Draw an object with what it owns and refers to, and name the root cause",
		Long: `Draw an object with all that it owns, refers to (→) and selects (⇢), each with its state, and end with the
root cause of any trouble and the latest warning event. Healthy branches fold.

It exits with 1 if there is a root cause.`,
		Example: `  settle tree myapp/web
  settle tree -n shop deploy/cart -o mermaid`,
		ValidArgsFunction: o.cluster.completeObjects,
		RunE:              o.run,
	}
	cmd.Flags().BoolVar(&o.expand, "expand", false, "fold nothing")
	o.output = choiceFlag(cmd, "output", "o", "output format", "text", "json", "mermaid")
	o.cluster.registerWithNamespace(cmd)
	o.rules.register(cmd)
	return cmd
}

func (o *treeOptions) run(cmd *cobra.Command, args []string) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	names, err := parseObjectNames(args)
	if err != nil {
		return err
	}
	if len(names) != 1 {
		return errors.New("name one object, such as deployment/web")
	}
	judge, err := o.rules.judge()
	if err != nil {
		return err
	}
	client, namespace, err := o.cluster.connect(ctx)
	if err != nil {
		return err
	}
	kind, err := client.Kinds.Named(names[0].kind)
	if err != nil {
		return err
	}

	judge.BindsLate = client.BindsLate(ctx)
	builder := &tree.Builder{Client: client, Judge: judge}
	t, err := builder.Build(ctx, kind, namespace, names[0].name)
	if apierrors.IsNotFound(err) && kind.Namespaced {
		return fmt.Errorf("%w in namespace %q: choose another with -n", err, namespace)
	}
	if err != nil {
		return err
	}
	for _, warning := range builder.Warnings {
		warn(cmd, warning)
	}
	switch o.output.value {
	case "json":
		err = printJSON(out, t)
	case "mermaid":
		t.PrintMermaid(out)
	default:
		t.Print(out, o.expand)
	}
	if err == nil && t.RootCause != nil {
		return errNo
	}
	if err == nil && builder.Partial {
		return errPartial
	}
	return err
}
