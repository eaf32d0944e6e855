package proxy_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/shake/proxy"
)

var (
	cluster *controlplane.Cluster
	admin   *kubernetes.Clientset
)

func TestMain(m *testing.M) {
	var err error
	if cluster, err = controlplane.Start(context.Background(), controlplane.Options{NoWorkloads: true}); err == nil {
		admin = kubernetes.NewForConfigOrDie(cluster.Config)
		m.Run()
		err = cluster.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// fixture is a proxy, a client of it, and a namespace for one test.
type fixture struct {
	*proxy.Proxy
	t         *testing.T
	ctx       context.Context
	namespace string
	config    *rest.Config
	client    *kubernetes.Clientset
	maps      corev1client.ConfigMapInterface
}

func passOn(_ proxy.Request, send func()) proxy.Reply {
	send()
	return proxy.Real
}

func start(t *testing.T, upstream *rest.Config, tamper proxy.Tamper) *fixture {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	namespace, err := admin.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	must(t, err)
	p, err := proxy.Start(upstream, tamper)
	must(t, err)
	t.Cleanup(p.Close)
	token, cert := p.Credentials()
	config := &rest.Config{Host: "https://127.0.0.1:" + strconv.Itoa(p.Port()), BearerToken: token, QPS: -1}
	config.CAData = cert
	client := kubernetes.NewForConfigOrDie(config)
	return &fixture{p, t, ctx, namespace.Name, config, client, client.CoreV1().ConfigMaps(namespace.Name)}
}

// ours selects the ConfigMaps of the tests, and not the one that the cluster adds to each namespace.
const ours = "test"

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{ours: ""}}}
}

// add creates a ConfigMap behind the proxy's back, and returns its version.
func (f *fixture) add(name string) string {
	f.t.Helper()
	made, err := admin.CoreV1().ConfigMaps(f.namespace).Create(f.ctx, configMap(name), metav1.CreateOptions{})
	must(f.t, err)
	return made.ResourceVersion
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	if wait.PollUntilContextCancel(f.ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		f.t.Fatalf("it never happened that %s", what)
	}
}

func (f *fixture) wantTrace(want ...string) {
	f.t.Helper()
	var got []string
	for _, r := range f.Trace() {
		got = append(got, r.String())
	}
	equal(f.t, "the trace", got, want)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
