// Package plane runs the upstream control plane in this process. The components claim process-wide
// state (feature gates, metrics, the log), so a process can run only one.
package plane

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/settle-k8s/settle/cluster/internal/sim"
	"github.com/settle-k8s/settle/cluster/internal/state"
)

// Options says what to run.
type Options struct {
	Dir         *state.Dir
	Nodes       int
	NoWorkloads bool
	// Log takes etcd's log. The other components write to klog.
	Log io.Writer
	// Ready is called once the cluster is usable.
	Ready func()
}

// Run starts the control plane and returns when a part of it fails.
func Run(ctx context.Context, o Options) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	background := func(name string, run func(context.Context) error) {
		go func() {
			if err := run(ctx); err != nil {
				fail(fmt.Errorf("%s: %w", name, err))
			}
		}()
	}
	background("starting", func(ctx context.Context) error { return start(ctx, o, background) })
	<-ctx.Done()
	return context.Cause(ctx)
}

func start(ctx context.Context, o Options, background func(string, func(context.Context) error)) error {
	listener, err := o.Dir.Listen()
	if err != nil {
		return err
	}
	credentials, err := o.Dir.IssueCredentials(listener.Addr().String())
	if err != nil {
		return err
	}
	etcd, etcdURL, err := startEtcd(o.Dir, o.Log)
	if err != nil {
		return fmt.Errorf("etcd: %w", err)
	}
	background("etcd", func(context.Context) error { return <-etcd.Err() })

	server, err := newAPIServer(ctx, listener, etcdURL, credentials)
	if err != nil {
		return fmt.Errorf("kube-apiserver: %w", err)
	}
	background("kube-apiserver", server.run)
	client, err := kubernetes.NewForConfig(server.clientConfig("settle-cluster"))
	if err != nil {
		return err
	}
	if err := until(ctx, "the API server", func() error {
		return client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	}); err != nil {
		return err
	}

	controllers, err := newControllerManager(ctx, server.clientConfig("kube-controller-manager"), o, credentials)
	if err != nil {
		return fmt.Errorf("kube-controller-manager: %w", err)
	}
	if !o.NoWorkloads {
		kubelet, err := kubernetes.NewForConfig(server.clientConfig("kubelet"))
		if err != nil {
			return err
		}
		nodes, err := sim.New(ctx, kubelet, controllers.InformerFactory, o.Nodes, Version())
		if err != nil {
			return fmt.Errorf("simulated nodes: %w", err)
		}
		background("simulated nodes", nodes.Run)
		background("kube-scheduler", func(ctx context.Context) error {
			return runScheduler(ctx, server.clientConfig("kube-scheduler"))
		})
	}
	background("kube-controller-manager", controllers.run)

	// No pod is admitted before its service account exists.
	if err := until(ctx, "the default service account", func() error {
		_, err := client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err
	}); err != nil {
		return err
	}
	o.Ready()
	return nil
}

// until repeats a step of the start-up until it works.
func until(ctx context.Context, what string, step func() error) error {
	var last error
	if wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) {
		last = step()
		return last == nil, nil
	}) != nil {
		return fmt.Errorf("waiting for %s: %w", what, last)
	}
	return nil
}

// clientConfig gives a component unlimited access under its usual name. The API server takes field
// manager names from the user agent, which upstream's clients take from the name of the program.
func (s *apiServer) clientConfig(component string) *rest.Config {
	config := rest.CopyConfig(s.loopback)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return userAgent{name: component + "/" + Version(), next: next}
	})
	return config
}

type userAgent struct {
	name string
	next http.RoundTripper
}

func (u userAgent) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", u.name)
	return u.next.RoundTrip(req)
}

func (u userAgent) WrappedRoundTripper() http.RoundTripper { return u.next }
