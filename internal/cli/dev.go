package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle-k8s/settle/internal/cli/dev"
)

func devCommand() *cobra.Command {
	var (
		o     dev.Options
		files fileFlags
		rules rulesFlags
	)
	cmd := &cobra.Command{
		Use:   "dev [-f PATH | -k DIR]... [flags] [-- COMMAND...]",
		Short: "Run files on a local control plane, with the operator and no Docker",
		Long: `Start a private Kubernetes control plane, the operator and the CFP server, apply the files, and
show them becoming ready. Then stay up, and apply the files again when they change.

The nodes are simulated: no container runs. Your own kubeconfig and clusters are never touched.

With a command, run it with KUBECONFIG and CFP_URL set once the files are ready, and exit with its
status.`,
		Example: `  settle dev -f examples/shop
  settle dev --once --skip-unknown -n shop -k deploy/production
  settle dev --no-operator -f config/crd -- go run ./cmd`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o.Namespace = cmp.Or(o.Namespace, "default")
			switch {
			case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
				return fmt.Errorf("unexpected argument %q: put -f before a path, and -- before a command", args[0])
			case o.Nodes < 1:
				return errors.New("--nodes must be at least 1")
			case o.Timeout <= 0:
				return errors.New("--timeout must be positive")
			case len(validation.IsDNS1123Label(o.Namespace)) > 0:
				return fmt.Errorf("--namespace: %q is not the name of a namespace", o.Namespace)
			}
			if o.Judge, err = rules.judge(); err != nil {
				return err
			}
			o.Paths, o.Kustomizations, o.Command = files.plain(), files.kustomizations, args
			o.Stdin, o.Stdout, o.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			status, err := dev.Run(cmd.Context(), o)
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.Namespace, "namespace", "n", "default", "namespace of objects that name none, and of the kubeconfig's context")
	flags.StringVar(&o.Dir, "dir", "", "folder that keeps the cluster between runs, and holds its kubeconfig")
	flags.IntVar(&o.Nodes, "nodes", 3, "number of simulated nodes")
	flags.DurationVar(&o.Timeout, "timeout", 2*time.Minute, "how long the files may take to become ready, with --once or a command")
	flags.BoolVar(&o.Once, "once", false, "exit when all is ready (0), or is not going to be (1)")
	flags.BoolVar(&o.NoOperator, "no-operator", false, "leave out Settle's operator, to run a controller of your own")
	flags.BoolVar(&o.SkipUnknown, "skip-unknown", false, "skip kinds that have no CRD here, and make up missing Secrets, node pools, and priority, storage and runtime classes")
	flags.StringVar(&o.CFPURL, "cfp-url", "", "use this CFP service instead of starting one")
	files.register(cmd)
	rules.register(cmd)
	_ = cmd.MarkFlagDirname("dir")
	return cmd
}
