package settletest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr/funcr"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/engine/queue"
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
	setup   func(manager.Manager) error
	edits   []func(*manager.Options)
	config  *rest.Config
	traffic traffic

	mu     sync.Mutex
	log    strings.Builder
	queues *queue.Group // of the running manager; nil while it is stopped
	stop   func()
}

// Run starts a manager for the test's namespace, after setup has added
// controllers to it. It stops when the test ends, and its log is printed if the test failed.
func (e *Env) Run(setup func(manager.Manager) error, opts ...RunOption) *Controller {
	e.t.Helper()
	var o runOptions
	for _, opt := range opts {
		opt(&o)
	}
	c := &Controller{env: e, setup: setup, edits: o.manager, config: rest.CopyConfig(e.Config)}
	if o.rules != nil {
		c.config = e.account(o.rules)
	}
	c.config.QPS = -1
	for _, wrap := range o.wrap {
		c.config.Wrap(wrap)
	}
	c.config.Wrap(c.traffic.wrap)

	c.start()
	e.t.Cleanup(func() {
		c.Stop()
		if log := c.Log(); e.t.Failed() {
			e.t.Logf("the end of the controller's log:\n%s", log[max(0, len(log)-8000):])
		}
	})
	return c
}

// start makes a new manager and runs it.
func (c *Controller) start() {
	t, queues := c.env.t, &queue.Group{}
	t.Helper()
	mgr, err := manager.New(rest.CopyConfig(c.config), c.managerOptions(queues))
	if err == nil {
		err = c.setup(mgr)
	}
	if err != nil {
		t.Fatalf("setting up the manager: %v", err)
	}

	c.traffic.forgetWatches()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := mgr.Start(ctx); err != nil && ctx.Err() == nil {
			t.Errorf("the manager failed: %v", err)
		}
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queues, c.stop = queues, func() { cancel(); <-done }
}

func (c *Controller) managerOptions(queues *queue.Group) manager.Options {
	options := manager.Options{
		Scheme:     c.env.cluster.options.Scheme,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
		Logger: funcr.New(func(prefix, args string) {
			c.mu.Lock()
			defer c.mu.Unlock()
			fmt.Fprintln(&c.log, prefix, args)
		}, funcr.Options{LogTimestamp: true, TimestampFormat: "15:04:05.000"}),
	}
	for _, edit := range c.edits {
		edit(&options)
	}
	if options.Cache.DefaultNamespaces == nil {
		options.Cache.DefaultNamespaces = map[string]cache.Config{c.env.Namespace: {}}
	}
	base := options.BaseContext
	if base == nil {
		base = context.Background
	}
	options.BaseContext = func() context.Context { return queue.WithGroup(base(), queues) }
	return options
}

// Stop ends the manager and waits for that. [Controller.Restart] starts it again.
func (c *Controller) Stop() {
	c.mu.Lock()
	stop := c.stop
	c.queues = nil
	c.mu.Unlock()
	stop()
}

// Restart stops the manager if it runs, starts a new one with the same setup and options, and
// waits until that is at rest, as [Controller.ExpectWrites] defines it. Use it to show that the
// controller needs nothing that it holds in memory. To change something while the controller
// is down, call [Controller.Stop] first. The log and the count of requests go on.
func (c *Controller) Restart() {
	c.env.t.Helper()
	c.Stop()
	c.start()
	c.awaitRest()
}

// Advance moves the controller's timers ahead by d. Use it in place of a wait for RequeueAfter,
// Options.Interval or the back-off after an error. It waits for rest before and after, so the
// reconciles that became due have run when it returns. A timer fires once, however large d is.
//
// It works for controllers that are built with package settle. It does not change what time.Now
// returns, and so does not shorten a pause that an outside service has asked for with Retry-After.
func (c *Controller) Advance(d time.Duration) {
	c.env.t.Helper()
	if d < 0 {
		c.env.t.Fatalf("advancing the timers by %s: the duration must not be negative", d)
	}
	queues := c.awaitRest()
	if queues.Empty() {
		c.env.t.Fatal("advancing the timers: the manager runs no controller that is built with package settle")
	}
	queues.Advance(d)
	c.awaitRest()
}

// awaitRest waits until the controller's traffic is quiet and its queues have no work, and returns those queues.
func (c *Controller) awaitRest() *queue.Group {
	c.env.t.Helper()
	c.mu.Lock()
	queues := c.queues
	c.mu.Unlock()
	if queues == nil {
		c.env.t.Fatal("the controller is stopped: call Restart first")
	}
	since := time.Now()
	c.env.Eventually(func() error {
		if queues.Busy() {
			since = time.Now()
			return errors.New("the controller does not come to rest: a reconcile is still running or waiting to run")
		}
		c.traffic.mu.Lock()
		defer c.traffic.mu.Unlock()
		return c.traffic.checkQuiet(since)
	})
	return queues
}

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
