// Command widgets is a set of plain controller-runtime controllers, each with one classic bug and a
// mended twin. All of them work until something goes wrong, except hot-loop and invalid-child.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// controller is what every one of them works with.
type controller struct {
	client.Client
	live     client.Reader
	config   *rest.Config
	mended   bool
	previous bool
	webhook  bool
	records  string
	pass     func(*controller, context.Context, *Widget) error
}

// errAgain asks for another pass soon.
var errAgain = errors.New("again")

func main() {
	var c controller
	flag.BoolVar(&c.mended, "mended", false, "run the twin without the bug")
	flag.BoolVar(&c.previous, "previous", false, "act as the previous release")
	flag.BoolVar(&c.webhook, "webhook", false, "serve a webhook that fills in the text from $DEFAULT_TEXT")
	flag.StringVar(&c.records, "records", "", "folder that stands for an outside service")
	flag.Parse()
	if err := c.run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "widgets:", err)
		os.Exit(2)
	}
}

func (c *controller) run(name string) error {
	b, ok := bugs[name]
	if !ok {
		return fmt.Errorf("name one of %v", slices.Sorted(maps.Keys(bugs)))
	}
	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme.Scheme.AddKnownTypes(version, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(scheme.Scheme, version)
	restConfig, err := config.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := manager.New(restConfig, manager.Options{
		Metrics:        server.Options{BindAddress: "0"},
		Controller:     ctrlconfig.Controller{RecoverPanic: new(name == "recovers-panic")},
		LeaderElection: true, LeaderElectionID: "widgets", LeaderElectionNamespace: "default",
	})
	if err != nil {
		return err
	}
	c.Client, c.live, c.config, c.pass = mgr.GetClient(), mgr.GetAPIReader(), restConfig, b.pass
	if c.webhook {
		if err := builder.WebhookManagedBy(mgr, &Widget{}).WithDefaulter(defaulter{}).Complete(); err != nil {
			return err
		}
	}
	var filters []predicate.Predicate
	if b.onlySpec {
		filters = append(filters, predicate.GenerationChangedPredicate{})
	}
	watches := builder.ControllerManagedBy(mgr).For(&Widget{}, builder.WithPredicates(filters...))
	if b.watches != nil && !c.mended {
		b.watches(c, watches)
	} else {
		watches.Owns(cmp.Or[client.Object](b.child, &corev1.ConfigMap{}))
	}
	if err := watches.Complete(reconcile.AsReconciler(c.Client, c)); err != nil {
		return err
	}
	return mgr.Start(signals.SetupSignalHandler())
}

func (c *controller) Reconcile(ctx context.Context, w *Widget) (reconcile.Result, error) {
	err := c.pass(c, ctx, w)
	if errors.Is(err, errAgain) {
		return reconcile.Result{RequeueAfter: recheck}, nil
	}
	return reconcile.Result{}, err
}
