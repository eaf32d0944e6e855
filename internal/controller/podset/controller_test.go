package podset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = func() *settletest.Cluster {
	scheme := runtime.NewScheme()
	utilruntime.Must(demov1alpha1.AddToScheme(scheme))
	return settletest.New(settletest.Options{CRDs: config.CRDs("podset"), Scheme: scheme})
}()

func TestMain(m *testing.M) { cluster.Main(m) }

func start(env *settletest.Env, opts ...settletest.RunOption) *settletest.Controller {
	return env.Run(func(mgr manager.Manager) error { return Setup(mgr, settle.Options{MaxBackoff: 2 * time.Second}) },
		append(opts, settletest.WithRules(config.Rules("podset")...),
			settletest.WithManager(func(o *manager.Options) { o.Cache = settle.CacheOptions(&corev1.Pod{}) }))...)
}

func newSet(replicas int32) *demov1alpha1.PodSet {
	return &demov1alpha1.PodSet{ObjectMeta: metav1.ObjectMeta{Name: "set"}, Spec: demov1alpha1.PodSetSpec{Replicas: &replicas}}
}

func template(labels map[string]string) *corev1.PodTemplateSpec {
	return &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.com/app:1"}}},
	}
}

func scale(t *testing.T, env *settletest.Env, set *demov1alpha1.PodSet, replicas int32) error {
	body := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
	return env.Client.SubResource("scale").Update(t.Context(), set, client.WithSubResourceBody(body))
}

// running returns the namespace's pods that are neither being deleted nor failed.
func running(t *testing.T, env *settletest.Env) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	must(t, env.Client.List(t.Context(), &pods, client.InNamespace(env.Namespace)))
	return slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodFailed })
}

func awaitRequests(env *settletest.Env, c *settletest.Controller, verb string, n int) {
	env.Eventually(func() error {
		if got := c.Requests().Count(verb, "pods"); got < n {
			return fmt.Errorf("%d of %d requests to %s pods", got, n, verb)
		}
		return nil
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheOriginalOperatorsManifestGivesFivePods(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../../../shared/data/podset/cr.yaml")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the manifest is not beside the repository")
	}
	set := &demov1alpha1.PodSet{}
	must(t, errors.Join(err, yaml.UnmarshalStrict(data, set)))
	env := cluster.Namespace(t)
	start(env)
	env.Create(set)
	env.WaitReady(set)

	pods := running(t, env)
	if s := set.Status; len(pods) != 5 || *s.AvailableReplicas != 5 || *s.Replicas != 5 || s.Selector != "app=example-podset" {
		t.Fatalf("%d pods, status %+v", len(pods), s)
	}
	if c := pods[0].Spec.Containers[0]; pods[0].Labels["app"] != set.Name || c.Image != "busybox" || strings.Join(c.Command, " ") != "sleep 3600" {
		t.Errorf("labels %v, container %+v", pods[0].Labels, c)
	}
	env.Delete(set)
	for _, pod := range pods {
		env.WaitGone(&pod)
	}
}

func TestAStaleCacheCausesNoExtraCreateOrDelete(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	controller := start(env)
	set := newSet(0)
	env.Create(set)
	env.WaitReady(set)

	// Each step starts more passes while the controller sees no pod event at all.
	step := func(replicas int32, verb string, want int) {
		release := controller.HoldWatches("pods")
		must(t, scale(t, env, set, replicas))
		awaitRequests(env, controller, verb, want)
		env.Edit(set, func() { set.Labels = map[string]string{"poke": verb} })
		env.WaitUntil(set, "count its own writes", func() bool { return ptr.Deref(set.Status.Replicas, 0) == replicas })
		release()
		env.WaitReady(set)
	}
	step(500, "create", 500)
	step(3, "delete", 497)

	// Two of 500 random names are equal in one run of a hundred, and a busy API server asks for a retry. Neither makes a pod.
	requests := slices.DeleteFunc(controller.Settle(), func(r settletest.Request) bool {
		return r.Verb == "create" && r.Code == http.StatusConflict || r.Code == http.StatusTooManyRequests
	})
	if creates, deletes, left := requests.Count("create", "pods"), requests.Count("delete", "pods"), len(running(t, env)); creates != 500 || deletes != 497 || left != 3 {
		failed := slices.DeleteFunc(requests, func(r settletest.Request) bool { return r.Code/100 == 2 })
		t.Errorf("%d creates, %d deletes, %d pods left; these requests failed: %#v", creates, deletes, left, []settletest.Request(failed))
	}
}

func TestACreateWithALostReplyIsNotRepeated(t *testing.T) {
	t.Parallel()
	for _, landsLate := range []bool{false, true} {
		env := cluster.Namespace(t)
		var creates atomic.Int32
		var inFlight func()
		controller := start(env, settletest.WithTransport(func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/pods") {
					return next.RoundTrip(r)
				}
				switch creates.Add(1) {
				case 1:
					body, _ := io.ReadAll(r.Body)
					first := r.Clone(context.WithoutCancel(r.Context()))
					first.Body = io.NopCloser(bytes.NewReader(body))
					inFlight = func() {
						if resp, err := next.RoundTrip(first); err == nil {
							resp.Body.Close()
						}
					}
					if !landsLate {
						inFlight()
					}
					return nil, errors.New("the connection broke")
				case 2:
					if landsLate { // The controller has looked for the first pod, and found nothing.
						inFlight()
					}
				}
				return next.RoundTrip(r)
			})
		}))
		set := newSet(0)
		env.Create(set)
		env.WaitReady(set)
		release := controller.HoldWatches("pods")
		must(t, scale(t, env, set, 3))
		env.WaitCondition(set, "Ready", metav1.ConditionFalse, "Progressing")
		if n := len(running(t, env)); n != 3 {
			t.Errorf("landsLate=%v: %d pods, want 3", landsLate, n)
		}
		release()
	}
}

func TestAFullQuotaCostsFewRequestsAndSaysSo(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Name: "pods"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("2")}},
	}
	env.Create(quota)
	env.WaitUntil(quota, "be counted", func() bool { return len(quota.Status.Used) > 0 })
	controller := start(env)
	set := newSet(40)
	env.Create(set)
	env.WaitUntil(set, "name the quota", func() bool {
		return ptr.Deref(set.Status.AvailableReplicas, 0) == 2 && strings.Contains(set.Status.Conditions[0].Message, "exceeded quota")
	})
	// A failed pass stops after its first refused batch, which holds one or two pods.
	controller.Stop()
	if creates, failedPasses := controller.Requests().Count("create", "pods"), strings.Count(controller.Log(), "Reconciler error"); creates > 2+2*(failedPasses+1) {
		t.Errorf("%d creates in %d failed passes", creates, failedPasses)
	}

	start(env)
	env.Delete(quota)
	env.WaitReady(set)
}

func TestFailedTerminatingAndRelabelledPodsAreReplaced(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	controller := start(env)
	set := newSet(3)
	set.Spec.Template = template(map[string]string{"tier": "web"})
	env.Create(set)
	env.WaitReady(set)
	pods := running(t, env)
	failed, terminating, relabelled := &pods[0], &pods[1], &pods[2]
	if failed.Labels["tier"] != "web" || failed.Labels["app"] != "set" || failed.Spec.Containers[0].Image != "example.com/app:1" {
		t.Errorf("the pod does not follow the template: %+v", failed)
	}

	must(t, env.Client.Status().Patch(t.Context(), failed, client.RawPatch("application/merge-patch+json", []byte(`{"status":{"phase":"Failed"}}`))))
	env.Edit(terminating, func() { terminating.Finalizers = []string{"example.com/slow"} })
	env.Delete(terminating)
	env.Edit(relabelled, func() { delete(relabelled.Labels, "app") })

	env.WaitUntil(relabelled, "be released", func() bool { return len(relabelled.OwnerReferences) == 0 })
	awaitRequests(env, controller, "create", 6)
	env.WaitReady(set)
	if requests := controller.Settle(); requests.Count("create", "pods") != 6 || requests.Count("delete", "pods") != 0 {
		t.Errorf("requests: %q", requests.Writes().Strings())
	}
	env.Edit(terminating, func() { terminating.Finalizers = nil })
}

func TestScalingDownKeepsTheDearestPod(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	controller := start(env)
	set := newSet(5)
	env.Create(set)
	env.WaitReady(set)
	dearest := &running(t, env)[2]
	env.Edit(dearest, func() { dearest.Annotations[corev1.PodDeletionCost] = "10" })
	controller.Settle()
	must(t, scale(t, env, set, 1))
	env.WaitReady(set)
	if left := running(t, env); len(left) != 1 || left[0].Name != dearest.Name {
		t.Errorf("%d pods are left, and the first is not %s", len(left), dearest.Name)
	}
}

func TestAnInvalidTemplateStallsWithItsField(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	set := newSet(3)
	set.Spec.Template = template(nil)
	set.Spec.Template.Spec.Containers[0].Name = "Not Valid"
	env.Create(set)
	if c := env.WaitCondition(set, "Stalled", metav1.ConditionTrue, "InvalidChild"); !strings.Contains(c.Message, "spec.containers[0].name") {
		t.Error(c.Message)
	}
}

func TestTheSchemaRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	set := newSet(1)
	env.Create(set)
	update := func(edit func(*demov1alpha1.PodSet)) error {
		edited := set.DeepCopy()
		edited.Spec.Template = template(nil)
		edit(edited)
		return env.Client.Update(t.Context(), edited)
	}
	longName := newSet(1)
	longName.Namespace, longName.Name = env.Namespace, strings.Repeat("x", 64)
	for want, err := range map[string]error{
		"less than or equal to 10000": scale(t, env, set.DeepCopy(), 1_000_000),
		"shorten it to 63":            env.Client.Create(t.Context(), longName),
		"selects the pods":            update(func(s *demov1alpha1.PodSet) { s.Spec.Template.Labels = map[string]string{"app": "other"} }),
		"or use a Job":                update(func(s *demov1alpha1.PodSet) { s.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
	must(t, update(func(*demov1alpha1.PodSet) {}))
}

func TestALabelThatNoPodCanHaveIsReported(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	for label, reason := range map[string]string{"app": "InvalidSpec", "tier": "InvalidChild"} {
		set := newSet(1)
		set.Name, set.Spec.Template = label, template(map[string]string{label: strings.Repeat("x", 300)})
		env.Create(set)
		if c := env.WaitCondition(set, "Stalled", metav1.ConditionTrue, reason); !strings.Contains(c.Message, "metadata.labels") {
			t.Errorf("the message does not name the field: %s", c.Message)
		}
	}
}
