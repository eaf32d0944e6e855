package settletest

import (
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
)

// The parent in these tests is a Speaker, since that kind has a small spec.
var (
	scheme  = runtime.NewScheme()
	cluster = New(Options{CRDPaths: []string{"../config/crd/talks.kubecon.na_speakers.yaml"}, Scheme: scheme})
)

func TestMain(m *testing.M) {
	utilruntime.Must(talksv1.AddToScheme(scheme))
	cluster.Main(m)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func newSpeaker() *talksv1.Speaker {
	return &talksv1.Speaker{ObjectMeta: named("ada"), Spec: talksv1.SpeakerSpec{Name: "Ada"}}
}

func setupOf(options settle.Options, fn settle.Func[*talksv1.Speaker]) func(manager.Manager) error {
	return func(mgr manager.Manager) error {
		return settle.For(mgr, &talksv1.Speaker{}).Owns(&corev1.ConfigMap{}, &appsv1.Deployment{}).WithOptions(options).Run(fn)
	}
}

// mirror keeps the Speaker's name in a ConfigMap, beside one that never changes.
func mirror(ctx context.Context, pass *settle.Pass, s *talksv1.Speaker) error {
	return pass.Apply(ctx, corev1ac.ConfigMap(s.Name, "").WithData(map[string]string{"name": s.Spec.Name}), corev1ac.ConfigMap("fixed", ""))
}

// fatalRecorder notes a fatal failure and keeps it from the test.
type fatalRecorder struct {
	testing.TB
	message string
}

func (r *fatalRecorder) Fatal(args ...any) { r.Fatalf("%s", fmt.Sprint(args...)) }

func (r *fatalRecorder) Fatalf(format string, args ...any) {
	r.message = fmt.Sprintf(format, args...)
	goruntime.Goexit()
}

// expectFailure checks that fn fails the test, with a message that has all these parts.
func expectFailure(t *testing.T, env *Env, fn func(), parts ...string) {
	t.Helper()
	recorder, done := &fatalRecorder{TB: t}, make(chan struct{})
	env.t = recorder
	go func() {
		defer close(done)
		fn()
	}()
	<-done
	env.t = t
	t.Log(recorder.message)
	for _, part := range parts {
		if !strings.Contains(recorder.message, part) {
			t.Errorf("the failure message lacks %q", part)
		}
	}
}

func TestExpectWritesTakesTheExactWritesAndShowsAnyOthers(t *testing.T) {
	t.Parallel()
	env, speaker := cluster.Namespace(t), newSpeaker()
	controller := env.Run(setupOf(settle.Options{}, mirror))
	rename := func(name string) func() { return func() { env.Edit(speaker, func() { speaker.Spec.Name = name }) } }

	controller.ExpectWrites(func() { env.Create(speaker) }, "apply configmaps ada", "apply configmaps fixed", "patch speakers/status ada")
	controller.ExpectWrites(rename("Grace"), "patch speakers/status ada", "apply configmaps ada")
	if got := controller.Requests().Count("apply", ""); got != 1 {
		t.Errorf("Requests has %d applies since the change, want 1", got)
	}
	expectFailure(t, env, func() {
		controller.ExpectWrites(rename("Edith"), "apply configmaps fixed", "patch speakers/status ada")
	},
		"\n+ apply configmaps ada\n  patch speakers/status ada\n- apply configmaps fixed")
	expectFailure(t, env, func() { controller.ExpectWrites(func() {}, "apply configmaps ada") }, "\n- apply configmaps ada")
}

func TestExpectWritesWaitsForASlowReconcile(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	controller := env.Run(setupOf(settle.Options{}, func(ctx context.Context, pass *settle.Pass, s *talksv1.Speaker) error {
		time.Sleep(4 * quietPeriod)
		return mirror(ctx, pass, s)
	}))
	expectFailure(t, env, func() { controller.ExpectWrites(func() { env.Create(newSpeaker()) }) }, "+ apply configmaps ada")
}

func TestExpectWritesNamesEachWriteOfAPlainController(t *testing.T) {
	t.Parallel()
	env, elsewhere := cluster.Namespace(t), cluster.Namespace(t)
	var c client.Client
	controller := env.Run(func(mgr manager.Manager) error {
		c = client.NewNamespacedClient(mgr.GetClient(), env.Namespace)
		return builder.ControllerManagedBy(mgr).For(&corev1.Secret{}).Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			return reconcile.Result{}, mgr.GetClient().Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: elsewhere.Namespace, Name: "far"}})
		}))
	})
	controller.ExpectWrites(func() {
		env.Create(&corev1.Secret{ObjectMeta: named("trigger")})
		ctx, plain := t.Context(), &corev1.ConfigMap{ObjectMeta: named("plain")}
		if err := errors.Join(
			c.Create(ctx, plain),
			c.Create(ctx, newSpeaker()),
			c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "made-"}}),
			c.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("dry")}, client.DryRunAll),
			c.Create(ctx, &coordinationv1.Lease{ObjectMeta: named("lease")}),
			c.Create(ctx, &corev1.Event{ObjectMeta: named("event"), InvolvedObject: corev1.ObjectReference{Namespace: env.Namespace}}),
			c.Delete(ctx, plain, client.DryRunAll),
			c.Delete(ctx, newSpeaker(), client.DryRunAll),
			c.Delete(ctx, plain),
		); err != nil {
			t.Error(err)
		}
		if c.Create(ctx, newSpeaker()) == nil || c.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("Bad")}) == nil {
			t.Error("the API server took a name that is in use or invalid")
		}
	}, "create configmaps "+elsewhere.Namespace+"/far", "create configmaps plain", "create speakers ada", "create configmaps made-*",
		"delete configmaps plain", "create configmaps Bad: 422")

	expectFailure(t, env, func() { controller.Advance(time.Hour) }, "no controller that is built with package settle")
}

func TestExpectedWritesAreMatchedInAnyOrder(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ want, got, lines []string }{
		"one too many":           {[]string{"a"}, []string{"a", "a"}, []string{"  a", "+ a"}},
		"one too few":            {[]string{"a", "a"}, []string{"a"}, []string{"  a", "- a"}},
		"repeats":                {[]string{"a ...", "b"}, []string{"a", "b", "a"}, []string{"  a", "  b", "  a"}},
		"a repeat needs one":     {[]string{"a ..."}, nil, []string{"- a ..."}},
		"a wildcard gives way":   {[]string{"a-*", "a-1"}, []string{"a-1", "a-2"}, []string{"  a-1", "  a-2"}},
		"a failure is not a hit": {[]string{"a-*"}, []string{"a-1: 422"}, []string{"+ a-1: 422", "- a-*"}},
	} {
		if diff := cmp.Diff(tc.lines, compareWrites(tc.want, tc.got).lines); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRestartMakesANewManagerAndWaitsForIt(t *testing.T) {
	t.Parallel()
	env, speaker := cluster.Namespace(t), newSpeaker()
	var setups, passes atomic.Int32
	controller := env.Run(func(mgr manager.Manager) error {
		setups.Add(1)
		return setupOf(settle.Options{}, func(ctx context.Context, pass *settle.Pass, s *talksv1.Speaker) error {
			passes.Add(1)
			return mirror(ctx, pass, s)
		})(mgr)
	})
	env.Create(speaker)
	env.WaitReady(speaker)
	controller.ExpectWrites(func() {
		before := passes.Load()
		if controller.Restart(); setups.Load() != 2 || passes.Load() == before {
			t.Errorf("after a restart there were %d setups and %d new passes, want 2 and some", setups.Load(), passes.Load()-before)
		}
	})

	controller.Stop()
	env.Delete(&corev1.ConfigMap{ObjectMeta: named("fixed")})
	expectFailure(t, env, func() { controller.Advance(time.Hour) }, "the controller is stopped")
	controller.ExpectWrites(controller.Restart, "apply configmaps fixed")
}

func TestRestoreBringsObjectsBackWithoutWhatTheOldClusterGaveThem(t *testing.T) {
	t.Parallel()
	env, speaker, child := cluster.Namespace(t), newSpeaker(), &corev1.ConfigMap{}
	var withoutStatus atomic.Int32
	controller := env.Run(setupOf(settle.Options{}, func(ctx context.Context, pass *settle.Pass, s *talksv1.Speaker) error {
		if len(s.Status.Conditions) == 0 {
			withoutStatus.Add(1)
		}
		return mirror(ctx, pass, s)
	}))
	env.Create(speaker)
	env.WaitReady(speaker)
	env.Get("ada", child)
	env.Edit(child, func() { child.Data["note"] = "from before" })
	oldParent, oldChild := speaker.UID, child.UID

	controller.Restore()
	env.Get("ada", speaker)
	env.Get("ada", child)
	if speaker.UID == oldParent || child.UID == oldChild || child.Data["note"] != "from before" {
		t.Errorf("the objects were not restored: the child has the UID %s, had %s, and holds %v", child.UID, oldChild, child.Data)
	}
	if !metav1.IsControlledBy(child, speaker) || withoutStatus.Load() != 2 {
		t.Errorf("the child's owners are %v after %d passes with no status, want the new Speaker after 2", child.OwnerReferences, withoutStatus.Load())
	}
}

func TestAdvanceFiresTheTimersThatAreDue(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		options settle.Options
		end     func(*settle.Pass) error
	}{
		"RequeueAfter": {end: func(pass *settle.Pass) error { pass.RequeueAfter(time.Hour); return nil }},
		"Interval":     {settle.Options{Interval: time.Hour}, func(*settle.Pass) error { return nil }},
		"back-off":     {settle.Options{MinBackoff: time.Hour, MaxBackoff: time.Hour}, func(*settle.Pass) error { return errors.New("it fails") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			var passes atomic.Int32
			controller := env.Run(setupOf(tc.options, func(_ context.Context, pass *settle.Pass, _ *talksv1.Speaker) error {
				passes.Add(1)
				return tc.end(pass)
			}))
			controller.ExpectWrites(func() { env.Create(newSpeaker()) }, "patch speakers/status ada")
			expect := func(d time.Duration, want int32) {
				t.Helper()
				before := passes.Load()
				if controller.Advance(d); passes.Load()-before != want {
					t.Errorf("%s more caused %d passes, want %d", d, passes.Load()-before, want)
				}
			}
			expect(35*time.Minute, 0)
			expect(35*time.Minute, 1)
			controller.Restart()
			expect(24*time.Hour, 1)
		})
	}
}

func TestAFailedWaitShowsTheConditionsAndTheTree(t *testing.T) {
	t.Parallel()
	env, speaker := cluster.Namespace(t), newSpeaker()
	env.Run(setupOf(settle.Options{}, func(ctx context.Context, pass *settle.Pass, _ *talksv1.Speaker) error {
		labels := map[string]string{"app": "web"}
		container := corev1ac.Container().WithName("app").WithImage("web:1").
			WithEnvFrom(corev1ac.EnvFromSource().WithSecretRef(corev1ac.SecretEnvSource().WithName("password")))
		return pass.Apply(ctx, appsv1ac.Deployment("web", "").WithSpec(appsv1ac.DeploymentSpec().
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().WithContainers(container)))))
	}))
	env.Create(speaker)
	env.WaitCondition(speaker, "Ready", metav1.ConditionFalse, "")
	env.Eventually(func() error {
		var pods corev1.PodList
		if err := env.Client.List(t.Context(), &pods, client.InNamespace(env.Namespace)); err != nil || len(pods.Items) == 0 || len(pods.Items[0].Status.ContainerStatuses) == 0 {
			return errors.Join(err, errors.New("no pod has a status"))
		}
		return nil
	})

	env.patience = 0
	parts := []string{"\n  Ready=False", "\ntree:\n  Speaker/ada", "└─ Deployment/web", "Pod/web-", "Root cause: Secret/password is not found", "\nevents:"}
	expectFailure(t, env, func() { env.WaitReady(speaker) }, parts...)
	expectFailure(t, env, func() { env.WaitGone(speaker) }, parts...)
}
