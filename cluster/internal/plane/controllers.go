package plane

import (
	"context"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/controller-manager/pkg/clientbuilder"
	"k8s.io/controller-manager/pkg/healthz"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app/options"
	"k8s.io/kubernetes/cmd/kube-controller-manager/names"

	"github.com/settle-k8s/settle/cluster/internal/state"
)

// withWorkloads is upstream's default set, less what needs a real node.
var withWorkloads = []string{
	"*",
	"-" + names.NodeLifecycleController,
	"-" + names.NodeIpamController,
	"-" + names.TTLController,
	"-" + names.PersistentVolumeAttachDetachController,
	"-" + names.PersistentVolumeExpanderController,
	"-" + names.SELinuxWarningController,
}

// withoutWorkloads is what admission and deletion depend on.
var withoutWorkloads = []string{
	names.GarbageCollectorController,
	names.NamespaceController,
	names.ServiceAccountController,
	names.ClusterRoleAggregationController,
	names.ResourceQuotaController,
	names.PersistentVolumeClaimProtectionController,
	names.PersistentVolumeProtectionController,
}

type controllerManager struct {
	app.ControllerContext
	controllers []app.Controller
}

func newControllerManager(ctx context.Context, config *rest.Config, o Options, c state.Credentials) (*controllerManager, error) {
	enabled := withWorkloads
	if o.NoWorkloads {
		enabled = withoutWorkloads
	}
	opts, err := options.NewKubeControllerManagerOptions()
	if err != nil {
		return nil, err
	}
	known, off, aliases := app.KnownControllers(), app.ControllersDisabledByDefault(), app.ControllerAliases()
	if err := parseFlags(opts.Flags(known, off, aliases),
		"--kubeconfig="+o.Dir.Kubeconfig(),
		"--root-ca-file="+c.CA,
		"--controllers="+strings.Join(enabled, ","),
		"--secure-port=0",
		"--leader-elect=false",
		"--pvclaimbinder-sync-period=3s",
		"--horizontal-pod-autoscaler-sync-period=2s",
		// The default is a system folder, which the volume controllers would make and watch.
		"--flex-volume-plugin-dir="+o.Dir.File("volume-plugins"),
	); err != nil {
		return nil, err
	}
	settings, err := opts.Config(ctx, known, off, aliases)
	if err != nil {
		return nil, err
	}
	clients := clientbuilder.SimpleControllerClientBuilder{ClientConfig: config}
	m := &controllerManager{}
	if m.ControllerContext, err = app.CreateControllerContext(ctx, settings.Complete(), clients, clients); err != nil {
		return nil, err
	}

	descriptors := app.NewControllerDescriptors()
	// Only upstream's own main can build this one. It fills in long-lived token Secrets.
	delete(descriptors, names.ServiceAccountTokenController)
	delete(descriptors, names.GarbageCollectorController)
	if m.controllers, err = app.BuildControllers(ctx, m.ControllerContext, descriptors, nil, healthz.NewMutableHealthzHandler()); err != nil {
		return nil, err
	}
	collector, err := newCollector(ctx, m.ControllerContext, config)
	if err != nil {
		return nil, err
	}
	m.controllers = append(m.controllers, collector)
	return m, nil
}

func (m *controllerManager) run(ctx context.Context) error {
	m.InformerFactory.Start(ctx.Done())
	m.ObjectOrMetadataInformerFactory.Start(ctx.Done())
	close(m.InformersStarted)
	app.RunControllers(ctx, m.ControllerContext, m.controllers, 0, 0)
	return nil
}
