package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs with an auth-provider, as kubectl reads them
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/manifest/kustomize"
	"github.com/settle-k8s/settle/internal/terminal"
)

// clusterFlags choose a cluster as kubectl does. Only some of kubectl's flags are offered.
type clusterFlags struct{ kubectl genericclioptions.ConfigFlags }

func (f *clusterFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.kubectl.KubeConfig = flags.String("kubeconfig", "", "kubeconfig file (default $KUBECONFIG, else ~/.kube/config)")
	f.kubectl.Context = flags.String("context", "", "kubeconfig context")
	f.kubectl.Impersonate = flags.String("as", "", "user or service account to impersonate")
	complete(cmd, "context", f.completeContexts)
}

func (f *clusterFlags) registerWithNamespace(cmd *cobra.Command) {
	f.register(cmd)
	f.kubectl.Namespace = cmd.Flags().StringP("namespace", "n", "", "namespace (default: the context's)")
	complete(cmd, "namespace", f.completeNamespaces)
}

// loader turns off two habits of kubectl: it tries localhost:8080 when no cluster is configured, and it
// copies a kubeconfig from an old location into ~/.kube.
func (f *clusterFlags) loader() clientcmd.ClientConfig {
	clientcmd.ClusterDefaults.Server = ""
	loader := f.kubectl.ToRawKubeConfigLoader()
	rules := loader.ConfigAccess().(*clientcmd.ClientConfigLoadingRules)
	rules.DefaultClientConfig, rules.MigrationRules = nil, nil
	return loader
}

// connect returns a client of the cluster, and the namespace to use in it.
func (f *clusterFlags) connect(ctx context.Context) (*kube.Client, string, error) {
	loader := f.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG or --kubeconfig, or start one with `settle dev`")
	}
	namespace, _, namespaceErr := loader.Namespace()
	if err := cmp.Or(err, namespaceErr); err != nil {
		return nil, "", err
	}
	client, err := kube.Connect(ctx, config, myapp.AddToScheme)
	return client, namespace, err
}

// fileFlags are the paths given to -f and -k.
type fileFlags struct {
	paths, kustomizations []string
	kustomize             kustomize.Builder
}

func (f *fileFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "file, folder, or - for standard input; may be repeated")
	cmd.Flags().StringArrayVarP(&f.kustomizations, "kustomize", "k", nil, "folder with a kustomization; may be repeated")
	_ = cmd.MarkFlagFilename("filename", "yaml", "yml", "json")
	_ = cmd.MarkFlagDirname("kustomize")
}

// require is for a command that cannot run without files.
func (f *fileFlags) require(cmd *cobra.Command) { cmd.MarkFlagsOneRequired("filename", "kustomize") }

// all returns the paths of both flags.
func (f *fileFlags) all() []string { return slices.Concat(f.paths, f.kustomizations) }

// plain returns the paths that were given only to -f.
func (f *fileFlags) plain() []string {
	return slices.DeleteFunc(slices.Clone(f.paths), func(path string) bool { return slices.Contains(f.kustomizations, path) })
}

func (f *fileFlags) read(cmd *cobra.Command) ([]manifest.Object, error) {
	reader := manifest.Reader{
		Stdin:   cmd.InOrStdin(),
		Skipped: func(path, why string) { warn(cmd, "skipped "+path+": "+why) },
		Warned:  func(message string) { warn(cmd, message) },
	}
	objects, err := reader.Read(f.plain()...)
	built, buildErr := f.kustomize.Build(f.kustomizations...)
	if err := errors.Join(err, buildErr); err != nil {
		return nil, err
	}
	return append(objects, built...), nil
}

// rulesFlags are the user's files of rules.
type rulesFlags struct{ paths []string }

func (f *rulesFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "rules", nil, "file of rules on what conditions mean, tried before the built-in ones")
}

func (f *rulesFlags) judge() (health.Judge, error) {
	rules, err := health.LoadRules(f.paths...)
	return health.Judge{Rules: rules}, err
}

// choice is a flag that takes one of a few values, by default the first.
type choice struct {
	value   string
	allowed []string
}

func choiceFlag(cmd *cobra.Command, name, shorthand, usage string, allowed ...string) *choice {
	c := &choice{value: allowed[0], allowed: allowed}
	cmd.Flags().VarP(c, name, shorthand, usage)
	complete(cmd, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// objectName is an object as a user names it.
type objectName struct{ kind, name string }

// is reports whether the kind is one of these words, with or without its group.
func (n objectName) is(kinds ...string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(n.kind), ".")
	return slices.Contains(kinds, kind)
}

// parseObjectNames takes KIND/NAME... or KIND NAME....
func parseObjectNames(args []string) ([]objectName, error) {
	var names []objectName
	for i, arg := range args {
		kind, name, slashed := strings.Cut(arg, "/")
		if len(args) > 1 && !strings.Contains(args[0], "/") && !slashed {
			if kind, name = args[0], arg; i == 0 {
				continue
			}
		}
		if kind == "" || name == "" {
			return nil, fmt.Errorf("%q names no object: write KIND/NAME, such as deployment/web", arg)
		}
		names = append(names, objectName{kind, name})
	}
	return names, nil
}

// parseAppName takes one MyApp.
func parseAppName(args []string) (string, error) {
	names, err := parseObjectNames(args)
	if err != nil || len(names) != 1 || !names[0].is("myapp", "myapps") {
		return "", errors.New("name one app, as myapp/NAME")
	}
	return names[0].name, nil
}

func timeoutFlag(cmd *cobra.Command, fallback time.Duration) *time.Duration {
	cmd.Flags().Var((*timeout)(&fallback), "timeout", "how long to wait; 0 looks once")
	return &fallback
}

// timeout is the value of a flag that takes a duration which is not negative.
type timeout time.Duration

func (t *timeout) String() string { return time.Duration(*t).String() }
func (t *timeout) Type() string   { return "duration" }

func (t *timeout) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err == nil && d < 0 {
		return errors.New("it must not be negative")
	}
	*t = timeout(d)
	return err
}

func printJSON(w io.Writer, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(terminal.Quoted(data), '\n'))
	return err
}
