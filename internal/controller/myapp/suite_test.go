package myapp_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = newCluster()

func newCluster() *settletest.Cluster {
	return settletest.New(settletest.Options{CRDs: config.CRDs("myapp"), Scheme: newScheme()})
}

func TestMain(m *testing.M) { cluster.Main(m) }

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(myapp.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme)))
	return scheme
}

// fixture is a namespace with an operator of its own, under the generated role.
// That sees only the class that is named after the namespace.
type fixture struct {
	*settletest.Env
	t        *testing.T
	operator *settletest.Controller
}

func start(t *testing.T) *fixture {
	t.Parallel()
	return startAlone(t)
}

// startAlone is for tests that load the cluster too much to share it.
func startAlone(t *testing.T) *fixture { return startOn(t, cluster) }

// startOnOwnCluster is for tests that change the whole cluster, as installing a CRD does.
func startOnOwnCluster(t *testing.T) *fixture { return startOnOwn(t, newCluster()) }

func startOnOwn(t *testing.T, own *settletest.Cluster) *fixture {
	t.Parallel()
	t.Cleanup(func() {
		if err := own.Stop(); err != nil {
			t.Error(err)
		}
	})
	return startOn(t, own)
}

func startOn(t *testing.T, c *settletest.Cluster) *fixture {
	f := &fixture{Env: c.Namespace(t), t: t}
	f.restart()
	return f
}

func (f *fixture) restart() {
	if f.operator != nil {
		f.operator.Stop()
	}
	o := myapp.Options{Namespace: f.Namespace}
	f.operator = f.Run(func(mgr manager.Manager) error { return myapp.Setup(mgr, o) },
		settletest.WithRules(config.Rules("myapp")...),
		settletest.WithManager(func(m *manager.Options) {
			m.Cache = settle.CacheOptions(myapp.Filtered()...)
			m.Cache.DefaultNamespaces = map[string]cache.Config{f.Namespace: {}}
			myapp.AdjustCache(&m.Cache, o)
			m.Cache.ByObject[&v1.AppClass{}] = cache.ByObject{Field: fields.OneTermEqualSelector("metadata.name", f.Namespace)}
		}))
}

func parse[T any](text string) T {
	var v T
	utilruntime.Must(yaml.UnmarshalStrict([]byte(text), &v))
	return v
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

// app creates an app from the inside of a YAML flow map.
func (f *fixture) app(name, spec string) *v1.MyApp {
	f.t.Helper()
	app := &v1.MyApp{ObjectMeta: named(name), Spec: parse[v1.MyAppSpec]("{" + spec + "}")}
	f.Create(app)
	return app
}

func (f *fixture) ready(name, spec string) *v1.MyApp {
	f.t.Helper()
	app := f.app(name, spec)
	f.WaitReady(app)
	return app
}

// change replaces the app's spec.
func (f *fixture) change(app *v1.MyApp, spec string) {
	f.t.Helper()
	f.Edit(app, func() { app.Spec = parse[v1.MyAppSpec]("{" + spec + "}") })
}

// class creates a class that is named after the namespace, and deleted with it.
func (f *fixture) class(spec string) *v1.AppClass {
	f.t.Helper()
	class := &v1.AppClass{ObjectMeta: named(f.Namespace), Spec: parse[v1.AppClassSpec]("{" + spec + "}")}
	f.Create(class)
	f.t.Cleanup(func() { _ = f.Client.Delete(context.Background(), class) })
	return class
}

func (f *fixture) deployment(name string) *appsv1.Deployment {
	f.t.Helper()
	d := &appsv1.Deployment{}
	f.Get(name, d)
	return d
}

func (f *fixture) list(list client.ObjectList, opts ...client.ListOption) {
	f.t.Helper()
	if err := f.Client.List(f.t.Context(), list, append(opts, client.InNamespace(f.Namespace))...); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) pods(app, role string) []corev1.Pod {
	var pods corev1.PodList
	f.list(&pods, client.MatchingLabels{render.AppLabel: app, render.RoleLabel: role})
	return pods.Items
}

// rollouts counts the pod templates that an app has had.
func (f *fixture) rollouts(app string) int {
	var sets appsv1.ReplicaSetList
	f.list(&sets, client.MatchingLabels{render.AppLabel: app})
	return len(sets.Items)
}

func (f *fixture) waitRollouts(app *v1.MyApp, want int) {
	f.t.Helper()
	f.Eventually(func() error {
		if got := f.rollouts(app.Name); got < want {
			return fmt.Errorf("%d rollouts, want %d", got, want)
		}
		return nil
	})
	f.operator.Settle()
	f.WaitReady(app)
	equal(f.t, "rollouts", want, f.rollouts(app.Name))
}

func (f *fixture) exists(name string, obj client.Object) bool {
	f.t.Helper()
	err := f.Client.Get(f.t.Context(), client.ObjectKey{Namespace: f.Namespace, Name: name}, obj)
	if err != nil && !apierrors.IsNotFound(err) {
		f.t.Fatal(err)
	}
	return err == nil
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
