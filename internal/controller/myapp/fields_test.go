package myapp_test

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func TestTheAPIServerTakesEveryFieldAndItsRemovalLeavesNoTrace(t *testing.T) {
	f := start(t)
	f.Create(&corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{"key": "a"}})
	const plain = `image: "web:1", port: 80, autoscale: {min: 1, max: 2}, jobs: [{name: j, schedule: "0 3 29 2 *"}]`
	app := f.ready("web", plain)
	now := func() map[string]map[string]any {
		f.operator.Settle()
		all := children(f.current(func(*unstructured.UnstructuredList) {}))
		unstructured.RemoveNestedField(all["Deployment/web"], "spec", "template", "metadata", "annotations") // It counts the changes to configuration.
		return all
	}
	before := now()
	f.change(app, `image: "web:1", imagePullPolicy: Always, workingDir: /w, resources: {noLimit: [memory]},
		ports: [{name: http, containerPortName: web, port: 80}, {port: 81, service: false}, {port: 82, service: false}],
		pod: {labels: {a: b}, nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: a, operator: Exists}], imagePullSecrets: [{name: a}]},
		security: {assignIDs: false, fsGroup: 5, fsGroupChangePolicy: OnRootMismatch, capabilities: {add: [NET_BIND_SERVICE]}},
		mounts: [{path: /a, name: shared, emptyDir: {}}, {path: /b, secret: absent, optional: true}, {path: /c, projected: {sources: [{configMap: {name: settings}}]}}],
		initContainers: [{name: first, args: [prepare], mounts: [{path: /out, name: shared, emptyDir: {}}]}],
		sidecars: [{name: proxy, image: "proxy:1", ports: [{name: tls, port: 443}], health: {path: /up},
			mounts: [{path: /etc/proxy, configMap: settings, items: [{key: key, path: file}], defaultMode: 256}]}],
		service: {type: NodePort, labels: {a: b}, externalTrafficPolicy: Local, sessionAffinity: ClientIP},
		autoscale: {min: 1, max: 2, behavior: {scaleDown: {stabilizationWindowSeconds: 9}},
			metrics: [{type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 500m}}}]},
		allowTo: [{cidr: 10.0.0.0/8, ports: [{port: 443}]}],
		jobs: [{name: j, schedule: "0 3 29 2 *", suspend: true, timeoutSeconds: 9, retries: 0, size: medium, env: [{name: A}]}]`)
	f.waitRollouts(app, 2)

	settings := &corev1.ConfigMap{ObjectMeta: named("settings")}
	f.Edit(settings, func() { settings.Data["key"] = "b" })
	f.waitRollouts(app, 3)

	f.change(app, plain)
	f.WaitReady(app)
	f.WaitGone(&networkingv1.NetworkPolicy{ObjectMeta: named("web.egress")})
	after := now()
	delete(before["Deployment/web"], "metadata")
	delete(after["Deployment/web"], "metadata")
	equal(t, "children", before, after)
}

func TestAServiceIsMadeAgainToGainOrLoseItsAddress(t *testing.T) {
	f := start(t)
	app, service := f.ready("web", `image: "web:1", port: 80`), &corev1.Service{}
	f.Get("web", service)
	uid := service.UID

	f.change(app, `image: "web:1", port: 80, service: {headless: true, labels: {bad: "not a label"}}`)
	contains(t, f.WaitCondition(app, "Stalled", "True", "InvalidChild").Message, "Service web stays")
	f.Get("web", service)
	equal(t, "UID after a refused replacement", uid, service.UID)

	f.change(app, `image: "web:1", port: 80, service: {headless: true}`)
	f.WaitReady(app)
	f.Get("web", service)
	equal(t, "address", corev1.ClusterIPNone, service.Spec.ClusterIP)

	f.change(app, `image: "web:1", port: 80`)
	f.WaitReady(app)
	if f.Get("web", service); service.Spec.ClusterIP == corev1.ClusterIPNone {
		t.Error("the Service is still headless")
	}
	equal(t, "rollouts", 1, f.rollouts("web"))
}

func TestAMigrationHasTheDestinationsOfItsOwnRelease(t *testing.T) {
	f := start(t)
	policy := &networkingv1.NetworkPolicy{ObjectMeta: named("web.egress")}
	// While its migration runs, it returns the role that the policy selects and the apps that it lets those pods reach.
	during := func(app *v1.MyApp, spec string) (role string, apps []string) {
		if spec != "" {
			f.change(app, spec)
		}
		f.WaitCondition(app, "Ready", "False", "Migrating")
		f.operator.Settle()
		*policy = networkingv1.NetworkPolicy{}
		f.Get("web.egress", policy)
		for _, rule := range policy.Spec.Egress {
			if len(rule.To)+len(rule.Ports) == 0 {
				apps = append(apps, "*")
			} else if len(rule.Ports) == 0 {
				apps = append(apps, rule.To[0].PodSelector.MatchLabels[render.AppLabel])
			}
		}
		return policy.Spec.PodSelector.MatchLabels[render.RoleLabel], apps
	}
	expect := func(app *v1.MyApp, spec, wantRole string, wantApps ...string) {
		t.Helper()
		role, apps := during(app, spec)
		equal(t, "role and destinations", append([]string{wantRole}, wantApps...), append([]string{role}, apps...))
	}
	app := f.app("web", migrating("web:sim-slow")+`, allowTo: [{app: old}]`)
	expect(app, "", "migration", "old", "web")
	for _, job := range f.jobs() {
		f.change(app, `image: "web:1", allowTo: [{app: old}]`)
		f.Delete(&job)
	}
	f.WaitReady(app)

	expect(app, migrating("web:sim-slow-2")+`, allowTo: [{app: new}]`, "", "new", "web", "old")
	expect(app, migrating("web:sim-slow-2"), "", "*")
}

func TestAFailedMigrationRunsAgainWhenItsDestinationsChange(t *testing.T) {
	f := start(t)
	app := f.ready("web", migrating("web:1"))
	f.operator.Settle()
	for _, allowTo := range []string{`, allowTo: []`, `, allowTo: [{app: database}]`, ``} {
		f.change(app, migrating("web:sim-fail")+allowTo)
		f.WaitCondition(app, "Stalled", "True", "MigrationFailed")
		equal(t, "Jobs made", 1, f.operator.Settle().Count("create", "jobs"))
		equal(t, "there is a policy", allowTo != "", f.exists("web.egress", &networkingv1.NetworkPolicy{}))
	}
}

func TestAFailedRunOfAJobShowsUntilOneSucceeds(t *testing.T) {
	f := start(t)
	const jobs = `, replicas: 0, jobs: [{name: report, schedule: "@yearly", retries: 0}, {name: idle, schedule: "@yearly"}]`
	app := f.ready("web", `image: "web:sim-fail"`+jobs)
	equal(t, "condition before any run", nil, meta.FindStatusCondition(app.Status.Conditions, "JobsHealthy"))
	cron := &batchv1.CronJob{}
	f.Eventually(func() error {
		f.Get("web-report", cron)
		cron.Status.LastScheduleTime = &metav1.Time{Time: time.Now().AddDate(-1, 0, -1)}
		return f.Client.Status().Update(t.Context(), cron)
	})
	f.WaitUntil(cron, "have had a run", func() bool {
		return len(cron.Status.Active) == 0 && time.Since(cron.Status.LastScheduleTime.Time) < 367*24*time.Hour && len(f.jobs()) > 0
	})
	contains(t, f.WaitCondition(app, "JobsHealthy", "False", "JobFailed").Message, ": report")
	results := func() []v1.JobResult {
		return []v1.JobResult{app.Status.Jobs[0].LastResult, app.Status.Jobs[1].LastResult}
	}
	equal(t, "results", []v1.JobResult{"Failed", ""}, results())

	// A run by hand counts, as kubectl create job --from makes it.
	f.change(app, `image: "web:2"`+jobs)
	f.WaitReady(app)
	f.Get("web-report", cron)
	owner := metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob"))
	f.Create(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "by-hand", OwnerReferences: []metav1.OwnerReference{*owner}}, Spec: cron.Spec.JobTemplate.Spec})
	f.WaitCondition(app, "JobsHealthy", "True", "Succeeded")
	equal(t, "results", []v1.JobResult{"Succeeded", ""}, results())
}
