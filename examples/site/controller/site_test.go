package controller

import (
	"os/exec"
	"regexp"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	webv1 "example.com/site/api/v1"
	"github.com/settle-k8s/settle/settletest"
)

var (
	scheme  = runtime.NewScheme()
	cluster = settletest.New(settletest.Options{CRDPaths: []string{"../config"}, Scheme: scheme})
)

func TestMain(m *testing.M) {
	utilruntime.Must(webv1.AddToScheme(scheme))
	cluster.Main(m)
}

func TestASiteWaitsForItsContentAndTakesItsChildrenAlong(t *testing.T) {
	env := cluster.Namespace(t)
	controller := env.Run(Setup)
	site := &webv1.Site{ObjectMeta: metav1.ObjectMeta{Name: "blog"}, Spec: webv1.SiteSpec{Content: "posts"}}
	env.Create(site)
	env.WaitCondition(site, "Reconciling", metav1.ConditionTrue, "ConfigMapNotFound")

	env.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "posts"}, Data: map[string]string{"index.html": "Hello"}})
	env.WaitReady(site)
	if applies := controller.Settle().Count("apply", ""); site.Status.Pages != 1 || applies != 2 {
		t.Errorf("%d pages after %d applies, want 1 after 2", site.Status.Pages, applies)
	}

	env.Delete(site)
	env.WaitGone(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "blog"}})
}

func TestANewSiteHasAStatusThatIsBehind(t *testing.T) {
	site := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "web.example.com/v1", "kind": "Site", "metadata": map[string]any{"name": "blog"}, "spec": map[string]any{"content": "posts"},
	}}
	cluster.Namespace(t).Create(site)
	// Helm and Flux wait only if the field is there.
	if observed, found, _ := unstructured.NestedInt64(site.Object, "status", "observedGeneration"); !found || observed >= site.GetGeneration() {
		t.Errorf("a new Site has the status %v", site.Object["status"])
	}
}

func TestTheLibraryBringsNoServerAlong(t *testing.T) {
	for unwanted, args := range map[string][]string{
		`(?m)^k8s\.io/kubernetes@?\S* | k8s\.io/kubernetes@`: {"mod", "graph"},
		`go-redis|sqlite|jackc/pgx`:                          {"list", "-deps", "-test", "example.com/site/..."},
	} {
		out, err := exec.Command("go", args...).Output()
		if found := regexp.MustCompile(unwanted).Find(out); err != nil || found != nil {
			t.Errorf("go %v: %q, %v", args, found, err)
		}
	}
}
