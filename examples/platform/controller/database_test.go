package controller

import (
	"bytes"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle"
)

func database(image string) *platformv1.Database {
	return &platformv1.Database{ObjectMeta: named("db"), Spec: platformv1.DatabaseSpec{Name: "orders", Image: image}}
}

func TestADatabaseIsSetUpInOrderAndAFailedSetUpCanBeCorrected(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	env.Run(SetupDatabases, withRole)
	db := database("postgres:sim-unready")
	env.Create(db)
	message := env.WaitCondition(db, settle.ConditionReady, metav1.ConditionFalse, settle.ReasonProgressing).Message
	if want := "Job db-init (after StatefulSet db-server), Deployment db-pooler (after Job db-init)"; !strings.HasSuffix(message, want) {
		t.Errorf("the message is %q, want it to end in %q", message, want)
	}

	env.Edit(db, func() { db.Spec.Image = "postgres:sim-fail" })
	env.WaitCondition(db, settle.ConditionStalled, metav1.ConditionTrue, settle.ReasonChildFailed)
	env.Edit(db, func() { db.Spec.Image = "postgres:17" })
	env.WaitReady(db)
	env.Get("db-pooler", &appsv1.Deployment{})
}

func TestADatabaseKeepsItsPasswordAndIsNotSetUpAgain(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	controller, db := env.Run(SetupDatabases, withRole), database("postgres:17")
	env.Create(db)
	env.WaitReady(db)
	env.WaitGone(&batchv1.Job{ObjectMeta: named("db-init")})
	var before, after corev1.Secret
	env.Get("db", &before)

	controller.Restore()
	env.WaitReady(db)
	if applies := controller.Settle().Count("apply", "jobs"); applies != 1 {
		t.Errorf("the Job was applied %d times, want once", applies)
	}
	if env.Get("db", &after); !bytes.Equal(before.Data["password"], after.Data["password"]) {
		t.Error("the password has changed")
	}

	// The pooler needs only the Job, which is done, so it can be scaled while the server is broken.
	controller.ExpectWrites(func() { env.Edit(db, func() { db.Spec.Image, db.Spec.Poolers = "postgres:sim-crash", 2 }) },
		"apply statefulsets db-server", "apply deployments db-pooler", "patch databases/status db ...")

	env.Delete(&after)
	env.WaitCondition(db, settle.ConditionStalled, metav1.ConditionTrue, settle.ReasonChildVanished)
}
