package operator

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	databasesv1 "github.com/settle-k8s/settle/api/databases/v1"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/podset"
	"github.com/settle-k8s/settle/internal/controller/redisfailover"
	"github.com/settle-k8s/settle/internal/controller/talks"
)

// controller is one choice of --controllers.
type controller struct {
	addToScheme func(*runtime.Scheme) error
	// kinds are its own. The operator is ready once they are cached.
	kinds []client.Object
	// children are the kinds of which the cache need hold only what Settle made.
	children []client.Object
	setup    func(manager.Manager, Options) error
}

var controllers = map[string]controller{
	"myapp": {
		addToScheme: myapp.AddToScheme,
		kinds:       []client.Object{&appsv1.MyApp{}, &appsv1.AppClass{}},
		children:    myapp.Filtered(),
		setup:       func(mgr manager.Manager, o Options) error { return myapp.Setup(mgr, o.appOptions()) },
	},
	"podset": {
		addToScheme: demov1alpha1.AddToScheme,
		kinds:       []client.Object{&demov1alpha1.PodSet{}},
		children:    []client.Object{&corev1.Pod{}},
		setup:       func(mgr manager.Manager, o Options) error { return podset.Setup(mgr, o.controllerOptions()) },
	},
	"redisfailover": {
		addToScheme: databasesv1.AddToScheme,
		kinds:       []client.Object{&databasesv1.RedisFailover{}},
		children:    redisfailover.Filtered(),
		setup:       func(mgr manager.Manager, o Options) error { return redisfailover.Setup(mgr, o.controllerOptions()) },
	},
	"talks": {
		addToScheme: talksv1.AddToScheme,
		kinds:       []client.Object{&talksv1.Speaker{}, &talksv1.Proposal{}},
		setup:       setupTalks,
	},
}

// Controllers returns the names of all controllers.
func Controllers() []string { return slices.Sorted(maps.Keys(controllers)) }

// NewScheme returns a scheme with the built-in kinds and those of all controllers.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	for _, c := range controllers {
		utilruntime.Must(c.addToScheme(scheme))
	}
	return scheme
}

func (o Options) appOptions() myapp.Options {
	return myapp.Options{Options: o.controllerOptions(), Namespace: o.Namespace, Instance: o.instance()}
}

func setupTalks(mgr manager.Manager, o Options) error {
	api, err := cfp.NewClient(o.CFPURL, o.CFPTokenFile)
	if o.cfpToken != nil {
		api, err = cfp.NewClientWithToken(o.CFPURL, o.cfpToken)
	}
	if err != nil {
		return fmt.Errorf("--cfp-url, --cfp-token-file: %w", err)
	}
	opts := o.controllerOptions()
	opts.Interval = o.DriftInterval
	return talks.Setup(mgr, api, &settle.Service{Rate: o.CFPRate, Timeout: o.CFPTimeout}, opts)
}
