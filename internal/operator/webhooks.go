package operator

import (
	"crypto/tls"
	"fmt"
	"net"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/settle-k8s/settle/internal/webhook"
	"github.com/settle-k8s/settle/internal/webhook/certs"
)

// These names are those in config/webhook and config/rbac.
const (
	webhookConfiguration = "settle"
	webhookService       = "settle-webhook"
	webhookSecret        = "settle-webhook-tls"
)

// addWebhooks serves admission, on a standby too. It returns a check that the server answers.
func addWebhooks(mgr manager.Manager, o Options) (serving func() error, err error) {
	host, portText, _ := net.SplitHostPort(o.WebhookAddr)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("--webhook-bind-address is %q: use HOST:PORT, such as :9443", o.WebhookAddr)
	}
	options := ctrlwebhook.Options{Host: host, Port: int(port), CertDir: o.WebhookCertDir, TLSOpts: []func(*tls.Config){http1Only}}

	var rotator *certs.Rotator
	if o.WebhookCertDir == "" {
		live, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
		if err != nil {
			return nil, err
		}
		rotator = &certs.Rotator{
			Client:        live,
			Secret:        client.ObjectKey{Namespace: o.Namespace, Name: webhookSecret},
			Configuration: webhookConfiguration,
			Hosts:         []string{webhookService + "." + o.Namespace + ".svc"},
		}
		options.TLSOpts = append(options.TLSOpts, func(c *tls.Config) { c.GetCertificate = rotator.GetCertificate })
		if err := mgr.Add(rotator); err != nil {
			return nil, err
		}
	}

	server := ctrlwebhook.NewServer(options)
	for path, handler := range webhook.Handlers(mgr.GetClient(), mgr.GetAPIReader()) {
		server.Register(path, handler)
	}
	return func() error {
		if rotator != nil {
			// A handshake with no certificate would be logged each time.
			if _, err := rotator.GetCertificate(nil); err != nil {
				return err
			}
		}
		return server.StartedChecker()(nil)
	}, mgr.Add(server)
}
