package shake_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/myapp/rollout"
	"github.com/settle-k8s/settle/internal/needs"
)

const appPods = 2

// witness follows the pods of each run through one watch, and so sees every state that they have had, in order.
// shake resets it before a run, and has what it has seen as part of the state.
type witness struct {
	mu   sync.Mutex
	stop context.CancelFunc
	pods map[string]*corev1.Pod
	// seen has each milestone once, and ends with a shortage of pods if there was one.
	seen   []string
	served bool
}

func (w *witness) reset(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stop()
	ctx, w.stop = context.WithCancel(ctx)
	w.pods, w.seen, w.served = map[string]*corev1.Pod{}, nil, false
	changes, err := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("default").Watch(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	go func() {
		for event := range changes.ResultChan() {
			w.mu.Lock()
			if pod, ok := event.Object.(*corev1.Pod); ok && ctx.Err() == nil {
				w.observe(pod, event.Type == watch.Deleted || pod.DeletionTimestamp != nil)
			}
			w.mu.Unlock()
		}
	}()
	return nil
}

func (w *witness) observe(changed *corev1.Pod, gone bool) {
	if w.pods[changed.Name] = changed; gone {
		delete(w.pods, changed.Name)
	}
	note := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(w.seen, text) {
			w.seen = append(w.seen, text)
		}
	}
	ready := map[bool]int{} // by whether they are the canary's
	for _, pod := range w.pods {
		if pod.Labels[render.RoleLabel] == render.RoleApp && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		}) {
			ready[pod.Labels[render.CanaryLabel] != ""]++
		}
	}
	switch {
	case ready[true] > 0 && changed.Labels[render.CanaryLabel] != "":
		note("%d in the canary", ready[true])
	case changed.Labels[render.RoleLabel] == render.RoleJob && (changed.Status.Phase == corev1.PodSucceeded || changed.Status.Phase == corev1.PodFailed):
		note("%s %s", changed.Name[len("web-"):len("web-verify-1")], changed.Status.Phase)
	case changed.Labels[render.RoleLabel] == render.RoleApp && changed.Labels[render.CanaryLabel] == "":
		note("%s in the Deployment", changed.Spec.Containers[0].Image)
	}
	if w.served = w.served || ready[false] >= appPods; w.served && ready[false] < appPods {
		note("too few ready pods")
	}
}

func (w *witness) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.seen, ", ")
}

func web(image string, how *v1.Rollout) *v1.MyApp {
	return &v1.MyApp{
		TypeMeta: metav1.TypeMeta{APIVersion: v1.SchemeGroupVersion.String(), Kind: "MyApp"}, ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec: v1.MyAppSpec{Image: image, Port: 80, Replicas: new(int32(appPods)), Rollout: how, Jobs: []v1.Job{{Name: "report", Schedule: "@yearly"}}},
	}
}

// undone is the second version of the app, as "settle rollout undo" leaves it.
func undone() *v1.MyApp {
	app := web("web:2", nil)
	app.Annotations = map[string]string{rollout.Annotation: rollout.RollBack(app, 2, 1, "").String()}
	return app
}

// deploying returns the last arguments of a scenario in which the app starts with the image web:1, and then takes these steps.
func deploying(t *testing.T, steps ...*v1.MyApp) []string {
	t.Helper()
	args := []string{"-f", "../../config/crd", "-f", "testdata/myapp/setup.yaml", "--baseline", "testdata/myapp/accepted"}
	for i, app := range append([]*v1.MyApp{web("web:1", nil)}, steps...) {
		path := filepath.Join(t.TempDir(), fmt.Sprint(i+1, ".json"))
		data, _ := json.Marshal(app)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, "--step", path)
	}
	return append(args, "--", "settle-operator", "--operator-namespace=settle-system")
}

func TestAViewFromBeforeAnUndoIsNotTakenForARetry(t *testing.T) {
	t.Parallel()
	passes(t, reportOf(t, 0, []string{"--replay=rewind:3:previous:myapps.apps.settle.dev"}, deploying(t, web("web:2", nil), undone())))
}

func TestNoCrashSkipsAStepOfADeployOrTakesAReadyPodAway(t *testing.T) {
	t.Parallel()
	needs.Program(t, "curl")
	canary := &v1.Rollout{Canary: &v1.Canary{Steps: []int32{10, 50}, HoldSeconds: new(int32(0)), Verify: &v1.Verify{Command: []string{"smoke"}}}}
	type scenario struct {
		name  string
		steps []*v1.MyApp
		seen  string
	}
	shards := 1
	if *all {
		shards = 3
	}
	for _, s := range sample([]scenario{
		{"promoted", []*v1.MyApp{web("web:2", canary)}, "1 in the canary, verify-1 Succeeded, 2 in the canary, verify-2 Succeeded, web:2 in the Deployment"},
		{"failed", []*v1.MyApp{web("web:sim-fail", canary)}, "1 in the canary, verify-1 Failed"},
		{"rolled-back", []*v1.MyApp{web("web:sim-crash", &v1.Rollout{OnFailure: v1.FailureRollback})}, "web:sim-crash in the Deployment"},
		{"undone", []*v1.MyApp{web("web:2", nil), undone()}, "web:2 in the Deployment"},
	}, 1) {
		for shard := range shards {
			t.Run(fmt.Sprint(s.name, "/", shard+1), func(t *testing.T) {
				t.Parallel()
				w, want, complete := &witness{stop: func() {}}, "web:1 in the Deployment, "+s.seen, false
				server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
					if kubeconfig := r.FormValue("kubeconfig"); kubeconfig != "" {
						if err := w.reset(t.Context(), kubeconfig); err != nil {
							http.Error(out, err.Error(), http.StatusInternalServerError)
						}
						return
					}
					seen := w.String()
					if complete = complete || seen == want; !strings.HasPrefix(want, seen) {
						t.Errorf("the pods have shown %q, want %q", seen, want)
					}
					fmt.Fprintln(out, seen)
				}))
				defer server.Close()

				curl := "curl -fsS --noproxy '*' " + server.URL
				args := []string{"--faults=crash",
					"--probe", curl, "--reset", curl + ` --data-urlencode "kubeconfig=$KUBECONFIG"`, fmt.Sprintf("--shard=%d/%d", shard+1, shards)}
				if !*all {
					args = append(args, "--max-runs=1")
				}
				if passes(t, reportOf(t, 0, args, deploying(t, s.steps...))); !complete {
					t.Errorf("no run has shown %q", want)
				}
			})
		}
	}
}
