package settletest

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/go-logr/logr/funcr"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/settle-k8s/settle/internal/apply"
)

// RunOption adjusts [Env.Run].
type RunOption func(*runOptions)

type runOptions struct {
	manager []func(*manager.Options)
	wrap    []func(http.RoundTripper) http.RoundTripper
	rules   []rbacv1.PolicyRule
}

// WithManager edits the manager's options. Unless they then name namespaces, the
// cache is limited to the test's.
func WithManager(edit func(*manager.Options)) RunOption {
	return func(o *runOptions) { o.manager = append(o.manager, edit) }
}

// WithTransport puts wrap between the controller and the API server, to inject faults.
func WithTransport(wrap func(http.RoundTripper) http.RoundTripper) RunOption {
	return func(o *runOptions) { o.wrap = append(o.wrap, wrap) }
}

// WithRules runs the controller as a service account with only these rights, so
// that a missing permission fails the test.
func WithRules(rules ...rbacv1.PolicyRule) RunOption {
	return func(o *runOptions) { o.rules = append(o.rules, rules...) }
}

// Controller is a running manager.
type Controller struct {
	env     *Env
	traffic traffic
	stop    func()

	mu  sync.Mutex
	log strings.Builder
}

// Run starts a manager for the test's namespace, after setup has added
// controllers to it. It stops when the test ends, and its log is printed if the test failed.
func (e *Env) Run(setup func(manager.Manager) error, opts ...RunOption) *Controller {
	e.t.Helper()
	var o runOptions
	for _, opt := range opts {
		opt(&o)
	}
	c := &Controller{env: e}
	restConfig := rest.CopyConfig(e.Config)
	if o.rules != nil {
		restConfig = e.account(o.rules)
	}
	restConfig.QPS = -1
	for _, wrap := range o.wrap {
		restConfig.Wrap(wrap)
	}
	restConfig.Wrap(c.traffic.wrap)

	options := manager.Options{
		Scheme:     e.cluster.options.Scheme,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
		Logger: funcr.New(func(prefix, args string) {
			c.mu.Lock()
			defer c.mu.Unlock()
			fmt.Fprintln(&c.log, prefix, args)
		}, funcr.Options{LogTimestamp: true, TimestampFormat: "15:04:05.000"}),
	}
	for _, edit := range o.manager {
		edit(&options)
	}
	if options.Cache.DefaultNamespaces == nil {
		options.Cache.DefaultNamespaces = map[string]cache.Config{e.Namespace: {}}
	}
	mgr, err := manager.New(restConfig, options)
	if err == nil {
		err = setup(mgr)
	}
	if err != nil {
		e.t.Fatalf("setting up the manager: %v", err)
	}

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := mgr.Start(ctx); err != nil && ctx.Err() == nil {
			e.t.Errorf("the manager failed: %v", err)
		}
	}()
	c.stop = func() { cancel(); <-done }
	e.t.Cleanup(func() {
		c.Stop()
		if log := c.Log(); e.t.Failed() {
			e.t.Logf("the end of the controller's log:\n%s", log[max(0, len(log)-8000):])
		}
	})
	return c
}

// Stop ends the manager and waits for that. Call [Env.Run] again for a restart.
func (c *Controller) Stop() { c.stop() }

// Log returns all that the manager has logged.
func (c *Controller) Log() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.String()
}

// account returns the config of a new service account with these rights in every namespace.
func (e *Env) account(rules []rbacv1.PolicyRule) *rest.Config {
	e.t.Helper()
	if e.cluster.plane == nil {
		e.t.Fatal("WithRules needs a cluster that settletest started")
	}
	account := "controller-" + rand.String(5)
	restConfig, err := e.cluster.plane.ServiceAccountConfig(e.t.Context(), "kube-system", account)
	if err != nil {
		e.t.Fatalf("making a service account: %v", err)
	}
	// Grant waits for the first rule. The caller may give none, so the first is for a made-up path.
	marker := rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: []string{"/settletest"}}
	applier := apply.Applier{Client: e.Client, FieldManager: "settletest"}
	if err := applier.Grant(e.t.Context(), e.Namespace+"-"+account, "kube-system", account, append([]rbacv1.PolicyRule{marker}, rules...)); err != nil {
		e.t.Fatalf("granting the rules to a service account: %v", err)
	}
	return restConfig
}
