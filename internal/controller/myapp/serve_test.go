package myapp_test

import (
	"fmt"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// summary describes the children of the app web that its pods, or their clients, depend on.
func (f *fixture) summary() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if service := (&corev1.Service{}); f.exists("web", service) {
		for _, port := range service.Spec.Ports {
			add("port %s %d to %s", port.Name, port.Port, port.TargetPort.String())
		}
	}
	if f.exists("web", &corev1.ServiceAccount{}) {
		add("own account")
	}
	if policy := (&networkingv1.NetworkPolicy{}); f.exists("web", policy) {
		for _, peer := range policy.Spec.Ingress[0].From {
			add("admits %s", peer.PodSelector.MatchLabels[render.AppLabel])
		}
	}
	if ingress := (&networkingv1.Ingress{}); f.exists("web", ingress) {
		add("host %s", ingress.Spec.Rules[0].Host)
	}
	if f.exists("web", &autoscalingv2.HorizontalPodAutoscaler{}) {
		add("autoscaler")
	}
	var crons batchv1.CronJobList
	f.list(&crons)
	for _, cron := range crons.Items {
		add("%s runs %s", cron.Name, cron.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image)
	}
	return lines
}

func TestAReleaseRemovesWhatOldPodsNeedOnlyOnceItHasTakenOver(t *testing.T) {
	f := start(t)
	f.Create(&corev1.ServiceAccount{ObjectMeta: named("shared")})
	app := f.ready("web", `image: "web:1", ports: [{name: http, port: 8080}, {name: admin, port: 9000}], autoscale: {min: 2, max: 2},
		allowFrom: [{app: old}], expose: [{host: old.example.com}], jobs: [{name: old, schedule: "0 3 29 2 *"}]`)
	const next = `ports: [{name: web, port: 8080}], serviceAccount: {name: shared},
		allowFrom: [{app: new}], expose: [{host: new.example.com}], jobs: [{name: new, schedule: "0 3 29 2 *"}]`

	f.change(app, `image: "web:sim-pull-error", `+next)
	f.WaitCondition(app, "Ready", "False", "ImagePullFailed")
	f.restart()
	f.operator.Settle()
	contains(t, f.WaitCondition(app, "ChangesDeferred", "True", "OldReleaseServing").Message, "CronJob web-new", "Ingress web")
	equal(t, "URL", "http://old.example.com", app.Status.URL)
	equal(t, "children during the failed release", []string{
		"port http 8080 to 8080", "port admin 9000 to admin", "own account", "admits new", "admits web", "admits old",
		"host old.example.com", "autoscaler", "web-old runs web:1",
	}, f.summary())

	f.change(app, `image: "web:2", `+next)
	f.WaitReady(app)
	f.operator.Settle()
	equal(t, "children after the corrected release", []string{"port web 8080 to web", "admits new", "admits web", "host new.example.com", "web-new runs web:2"}, f.summary())
	equal(t, "condition", nil, meta.FindStatusCondition(app.Status.Conditions, "ChangesDeferred"))
	var copies discoveryv1.EndpointSliceList
	f.list(&copies, client.MatchingLabels{discoveryv1.LabelManagedBy: "port-renaming.settle.dev"})
	equal(t, "copies of EndpointSlices", 0, len(copies.Items))
}

// The Deployment is judged as a pass ends, and may have become ready since the pass chose what to keep. So the app must not go by that alone.
func TestAnAppWithDeferredChangesWaitsWhateverItsDeploymentSays(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", replicas: 1, jobs: [{name: old, schedule: "0 3 29 2 *"}]`)
	f.change(app, `image: "web:2", replicas: 1, rollout: {minReadySeconds: 500}`)
	f.WaitCondition(app, "ChangesDeferred", "True", "OldReleaseServing")
	contains(t, f.WaitCondition(app, "Ready", "False", "Progressing").Message, "to take over")
}

func TestARecreateRolloutThatIsKnownToFailDoesNotStart(t *testing.T) {
	f := start(t)
	namespace := &corev1.Namespace{ObjectMeta: named(f.Namespace)}
	f.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	f.Create(&corev1.Secret{ObjectMeta: named("db")})
	const single = `image: "db:1", replicas: 1, rollout: {strategy: Recreate}`
	app := f.ready("db", single)
	old := f.pods("db", render.RoleApp)[0]

	for _, c := range []struct{ spec, reason, message string }{
		{`envFrom: [{secretRef: {name: bd}}]`, "SecretNotFound", "Secret bd"},
		{`env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}]`, "CreateContainerConfigError", "no key password"},
		{`mounts: [{path: /etc/db, configMap: none}]`, "ConfigMapNotFound", "ConfigMap none"},
		{`serviceAccount: {name: nobody}`, "PodsRefused", `"nobody" not found`},
		{`security: {profile: Unset}`, "PodSecurityViolation", "runAsNonRoot"},
		{`podTemplate: {spec: {priorityClassName: none}}`, "PodsRefused", "PriorityClass"},
	} {
		f.change(app, single+", "+c.spec)
		contains(t, f.WaitCondition(app, "Ready", "False", c.reason).Message, "the old pods stay", c.message)
	}
	equal(t, "rollouts", 1, f.rollouts("db"))
	equal(t, "the old pod runs", true, f.exists(old.Name, &old) && old.DeletionTimestamp == nil)

	f.change(app, single+`, envFrom: [{secretRef: {name: late}}]`)
	f.WaitCondition(app, "Ready", "False", "SecretNotFound")
	f.Create(&corev1.Secret{ObjectMeta: named("late")})
	f.waitRollouts(app, 2)
}

func TestWhatTheNextPodWouldLackIsReported(t *testing.T) {
	f := start(t)
	secret, account := &corev1.Secret{ObjectMeta: named("db")}, &corev1.ServiceAccount{ObjectMeta: named("shared")}
	f.Create(secret, account)
	app := f.ready("web", `image: "web:1", replicas: 1, envFrom: [{secretRef: {name: db}}], serviceAccount: {name: shared}`)
	f.Delete(account)
	f.WaitCondition(app, "AtRisk", "True", "ServiceAccountNotFound")
	f.Delete(secret)
	contains(t, f.WaitCondition(app, "AtRisk", "True", "SecretNotFound").Message, "Secret db", "ServiceAccount shared")
	f.WaitReady(app)

	f.Create(&corev1.Secret{ObjectMeta: named("db")}, &corev1.ServiceAccount{ObjectMeta: named("shared")})
	f.WaitUntil(app, "be safe again", func() bool { return meta.FindStatusCondition(app.Status.Conditions, "AtRisk") == nil })
	f.waitRollouts(app, 1)
}

func TestARecordThatWasTamperedWithIsIgnored(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", replicas: 1`)
	f.operator.Stop()
	d := f.deployment("web")
	f.Edit(d, func() {
		d.Annotations["settle.dev/releases"] = `{"current": {"spec": {"image": "web:1", "resources": {"limits": {"cpu": "1e-999999999"}}}}}`
	})
	f.restart()
	f.change(app, `image: "web:2", replicas: 1`)
	f.waitRollouts(app, 2)

	// The app's copy counts only with the operator's signature.
	f.change(app, `image: "web:2", size: none`)
	f.WaitCondition(app, "Stalled", "True", "InvalidSpec")
	f.operator.Stop()
	f.Edit(app, func() {
		app.Annotations["settle.dev/releases"] = `forged {"current": {"spec": {"image": "web:forged"}}}`
	})
	f.Delete(d)
	f.WaitGone(d)
	f.restart()
	f.WaitUntil(app, "see no pods", func() bool { return *app.Status.Replicas == 0 })
	equal(t, "writes to Deployments", 0, f.operator.Settle().Writes().Count("", "deployments"))
}

func TestTwoAppsNeverSelectEachOthersPods(t *testing.T) {
	f := start(t)
	f.ready("web", `image: "web:1", replicas: 1`)
	const labelledAs = `image: "web:1", replicas: 1, existing: {selector: {matchLabels: {app.kubernetes.io/name: %s, track: canary}}}`
	contains(t, f.WaitCondition(f.app("canary", fmt.Sprintf(labelledAs, "web")), "Stalled", "True", "SelectorOverlap").Message, "MyApp web")

	// The same, in the other order.
	f.ready("early", fmt.Sprintf(labelledAs, "late"))
	contains(t, f.WaitCondition(f.app("late", `image: "web:1"`), "Stalled", "True", "SelectorOverlap").Message, "MyApp early")
	equal(t, "rollouts of the refused apps", 0, f.rollouts("canary")+f.rollouts("late"))
}
