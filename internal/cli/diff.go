package cli

import (
	"fmt"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/diff"
	"github.com/settle-k8s/settle/internal/offline"
)

func diffCommand() *cobra.Command {
	var cluster clusterFlags
	var files fileFlags
	cmd := &cobra.Command{
		Use:   "diff -f PATH...",
		Short: "Show what applying the files would change, with prunes and restarts",
		Long: `Show what applying the files would change in a cluster: in the objects themselves, and in the children
of every MyApp that they concern. It writes nothing, and masks the values of Secrets.

It exits with 1 if there is a difference.`,
		Example: "  settle diff -f app.yaml -f settings.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			objects, err := files.read(cmd)
			if err != nil {
				return err
			}
			c, namespace, err := cluster.objectClient(cmd)
			if err != nil {
				return err
			}
			input, err := offline.Load(objects, namespace)
			if err != nil {
				return err
			}
			report, err := diff.Compare(cmd.Context(), c, input, namespace)
			if err != nil || report.Empty() {
				return err
			}
			report.Print(cmd.OutOrStdout())
			return errNo
		},
	}
	cluster.register(cmd)
	cluster.registerNamespace(cmd)
	files.register(cmd)
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

// objectClient returns a client for typed and unstructured objects, and the namespace.
func (f *clusterFlags) objectClient(cmd *cobra.Command) (client.Client, string, error) {
	// connect explains a cluster that cannot be reached.
	if _, _, err := f.connect(cmd.Context()); err != nil {
		return nil, "", err
	}
	config, namespace, err := f.config()
	if err != nil {
		return nil, "", err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.New(config, client.Options{Scheme: offline.Scheme, Log: logr.Discard()})
	if err != nil {
		return nil, "", fmt.Errorf("connecting to the cluster: %w", err)
	}
	return c, namespace, nil
}
