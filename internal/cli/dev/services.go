package dev

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/cfp/server"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/internal/webhook/local"
)

const (
	operatorNamespace = "settle-system"
	operatorAccount   = "settle-operator"
)

// startServices installs Settle's kinds and starts the CFP server and the operator, which run until
// lifetime ends. It returns when the operator has synced.
func (s *session) startServices(ctx, lifetime context.Context, in input) error {
	// The file stays open until the process ends: controller-runtime's logger is global.
	logFile, err := os.OpenFile(filepath.Join(s.cluster.Dir, "operator.log"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	log := slog.NewTextHandler(logFile, nil)
	ctrllog.SetLogger(logr.FromSlogHandler(log))

	if s.CFPURL == "" {
		cfp, err := server.Start(lifetime, server.Options{Listen: "127.0.0.1:0", Database: filepath.Join(s.cluster.Dir, "cfp.db"), Log: slog.New(log)})
		if err != nil {
			return fmt.Errorf("starting the CFP server: %w", err)
		}
		s.CFPURL = cfp.URL
		s.background("the CFP server", cfp.Wait)
	}

	// The files may bring their own version of a kind, such as the one that ours was modelled on.
	ours := slices.DeleteFunc(slices.Clone(s.files.ownCRDs), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return s.NoOperator && slices.ContainsFunc(in.crds, func(theirs *apiextensionsv1.CustomResourceDefinition) bool { return theirs.Name == crd.Name })
	})
	if err := apply.InstallCRDs(ctx, s.cluster.Config, ours...); err != nil {
		return err
	}
	if s.client, err = kube.Connect(ctx, s.cluster.Config); err != nil {
		return err
	}
	if s.NoOperator {
		// An earlier run in the same folder may have left the webhooks, pointing at a port that is no longer ours.
		return client.IgnoreNotFound(s.client.Objects.Delete(ctx, config.Webhooks()))
	}
	return s.startOperator(ctx, lifetime)
}

func (s *session) startOperator(ctx, lifetime context.Context) error {
	endpoint, err := s.installWebhooks(ctx)
	if err != nil {
		return fmt.Errorf("setting up the operator's webhooks: %w", err)
	}
	// The operator gets the rights of an installed one and no more, so that a missing right shows here.
	account, err := s.cluster.ServiceAccountConfig(ctx, operatorNamespace, operatorAccount)
	if err == nil {
		err = s.applier().Grant(ctx, operatorAccount, operatorNamespace, operatorAccount, config.Rules())
	}
	if err != nil {
		return fmt.Errorf("setting up the operator's service account: %w", err)
	}
	synced := make(chan struct{})
	s.background("the operator", func() error {
		return operator.Run(lifetime, account, operator.Options{
			Controllers: operator.Controllers(), Namespace: operatorNamespace, CFPURL: s.CFPURL,
			WebhookAddr: endpoint.Addr, WebhookCertDir: endpoint.CertDir,
			OnSynced: func() { close(synced) },
		})
	})
	select {
	case <-synced:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *session) installWebhooks(ctx context.Context) (*local.Endpoint, error) {
	endpoint, err := local.New(filepath.Join(s.cluster.Dir, "pki", "webhook"))
	if err != nil {
		return nil, err
	}
	hooks := &unstructured.Unstructured{}
	if hooks.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(config.Webhooks()); err != nil {
		return nil, err
	}
	endpoint.Redirect(hooks)
	protection, err := manifest.Parse("protect.yaml", config.Protection())
	for i := 0; i < len(protection) && err == nil; i++ {
		err = s.applier().Apply(ctx, protection[i].Unstructured)
	}
	return endpoint, cmp.Or(err, s.applier().Apply(ctx, hooks))
}

func (s *session) background(name string, run func() error) {
	s.services.Go(func() {
		if err := run(); err != nil {
			s.fail(fmt.Errorf("%s: %w", name, err))
		}
	})
}
