package operator

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle-k8s/settle"
)

// Options configure an operator. The zero value runs the myapp controller in
// all namespaces, with no lease and no listener.
type Options struct {
	// Controllers are names from [Controllers].
	Controllers []string
	// Namespaces limits the operator to objects in these.
	Namespaces []string
	// Logger defaults to controller-runtime's.
	Logger logr.Logger
	// OnSynced is called once, when the caches are filled. It is called on a standby too.
	OnSynced func()

	// Workers, MinBackoff and MaxBackoff are those of [settle.Options], for every controller.
	Workers                int
	MinBackoff, MaxBackoff time.Duration
	// QPS and Burst limit all requests to the API server together, except those for the lease.
	// Zero leaves the pace to the API server's priority and fairness.
	QPS   float32
	Burst int

	// CFPURL is the service of the talks controller, and CFPTokenFile holds its token, if any.
	CFPURL, CFPTokenFile string
	// CFPTokenSecret, in place of the file, names a Secret in Namespace. If that has no token, the operator
	// generates one, whether or not it runs the talks controller.
	CFPTokenSecret string
	cfpToken       func() (string, error)
	// CFPRate and CFPTimeout are those of [settle.Service].
	CFPRate    float64
	CFPTimeout time.Duration
	// DriftInterval is how often each record in the CFP is checked.
	DriftInterval time.Duration

	// Namespace is the operator's own. It holds the lease, the webhook certificate and the classes' revisions.
	Namespace string
	// LeaderElect makes the operator a standby until it holds the lease.
	LeaderElect bool
	// LeaseDuration is how long a standby waits for a leader that has died. Default: 15 seconds.
	LeaseDuration time.Duration

	// ProbeAddr serves /healthz and /readyz.
	ProbeAddr string
	// MetricsAddr serves /metrics over TLS, to callers whom RBAC allows to get that path.
	// The certificate is self-signed unless MetricsCertDir holds tls.crt and tls.key.
	MetricsAddr, MetricsCertDir string
	// WebhookAddr serves admission for the myapp controller. The operator makes and
	// rotates the certificate itself unless WebhookCertDir holds tls.crt and tls.key.
	WebhookAddr, WebhookCertDir string
}

// complete fills in defaults, and names each flag that is wrong.
func (o Options) complete() (Options, error) {
	if len(o.Controllers) == 0 {
		o.Controllers = []string{"myapp"}
	}
	o.Controllers = slices.Compact(slices.Sorted(slices.Values(o.Controllers)))
	o.Namespaces = slices.Compact(slices.Sorted(slices.Values(o.Namespaces)))
	o.LeaseDuration = cmp.Or(o.LeaseDuration, 15*time.Second)

	var errs []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	for _, name := range o.Controllers {
		refuse(!slices.Contains(Controllers(), name), "--controllers has %q: choose from %s", name, strings.Join(Controllers(), ", "))
	}
	for _, name := range o.Namespaces {
		refuse(len(validation.IsDNS1123Label(name)) > 0, "--namespaces has %q, which is not the name of a namespace", name)
	}
	refuse(o.Workers < 0 || o.Workers > 1000, "--workers must be from 1 to 1000")
	refuse(o.MinBackoff < 0 || o.MaxBackoff < 0 || o.MaxBackoff != 0 && o.MaxBackoff < o.MinBackoff, "--min-backoff must be positive, and at most --max-backoff")
	refuse(o.QPS < 0 || o.Burst < 0, "--kube-api-qps and --kube-api-burst must not be negative")
	refuse(o.CFPRate < 0 || o.CFPTimeout < 0 || o.DriftInterval < 0, "--cfp-rate, --cfp-timeout and --drift-interval must be positive")
	refuse(o.LeaseDuration < 2*time.Second, "--lease-duration must be at least 2s")
	refuse(o.runs("talks") && o.CFPURL == "", "the talks controller needs --cfp-url")
	refuse(o.CFPTokenSecret != "" && o.CFPTokenFile != "", "set only one of --cfp-token-file and --cfp-token-secret")
	refuse(o.CFPTokenSecret != "" && o.Namespace == "", "--cfp-token-secret needs --operator-namespace")
	refuse(o.WebhookAddr != "" && !o.runs("myapp"), "--webhook-bind-address needs the myapp controller, whose classes the webhooks check")
	refuse(o.Namespace == "" && (o.LeaderElect || o.WebhookAddr != "" && o.WebhookCertDir == ""), "the lease and the webhook certificate need --operator-namespace")
	return o, errors.Join(errs...)
}

func (o Options) runs(controller string) bool { return slices.Contains(o.Controllers, controller) }

func (o Options) controllerOptions() settle.Options {
	return settle.Options{Workers: o.Workers, MinBackoff: o.MinBackoff, MaxBackoff: o.MaxBackoff}
}

// leaseName differs for each choice of controllers and namespaces, so that instances which split the work do not compete.
func (o Options) leaseName() string {
	return strings.TrimSuffix("settle-"+strings.Join(o.Controllers, "-")+"-"+o.instance(), "-")
}

// instance stands for the choice of namespaces. It is empty for all.
func (o Options) instance() string {
	if len(o.Namespaces) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(o.Namespaces, ",")))
	return fmt.Sprintf("%x", sum[:5])
}
