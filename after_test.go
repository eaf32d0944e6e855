package settle_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// inOrder applies a Deployment, and a ConfigMap after it. The value is "IMAGE NAME CONTENT".
func inOrder(ctx context.Context, pass *settle.Pass, w *Widget) error {
	words := strings.Fields(w.Spec.Value)
	first := deployment("first", container(words[0]))
	return pass.Apply(ctx, first, settle.After(configMap(words[1], words[2]), first), configMap("free", w.Spec.Value))
}

func holdsValue(env *settletest.Env, name, value string) *corev1.ConfigMap {
	c := &corev1.ConfigMap{ObjectMeta: named(name)}
	env.WaitUntil(c, "hold "+value, func() bool { return c.Data["value"] == value })
	return c
}

func TestGuarantee14AChildIsMadeAndChangedOnlyAfterItsPrerequisites(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, inOrder)
	w := widget("w", "app:sim-unready second 1")
	env.Create(w)
	equal(t, "message", "waiting for Deployment first, ConfigMap second (after Deployment first)",
		env.WaitCondition(w, settle.ConditionReconciling, "True", settle.ReasonProgressing).Message)
	equal(t, "applies of ConfigMaps", 1, ctl.Settle().Count("apply", "configmaps"))

	set(env, w, "app:1 second 1")
	env.WaitReady(w)
	second := holdsValue(env, "second", "1")

	set(env, w, "app:sim-unready second 2")
	observed(env, w)
	holdsValue(env, "free", "app:sim-unready second 2")
	ctl.Settle()
	equal(t, "the child that waits", second.ResourceVersion, holdsValue(env, "second", "1").ResourceVersion)

	set(env, w, "app:2 second 2")
	env.WaitReady(w)
	equal(t, "UID", second.UID, holdsValue(env, "second", "2").UID)
}

func TestGuarantee14AChildOutlastsThePrerequisiteThatFailsLater(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, inOrder)
	w := widget("w", "app:1 second 1")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "app:sim-crash second 1")
	env.WaitCondition(w, settle.ConditionReady, "False", settle.ReasonProgressing)

	second := holdsValue(env, "second", "1")
	env.Edit(second, func() { second.Data["value"] = "drift" })
	holdsValue(env, "second", "1")
	ctl.Stop()
	env.Edit(second, func() { second.Data["value"] = "drift while it was down" })
	ctl = run(env, inOrder)
	equal(t, "UID", second.UID, holdsValue(env, "second", "1").UID)

	// The old child stays until the one that takes its place has been made.
	set(env, w, "app:sim-crash renamed 1")
	observed(env, w)
	equal(t, "deletes", 0, ctl.Settle().Count("delete", ""))
	set(env, w, "app:1 renamed 1")
	holdsValue(env, "renamed", "1")
	env.WaitGone(second)
}

func TestGuarantee14AChildThatWaitsIsAdoptedAfterARestore(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, inOrder)
	w := widget("w", "app:1 second 1")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "app:sim-unready second 2")
	observed(env, w)
	ctl.Stop()
	backup := env.Backup()
	env.Wipe()
	env.Restore(backup)
	run(env, inOrder)

	observed(env, w)
	second := holdsValue(env, "second", "1")
	if !metav1.IsControlledBy(second, w) {
		t.Errorf("the child has the owners %v", second.OwnerReferences)
	}
}

func TestGuarantee14APrerequisiteThatIsNotAppliedIsNamed(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		prerequisite := settle.Object(&appsv1.Deployment{ObjectMeta: named("missing")})
		if w.Name == "undeclared" {
			prerequisite = settle.Object(&corev1.Secret{ObjectMeta: named("s")})
		}
		group := settle.Objects(&corev1.ConfigMap{ObjectMeta: named(w.Name + "-a")}, nil, &corev1.ConfigMap{ObjectMeta: named(w.Name + "-b")})
		return pass.Apply(ctx, settle.After(group, nil, prerequisite))
	})
	missing, undeclared := widget("w", ""), widget("undeclared", "")
	env.Create(missing, undeclared)
	equal(t, "message", "waiting for ConfigMap w-a (after Deployment missing), ConfigMap w-b (after Deployment missing)",
		env.WaitCondition(missing, settle.ConditionReady, "False", settle.ReasonProgressing).Message)
	contains(t, env.WaitCondition(undeclared, settle.ConditionStalled, "True", settle.ReasonInvalidChild).Message, "ConfigMap undeclared-a waits", "Secret", "Owns")
}

func TestGuarantee14AJobCanWaitForItsPresentVersionToEnd(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := runWith(env, ownsJobs, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		last, err := settle.Child[batchv1.Job](ctx, pass, "setup")
		if err != nil {
			return err
		}
		ended := settle.ReadyWhen(settle.Object(last), func(job *batchv1.Job) bool {
			return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
				return c.Status == "True" && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
			})
		})
		return pass.Apply(ctx, settle.After(settle.Recreate(jobOf(w.Spec.Value)), ended))
	})
	w := widget("w", "publish:sim-slow")
	env.Create(w)
	job := awaitRunningJob(env)
	ctl.ExpectWrites(func() { set(env, w, "publish:2") }, "patch widgets/status w")
	equal(t, "message", "waiting for Job setup (after its present version)", env.WaitCondition(w, settle.ConditionReady, "False", "").Message)
	endPod(t, env)
	env.WaitReady(w)
	env.Get("setup", job)
	equal(t, "image", "publish:2", job.Spec.Template.Spec.Containers[0].Image)
}

func TestGuarantee14APrerequisiteOfManyChildrenIsJudgedOnce(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var judgements atomic.Int32
	run(env, func(ctx context.Context, pass *settle.Pass, _ *Widget) error {
		first := configMap("first", "")
		prerequisite := settle.ReadyWhen(first, func(*corev1.ConfigMap) bool { return judgements.Add(1) > 0 })
		return pass.Apply(ctx, first, settle.After(configMap("a", ""), prerequisite), settle.After(configMap("b", ""), prerequisite))
	})
	w := widget("w", "")
	env.Create(w)
	env.WaitReady(w)
	equal(t, "judgements", 1, judgements.Load())
}
