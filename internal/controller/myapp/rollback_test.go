package myapp_test

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/rollout"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	machine "github.com/settle-k8s/settle/internal/controller/myapp/rollout"
)

func (f *fixture) rolloutOf(app *v1.MyApp) rollout.App {
	return rollout.App{Client: f.Client, Key: client.ObjectKeyFromObject(app), Progress: io.Discard}
}

func (f *fixture) undo(app *v1.MyApp, to int64) {
	f.t.Helper()
	after, err := f.rolloutOf(app).Undo(f.t.Context(), to, 2*time.Minute)
	if err != nil {
		f.t.Fatal(err)
	}
	*app = *after
}

func (f *fixture) steer(app *v1.MyApp, transition func(machine.State) (machine.State, error)) {
	f.t.Helper()
	if _, err := f.rolloutOf(app).Steer(f.t.Context(), transition); err != nil {
		f.t.Fatal(err)
	}
}

// deploy changes the spec, and waits until that has rolled out.
func (f *fixture) deploy(app *v1.MyApp, spec string) {
	f.t.Helper()
	f.change(app, spec)
	f.WaitReady(app)
}

// wantRevisions waits for the list that history prints, as "NUMBER IMAGE OUTCOME".
func (f *fixture) wantRevisions(app *v1.MyApp, want ...string) {
	f.t.Helper()
	f.Eventually(func() error {
		entries, err := f.rolloutOf(app).History(f.t.Context())
		var got []string
		for _, e := range entries {
			got = append(got, fmt.Sprint(e.Revision, " ", e.Image, " ", e.Outcome))
		}
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("the revisions are %q, want %q", got, want)
		}
		return err
	})
}

// wantPods waits until the app has these numbers of pods with each image, and no others.
func (f *fixture) wantPods(app string, want map[string]int) {
	f.t.Helper()
	f.Eventually(func() error {
		got := map[string]int{}
		for _, pod := range f.pods(app, render.RoleApp) {
			got[pod.Spec.Containers[0].Image]++
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("the pods have the images %v, want %v", got, want)
		}
		return nil
	})
}

func (f *fixture) waitPhase(app *v1.MyApp, phase v1.RolloutPhase, step int32) {
	f.t.Helper()
	f.WaitUntil(app, fmt.Sprintf("be in phase %s at step %d", phase, step), func() bool {
		return app.Status.ObservedGeneration == app.Generation && app.Status.Rollout.Phase == phase && app.Status.Rollout.Step == step
	})
}

// restoreAppFirst restores the namespace while the operator runs, and lets that see the app before anything else.
func (f *fixture) restoreAppFirst(app *v1.MyApp) {
	f.t.Helper()
	f.operator.Stop()
	backup := f.Backup()
	f.Wipe()
	f.restart()
	all := backup.Objects
	for _, kinds := range [][]string{{"MyApp"}, {"ControllerRevision", "Secret"}} {
		backup.Objects = nil
		for _, obj := range all {
			if slices.Contains(kinds, obj.GetKind()) {
				backup.Objects = append(backup.Objects, obj)
			}
		}
		equal(f.t, "refusals", nil, f.Restore(backup))
		if kinds[0] == "MyApp" {
			f.WaitCondition(app, "Reconciling", "True", "RevisionNotFound")
			equal(f.t, "a Deployment before the revisions are back", false, f.exists(app.Name, &appsv1.Deployment{}))
		}
	}
}

func TestAnUndoBringsBackAllOfARevisionAndHoldsUntilTheSpecChanges(t *testing.T) {
	f := start(t)
	secret := &corev1.Secret{ObjectMeta: named("db"), StringData: map[string]string{"PASSWORD": "first-password"}}
	f.Create(secret)
	const common = `port: 80, beforeRollout: {args: [migrate]}, envFrom: [{secretRef: {name: db}}], `
	const second = common + `image: "web:2", jobs: [{name: report, schedule: "@daily"}, {name: added, schedule: "@daily"}]`
	app := f.ready("web", common+`image: "web:1", jobs: [{name: report, schedule: "@yearly"}]`)
	f.deploy(app, second)
	f.operator.Settle()

	isFirst := func(when string, pods int) {
		t.Helper()
		f.waitPhase(app, v1.RolloutRolledBack, 0)
		f.WaitCondition(app, "Ready", "False", "RolledBack")
		f.wantPods("web", map[string]int{"web:1": pods})
		f.WaitGone(&batchv1.CronJob{ObjectMeta: named("web-added")})
		cron := &batchv1.CronJob{}
		f.Get("web-report", cron)
		equal(t, "the CronJob "+when, "web:1 @yearly", cron.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image+" "+cron.Spec.Schedule)
		equal(t, "the spec "+when, "web:2", app.Spec.Image)
		equal(t, "migrations "+when, 0, f.operator.Settle().Count("create", "jobs"))
	}
	// Nothing but the rollback itself now keeps the migration of the old image from running.
	f.Edit(app, func() { delete(app.Annotations, "settle.dev/migrated") })
	f.undo(app, 0)
	isFirst("after the undo", 2)
	f.wantRevisions(app, "1 web:1 Succeeded", "2 web:2 RolledBack")
	contains(t, argoHealth(t, app), "Degraded", "revision 1 runs until the spec changes")

	f.undo(app, 0)
	f.change(app, second)
	isFirst("after a second undo and the same spec", 2)
	f.change(app, second+", replicas: 3")
	isFirst("after scaling", 3)
	f.operator.ExpectWrites(f.operator.Restart)
	f.Delete(&batchv1.CronJob{ObjectMeta: named("web-report")})
	f.WaitUntil(&batchv1.CronJob{ObjectMeta: named("web-report")}, "be made again", func() bool { return true })
	isFirst("after a restart and drift", 3)
	f.operator.Restore()
	isFirst("after a restore", 3)
	f.restoreAppFirst(app)
	isFirst("after a restore of the app first", 3)

	f.Edit(secret, func() { secret.Data["PASSWORD"] = []byte("second-password") })
	f.WaitUntil(app, "name the Secret", func() bool {
		return strings.Contains(rollout.Message(app), "have changed since revision 1, and were not put back: Secret/db; revision 1 runs")
	})
	var revisions appsv1.ControllerRevisionList
	f.list(&revisions)
	for _, revision := range revisions.Items {
		equal(t, "a password in "+revision.Name, false, strings.Contains(string(revision.Data.Raw), "-password"))
		equal(t, "the app owns "+revision.Name, true, metav1.IsControlledBy(&revision, app))
	}

	f.deploy(app, common+`image: "web:3"`)
	f.wantRevisions(app, "1 web:1 Succeeded", "2 web:2 RolledBack", "3 web:3 Succeeded")
	equal(t, "what is left of the rollback", "", app.Annotations[machine.Annotation]+string(app.Status.Rollout.Phase))
	f.undo(app, 0)
	equal(t, "the revision that the next undo goes to", 1, app.Status.Revision)
}

func TestAFailedRolloutIsRolledBackOnlyIfTheAppAsksForIt(t *testing.T) {
	f := start(t)
	held, app := f.ready("held", `image: "web:1"`), f.ready("web", `image: "web:1", rollout: {strategy: Recreate}`)
	f.change(held, `image: "web:sim-crash"`)
	f.change(app, `image: "web:sim-crash", rollout: {strategy: Recreate, onFailure: Rollback}`)
	f.WaitCondition(held, "Stalled", "True", "Crashing")
	f.wantRevisions(held, "1 web:1 Succeeded", "2 web:sim-crash Failed")

	f.waitPhase(app, v1.RolloutRolledBack, 0)
	contains(t, f.WaitCondition(app, "Stalled", "True", "RolledBack").Message, "revision 2 was rolled back, since container app is crashing with exit code 1")
	f.wantPods("web", map[string]int{"web:1": 2})

	f.steer(app, machine.State.Retry)
	f.wantRevisions(app, "1 web:1 Succeeded", "2 web:sim-crash RolledBack", "3 web:sim-crash RolledBack")
	f.waitPhase(app, v1.RolloutRolledBack, 0)
	f.wantPods("web", map[string]int{"web:1": 2})
	pods := f.pods("web", render.RoleApp)
	f.deploy(app, `image: "web:1", rollout: {strategy: Recreate}`)
	equal(t, "the revision after the revert", 1, app.Status.Revision)
	equal(t, "pods after the revert", pods[0].UID, f.pods("web", render.RoleApp)[0].UID)

	t.Log("pods that fail long after their rollout are no verdict on it")
	f.deploy(app, `image: "web:4", rollout: {onFailure: Rollback}`)
	pod := &f.pods("web", render.RoleApp)[0]
	f.Edit(pod, func() { pod.Spec.Containers[0].Image = "web:sim-crash" })
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	f.operator.Settle()
	f.Get("web", app)
	equal(t, "the rollback", "", app.Annotations[machine.Annotation])
}

func TestAFailureIsRememberedThroughARestoreABlockedSpecAndAnUndo(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1"`)
	f.change(app, `image: "web:sim-crash"`)
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	f.operator.Restore()
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	f.wantRevisions(app, "1 web:1 Succeeded", "2 web:sim-crash Failed")

	f.change(app, `image: "web:sim-crash-again", beforeRollout: {args: [migrate]}, className: absent`)
	f.WaitUntil(app, "see the blocked spec", func() bool { return app.Status.ObservedGeneration == app.Generation })
	f.change(app, `image: "web:sim-crash-again"`)
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	f.undo(app, 1)
	equal(t, "the failure in the status after the undo", v1.Failure{}, app.Status.Failure)
	f.operator.Restore()
	f.waitPhase(app, v1.RolloutRolledBack, 0)
	f.wantRevisions(app, "1 web:1 Succeeded", "2 web:sim-crash Failed", "3 web:sim-crash-again RolledBack")
	entries, err := f.rolloutOf(app).History(t.Context())
	equal(t, "the error", nil, err)
	for _, e := range entries[1:] {
		contains(t, e.Evidence, "container app is crashing with exit code 1")
	}
}

func TestTheClassesRulesBindARollbackAndItsWavePassesItBy(t *testing.T) {
	f := start(t)
	class := f.class(`default: true, env: [{name: A, value: one}]`)
	f.WaitReady(class)
	app, other := f.ready("web", `image: "old.example.com/web:1"`), f.ready("other", `image: "example.com/web:1"`)
	f.deploy(app, `image: "example.com/web:2"`)
	f.deploy(app, `image: "example.com/web:3"`)
	f.changeClass(class, `default: true, env: [{name: A, value: one}], rules: {registries: [example.com]}`)
	f.WaitReady(class)
	if _, err := f.rolloutOf(app).Undo(t.Context(), 1, time.Minute); err == nil {
		t.Fatal("a revision that breaks a rule was brought back")
	} else {
		contains(t, err.Error(), "RuleBroken", "revision 1 cannot be brought back", "rules.registries")
	}
	f.wantPods("web", map[string]int{"example.com/web:3": 2})

	f.undo(app, 2)
	f.changeClass(class, `default: true, env: [{name: A, value: two}]`)
	f.WaitReady(class)
	f.WaitReady(other)
	valueIn := func(app string) string { return f.deployment(app).Spec.Template.Spec.Containers[0].Env[0].Value }
	equal(t, "the class's variable", "one two", valueIn("web")+" "+valueIn("other"))
	f.change(app, `image: "example.com/web:4"`)
	f.WaitUntil(app, "get its wave", func() bool { return app.Status.ClassRevision == class.Status.Revision })
}

func TestAChangeCostsAtMostTwoRequestsForItsRevision(t *testing.T) {
	f := start(t)
	cost := func() (requests []string) {
		for _, r := range f.operator.Settle() {
			if r.Resource == "controllerrevisions" && r.Verb != "list" && r.Verb != "watch" || r.Resource == "myapps" && (r.Verb == "get" || r.Verb == "patch") {
				requests = append(requests, r.Verb+" "+r.Resource)
			}
		}
		return requests
	}
	const limit, create = `, rollout: {revisionHistoryLimit: 2}`, "create controllerrevisions"
	app := f.ready("web", `image: "web:1"`+limit)
	equal(t, "a new app", nil, cost())
	f.wantRevisions(app, "1 web:1 Succeeded")
	f.deploy(app, `image: "web:1", replicas: 3`+limit)
	equal(t, "scaling", nil, cost())
	for i, want := range [][]string{{create, create}, {create}, {"delete controllerrevisions", create}} {
		f.deploy(app, fmt.Sprintf(`image: "web:%d"`+limit, i+2))
		equal(t, fmt.Sprint("change ", i+1), want, cost())
	}
	f.wantRevisions(app, "2 web:2 Succeeded", "3 web:3 Succeeded", "4 web:4 Succeeded")

	full := []string{"delete controllerrevisions", create}
	f.deploy(app, `image: "web:3"`+limit)
	equal(t, "a return to an earlier revision", full, cost())
	f.deploy(app, `image: "web:4"`+limit)
	cost()

	t.Log("the revision to fall back on outlasts any number of failures")
	for i := range 3 {
		f.change(app, fmt.Sprintf(`image: "web:sim-crash-%d"`+limit, i))
		f.WaitCondition(app, "Stalled", "True", "Crashing")
		equal(t, "a change that fails", full, cost())
	}
	f.wantRevisions(app, "6 web:4 Succeeded", "8 web:sim-crash-1 Failed", "9 web:sim-crash-2 Failed")
	f.operator.Stop()
	_, err := f.rolloutOf(app).Undo(t.Context(), 0, 0)
	contains(t, fmt.Sprint(err), "the operator has yet to see the last change")
	f.restart()
	f.wantPods("web", map[string]int{"web:4": 2})

	t.Log("the newest revision has been rolled back")
	f.deploy(app, `image: "web:4"`+limit)
	cost()
	f.change(app, `image: "web:sim-crash-2"`+limit)
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	equal(t, "a change back to that revision", full, cost())

	t.Log("the newest revision has never reached the Deployment")
	f.deploy(app, `image: "web:5"`+limit)
	f.deploy(app, `image: "web:6"`+limit)
	f.change(app, `image: "web:7", port: 80, service: {labels: {bad: "not a label"}}`+limit)
	f.WaitCondition(app, "Stalled", "True", "InvalidChild")
	cost()
	f.deploy(app, `image: "web:5"`+limit)
	equal(t, "a return to an earlier revision after a refusal", full, cost())
}
