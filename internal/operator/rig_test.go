package operator_test

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/internal/webhook"
	"github.com/settle-k8s/settle/internal/webhook/local"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = settletest.New(settletest.Options{CRDs: config.CRDs(), Scheme: operator.NewScheme()})

func TestMain(m *testing.M) {
	utilruntime.Must(flag.Set("test.parallel", "4")) // These tests mostly wait.
	cluster.Main(m)
}

const (
	className = "company"
	goodImage = "registry.example.com/app:1"
	badImage  = "elsewhere.example.com/app:1"
	// operatorUser has the operator's roles and no more.
	operatorUser = "settle-operator"
)

var installOnce sync.Once

func install(env *settletest.Env) {
	role := named(operatorUser)
	env.Create(
		&rbacv1.ClusterRole{ObjectMeta: role, Rules: append(config.Rules(), config.Rules("operator-webhook", "operator-certificate", "operator-ca-bundle")...)},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: role, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: operatorUser},
			Subjects: []rbacv1.Subject{{Kind: "User", Name: operatorUser}},
		},
		&appsv1.AppClass{ObjectMeta: named(className), Spec: appsv1.AppClassSpec{Rules: &appsv1.Rules{
			Registries:       []string{"registry.example.com"},
			RequiredRequests: []corev1.ResourceName{corev1.ResourceCPU},
			RequiredLimits:   []corev1.ResourceName{corev1.ResourceMemory},
			MaxReplicas:      5,
		}}},
	)
}

// rig is a namespace whose pods are held to the class, and what an operator for it needs.
type rig struct {
	*settletest.Env
	t        *testing.T
	cfp      *cfptest.Proxy
	options  operator.Options
	endpoint *local.Endpoint
}

func newRig(t *testing.T) *rig {
	r := &rig{Env: cluster.Namespace(t), t: t, cfp: cfptest.NewProxy(t, cfptest.Server(t))}
	installOnce.Do(func() { install(r.Env) })
	namespace := &corev1.Namespace{ObjectMeta: named(r.Namespace)}
	r.Edit(namespace, func() { namespace.Labels[webhook.EnforceLabel] = className })
	var err error
	r.endpoint, err = local.New(t.TempDir())
	must(t, err)
	r.options = operator.Options{
		Controllers: operator.Controllers(), Namespaces: []string{r.Namespace}, Namespace: cluster.Namespace(t).Namespace,
		CFPURL: r.cfp.URL, MaxBackoff: time.Second, WebhookAddr: r.endpoint.Addr, WebhookCertDir: r.endpoint.CertDir,
	}
	return r
}

// installWebhooks installs the shipped configuration for this namespace alone, with the Pod webhook made strict.
func (r *rig) installWebhooks() *admissionv1.ValidatingWebhookConfiguration {
	hooks := config.Webhooks()
	hooks.Name = r.Namespace
	hooks.Webhooks[0].FailurePolicy = new(admissionv1.Fail)
	for i := range hooks.Webhooks {
		hook := &hooks.Webhooks[i]
		hook.TimeoutSeconds = new(int32(30)) // The machine may be busy.
		if hook.NamespaceSelector == nil {
			hook.NamespaceSelector = &metav1.LabelSelector{}
		}
		hook.NamespaceSelector.MatchLabels = map[string]string{corev1.LabelMetadataName: r.Namespace}
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(hooks)
	must(r.t, err)
	redirected := &unstructured.Unstructured{Object: fields}
	r.endpoint.Redirect(redirected)
	r.Create(redirected)
	r.t.Cleanup(func() { must(r.t, r.Client.Delete(context.Background(), redirected)) })
	// Whether or not an operator runs, the strict webhook refuses this once the API server knows of it.
	r.Eventually(func() error { return refusal(r.try(newPod("probe", badImage)), "pods.settle.dev") })
	return hooks
}

// start runs an operator and waits until it is ready.
func (r *rig) start() (stop func()) {
	var mu sync.Mutex
	var log strings.Builder
	synced, done := make(chan struct{}), make(chan error, 1)
	o := r.options
	o.OnSynced = func() { close(synced) }
	o.Logger = funcr.New(func(_, args string) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(&log, args)
	}, funcr.Options{LogTimestamp: true})

	ctx, cancel := context.WithCancel(context.Background())
	go func() { done <- operator.Run(ctx, r.operatorConfig(), o) }()
	select {
	case <-synced:
	case err := <-done:
		r.t.Fatalf("the operator ended: %v", err)
	case <-time.After(2 * time.Minute):
		r.t.Error("the operator did not become ready")
	}
	stopped := false
	stop = func() {
		if cancel(); !stopped {
			stopped = true
			must(r.t, <-done)
		}
	}
	r.t.Cleanup(func() {
		last := !stopped
		stop()
		mu.Lock()
		defer mu.Unlock()
		if last && r.t.Failed() {
			r.t.Logf("the end of the operator's log:\n%s", log.String()[max(0, log.Len()-8000):])
		}
	})
	return stop
}

func (r *rig) operatorConfig() *rest.Config {
	restConfig := rest.CopyConfig(r.Config)
	restConfig.Impersonate.UserName = operatorUser
	return restConfig
}

// try sends obj through admission and stores nothing.
func (r *rig) try(obj client.Object) error {
	obj.SetNamespace(r.Namespace)
	return r.Client.Create(r.t.Context(), obj, client.DryRunAll)
}

// refusal returns nil if err is an error that holds text.
func refusal(err error, text string) error {
	if err == nil || !strings.Contains(err.Error(), text) {
		return fmt.Errorf("want a refusal with %q, got %q", text, fmt.Sprint(err))
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func newContainer(name, image string) corev1.Container {
	return corev1.Container{Name: name, Image: image, Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m")},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("32Mi")},
	}}
}

func newPod(name, image string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: named(name), Spec: corev1.PodSpec{Containers: []corev1.Container{newContainer("main", image)}}}
}
