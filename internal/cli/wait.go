package cli

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle-k8s/settle/internal/cli/wait"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
)

type waitOptions struct {
	cluster clusterFlags
	files   fileFlags
	rules   rulesFlags
	timeout *time.Duration
	goal    *choice
}

func waitCommand() *cobra.Command {
	var o waitOptions
	cmd := &cobra.Command{
		Use:   "wait (-f PATH | -k DIR | KIND/NAME)...",
		Short: "Wait until objects are ready, or say why they are not",
		Long: `Wait until the current generation of every object is ready, showing progress.

It exits with 1, and prints the root causes, when the time is up or when an object has been stalled
for five seconds.`,
		Example: `  kubectl apply -f app.yaml && settle wait -f app.yaml --timeout 10m
  settle wait --for=delete namespace/preview-42`,
		ValidArgsFunction: o.cluster.completeObjects,
		RunE:              o.run,
	}
	o.timeout = timeoutFlag(cmd, 5*time.Minute)
	o.goal = choiceFlag(cmd, "for", "", "what to wait for", "ready", "delete")
	o.cluster.registerWithNamespace(cmd)
	o.files.register(cmd)
	o.rules.register(cmd)
	return cmd
}

func (o *waitOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	names, namesErr := parseObjectNames(args)
	objects, filesErr := o.files.read(cmd)
	judge, rulesErr := o.rules.judge()
	switch err := errors.Join(namesErr, filesErr, rulesErr); {
	case err != nil:
		return err
	case len(names)+len(objects) == 0:
		return errors.New("nothing to wait for: name an object as KIND/NAME, or give files that hold some with -f or -k")
	}
	client, namespace, err := o.cluster.connect(ctx)
	if err != nil {
		return err
	}
	targets, err := o.targets(client.Kinds, namespace, names, objects)
	if err != nil {
		return err
	}
	for i, t := range targets {
		targets[i].Expect = client.Expects(ctx, t.Kind)
	}

	judge.BindsLate = client.BindsLate(ctx)
	waiter := wait.Waiter{Client: client, Judge: judge, Progress: cmd.ErrOrStderr(), Report: cmd.OutOrStdout(), Deletion: o.goal.value == "delete"}
	return waiter.Until(ctx, targets, *o.timeout)
}

func (o *waitOptions) targets(kinds kube.Kinds, namespace string, names []objectName, objects []manifest.Object) ([]wait.Target, error) {
	var targets []wait.Target
	for _, n := range names {
		kind, err := kinds.Named(n.kind)
		if err != nil {
			return nil, err
		}
		targets = append(targets, wait.Target{Kind: kind, Namespace: kind.Scope(namespace), Name: n.name})
	}
	for _, object := range objects {
		groupKind := object.GroupVersionKind().GroupKind()
		kind, served := kinds.Preferred(groupKind)
		switch {
		case !served && o.goal.value == "delete" && !kinds.IsUnavailable(groupKind.Group) && definesKind(objects, groupKind):
			continue // The object was deleted with its CRD.
		case !served:
			_, err := kinds.Exactly(object.GroupVersionKind())
			return nil, object.Errorf("kind", "%v", err)
		case object.GetName() == "":
			return nil, object.Errorf("metadata.name", "metadata.name is missing")
		}
		targets = append(targets, wait.Target{Kind: kind, Namespace: kind.Scope(cmp.Or(object.GetNamespace(), namespace)), Name: object.GetName()})
	}
	return targets, nil
}

func definesKind(objects []manifest.Object, kind schema.GroupKind) bool {
	crds, _ := manifest.CRDs(objects)
	return slices.ContainsFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == kind.Group && crd.Spec.Names.Kind == kind.Kind
	})
}
