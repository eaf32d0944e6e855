package myapp_test

import (
	"fmt"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const exposed = `port: 80, expose: [{host: web.example.com}], allowFrom: []`

// repairs deletes each child of the app web, and checks that it comes back as the release with this image has it.
func (f *fixture) repairs(image string) {
	f.t.Helper()
	before := f.summary()
	for _, child := range []client.Object{
		&corev1.ServiceAccount{}, &corev1.Service{}, &networkingv1.NetworkPolicy{}, &networkingv1.Ingress{}, &policyv1.PodDisruptionBudget{}, &appsv1.Deployment{},
	} {
		f.Get("web", child)
		f.Delete(child)
		f.WaitGone(child)
		f.Get("web", child)
	}
	equal(f.t, "children", before, f.summary())
	equal(f.t, "image", image, f.deployment("web").Spec.Template.Spec.Containers[0].Image)
}

func TestAnAppIsRepairedWhileItsSpecCannotBeApplied(t *testing.T) {
	for reason, change := range map[string]string{
		"MigrationFailed": `image: "web:sim-fail", beforeRollout: {args: [migrate]}`,
		"InvalidSpec":     `image: "web:2", size: none`,
		"RuleBroken":      `image: "web:2", podTemplate: {spec: {hostPID: true}}`,
	} {
		t.Run(reason, func(t *testing.T) {
			f := start(t)
			app := f.ready("web", `image: "web:1", `+exposed)
			f.change(app, change)
			f.WaitCondition(app, "Stalled", "True", reason)
			f.repairs("web:1")
		})
	}
}

func TestAHeldAppDoesNotFightTheAutoscalerThatItsSpecHasDropped(t *testing.T) {
	f := start(t)
	app := f.ready("web", migrating("web:1")+`, autoscale: {min: 3, max: 3}`)
	old := f.pods("web", render.RoleApp)
	f.operator.Settle()
	f.change(app, migrating("web:sim-fail")+`, replicas: 1`)
	f.WaitCondition(app, "Stalled", "True", "MigrationFailed")
	equal(t, "patches to the Deployment", 0, f.operator.Settle().Count("patch", "deployments"))
	d := f.deployment("web")
	equal(t, "replicas", 3, *d.Spec.Replicas)
	for _, pod := range old {
		equal(t, "the old pod runs", true, f.exists(pod.Name, &pod) && pod.DeletionTimestamp == nil)
	}

	f.change(app, migrating("web:2")+`, replicas: 1`)
	f.WaitReady(app)
	f.WaitGone(&autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named("web")})
	f.WaitUntil(d, "have one pod", func() bool { return *d.Spec.Replicas == 1 })
}

func TestSettingTheImageByHandIsNoMigration(t *testing.T) {
	f := start(t)
	app := f.ready("web", migrating("web:1"))
	f.change(app, migrating("web:sim-fail"))
	f.WaitCondition(app, "Stalled", "True", "MigrationFailed")
	d := f.deployment("web")
	f.Edit(d, func() { d.Spec.Template.Spec.Containers[0].Image = "web:sim-fail" }, client.FieldOwner("kubectl-set"))
	f.WaitUntil(d, "be repaired", func() bool { return d.Spec.Template.Spec.Containers[0].Image == "web:1" })
	f.operator.Settle()
	f.WaitCondition(app, "Stalled", "True", "MigrationFailed")
	equal(t, "migrated image", "web:1", app.Status.MigratedImage)
}

func TestNeitherARevertNorARestoreRunsAMigrationAgain(t *testing.T) {
	f := start(t)
	app := f.ready("web", migrating("web:1"))
	for _, image := range []string{"web:2", "web:1"} {
		f.change(app, migrating(image))
		f.WaitReady(app)
	}
	equal(t, "Jobs made", 2, f.operator.Settle().Count("create", "jobs"))

	// The worst restore brings back the app alone, with no status.
	f.operator.Stop()
	f.Delete(app, client.PropagationPolicy(metav1.DeletePropagationForeground))
	f.WaitGone(app)
	app.ObjectMeta = metav1.ObjectMeta{Name: app.Name, Annotations: app.Annotations}
	f.Create(app)
	f.restart()
	f.WaitReady(app)
	equal(t, "Jobs made after the restore", 0, f.operator.Settle().Count("create", "jobs"))
}

func TestAMigrationEndsWhenAdmissionRewritesItsImage(t *testing.T) {
	f := start(t)
	const image = "object.spec.template.spec.containers[0].image"
	policy := new(parse[admissionv1.MutatingAdmissionPolicy](`{metadata: {name: ` + f.Namespace + `}, spec: {reinvocationPolicy: Never,
		matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + f.Namespace + `}},
			resourceRules: [{apiGroups: [apps, batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, jobs]}]},
		matchConditions: [{name: once, expression: "!` + image + `.startsWith('mirror/')"}],
		mutations: [{patchType: JSONPatch, jsonPatch: {
			expression: "[JSONPatch{op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'mirror/' + ` + image + `}]"}}]}}`))
	f.Create(policy, &admissionv1.MutatingAdmissionPolicyBinding{ObjectMeta: named(f.Namespace), Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: policy.Name}})
	f.Eventually(func() error {
		job := new(parse[batchv1.Job](`{metadata: {name: probe, namespace: ` + f.Namespace + `}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`))
		if err := f.Client.Create(t.Context(), job, client.DryRunAll); err != nil || job.Spec.Template.Spec.Containers[0].Image != "mirror/a" {
			return fmt.Errorf("the policy has no effect yet (%w)", err)
		}
		return nil
	})

	app := f.ready("web", migrating("web:1"))
	f.change(app, migrating("web:2"))
	f.WaitReady(app)
	equal(t, "image", "mirror/web:2", f.deployment("web").Spec.Template.Spec.Containers[0].Image)
	equal(t, "Jobs made", 2, f.operator.Settle().Count("create", "jobs"))
}

func TestAMigrationBorrowsAClaimThatOnlyOnePodCanMount(t *testing.T) {
	f := start(t)
	f.claim("data", corev1.ReadWriteOncePod)
	const single = `, replicas: 1, mounts: [{path: /data, claim: data}]`
	app := f.ready("db", migrating("db:1")+single)
	f.change(app, migrating("db:2")+single)
	f.WaitReady(app)

	f.change(app, migrating("db:sim-fail")+single)
	f.WaitCondition(app, "Stalled", "True", "MigrationFailed")
	f.WaitUntil(app, "run again", func() bool { return *app.Status.ReadyReplicas == 1 })
	equal(t, "image", "db:2", f.deployment("db").Spec.Template.Spec.Containers[0].Image)
}

func TestAScheduledRunThatCannotStartMakesWayForItsFix(t *testing.T) {
	f := start(t)
	const jobs = `, replicas: 0, jobs: [{name: report, schedule: "@yearly"}]`
	app := f.ready("web", `image: "web:sim-pull-error"`+jobs)
	cron := &batchv1.CronJob{}
	missARun := func() {
		f.Eventually(func() error {
			f.Get("web-report", cron)
			cron.Status.LastScheduleTime = &metav1.Time{Time: time.Now().AddDate(-1, 0, -1)}
			return f.Client.Status().Update(t.Context(), cron)
		})
	}
	missARun()
	f.WaitUntil(cron, "start a run", func() bool { return len(cron.Status.Active) == 1 })
	stuck := &f.jobs()[0]

	f.change(app, `image: "web:2"`+jobs)
	f.WaitGone(stuck)
	f.WaitUntil(cron, "have no run", func() bool { return len(cron.Status.Active) == 0 })
	missARun()
	f.WaitUntil(cron, "have a successful run", func() bool { return cron.Status.LastSuccessfulTime != nil })
}
