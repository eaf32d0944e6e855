// Command site runs the Site controller. From this folder:
//
//	settle dev --no-operator -f config -- go run .
package main

import (
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	webv1 "example.com/site/api/v1"
	"example.com/site/controller"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctrllog.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	mgr, err := manager.New(config.GetConfigOrDie(), manager.Options{Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	if err := controller.Setup(mgr); err != nil {
		return err
	}
	return mgr.Start(signals.SetupSignalHandler())
}
