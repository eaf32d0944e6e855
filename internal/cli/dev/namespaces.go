package dev

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
)

// enterNamespace makes the namespace of -n, and makes it the one of the cluster's kubeconfig.
// The cluster writes that file anew at each start.
func (s *session) enterNamespace(ctx context.Context) error {
	if s.Namespace == metav1.NamespaceDefault {
		return nil
	}
	if _, err := s.ensureNamespace(ctx, s.Namespace); err != nil {
		return fmt.Errorf("making the namespace %s: %w", s.Namespace, err)
	}
	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	config.Contexts[config.CurrentContext].Namespace = s.Namespace
	return clientcmd.WriteToFile(*config, s.cluster.Kubeconfig)
}

// prepareNamespaces makes those that the files use and do not define.
func (s *session) prepareNamespaces(ctx context.Context, items []item) error {
	done := map[string]bool{"": true}
	for _, i := range items {
		name := i.object.GetNamespace()
		if done[name] {
			continue
		}
		done[name] = true
		made, err := s.ensureNamespace(ctx, name)
		if err != nil {
			return i.source.Errorf("metadata.namespace", "%v", err)
		}
		if made {
			s.say("Made the namespace %s, which the files use but do not define.", name)
		}
	}
	return nil
}

// ensureNamespace also makes the default service account, which a bare pod could otherwise get ahead of.
func (s *session) ensureNamespace(ctx context.Context, name string) (made bool, err error) {
	core := s.client.Typed.CoreV1()
	_, err = core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if made = err == nil; made || apierrors.IsAlreadyExists(err) {
		_, err = core.ServiceAccounts(name).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	}
	if apierrors.IsAlreadyExists(err) {
		err = nil
	}
	return made, err
}
