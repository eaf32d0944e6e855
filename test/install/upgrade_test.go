package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr/funcr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	databasesv1 "github.com/settle-k8s/settle/api/databases/v1"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp/server"
	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/settletest"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

// releaseChart returns the chart of the last release.
func releaseChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if out, err := exec.Command(filepath.Join(needs.Root(), "hack/release-tree"), dir).CombinedOutput(); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%v: %s", err, out)
	} else if err != nil {
		t.Skipf("this test needs the project's history: %s", out)
	}
	return filepath.Join(dir, "charts/settle")
}

// startOperator runs every controller as the service account of the release "settle", and returns what reads its log.
func startOperator(t *testing.T, env *settletest.Env, cfpURL string) (logs func() string, stop func()) {
	var mu sync.Mutex
	var text strings.Builder
	logs = func() string {
		mu.Lock()
		defer mu.Unlock()
		return text.String()
	}
	logger := funcr.New(func(_, args string) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(&text, args)
	}, funcr.Options{Verbosity: 1})
	config := rest.CopyConfig(env.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + env.Namespace + ":settle-operator"
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		done <- operator.Run(ctx, config, operator.Options{Controllers: operator.Controllers(), Namespace: env.Namespace, Logger: logger, CFPURL: cfpURL, CFPTokenSecret: "settle-cfp"})
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return logs, stop
}

func TestAnUpgradeFromTheLastRelease(t *testing.T) {
	t.Parallel()
	release := releaseChart(t)
	cluster := settletest.New(settletest.Options{Scheme: operator.NewScheme()})
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	env := cluster.Namespace(t)
	where := " --kubeconfig " + env.Kubeconfig + " -n " + env.Namespace
	run(t, "helm install settle "+release+where+" --set webhook.enabled=false,cfp.server.enabled=true,cfp.server.databaseSecret=db,controllers.talks=true,controllers.podset=true,controllers.redisfailover=true")
	upgrade := func(databaseSecret string) {
		run(t, "helm upgrade settle charts/settle"+where+" --reuse-values --set cfp.server.databaseSecret="+databaseSecret)
	}
	token := func() string {
		secret := &corev1.Secret{}
		env.Get("settle-cfp", secret)
		return string(secret.Data["token"])
	}
	before := token()

	// The CFP moves between PostgreSQL and SQLite, and never has two pods on SQLite.
	for i, databaseSecret := range []string{"", "", "db", ""} {
		upgrade(databaseSecret)
		d := &appsv1.Deployment{}
		env.Get("settle-cfp", d)
		if s := d.Spec.Strategy; i > 0 && (s.Type == appsv1.RecreateDeploymentStrategyType) != (databaseSecret == "") {
			t.Errorf("upgrade %d has the strategy %v", i+1, s)
		}
	}

	// The operator works with the release's CRDs and token.
	cfp, err := server.Start(t.Context(), server.Options{Listen: "127.0.0.1:0", Database: filepath.Join(t.TempDir(), "cfp.db"), TokenFile: write(t, filepath.Join(t.TempDir(), "token"), before)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cfp.Wait() })
	logs, stop := startOperator(t, env, cfp.URL)
	app := &v1.MyApp{ObjectMeta: named("web"), Spec: v1.MyAppSpec{Image: "web:1", Port: 80}}
	class, set := &v1.AppClass{ObjectMeta: named("plain")}, &demov1alpha1.PodSet{ObjectMeta: named("set"), Spec: demov1alpha1.PodSetSpec{Replicas: new(int32(1))}}
	speaker := &talksv1.Speaker{ObjectMeta: named("s"), Spec: talksv1.SpeakerSpec{Name: "Example Speaker", Email: "speaker@example.com"}}
	redis, paused := &databasesv1.RedisFailover{ObjectMeta: named("redis")}, &v1.MyApp{ObjectMeta: named("paused"), Spec: app.Spec}
	paused.Labels = map[string]string{"reconciler": "ignore"}
	env.Create(app, class, set, speaker, redis, paused)
	env.WaitReady(app)
	env.WaitReady(class)
	env.WaitReady(set)
	env.WaitReady(speaker)
	env.WaitCondition(redis, "Ready", metav1.ConditionFalse, "Simulated")
	env.WaitCondition(paused, "Paused", metav1.ConditionTrue, "")
	if token() != before {
		t.Error("the token has changed")
	}
	awaitLog := func(text string) {
		env.Eventually(func() error {
			if !strings.Contains(logs(), text) {
				return errors.New("the log lacks " + text)
			}
			return nil
		})
	}
	awaitLog("is older than the operator")
	awaitLog("helm show crds CHART | kubectl apply --server-side --force-conflicts -f -")
	stop()

	// The advice works. A token that is absent is generated, and then outlasts an upgrade.
	run(t, "kubectl apply --server-side --force-conflicts"+where+" -f "+write(t, filepath.Join(t.TempDir(), "crds.yaml"), run(t, "helm show crds charts/settle")))
	secret := &corev1.Secret{ObjectMeta: named("settle-cfp")}
	env.Edit(secret, func() { secret.Data = nil })
	upgrade("")
	logs, _ = startOperator(t, env, cfp.URL)
	awaitLog("The installed CRDs are up to date")
	generated := token()
	if upgrade(""); len(generated) < 26 || token() != generated || strings.Contains(logs(), generated) {
		t.Error("the generated token is short, has changed, or is in the log")
	}

	// Namespace users reach every kind but AppClass.
	for _, role := range []string{"view", "edit", "admin"} {
		run(t, "kubectl create rolebinding "+role+" --clusterrole "+role+" --user "+role+where)
	}
	for question, want := range map[string]string{
		"list myapps --as view": "yes", "create myapps --as view": "no", "patch myapps --subresource scale --as edit": "yes",
		"delete redisfailovers --as admin": "yes", "patch myapps --subresource status --as admin": "no", "get appclasses --as admin": "no",
	} {
		env.Eventually(func() error {
			if answer, _ := try(t, "kubectl auth can-i "+question+where); !strings.HasPrefix(answer, want) {
				return fmt.Errorf("can-i %s: got %q", question, answer)
			}
			return nil
		})
	}
}
