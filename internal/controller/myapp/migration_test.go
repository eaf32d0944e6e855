package myapp_test

import (
	"fmt"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func migrating(image string) string {
	return fmt.Sprintf(`image: %q, port: 80, beforeRollout: {command: [migrate]}`, image)
}

func (f *fixture) jobs() []batchv1.Job {
	var jobs batchv1.JobList
	f.list(&jobs)
	return jobs.Items
}

func TestAFailedMigrationLeavesTheOldPodsServing(t *testing.T) {
	f := start(t)
	app := f.ready("web", migrating("web:1"))
	f.change(app, migrating("web:sim-fail"))
	contains(t, f.WaitCondition(app, "Stalled", "True", "MigrationFailed").Message, "exit code 1")
	equal(t, "rollouts", 1, f.rollouts("web"))

	// Meanwhile the app can be scaled, and its Service comes back.
	f.Edit(app, func() { app.Spec.Replicas = new(int32(3)) })
	f.WaitUntil(app, "scale", func() bool { return *app.Status.ReadyReplicas == 3 })
	f.Delete(&corev1.Service{ObjectMeta: named("web")})
	f.Get("web", &corev1.Service{})
	equal(t, "image", "web:1", app.Status.Image)

	f.change(app, migrating("web:2"))
	f.WaitReady(app)
	equal(t, "image", "web:2", app.Status.Image)
	equal(t, "Jobs made", 3, f.operator.Settle().Count("create", "jobs"))
}

func TestAMigrationThatSucceededIsNotRunAgain(t *testing.T) {
	f := start(t)
	app := f.ready("web", migrating("web:1"))
	f.operator.Stop()
	f.Delete(&f.jobs()[0], client.PropagationPolicy(metav1.DeletePropagationBackground))
	f.Edit(app, func() { app.Spec.Replicas, app.Spec.Env = new(int32(1)), []corev1.EnvVar{{Name: "A"}} })
	app.Status = v1.MyAppStatus{}
	if err := f.Client.Status().Update(t.Context(), app); err != nil {
		t.Fatal(err)
	}
	f.restart()
	f.WaitReady(app)
	d := f.deployment("web")
	f.Delete(d)
	f.WaitGone(d)
	f.deployment("web")
	equal(t, "Jobs made", 0, f.operator.Settle().Count("create", "jobs"))
}

func TestTwoMigrationsNeverRunAtOnce(t *testing.T) {
	f := start(t)
	app := f.app("web", migrating("web:sim-slow"))
	var pod corev1.Pod
	f.Eventually(func() error {
		pods := f.pods("web", render.RoleMigration)
		if i := slices.IndexFunc(pods, func(p corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning }); i >= 0 {
			pod = pods[i]
			return nil
		}
		return fmt.Errorf("none of %d pods runs", len(pods))
	})
	f.change(app, migrating("web:2"))
	contains(t, f.WaitCondition(app, "Reconciling", "True", "Migrating").Message, "an earlier migration")
	f.restart()
	f.operator.Settle()
	equal(t, "Jobs and rollouts", []int{1, 0}, []int{len(f.jobs()), f.rollouts("web")})

	f.Edit(&pod, func() { metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "settle.dev/sim-exit", "0") })
	f.WaitReady(app)
	equal(t, "image of the last Job", "web:2", f.jobs()[0].Spec.Template.Spec.Containers[0].Image)
	equal(t, "rollouts", 1, f.rollouts("web"))
}

func TestAMigrationThatNeverStartedMakesWayForItsFix(t *testing.T) {
	f := start(t)
	app := f.app("web", migrating("web:sim-pull-error"))
	contains(t, f.WaitCondition(app, "Ready", "False", "ImagePullFailed").Message, "the migration cannot start")
	f.change(app, migrating("web:1"))
	f.WaitReady(app)
}
