package myapp_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func TestTheStatusGivesTheCause(t *testing.T) {
	f := start(t)
	f.Create(&corev1.Secret{ObjectMeta: named("db")})
	cases := []struct{ name, spec, condition, reason, message string }{
		{"pull", `image: "web:sim-pull-error"`, "Reconciling", "ImagePullFailed", "cannot pull the image web:sim-pull-error"},
		{"crash", `image: "web:sim-crash"`, "Stalled", "Crashing", "exit code 1"},
		{"oom", `image: "web:sim-oom"`, "Stalled", "OutOfMemory", "out of memory"},
		{"unready", `image: "web:sim-unready", port: 80`, "Reconciling", "FailingReadiness", "readiness"},
		{"sidecar", `image: "web:1", sidecars: [{name: proxy, image: "web:sim-unready", ports: [{port: 80}]}]`, "Reconciling", "FailingReadiness", "container proxy"},
		{"init", `image: "web:1", initContainers: [{name: first, image: "web:sim-crash"}]`, "Stalled", "Crashing", "container first"},
		{"deadline", `image: "web:sim-unready", port: 80, rollout: {progressDeadlineSeconds: 1}`, "Stalled", "FailingReadiness", "readiness"},
		{"root", `image: "web:sim-root", security: {profile: Unset}, podTemplate: {spec: {securityContext: {runAsNonRoot: true}}}`, "Reconciling", "CreateContainerConfigError", "root"},
		{"huge", `image: "web:1", resources: {requests: {cpu: "100000"}}`, "Reconciling", "Unschedulable", "Insufficient cpu"},
		{"secret", `image: "web:1", mounts: [{path: /tls, secret: tls}]`, "Reconciling", "SecretNotFound", "Secret tls"},
		{"key", `image: "web:1", env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}]`, "Reconciling", "CreateContainerConfigError", "key password"},
		{"account", `image: "web:1", serviceAccount: {name: nobody}`, "Reconciling", "PodsRefused", `"nobody" not found`},
		{"typo", `image: "web:1", podTemplate: {spec: {nodeSelectr: {a: b}}}`, "Stalled", "InvalidSpec", "nodeSelectr"},
		{"host", `image: "web:1", podTemplate: {spec: {hostPID: true}}`, "Stalled", "RuleBroken", "allowHostAccess"},
	}
	for _, c := range cases {
		f.app(c.name, c.spec+", replicas: 1")
	}
	f.ready("healthy", `image: "web:1"`)
	for _, c := range cases {
		app := &v1.MyApp{ObjectMeta: named(c.name)}
		// A busy machine may take so long that the app has stalled, with the same cause.
		contains(t, f.WaitCondition(app, "Ready", "False", c.reason).Message, c.message)
		if c.condition == "Stalled" {
			f.WaitCondition(app, c.condition, "True", c.reason)
		}
	}

	f.Create(&corev1.Secret{ObjectMeta: named("tls")})
	f.waitRollouts(&v1.MyApp{ObjectMeta: named("secret")}, 1)
}

func TestRefusedPodsGiveTheCause(t *testing.T) {
	f := start(t)
	namespace := &corev1.Namespace{ObjectMeta: named(f.Namespace)}
	f.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	quota := &corev1.ResourceQuota{ObjectMeta: named("small"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("1")}}}
	f.Create(quota)
	f.WaitUntil(quota, "be counted", func() bool { return quota.Status.Used != nil })

	contains(t, f.WaitCondition(f.app("full", `image: "web:1"`), "Ready", "False", "QuotaExceeded").Message, "exceeded quota: small")
	unset := f.app("unset", `image: "web:1", security: {profile: Unset}`)
	contains(t, f.WaitCondition(unset, "Ready", "False", "PodSecurityViolation").Message, "runAsNonRoot")
}

func TestABadUpdateLeavesTheOldPodsServingAndAFixRecovers(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", port: 80`)
	old := f.pods("web", render.RoleApp)
	f.change(app, `image: "web:sim-crash", port: 80`)
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	equal(t, "image", "web:1", app.Status.Image)
	equal(t, "ready pods", 2, *app.Status.ReadyReplicas)
	for _, pod := range old {
		equal(t, "old pod is there", true, f.exists(pod.Name, &pod) && pod.DeletionTimestamp == nil)
	}

	// The crashing pod of the last try is no cause of this one's trouble.
	f.change(app, `image: "web:sim-unready", port: 80`)
	f.WaitUntil(app, "be observed", func() bool { return app.Status.ObservedGeneration == app.Generation })
	equal(t, "stalled", false, meta.IsStatusConditionTrue(app.Status.Conditions, "Stalled"))

	f.change(app, `image: "web:2", port: 80`)
	f.WaitReady(app)
	equal(t, "image", "web:2", app.Status.Image)
}
