package dev

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle-k8s/settle/internal/apply"
)

// enterNamespace makes the namespace of -n, and makes it the one of the cluster's kubeconfig.
// The cluster writes that file anew at each start.
func (s *session) enterNamespace(ctx context.Context) error {
	if s.Namespace == metav1.NamespaceDefault {
		return nil
	}
	if _, err := apply.ServiceAccount(ctx, s.client.Typed.CoreV1(), s.Namespace, "default"); err != nil {
		return fmt.Errorf("making the namespace %s: %w", s.Namespace, err)
	}
	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	config.Contexts[config.CurrentContext].Namespace = s.Namespace
	return clientcmd.WriteToFile(*config, s.cluster.Kubeconfig)
}

// prepareNamespaces creates the namespaces that the files use and do not define.
func (s *session) prepareNamespaces(ctx context.Context, items []item) error {
	done := map[string]bool{"": true}
	for _, i := range items {
		name := i.object.GetNamespace()
		if done[name] {
			continue
		}
		done[name] = true
		made, err := apply.ServiceAccount(ctx, s.client.Typed.CoreV1(), name, "default")
		if err != nil {
			return i.source.Errorf("metadata.namespace", "%v", err)
		}
		if made {
			s.say("Made the namespace %s, which the files use but do not define.", name)
		}
	}
	return nil
}
