package plane

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"runtime/debug"
	"sync"

	"github.com/spf13/pflag"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/version"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/egressselector"
	"k8s.io/client-go/rest"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/compatibility"
	baseversion "k8s.io/component-base/version"
	"k8s.io/kubernetes/cmd/kube-apiserver/app"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"
	rbacrest "k8s.io/kubernetes/pkg/registry/rbac/rest"
	schedulingrest "k8s.io/kubernetes/pkg/registry/scheduling/rest"

	"github.com/settle-k8s/settle/cluster/internal/sim"
	"github.com/settle-k8s/settle/cluster/internal/state"
)

type apiServer struct {
	loopback *rest.Config
	run      func(context.Context) error
}

func newAPIServer(ctx context.Context, listener net.Listener, etcdURL string, c state.Credentials) (*apiServer, error) {
	config, err := apiServerConfig(ctx, listener, etcdURL, c)
	if err != nil {
		return nil, err
	}
	generic := config.KubeAPIs.ControlPlane.Generic
	for _, server := range []*genericapiserver.Config{generic, &config.ApiExtensions.GenericConfig.Config, &config.Aggregator.GenericConfig.Config} {
		server.EffectiveVersion = trueVersion{server.EffectiveVersion}
		server.Authentication.Authenticator = cacheCertificates(server.Authentication.Authenticator)
	}

	// The addresses of nodes, pods and Services are made up, and may be someone else's on this network.
	config.KubeAPIs.ControlPlane.ProxyTransport.DialContext = dialLoopback
	config.KubeAPIs.KubeletClientConfig.Lookup = func(egressselector.NetworkContext) (utilnet.DialFunc, error) { return refuse, nil }

	// Both hooks begin by sleeping for a second. bootstrap does their work at once.
	generic.DisabledPostStartHooks.Insert(rbacrest.PostStartHookName, schedulingrest.PostStartHookName)

	completed, err := config.Complete()
	if err != nil {
		return nil, err
	}
	chain, err := app.CreateServerChain(completed)
	if err != nil {
		return nil, err
	}
	if err := chain.GenericAPIServer.AddPostStartHook("settle-bootstrap", bootstrap); err != nil {
		return nil, err
	}
	kube, ok := chain.GenericAPIServer.NextDelegate().(*genericapiserver.GenericAPIServer)
	if !ok {
		return nil, errors.New("the aggregator does not delegate to a generic API server")
	}
	if err := sim.ServeMetrics(kube, config.KubeAPIs.ControlPlane.VersionedInformers); err != nil {
		return nil, err
	}
	prepared, err := chain.PrepareRun()
	if err != nil {
		return nil, err
	}
	return &apiServer{loopback: generic.LoopbackClientConfig, run: prepared.Run}, nil
}

func apiServerConfig(ctx context.Context, listener net.Listener, etcdURL string, c state.Credentials) (*app.Config, error) {
	o := options.NewServerRunOptions()
	if err := parseFlags(o.Flags(),
		"--etcd-servers="+etcdURL,
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", // an endpoint may not be a loopback address
		"--anonymous-auth=false",
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-cluster-ip-range="+sim.ServiceRange,
		"--allow-privileged",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		// Nothing would lift the not-ready taint: simulated nodes need no lifecycle controller.
		"--disable-admission-plugins=TaintNodesByCondition",
	); err != nil {
		return nil, err
	}
	// Paths do not go through flags, some of which split at commas.
	o.SecureServing.ServerCert.CertKey.CertFile, o.SecureServing.ServerCert.CertKey.KeyFile = c.ServerCert, c.ServerKey
	o.Authentication.ClientCert.ClientCA = c.CA
	o.Authentication.ServiceAccounts.KeyFiles = []string{c.ServiceAccountKey}
	o.ServiceAccountSigningKeyFile = c.ServiceAccountKey
	o.SecureServing.Listener = listener
	o.SecureServing.BindPort = listener.Addr().(*net.TCPAddr).Port

	if err := o.GenericServerRunOptions.ComponentGlobalsRegistry.Set(); err != nil {
		return nil, err
	}
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	completed, err := o.Complete(ctx)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(completed.Validate()...); err != nil {
		return nil, err
	}
	return app.NewConfig(completed)
}

func parseFlags(sets cliflag.NamedFlagSets, args ...string) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, set := range sets.FlagSets {
		flags.AddFlagSet(set)
	}
	return flags.Parse(args)
}

// dialLoopback lets a webhook be called through a Service whose external name is a loopback address.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if target, err := netip.ParseAddrPort(address); err != nil || !target.Addr().IsLoopback() {
		return refuse(ctx, network, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func refuse(context.Context, string, string) (net.Conn, error) {
	return nil, errors.New("the nodes of this cluster are simulated: no container runs, so there is nothing to connect to")
}

// Version returns the version of Kubernetes that is linked in.
var Version = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "k8s.io/kubernetes" {
				return module.Version
			}
		}
	}
	return "v" + baseversion.DefaultKubeBinaryVersion + ".0"
})

// trueVersion reports Version. Upstream sets its own with linker flags, which `go install` lacks.
type trueVersion struct{ compatibility.EffectiveVersion }

func (v trueVersion) Info() *version.Info {
	info := v.EffectiveVersion.Info()
	info.GitVersion, info.GitCommit = Version(), ""
	return info
}
