package myapp_test

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/settletest"
)

func TestPodCountsAreWrittenLessOftenWhileManyAppsRollOut(t *testing.T) {
	f := startOnOwn(t, settletest.New(settletest.Options{CRDs: config.CRDs("myapp"), Scheme: newScheme(), NoWorkloads: true}))
	// setReady plays the Deployment controller, and returns the number of ready pods that the app then reports.
	setReady := func(app *v1.MyApp, ready int32) int32 {
		t.Helper()
		d := f.deployment(app.Name)
		d.Status = appsv1.DeploymentStatus{
			ObservedGeneration: d.Generation, Replicas: 5, UpdatedReplicas: 5, ReadyReplicas: ready, AvailableReplicas: ready,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			},
		}
		if err := f.Client.Status().Update(t.Context(), d); err != nil {
			t.Fatal(err)
		}
		f.operator.Settle()
		f.Get(app.Name, app)
		return *app.Status.ReadyReplicas
	}
	var others []*v1.MyApp
	add := func(n int) {
		for range n {
			others = append(others, f.app(fmt.Sprint("other", len(others)), `image: "web:1", replicas: 5`))
		}
		for _, app := range others[len(others)-n:] {
			f.WaitCondition(app, "Ready", "False", "Progressing")
		}
	}

	add(99)
	app := f.app("web", `image: "web:1", replicas: 5`)
	f.WaitCondition(app, "Ready", "False", "Progressing")
	equal(t, "ready pods among 100 rollouts", 2, setReady(app, 2))

	add(2)
	equal(t, "ready pods among 102 rollouts", 2, setReady(app, 3))
	equal(t, "ready pods after a loss", 1, setReady(app, 1))
	equal(t, "ready pods after a gain", 1, setReady(app, 4))
	for _, other := range others[:2] {
		equal(t, "ready pods at the end of a rollout", 5, setReady(other, 5))
		f.WaitReady(other)
	}

	f.operator.Advance(time.Minute)
	f.WaitUntil(app, "report the count that was held back", func() bool { return *app.Status.ReadyReplicas == 4 })
}
