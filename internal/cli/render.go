package cli

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/cli/yamltext"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
	"github.com/settle-k8s/settle/internal/terminal"
)

type renderOptions struct {
	files     fileFlags
	namespace string
	outputDir string
	output    *choice
	renderer  int
}

func renderCommand() *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render (-f PATH | -k DIR)...",
		Short: "Validate MyApps and print their children, with no cluster",
		Long: `Validate MyApps as the API server would, and print the objects that the operator would make for them.

AppClasses, namespaces, disruption budgets and volume claims among the files are taken into account. The
output is the same for the same input, and can be applied where there is no operator.`,
		Example: `  settle render -f app.yaml -f class.yaml | kubectl apply -f -
  settle render -f apps --output-dir rendered`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	o.files.register(cmd)
	o.files.require(cmd)
	cmd.Flags().StringVarP(&o.namespace, "namespace", "n", "", "namespace of apps that name none")
	cmd.Flags().StringVar(&o.outputDir, "output-dir", "", "write a file for each object here, and remove those written earlier that are no longer needed")
	_ = cmd.MarkFlagDirname("output-dir")
	o.output = choiceFlag(cmd, "output", "o", "output format", "yaml", "json")
	cmd.Flags().IntVar(&o.renderer, "renderer", int(render.Newest()), "version of the pod template; an older one gives the pods that an older release made, so that applying it restarts none")
	cmd.MarkFlagsMutuallyExclusive("output", "output-dir")
	return cmd
}

func (o *renderOptions) run(cmd *cobra.Command, _ []string) error {
	if o.namespace != "" && len(validation.IsDNS1123Label(o.namespace)) > 0 {
		return fmt.Errorf("--namespace: %q is not the name of a namespace", o.namespace)
	}
	if o.renderer < 0 || o.renderer > int(render.Newest()) {
		return fmt.Errorf("--renderer: there is no version %d: give 0 to %d", o.renderer, render.Newest())
	}
	objects, err := o.files.read(cmd)
	if err != nil {
		return err
	}
	input, err := offline.Load(objects, o.namespace)
	if err != nil {
		return err
	}
	if len(input.Apps) == 0 && (len(input.Classes) == 0 || o.outputDir != "") {
		return errors.New("the files hold no MyApp: `settle import` makes them from Deployments")
	}
	input.Stamp = &renderer.Stamp{Version: renderer.Version(o.renderer)}
	children, notes, err := input.Render()
	if err != nil {
		return err
	}
	if n := len(input.Others) - len(input.Classes); n > 0 {
		notes = append(notes, fmt.Sprintf("the output leaves out the %d objects that are not MyApps: apply those too", n))
	}
	printNotes(cmd, notes...)
	if o.outputDir == "" {
		return printObjects(cmd, o.output.value, yamltext.Block, children)
	}
	removed, err := offline.WriteFolder(o.outputDir, children)
	if err == nil {
		printNotes(cmd, fmt.Sprintf("%s has %d files; removed %d", o.outputDir, len(children), len(removed)))
	}
	return err
}

func printNotes(cmd *cobra.Command, notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Line(note))
	}
}

// printObjects prints YAML documents, or a List in JSON.
func printObjects[T any](cmd *cobra.Command, format string, toYAML func(any) ([]byte, error), objects []T) error {
	if format == "json" {
		return printJSON(cmd.OutOrStdout(), struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Items      []T    `json:"items"`
		}{"v1", "List", append([]T{}, objects...)})
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for i, obj := range objects {
		text, err := toYAML(obj)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprintln(out, "---")
		}
		fmt.Fprintf(out, "%s", text)
	}
	return out.Flush()
}
