package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/terminal"
)

// completionTimeout keeps an unreachable cluster from hanging the shell.
const completionTimeout = 10 * time.Second

func complete(cmd *cobra.Command, flag string, completer cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completer))
}

func (f *clusterFlags) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, _ := f.loader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func (f *clusterFlags) completeNamespaces(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.completeObjects(cmd, []string{"namespaces"}, typed)
}

// completeObjects offers kinds, and after a kind its objects.
func (f *clusterFlags) completeObjects(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	client, namespace, err := f.connect(ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var offers []string
	offer := func(text string) {
		if strings.HasPrefix(text, typed) && terminal.Word(text) == text {
			offers = append(offers, text)
		}
	}

	kindName, _, slashed := strings.Cut(typed, "/")
	prefix := kindName + "/"
	if len(args) > 0 && !strings.Contains(args[0], "/") {
		kindName, prefix = args[0], ""
	} else if !slashed {
		for _, kind := range client.Kinds.Stored() {
			offer(kube.Name(kind.GroupKind()) + "/")
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	if kind, err := client.Kinds.Named(kindName); err == nil {
		_ = client.Each(ctx, kube.Query{Kind: kind, Namespace: kind.Scope(namespace)}, func(u *unstructured.Unstructured) { offer(prefix + u.GetName()) })
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
