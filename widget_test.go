package settle_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// Widget is the parent in these tests. Each test gives Value its own meaning.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              struct {
		Value string `json:"value,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions         []metav1.Condition `json:"conditions,omitempty"`
		ObservedGeneration int64              `json:"observedGeneration,omitempty"`
		Note               string             `json:"note,omitempty"`
	} `json:"status,omitzero"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Widget `json:"items"`
}

func (w *Widget) DeepCopyObject() runtime.Object {
	out := *w
	w.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	out.Status.Conditions = slices.Clone(w.Status.Conditions)
	return &out
}

func (l *WidgetList) DeepCopyObject() runtime.Object {
	out := *l
	out.Items = nil
	for _, item := range l.Items {
		out.Items = append(out.Items, *item.DeepCopyObject().(*Widget))
	}
	return &out
}

var (
	testGroup = schema.GroupVersion{Group: "test.settle.dev", Version: "v1"}
	cluster   = settletest.New(settletest.Options{CRDs: append(testCRDs(), buildCRD()), Scheme: testScheme()})
)

func TestMain(m *testing.M) { cluster.Main(m) }

func testScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(testGroup, &Widget{}, &WidgetList{}, &Tenant{}, &TenantList{}, &Build{}, &BuildList{})
	metav1.AddToGroupVersion(scheme, testGroup)
	_ = apiextensionsv1.AddToScheme(scheme)
	return scheme
}

func crd(kind string) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + testGroup.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: testGroup.Group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				Schema: &apiextensionsv1.CustomResourceValidation{
					OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
				},
			}},
		},
	}
}

func widget(name, value string) *Widget {
	w := &Widget{ObjectMeta: named(name)}
	w.Spec.Value = value
	return w
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func childKinds() []client.Object {
	return []client.Object{&corev1.ConfigMap{}, &corev1.Service{}, &appsv1.Deployment{}}
}

// run starts a Widget controller with a filtered cache.
func run(env *settletest.Env, fn settle.Func[*Widget], opts ...settletest.RunOption) *settletest.Controller {
	return runWith(env, func(*settle.Builder[*Widget]) {}, fn, opts...)
}

func runWith(env *settletest.Env, adjust func(*settle.Builder[*Widget]), fn settle.Func[*Widget], opts ...settletest.RunOption) *settletest.Controller {
	filtered := settletest.WithManager(func(o *manager.Options) { o.Cache = settle.CacheOptions(childKinds()...) })
	return env.Run(func(mgr manager.Manager) error {
		b := settle.For(mgr, &Widget{}).Owns(childKinds()...)
		adjust(b)
		return b.Run(fn)
	}, append([]settletest.RunOption{filtered}, opts...)...)
}

func withOptions(o settle.Options) func(*settle.Builder[*Widget]) {
	return func(b *settle.Builder[*Widget]) { b.WithOptions(o) }
}

// mirror keeps the Widget's value in a ConfigMap of its name.
func mirror(ctx context.Context, pass *settle.Pass, w *Widget) error {
	return pass.Apply(ctx, configMap(w.Name, w.Spec.Value))
}

func counted(passes *atomic.Int32, fn settle.Func[*Widget]) settle.Func[*Widget] {
	return func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		passes.Add(1)
		return fn(ctx, pass, w)
	}
}

func configMap(name, value string) *corev1ac.ConfigMapApplyConfiguration {
	return corev1ac.ConfigMap(name, "").WithData(map[string]string{"value": value})
}

func deployment(name string, container *corev1ac.ContainerApplyConfiguration) *appsv1ac.DeploymentApplyConfiguration {
	labels := map[string]string{"app": name}
	return appsv1ac.Deployment(name, "").WithSpec(appsv1ac.DeploymentSpec().
		WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
		WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().WithContainers(container))))
}

func container(image string) *corev1ac.ContainerApplyConfiguration {
	return corev1ac.Container().WithName("app").WithImage(image)
}

func set(env *settletest.Env, w *Widget, value string) { env.Edit(w, func() { w.Spec.Value = value }) }

func conditionsOf(w *Widget) []string {
	var out []string
	for _, c := range w.Status.Conditions {
		out = append(out, fmt.Sprintf("%s=%s", c.Type, c.Status))
	}
	slices.Sort(out)
	return out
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

func atLeast(env *settletest.Env, counter *atomic.Int32, n int32) {
	env.Eventually(func() error {
		if got := counter.Load(); got < n {
			return fmt.Errorf("the count is %d, want at least %d", got, n)
		}
		return nil
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// loseFirstReply lets the first matching request succeed, and loses its reply.
func loseFirstReply(method, resource string) settletest.RunOption {
	var lost atomic.Bool
	return settletest.WithTransport(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(r)
			if err == nil && r.Method == method && strings.Contains(r.URL.Path, "/"+resource) && lost.CompareAndSwap(false, true) {
				response.Body.Close()
				return nil, errors.New("the reply was lost")
			}
			return response, err
		})
	})
}

// gate holds passes until the test lets them go.
type gate struct {
	entered atomic.Int32
	open    chan struct{}
}

func newGate() *gate { return &gate{open: make(chan struct{})} }

func (g *gate) wait(ctx context.Context) {
	g.entered.Add(1)
	select {
	case <-g.open:
	case <-ctx.Done():
	}
}
