package settle_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

const (
	passwordMark = "once.settle.dev/secret_password"
	jobMark      = "once.settle.dev/job.batch_setup"
)

// setUpOnce makes a password, runs a Job with the value as its image, and then makes a ConfigMap. The Job is removed when it ends.
func setUpOnce(ctx context.Context, pass *settle.Pass, w *Widget) error {
	password := settle.Keep(settle.Once(corev1ac.Secret("password", "").WithStringData(map[string]string{"password": rand.Text()})))
	job := jobOf(w.Spec.Value)
	job.Spec.WithTTLSecondsAfterFinished(0)
	return pass.Apply(ctx, password, settle.After(settle.Once(job), password), settle.After(configMap("last", "1"), job))
}

func jobOf(image string) *batchv1ac.JobApplyConfiguration {
	return batchv1ac.Job("setup", "").WithSpec(batchv1ac.JobSpec().WithBackoffLimit(0).
		WithTemplate(corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().WithRestartPolicy(corev1.RestartPolicyNever).WithContainers(container(image)))))
}

// endPod lets the namespace's only pod, which has the image tag sim-slow, succeed.
func endPod(t *testing.T, env *settletest.Env) {
	t.Helper()
	var pods corev1.PodList
	if err := env.Client.List(t.Context(), &pods, client.InNamespace(env.Namespace)); err != nil || len(pods.Items) != 1 {
		t.Fatalf("%d pods, %v", len(pods.Items), err)
	}
	pod := &pods.Items[0]
	env.Edit(pod, func() { metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "settle.dev/sim-exit", "0") })
}

func ownsJobs(b *settle.Builder[*Widget]) { b.Owns(&corev1.Secret{}, &batchv1.Job{}) }

func runOnce(env *settletest.Env, opts ...settletest.RunOption) *settletest.Controller {
	return runWith(env, ownsJobs, setUpOnce, opts...)
}

// countObjects returns how many objects of a kind the namespace has had, from now on.
func countObjects(t *testing.T, env *settletest.Env, list client.ObjectList) func() int {
	t.Helper()
	events, err := env.Client.Watch(t.Context(), list, client.InNamespace(env.Namespace))
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	seen := sets.New[types.UID]()
	go func() {
		for event := range events.ResultChan() {
			if obj, ok := event.Object.(client.Object); ok {
				mu.Lock()
				seen.Insert(obj.GetUID())
				mu.Unlock()
			}
		}
	}()
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return seen.Len()
	}
}

// crashAt cuts the controller off at its nth write, which the server has either received or not.
func crashAt(n int32, received bool, crashed *atomic.Bool) settletest.RunOption {
	var writes atomic.Int32
	return settletest.WithTransport(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodGet || strings.Contains(r.URL.Path, "/events") {
				return next.RoundTrip(r)
			}
			count := writes.Add(1)
			if count < n {
				return next.RoundTrip(r)
			}
			if count == n && received {
				if response, err := next.RoundTrip(r); err == nil {
					response.Body.Close()
				}
			}
			crashed.Store(true)
			return nil, errors.New("the controller has crashed")
		})
	})
}

func setupJob() *batchv1.Job { return &batchv1.Job{ObjectMeta: named("setup")} }

func awaitRunningJob(env *settletest.Env) *batchv1.Job {
	job := setupJob()
	env.WaitUntil(job, "run", func() bool { return job.Status.Ready != nil && *job.Status.Ready == 1 })
	return job
}

func TestGuarantee15NothingIsMadeTwiceWhereverTheControllerCrashes(t *testing.T) {
	t.Parallel()
	// The writes are the password and its mark; the Job, its mark and its start; a status; the Job's mark and TTL; the ConfigMap; a status.
	for n := range int32(10) {
		for _, mode := range []string{"before", "after", "after and the Job is removed"} {
			t.Run(fmt.Sprintf("write %d %s", n+1, mode), func(t *testing.T) {
				t.Parallel()
				env := cluster.Namespace(t)
				secrets, pods := countObjects(t, env, &corev1.SecretList{}), countObjects(t, env, &corev1.PodList{})
				var crashed atomic.Bool
				ctl, w := runOnce(env, crashAt(n+1, mode != "before", &crashed)), widget("w", "setup:1")
				env.Create(w)
				env.WaitUntil(w, "meet the crash", func() bool {
					return crashed.Load() || meta.IsStatusConditionTrue(w.Status.Conditions, settle.ConditionReady)
				})
				ctl.Stop()

				// While the controller is down, a Job that may run completes, and one that has a TTL goes.
				job, removed := setupJob(), strings.HasSuffix(mode, "removed")
				env.Eventually(func() error {
					err := env.Client.Get(t.Context(), client.ObjectKey{Namespace: env.Namespace, Name: "setup"}, job)
					if err != nil || *job.Spec.Suspend || job.Status.CompletionTime != nil && job.Spec.TTLSecondsAfterFinished == nil {
						return client.IgnoreNotFound(err)
					}
					return errors.New("the Job has yet to end or to go")
				})
				if removed && job.Status.CompletionTime != nil {
					if err := env.Client.Delete(t.Context(), job, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
						t.Fatal(err)
					}
				}
				ctl = runOnce(env)
				env.WaitUntil(w, "be ready, or to miss a Job that someone has removed", func() bool {
					c := meta.FindStatusCondition(w.Status.Conditions, settle.ConditionReady)
					return c != nil && (c.Status == "True" || removed && c.Reason == settle.ReasonChildVanished)
				})
				env.WaitGone(setupJob())
				ctl.Settle()
				equal(t, "passwords and runs", []int{1, 1}, []int{secrets(), pods()})
			})
		}
	}
}

func TestGuarantee15NothingIsMadeTwiceAfterARestoreOrAChange(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	pods, ctl, w, password := countObjects(t, env, &corev1.PodList{}), runOnce(env), widget("w", "setup:1"), &corev1.Secret{}
	env.Create(w)
	env.WaitReady(w)
	env.WaitGone(setupJob())
	env.Get("password", password)
	before := string(password.Data["password"])
	equal(t, "marks", map[string]string{passwordMark: env.Namespace + "/w done", jobMark: env.Namespace + "/w done"}, w.Annotations)

	// The parent comes back first, and meets a running controller.
	ctl.Stop()
	backup := env.Backup()
	env.Wipe()
	ctl = runOnce(env)
	parentOnly := &settletest.Backup{Objects: backup.Objects[len(backup.Objects)-1:]}
	equal(t, "the last object of the backup", "Widget", parentOnly.Objects[0].GetKind())
	env.Restore(parentOnly)
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildVanished)
	env.Restore(backup)
	env.WaitReady(w)

	ctl.Settle()
	set(env, w, "setup:2")
	env.WaitReady(w)
	equal(t, "requests", []string{"patch widgets/status w"}, ctl.Settle().Strings())
	env.Get("password", password)
	equal(t, "password", before, string(password.Data["password"]))
	equal(t, "runs", 1, pods())
}

func TestGuarantee15AVanishedChildStallsAndSaysHowToGoOn(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	secrets, pods := countObjects(t, env, &corev1.SecretList{}), countObjects(t, env, &corev1.PodList{})
	ctl, w := runOnce(env), widget("w", "setup:sim-slow")
	env.Create(w)
	env.Delete(awaitRunningJob(env), client.PropagationPolicy(metav1.DeletePropagationBackground))
	contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildVanished).Message, "Job setup", jobMark+`="`+env.Namespace+`/w done"`)
	env.Edit(w, func() { w.Annotations[jobMark] = env.Namespace + "/w done" })
	env.WaitReady(w)

	env.Delete(&corev1.Secret{ObjectMeta: named("password")})
	contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildVanished).Message, "Secret password", passwordMark)
	last := holdsValue(env, "last", "1")
	env.Edit(last, func() { last.Data["value"] = "drift" })
	holdsValue(env, "last", "1")
	ctl.Settle()
	equal(t, "passwords and runs", []int{1, 1}, []int{secrets(), pods()})

	env.Edit(w, func() { delete(w.Annotations, passwordMark) })
	env.WaitReady(w)
	env.Get("password", &corev1.Secret{})
}

func TestGuarantee15AJobRunsAgainOnlyIfItHasFailedOrNeverStartedAndItsSpecChanges(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	jobs, ctl, w, job := countObjects(t, env, &batchv1.JobList{}), runOnce(env), widget("w", "setup:sim-fail"), setupJob()
	env.Create(w)
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildFailed)
	env.WaitGone(job)
	ctl.Settle()
	contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildFailed).Message, "has been removed", jobMark)
	equal(t, "Jobs", 1, jobs())

	hasImage := func(image string) func() bool {
		return func() bool { return job.Spec.Template.Spec.Containers[0].Image == image && job.Status.Active == 1 }
	}
	set(env, w, "setup:sim-pull-error")
	env.WaitUntil(job, "have the second image", hasImage("setup:sim-pull-error"))
	// A replacement that the server refuses deletes nothing.
	set(env, w, "")
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonInvalidChild)
	env.WaitUntil(job, "be there still", func() bool { return job.DeletionTimestamp == nil })
	set(env, w, "setup:sim-slow")
	env.WaitUntil(job, "run the third image", func() bool { return hasImage("setup:sim-slow")() && *job.Status.Ready == 1 })

	set(env, w, "setup:1")
	contains(t, env.WaitCondition(w, settle.ConditionReady, "False", settle.ReasonProgressing).Message, "an earlier spec", jobMark)
	endPod(t, env)
	env.WaitReady(w)
	equal(t, "Jobs", 3, jobs())
}

func TestGuarantee15AStaleParentMakesNothingAgain(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	secrets, entered, w := countObjects(t, env, &corev1.SecretList{}), newGate(), widget("w", "setup:1")
	ctl := runWith(env, ownsJobs, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		entered.wait(ctx)
		return setUpOnce(ctx, pass, w)
	})
	env.Create(w)
	atLeast(env, &entered.entered, 1)
	// An earlier leader has done it all, and the children have gone.
	env.Edit(w, func() {
		w.Annotations = map[string]string{passwordMark: env.Namespace + "/w done", jobMark: env.Namespace + "/w done"}
	})
	close(entered.open)
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildVanished)
	ctl.Settle()
	equal(t, "passwords", 0, secrets())
}

func TestGuarantee15ACopyOfAManifestStartsAfreshAndANewParentTakesWhatWasKept(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	secrets, w := countObjects(t, env, &corev1.SecretList{}), widget("w", "setup:1")
	runOnce(env)
	w.Annotations = map[string]string{passwordMark: "elsewhere/w done", jobMark: "elsewhere/w done"}
	env.Create(w)
	env.WaitReady(w)
	env.Delete(w)
	env.WaitGone(&corev1.ConfigMap{ObjectMeta: named("last")})

	w = widget("w", "setup:1")
	env.Create(w)
	env.WaitReady(w)
	equal(t, "passwords", 1, secrets())
}

func TestGuarantee15TheRecordsAreNoPartOfAJobThatCopiesItsParentsAnnotations(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	jobs, w := countObjects(t, env, &batchv1.JobList{}), widget("w", "setup:sim-fail")
	ctl := runWith(env, ownsJobs, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		return pass.Apply(ctx, settle.Once(jobOf(w.Spec.Value).WithAnnotations(w.Annotations)))
	})
	env.Create(w)
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonChildFailed)
	ctl.ExpectWrites(ctl.Restart)
	equal(t, "Jobs", 1, jobs())

	// The quota that the failed Job fills is no objection to its replacement.
	one := corev1.ResourceList{"count/jobs.batch": resource.MustParse("1")}
	quota := &corev1.ResourceQuota{ObjectMeta: named("q"), Spec: corev1.ResourceQuotaSpec{Hard: one}}
	env.Create(quota)
	env.WaitUntil(quota, "be full", func() bool { return equality.Semantic.DeepEqual(quota.Status.Used, one) })
	set(env, w, "setup:1")
	env.WaitReady(w)
}

func TestGuarantee15APassFollowsTheRecordOfAJobsEnd(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := runWith(env, ownsJobs, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		job := settle.Once(jobOf(w.Spec.Value))
		return pass.Apply(ctx, settle.After(configMap("last", "1"), job), job)
	})
	env.Create(widget("w", "setup:sim-slow"))
	job := awaitRunningJob(env)
	// With the controller down, no event of the Job comes after the pass that records its end.
	ctl.Stop()
	endPod(t, env)
	env.WaitUntil(job, "complete", func() bool { return job.Status.CompletionTime != nil })
	ctl.Restart()
	holdsValue(env, "last", "1")
}

func TestGuarantee15AnEditThatLeavesAChildOutPrunesItOnlyIfNothingIsLost(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := runWith(env, ownsJobs, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		if w.Spec.Value == "off" {
			return nil
		}
		return pass.Apply(ctx, settle.Once(jobOf("setup:sim-slow")), settle.Once(corev1ac.Secret("password", "")))
	})
	w := widget("w", "on")
	env.Create(w)
	awaitRunningJob(env)
	ctl.ExpectWrites(func() { set(env, w, "off") }, "patch widgets/status w")
	set(env, w, "on")
	endPod(t, env)
	env.WaitReady(w)
	ctl.ExpectWrites(func() { set(env, w, "off") }, "delete jobs setup", "patch widgets/status w")
	ctl.ExpectWrites(func() { env.Edit(w, func() { delete(w.Annotations, passwordMark) }) }, "delete secrets password")
}
