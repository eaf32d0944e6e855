// Command clients shows three ways to reach Settle's kinds from Go:
//
//	go run ./examples/clients [-kubeconfig FILE] [-n NAMESPACE] scale NAME REPLICAS
//	go run ./examples/clients [-kubeconfig FILE] [-n NAMESPACE] watch
//	go run ./examples/clients [-kubeconfig FILE] [-n NAMESPACE] list RESOURCE
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"

	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "kubeconfig file (default: as kubectl)")
	namespace := flag.String("n", "default", "namespace")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, *kubeconfig, *namespace, flag.Args()...)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(ctx context.Context, out io.Writer, kubeconfig, namespace string, args ...string) error {
	files := clientcmd.NewDefaultClientConfigLoadingRules()
	files.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(files, nil).ClientConfig()
	if err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	switch {
	case len(args) == 3 && args[0] == "scale":
		replicas, err := strconv.ParseInt(args[2], 10, 32)
		if err != nil {
			return fmt.Errorf("REPLICAS must be a number: %w", err)
		}
		return scale(ctx, out, config, namespace, args[1], int32(replicas))
	case len(args) == 1 && args[0] == "watch":
		return watch(ctx, out, config, namespace)
	case len(args) == 2 && args[0] == "list":
		return list(ctx, out, config, namespace, args[1])
	}
	return errors.New("usage: clients [-kubeconfig FILE] [-n NAMESPACE] scale NAME REPLICAS | watch | list RESOURCE")
}
