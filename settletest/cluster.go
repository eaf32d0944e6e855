// Package settletest runs controllers against a real control plane from a Go
// test, with no Docker. Garbage collection, rollouts, scheduling, RBAC and
// admission are upstream code; pods run on simulated nodes.
//
//	var cluster = settletest.New(settletest.Options{CRDPaths: []string{"../config/crd"}, Scheme: scheme})
//
//	func TestMain(m *testing.M) { cluster.Main(m) }
//
//	func TestSiteBecomesReady(t *testing.T) {
//		t.Parallel()
//		env := cluster.Namespace(t)
//		env.Run(site.Setup)
//		blog := &webv1.Site{ObjectMeta: metav1.ObjectMeta{Name: "blog"}}
//		env.Create(blog)
//		env.WaitReady(blog)
//	}
//
// It works for any controller, whether or not that uses package settle.
package settletest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/controlplane"
)

// Options describes a cluster.
type Options struct {
	// CRDPaths are files and folders with CRDs to install.
	CRDPaths []string
	// CRDs are installed too.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Scheme holds your kinds; the built-in ones are added to it.
	Scheme *runtime.Scheme
	// Nodes is the number of simulated nodes. Default: 3.
	Nodes int
	// NoWorkloads leaves out the workload controllers, the scheduler and the
	// nodes, for tests that write their children's status by hand. Garbage
	// collection and namespace deletion still work.
	NoWorkloads bool
	// Kubeconfig, if set, is the path of a cluster to use in place of a new one.
	// Tests then make namespaces and CRDs there, and [WithRules] is not available.
	Kubeconfig string
}

// Cluster is a control plane that starts when it is first used. Share one among
// the tests of a package. It ends with the process, however that ends.
type Cluster struct {
	options Options

	once   sync.Once
	err    error
	plane  *controlplane.Cluster // nil for a cluster that was there already
	config *rest.Config
	client client.WithWatch
}

// New describes a cluster and does not start it.
func New(o Options) *Cluster { return &Cluster{options: o} }

// Main runs the tests and then stops the cluster. Call it from TestMain.
func (c *Cluster) Main(m *testing.M) {
	// Each manager logs to its test. Without this, controller-runtime warns of a missing logger.
	log.SetLogger(logr.Discard())
	code := m.Run()
	if err := c.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, "settletest:", err)
		code = 1
	}
	os.Exit(code)
}

// Start starts the cluster if that is still to do, and returns a config with full
// rights. With [Cluster.Stop], it stands in for an envtest.Environment.
func (c *Cluster) Start() (*rest.Config, error) {
	c.once.Do(func() { c.err = c.start() })
	if c.err != nil {
		return nil, c.err
	}
	return rest.CopyConfig(c.config), nil
}

func (c *Cluster) start() error {
	files := envtest.CRDInstallOptions{Paths: c.options.CRDPaths, ErrorIfPathMissing: true}
	if err := envtest.ReadCRDFiles(&files); err != nil {
		return fmt.Errorf("reading CRDPaths: %w", err)
	}
	if c.options.Scheme == nil {
		c.options.Scheme = runtime.NewScheme()
	}
	if err := clientgoscheme.AddToScheme(c.options.Scheme); err != nil {
		return err
	}
	err := c.connect()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := apply.InstallCRDs(ctx, c.config, append(files.CRDs, c.options.CRDs...)...); err != nil {
		return err
	}
	c.client, err = client.NewWithWatch(c.config, client.Options{Scheme: c.options.Scheme, FieldOwner: "settletest"})
	return err
}

func (c *Cluster) connect() (err error) {
	if path := c.options.Kubeconfig; path != "" {
		if c.config, err = clientcmd.BuildConfigFromFlags("", path); err == nil {
			c.config.QPS = -1
		}
		return err
	}
	// The first start on a machine may have to compile the control plane.
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	if c.plane, err = controlplane.Start(ctx, controlplane.Options{Nodes: c.options.Nodes, NoWorkloads: c.options.NoWorkloads}); err == nil {
		c.config, c.options.Kubeconfig = c.plane.Config, c.plane.Kubeconfig
	}
	return err
}

// Stop ends the cluster, if it was started, and removes its state.
func (c *Cluster) Stop() error {
	if c.plane == nil {
		return nil
	}
	return c.plane.Stop()
}
