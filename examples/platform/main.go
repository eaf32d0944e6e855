// Command platform runs four controllers that show the library's patterns. From this folder:
//
//	settle dev --no-operator -f config -f samples -- go run .
package main

import (
	"errors"
	"flag"
	"log"
	"log/slog"
	"net/http/httptest"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	platformv1 "example.com/platform/api/v1"
	"example.com/platform/cloud"
	"example.com/platform/controller"
)

func main() {
	cloudURL := flag.String("cloud-url", "", "the address of the bucket service (default: one in this process, which keeps nothing)")
	flag.Parse()
	if *cloudURL == "" {
		*cloudURL = httptest.NewServer(cloud.NewServer()).URL
	}
	if err := run(*cloudURL); err != nil {
		log.Fatal(err)
	}
}

func run(cloudURL string) error {
	ctrllog.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := platformv1.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	mgr, err := manager.New(config.GetConfigOrDie(), manager.Options{Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	if err := errors.Join(controller.SetupTenants(mgr), controller.SetupDatabases(mgr), controller.SetupBuckets(mgr, cloudURL), controller.SetupBundles(mgr)); err != nil {
		return err
	}
	return mgr.Start(signals.SetupSignalHandler())
}
