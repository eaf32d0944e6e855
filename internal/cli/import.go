package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/settle-k8s/settle/internal/cli/importer"
	"github.com/settle-k8s/settle/internal/cli/yamltext"
	"github.com/settle-k8s/settle/internal/kube"
)

type importOptions struct {
	cluster clusterFlags
	files   fileFlags
	adopt   bool
	output  *choice
}

func importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import (-f PATH | -k DIR | deployment/NAME)...",
		Short: "Turn Deployments, and what belongs to them, into MyApps",
		Long: `Turn Deployments, with their Services, autoscalers, budgets, Ingresses and service accounts, into MyApps
that behave the same. All other objects pass through, so the output replaces the input. Standard error
lists each default that was added, and why anything was left as it is.

With --adopt it also marks the objects in the cluster, so that applying the output takes them over in
place, and so that Helm, Argo CD and Flux do not delete them. A file that sets no replicas then
gives an app with the number of pods that runs.`,
		Example: `  settle import -f manifests > apps.yaml
  settle import deployment/web --adopt | kubectl apply -f -`,
		ValidArgsFunction: o.cluster.completeObjects,
		RunE:              o.run,
	}
	cmd.Flags().BoolVar(&o.adopt, "adopt", false, "mark the objects in the cluster for adoption")
	o.output = choiceFlag(cmd, "output", "o", "output format", "yaml", "json")
	o.cluster.registerWithNamespace(cmd)
	o.files.register(cmd)
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command, args []string) error {
	names, err := deploymentNames(args)
	if err != nil {
		return err
	}
	if (len(names) == 0) == (len(o.files.all()) == 0) {
		return errors.New("name deployments in the cluster, as deployment/NAME, or else give files with -f or -k")
	}
	var c *kube.Client
	namespace := *o.cluster.kubectl.Namespace
	if o.adopt || len(names) > 0 {
		if c, namespace, err = o.cluster.connect(cmd.Context()); err != nil {
			return err
		}
	}

	var result *importer.Result
	if len(names) > 0 {
		result, err = importer.FromCluster(cmd.Context(), c.Objects, namespace, names)
	} else if objects, readErr := o.files.read(cmd); readErr != nil {
		return readErr
	} else if o.adopt {
		result, err = importer.FromRunningFiles(cmd.Context(), c.Objects, objects, namespace)
	} else {
		result, err = importer.FromFiles(objects, namespace)
	}
	if err != nil {
		return err
	}
	printNotes(cmd, result.Notes...)
	if o.adopt {
		notes, err := result.Adopt(cmd.Context(), c.Objects)
		if printNotes(cmd, notes...); err != nil {
			return err
		}
	}
	return printObjects(cmd, o.output.value, yamltext.Compact, result.Objects)
}

func deploymentNames(args []string) ([]string, error) {
	objects, err := parseObjectNames(args)
	var names []string
	for _, object := range objects {
		if !object.is("deploy", "deployment", "deployments") {
			return nil, fmt.Errorf("%s/%s is not a Deployment, and only those become MyApps", object.kind, object.name)
		}
		names = append(names, object.name)
	}
	return names, err
}
