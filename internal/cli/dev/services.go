package dev

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/cfp/server"
	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/kube"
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
	if err := controlplane.InstallCRDs(ctx, s.cluster.Config, ours...); err != nil {
		return err
	}
	if s.client, err = kube.Connect(ctx, s.cluster.Config); err != nil {
		return err
	}
	if s.NoOperator {
		// An earlier run in the same folder may have left them, pointing at a port that is no longer ours.
		err := s.client.Dynamic.Resource(webhookConfigurations).Delete(ctx, config.Webhooks().Name, metav1.DeleteOptions{})
		return client.IgnoreNotFound(err)
	}
	return s.startOperator(ctx, lifetime)
}

func (s *session) startOperator(ctx, lifetime context.Context) error {
	endpoint, err := s.installWebhooks(ctx)
	if err != nil {
		return fmt.Errorf("setting up the operator's webhooks: %w", err)
	}
	account, err := s.operatorConfig(ctx)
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

var webhookConfigurations = admissionv1.SchemeGroupVersion.WithResource("validatingwebhookconfigurations")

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
	_, err = s.client.Dynamic.Resource(webhookConfigurations).Apply(ctx, hooks.GetName(), hooks, applyOptions)
	return endpoint, err
}

func (s *session) background(name string, run func() error) {
	s.services.Go(func() {
		if err := run(); err != nil {
			s.fail(fmt.Errorf("%s: %w", name, err))
		}
	})
}

// operatorConfig has the rights of an installed operator and no more, so a missing one shows here.
func (s *session) operatorConfig(ctx context.Context) (*rest.Config, error) {
	account, err := s.cluster.ServiceAccountConfig(ctx, operatorNamespace, operatorAccount)
	if err != nil {
		return nil, err
	}
	rules := config.Rules()
	role := rbacapply.ClusterRole(operatorAccount)
	for _, r := range rules {
		role.WithRules(&rbacapply.PolicyRuleApplyConfiguration{
			Verbs: r.Verbs, APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames, NonResourceURLs: r.NonResourceURLs,
		})
	}
	binding := rbacapply.ClusterRoleBinding(operatorAccount).
		WithRoleRef(rbacapply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("ClusterRole").WithName(operatorAccount)).
		WithSubjects(rbacapply.Subject().WithKind(rbacv1.ServiceAccountKind).WithNamespace(operatorNamespace).WithName(operatorAccount))
	if _, err := s.client.Typed.RbacV1().ClusterRoles().Apply(ctx, role, applyOptions); err != nil {
		return nil, err
	}
	if _, err := s.client.Typed.RbacV1().ClusterRoleBindings().Apply(ctx, binding, applyOptions); err != nil {
		return nil, err
	}

	// The authorizer reads from a cache, and an informer that is refused backs off for a second.
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               "system:serviceaccount:" + operatorNamespace + ":" + operatorAccount,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: rules[0].Verbs[0], Group: rules[0].APIGroups[0], Resource: rules[0].Resources[0]},
	}}
	return account, wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		answer, err := s.client.Typed.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed, err
	})
}
