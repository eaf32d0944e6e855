package client_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/client/applyconfiguration"
	appsv1ac "github.com/settle-k8s/settle/client/applyconfiguration/apps/v1"
	"github.com/settle-k8s/settle/client/clientset"
	"github.com/settle-k8s/settle/client/clientset/fake"
	"github.com/settle-k8s/settle/client/clientset/scheme"
	typedappsv1 "github.com/settle-k8s/settle/client/clientset/typed/apps/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = settletest.New(settletest.Options{CRDs: config.CRDs("myapp"), NoWorkloads: true})

func TestMain(m *testing.M) { cluster.Main(m) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equalJSON(t *testing.T, what string, want, got any) {
	t.Helper()
	text := func(value any) string { return string(must(json.MarshalIndent(value, "", "  "))(t)) }
	if diff := cmp.Diff(text(want), text(got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// applyAsTwoManagers lets two managers share maps and lists of one app, and checks that each extracts only its own part.
func applyAsTwoManagers(t *testing.T, apps typedappsv1.MyAppInterface, namespace string) *appsv1.MyApp {
	t.Helper()
	env := func(name string) *corev1ac.EnvVarApplyConfiguration {
		return corev1ac.EnvVar().WithName(name).WithValue("on")
	}
	requests := func(name corev1.ResourceName, amount string) *appsv1ac.ResourcesApplyConfiguration {
		return appsv1ac.Resources().WithRequests(corev1.ResourceList{name: resource.MustParse(amount)})
	}
	team := appsv1ac.MyApp("web", namespace).WithLabels(map[string]string{"team": "shop"}).WithFinalizers("example.com/team").
		WithSpec(appsv1ac.MyAppSpec().WithImage("web:1").WithArgs("a", "b").WithEnv(env("TEAM")).WithResources(requests("cpu", "100m")).
			WithPodTemplate(runtime.RawExtension{Raw: []byte(`{"spec":{"hostname":"web"}}`)}))
	platform := appsv1ac.MyApp("web", namespace).WithLabels(map[string]string{"tier": "gold"}).WithFinalizers("example.com/platform").
		WithSpec(appsv1ac.MyAppSpec().WithReplicas(3).WithEnv(env("PLATFORM")).WithResources(requests("memory", "1Gi")))
	must(apps.Apply(t.Context(), team, metav1.ApplyOptions{FieldManager: "team"}))(t)
	app := must(apps.Apply(t.Context(), platform, metav1.ApplyOptions{FieldManager: "platform"}))(t)

	if len(app.Spec.Env) != 2 {
		t.Errorf("the app has the variables %v, want one of each manager", app.Spec.Env)
	}
	equalJSON(t, "the team's fields", team, must(appsv1ac.ExtractMyApp(app, "team"))(t))
	equalJSON(t, "the platform's fields", platform, must(appsv1ac.ExtractMyApp(app, "platform"))(t))
	equalJSON(t, "a stranger's fields", appsv1ac.MyApp("web", namespace), must(appsv1ac.ExtractMyApp(app, "stranger"))(t))
	if _, err := apps.Apply(t.Context(), platform.WithSpec(appsv1ac.MyAppSpec().WithImage("web:2")), metav1.ApplyOptions{FieldManager: "platform"}); !apierrors.IsConflict(err) {
		t.Errorf("applying another manager's field gave %v, want a conflict", err)
	}
	return app
}

func TestExtractReturnsOnlyTheFieldsOfOneManager(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	apps := must(clientset.NewForConfig(env.Config))(t).AppsV1().MyApps(env.Namespace)
	app := applyAsTwoManagers(t, apps, env.Namespace)

	again := must(apps.Apply(t.Context(), must(appsv1ac.ExtractMyApp(app, "team"))(t), metav1.ApplyOptions{FieldManager: "team"}))(t)
	equalJSON(t, "the spec after applying what was extracted", app.Spec, again.Spec)

	status := appsv1ac.MyApp("web", env.Namespace).WithStatus(appsv1ac.MyAppStatus().WithReadyReplicas(2))
	app = must(apps.ApplyStatus(t.Context(), status, metav1.ApplyOptions{FieldManager: "team"}))(t)
	equalJSON(t, "the team's fields of the status", status, must(appsv1ac.ExtractMyAppStatus(app, "team"))(t))
}

func TestTheFakeClientsetAppliesAsAServerDoes(t *testing.T) {
	t.Parallel()
	applyAsTwoManagers(t, fake.NewClientset().AppsV1().MyApps("shop"), "shop")
}

func TestTheFakeClientsetCreatesListsAndWatches(t *testing.T) {
	t.Parallel()
	app := func(namespace, name string) *appsv1.MyApp {
		return &appsv1.MyApp{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: appsv1.MyAppSpec{Image: "web:1"}}
	}
	apps := fake.NewClientset(app("shop", "cart"), app("other", "blog")).AppsV1().MyApps("shop")
	watcher := must(apps.Watch(t.Context(), metav1.ListOptions{ResourceVersion: must(apps.List(t.Context(), metav1.ListOptions{}))(t).ResourceVersion}))(t)
	defer watcher.Stop()
	must(apps.Create(t.Context(), app("shop", "web"), metav1.CreateOptions{}))(t)

	select {
	case event := <-watcher.ResultChan():
		if name := event.Object.(*appsv1.MyApp).Name; event.Type != watch.Added || name != "web" {
			t.Errorf("the watch reports %s of %s, want ADDED of web", event.Type, name)
		}
	case <-time.After(time.Minute):
		t.Error("the watch reports nothing")
	}
	if list := must(apps.List(t.Context(), metav1.ListOptions{}))(t); len(list.Items) != 2 {
		t.Errorf("the namespace has %d apps, want 2", len(list.Items))
	}
}

// Extract and the fake clientset fail on an object with a field that the generated schema lacks.
func TestTheSchemaTakesEveryExample(t *testing.T) {
	t.Parallel()
	converter, kinds := applyconfiguration.NewTypeConverter(scheme.Scheme), map[string]bool{}
	for _, obj := range must(manifest.Reader{}.Read("../examples/shop", "../examples/company", "../examples/redis", "../examples/podset", "../examples/cfp"))(t) {
		typed, err := scheme.Scheme.New(obj.GroupVersionKind())
		if err != nil {
			continue // This is a kind of Kubernetes.
		}
		if err = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed); err == nil {
			_, err = converter.ObjectToTyped(typed)
		}
		if kinds[obj.GetKind()] = true; err != nil {
			t.Errorf("%s %s: %v", obj.GetKind(), obj.GetName(), err)
		}
	}
	if len(kinds) != 6 {
		t.Errorf("the examples have the kinds %v, want all six", kinds)
	}
}
