// Package install tests the chart, the kustomize base and the monitoring files, on simulated nodes.
package install

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/settletest"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	m.Run()
}

// try runs a command line, which is split at spaces, in the repository's folder.
func try(t *testing.T, line string) (string, error) {
	t.Helper()
	args := strings.Fields(line)
	if args[0] == "kubectl" {
		args[0] = needs.Kubectl(t)
	} else {
		args[0] = needs.Program(t, args[0])
	}
	cmd, stderr := exec.CommandContext(t.Context(), args[0], args[1:]...), &strings.Builder{}
	cmd.Dir, cmd.Stderr, cmd.Env = needs.Root(), stderr, append(os.Environ(), "KUBECACHEDIR="+t.TempDir(), "KUBERC=off")
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", line, err, out, stderr)
	}
	return string(out), err
}

func run(t *testing.T, line string) string {
	t.Helper()
	out, err := try(t, line)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func objects(t *testing.T, text string) map[string]map[string]any {
	t.Helper()
	parsed, err := manifest.Parse("output", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]map[string]any{}
	for _, o := range parsed {
		byName[o.GetKind()+" "+o.GetName()] = o.Object
	}
	return byName
}

const template = "helm template settle charts/settle --namespace settle-system --kube-version 1.37.0 --include-crds "

func TestTheChartAndTheKustomizeBaseAgree(t *testing.T) {
	t.Parallel()
	base := objects(t, run(t, "kubectl kustomize config/default"))
	delete(base, "Namespace settle-system")
	if diff := cmp.Diff(objects(t, run(t, template)), base); diff != "" {
		t.Errorf("-chart +kustomize:\n%s", diff)
	}
}

func TestRolesAndCRDsFollowTheControllers(t *testing.T) {
	t.Parallel()
	if text := run(t, template); strings.Contains(text, "podsets") || strings.Contains(text, "speakers") {
		t.Error("the default install has more than myapp needs")
	}
	got := objects(t, run(t, template+"--set controllers.myapp=false,controllers.podset=true"))
	if got["CustomResourceDefinition podsets.demo.k8s.io"] == nil || got["ClusterRole settle-podset"] == nil ||
		got["ClusterRole settle-myapp"] != nil || got["ValidatingWebhookConfiguration settle"] != nil {
		t.Errorf("podset alone has %v", slices.Sorted(maps.Keys(got)))
	}
	everything := objects(t, run(t, template+"--set metrics.serviceMonitor=true,metrics.prometheusRule=true,metrics.dashboard=true,webhook.certManager=true"))
	for _, want := range []string{"ServiceMonitor settle", "PrometheusRule settle", "ConfigMap settle-dashboard", "Certificate settle-webhook"} {
		if everything[want] == nil {
			t.Errorf("there is no %s", want)
		}
	}
	for values, want := range map[string]string{
		"replica=3": "replica", "controllers.myapp=false": "controllers", "controllers.talks=true": "cfp.url", "cfp.server.enabled=true,cfp.server.replicas=2": "PostgreSQL",
	} {
		if _, err := try(t, template+"--set "+values); err == nil || !strings.Contains(strings.SplitN(err.Error(), "\n", 2)[1], want) {
			t.Errorf("%s: got %v, want a refusal that names %s", values, err, want)
		}
	}
}

// The pods are simulated, so each release's operator runs here, as the release's service account.
func TestReleasesForDifferentNamespacesWorkSideBySideWithRolesAlone(t *testing.T) {
	t.Parallel()
	// The releases leave CRDs and cluster roles behind, so each run has a cluster of its own.
	cluster := settletest.New(settletest.Options{Scheme: operator.NewScheme()})
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	var apps []*v1.MyApp
	var env *settletest.Env
	for _, release := range []string{"settle-a", "settle-b"} {
		home := cluster.Namespace(t)
		env = cluster.Namespace(t)
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home.Namespace}}
		home.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
		run(t, fmt.Sprintf("helm install %s charts/settle --kubeconfig %s -n %s --set namespaces={%s},webhook.enabled=false,cfp.server.enabled=true", release, env.Kubeconfig, home.Namespace, env.Namespace))
		account := fmt.Sprintf("system:serviceaccount:%s:%s-operator", home.Namespace, release)
		if answer, err := try(t, "kubectl auth can-i list secrets -n kube-system --kubeconfig "+env.Kubeconfig+" --as "+account); answer != "no\n" {
			t.Errorf("asked whether %s can read other namespaces, kubectl says %q: %v", release, answer, err)
		}

		config := rest.CopyConfig(env.Config)
		config.Impersonate.UserName = account
		done := make(chan error)
		go func() {
			done <- operator.Run(t.Context(), config, operator.Options{Namespaces: []string{env.Namespace}, Namespace: home.Namespace, LeaderElect: true, LeaseDuration: time.Minute,
				CFPTokenSecret: release + "-cfp"})
		}()
		t.Cleanup(func() {
			if err := <-done; err != nil {
				t.Error(err)
			}
		})
		// The CFP's pod starts once the operator has generated its token.
		for _, name := range []string{release + "-operator", release + "-cfp"} {
			d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}}
			home.WaitUntil(d, "pass the restricted level", func() bool { return d.Status.ReadyReplicas == *d.Spec.Replicas })
		}
		app := &v1.MyApp{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: v1.MyAppSpec{Image: "web:1", Port: 80, Mounts: []v1.Mount{{Path: "/c", ConfigMap: "kube-root-ca.crt"}}}}
		env.Create(app)
		env.WaitReady(app)
		apps = append(apps, app)
	}
	env.Create(&v1.AppClass{ObjectMeta: metav1.ObjectMeta{Name: "all"}, Spec: v1.AppClassSpec{Default: new(true)}})
	for _, app := range apps {
		env.WaitUntil(app, "move to the class", func() bool { return strings.HasPrefix(app.Status.ClassRevision, "all-") })
	}
}

func TestTheAlertsFire(t *testing.T) {
	t.Parallel()
	run(t, "promtool test rules config/monitoring/alerts_test.yaml")
}

func TestTheDashboardsQueriesAreValid(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(filepath.Join(needs.Root(), "config/monitoring/dashboard.json"))
	if err != nil || !json.Valid(data) {
		t.Fatalf("the dashboard is not JSON: %v", err)
	}
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range regexp.MustCompile(`"expr": (".*")`).FindAllSubmatch(data, -1) {
		rules += fmt.Sprintf("  - {record: panel%d, expr: %s}\n", i, query[1])
	}
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	if out := run(t, "promtool check rules "+path); strings.Contains(out, " 0 rules") {
		t.Error("the dashboard has no queries")
	}
}
