package myapp_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/settletest"
)

// everything has each field, and values that the API server respells or drops.
const everything = `image: "web:1", command: [], args: [serve], ports: [{name: http, port: 8080, servicePort: 80}, {name: dns, port: 8080, protocol: UDP}],
	env: [{name: A, value: ""}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: C, valueFrom: {resourceFieldRef: {resource: limits.memory}}}],
	envFrom: [{configMapRef: {name: settings}}], resources: {requests: {cpu: "0.5", memory: 1024Mi}, limits: {}}, health: {path: /healthz},
	mounts: [{path: /etc/web, configMap: settings}, {path: /tmp, emptyDir: {}}], service: {type: LoadBalancer, annotations: {}},
	autoscale: {min: 2, max: 2}, expose: [{host: web.example.com, tlsSecret: tls}], allowFrom: [{app: other}], metrics: {},
	jobs: [{name: nightly, schedule: "0 3 29 2 *", timeZone: UTC, args: [report]}], beforeRollout: {args: [migrate]},
	podTemplate: {metadata: {annotations: {}}, spec: {tolerations: [], containers: [{name: proxy, image: "proxy:1", resources: {requests: {cpu: 0.25}}}]}}`

func TestAnImageAndAPortBecomeAService(t *testing.T) {
	f := start(t)
	namespace := &corev1.Namespace{ObjectMeta: named(f.Namespace)}
	f.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	app := f.ready("web", `image: "web:sim-root", port: 9898`)

	app.Status.Conditions = nil
	two := int32(2)
	equal(t, "status", v1.MyAppStatus{
		ObservedGeneration: 1, Replicas: &two, ReadyReplicas: &two, UpdatedReplicas: &two, Image: "web:sim-root", ClassRevision: "builtin",
		Selector: "app.kubernetes.io/name=web,settle.dev/role=app", URL: "http://web." + f.Namespace + ".svc:9898", Revision: 1, StableRevision: 1,
	}, app.Status)
	writes := slices.DeleteFunc(f.operator.Settle().Writes().Strings(), func(w string) bool { return w == "patch myapps/status web" })
	equal(t, "writes", []string{"create serviceaccounts", "create services", "create deployments", "create poddisruptionbudgets"}, writes)

	if err := f.Client.SubResource("scale").Update(t.Context(), app, client.WithSubResourceBody(&autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: 3}})); err != nil {
		t.Fatal(err)
	}
	f.WaitReady(app)
	pods := f.pods("web", render.RoleApp)
	equal(t, "pods", 3, len(pods))

	f.Delete(app)
	for _, child := range []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.ServiceAccount{}, &policyv1.PodDisruptionBudget{}} {
		child.SetName("web")
		f.WaitGone(child)
	}
	for _, pod := range pods {
		f.WaitGone(&pod)
	}
}

// The status is written when there is no pod, one, and one that is ready.
func TestANewAppCostsOneWritePerChildAndAtMostThreeToItsStatus(t *testing.T) {
	f := start(t)
	f.ready("web", `image: "web:1", port: 8080, replicas: 1`)
	requests := f.operator.Settle()
	if n := requests.Count("patch", "myapps/status"); n < 1 || n > 3 {
		t.Errorf("%d writes to the status: %v", n, requests.Writes().Strings())
	}
	equal(t, "writes to the children", []string{"create serviceaccounts", "create services", "create deployments", "create poddisruptionbudgets"},
		slices.DeleteFunc(requests.Writes(), func(r settletest.Request) bool { return r.Resource == "myapps/status" }).Strings())
	for _, child := range []client.Object{&corev1.ServiceAccount{}, &corev1.Service{}, &appsv1.Deployment{}, &policyv1.PodDisruptionBudget{}} {
		f.Get("web", child)
	}
	equal(t, "conflicts", nil, slices.DeleteFunc(requests, func(r settletest.Request) bool { return r.Code != http.StatusConflict }).Strings())
}

func TestNoWritesAtRestOrAfterARestart(t *testing.T) {
	f := start(t)
	f.Create(&corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{"a": "b"}})
	app := f.ready("web", everything)
	f.operator.Settle()
	f.Edit(app, func() { app.Annotations["poke"] = "1" })
	equal(t, "requests at rest", nil, f.operator.Settle().Strings())

	f.restart()
	// The queue works in order of name, so this one's pass comes after the other's has begun.
	f.WaitCondition(f.app("witness", `image: x, size: none`), "Stalled", "True", "InvalidSpec")
	requests := slices.DeleteFunc(f.operator.Settle(), func(r settletest.Request) bool {
		return r.Verb == "list" || r.Verb == "watch" || r.Name == "witness" || r.Resource == "events"
	})
	equal(t, "requests after a restart", nil, requests.Strings())
}

func TestRemovingAFieldRemovesWhatItMade(t *testing.T) {
	f := start(t)
	f.Create(&corev1.ConfigMap{ObjectMeta: named("settings")})
	app := f.ready("web", everything)
	f.Edit(app, func() { app.Labels = map[string]string{"team": "a"} })
	d := f.deployment("web")
	f.WaitUntil(d, "get the label", func() bool { return d.Labels["team"] == "a" })
	gone := []client.Object{&autoscalingv2.HorizontalPodAutoscaler{}, &networkingv1.Ingress{}, &networkingv1.NetworkPolicy{}, &corev1.Service{}, &batchv1.CronJob{}}
	for _, child := range gone {
		if _, isJob := child.(*batchv1.CronJob); isJob {
			f.Get("web-nightly", child)
		} else {
			f.Get("web", child)
		}
	}

	f.Edit(app, func() { app.Labels, app.Spec = nil, v1.MyAppSpec{Image: "web:1"} })
	f.WaitReady(app)
	for _, child := range gone {
		f.WaitGone(child)
	}
	d = f.deployment("web")
	pod := d.Spec.Template.Spec
	equal(t, "label, containers, env, ports, volumes", []int{0, 1, 0, 0, 0},
		[]int{len(d.Labels["team"]), len(pod.Containers), len(pod.Containers[0].Env), len(pod.Containers[0].Ports), len(pod.Volumes)})
}

func TestLabelsReachChildrenButRestartNothing(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", port: 80`)
	f.Edit(app, func() {
		app.Labels = map[string]string{
			"team": "a", "app.kubernetes.io/instance": "x", "app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "x", "argocd.argoproj.io/instance": "x",
			"kustomize.toolkit.fluxcd.io/name": "x", "helm.toolkit.fluxcd.io/name": "x", "applyset.kubernetes.io/part-of": "x",
		}
	})
	service := &corev1.Service{ObjectMeta: named("web")}
	f.WaitUntil(service, "get the label", func() bool { return service.Labels["team"] == "a" })
	equal(t, "labels", map[string]string{
		"team": "a", "app.kubernetes.io/name": "web", "app.kubernetes.io/managed-by": "settle", "settle.dev/controller": "myapp",
	}, service.Labels)
	f.waitRollouts(app, 1)
}

func TestRolloutRestartReplacesEveryPodOnce(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", port: 80, replicas: 3`)
	old, d := f.pods("web", render.RoleApp), f.deployment("web")
	f.Edit(d, func() { d.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "now"} }, client.FieldOwner("kubectl-rollout"))
	f.Edit(app, func() { app.Labels = map[string]string{"forces": "an-apply"} })
	for _, pod := range old {
		f.WaitGone(&pod)
	}
	f.waitRollouts(app, 2)
	equal(t, "annotation", "now", f.deployment("web").Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"])
}

func TestAnAutoscalerTakesTheCountOverAndGivesItBack(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", replicas: 5`)
	d := f.deployment("web")
	changes, err := f.Client.Watch(t.Context(), &appsv1.DeploymentList{}, client.InNamespace(f.Namespace))
	if err != nil {
		t.Fatal(err)
	}
	defer changes.Stop()

	f.change(app, `image: "web:1", replicas: 1, autoscale: {external: true}`)
	f.WaitReady(app)
	f.Edit(d, func() { d.Spec.Replicas = new(int32(4)) }, client.FieldOwner("keda"))
	f.change(app, `image: "web:2", replicas: 1, autoscale: {min: 4, max: 4}`)
	f.WaitReady(app)
	f.change(app, `image: "web:2", replicas: 3`)

	var counts []int32
	for event := range changes.ResultChan() {
		if counts = append(counts, *event.Object.(*appsv1.Deployment).Spec.Replicas); counts[len(counts)-1] <= 3 {
			break
		}
	}
	equal(t, "counts", []int32{5, 4, 3}, slices.Compact(counts))
}

func TestTheBudgetNeverBlocksADrain(t *testing.T) {
	f := start(t)
	for name, spec := range map[string]string{"single": `image: "web:1", replicas: 1`, "crashing": `image: "web:sim-crash", replicas: 3`} {
		app := f.app(name, spec)
		f.WaitUntil(app, "have its pods", func() bool { return app.Status.Replicas != nil && *app.Status.Replicas == *app.Spec.Replicas })
		f.Get(name, &policyv1.PodDisruptionBudget{})
		for _, pod := range f.pods(name, render.RoleApp) {
			f.Eventually(func() error { return f.Client.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{}) })
		}
	}
}

func TestThereIsNeverASecondBudget(t *testing.T) {
	f := start(t)
	f.ready("web", `image: "web:1"`)
	ours := &policyv1.PodDisruptionBudget{}
	f.Get("web", ours)
	theirs := &policyv1.PodDisruptionBudget{ObjectMeta: named("theirs"), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app.kubernetes.io/name": "web"}},
	}}
	f.Create(theirs)
	f.WaitGone(ours)
	f.Delete(theirs)
	f.Get("web", ours)
}

func TestAReadWriteOnceClaimKeepsThePodsOnOneNode(t *testing.T) {
	f := start(t)
	app := f.app("db", `image: "db:1", replicas: 3, mounts: [{path: /data, claim: data}, {path: /logs, claim: data, subPath: logs}]`)
	f.WaitCondition(app, "Reconciling", "True", "PersistentVolumeClaimNotFound")
	f.claim("data", corev1.ReadWriteOnce)
	f.WaitReady(app)
	equal(t, "nodes", 1, len(f.nodesOf("db")))
	equal(t, "strategy", appsv1.RecreateDeploymentStrategyType, f.deployment("db").Spec.Strategy.Type)
}

func TestAnAppCanBeOnlyItsJobs(t *testing.T) {
	f := start(t)
	f.ready("report", `image: "report:1", port: 80, replicas: 0, jobs: [{name: nightly, schedule: "0 3 29 2 *", command: [run]}]`)
	cron, service := &batchv1.CronJob{}, &corev1.Service{}
	f.Get("report-nightly", cron)
	f.Get("report", service)
	job := &batchv1.Job{ObjectMeta: named("by-hand"), Spec: cron.Spec.JobTemplate.Spec}
	f.Create(job)
	f.WaitUntil(job, "succeed", func() bool { return job.Status.Succeeded == 1 })
	var selected corev1.PodList
	f.list(&selected, client.MatchingLabels(service.Spec.Selector))
	equal(t, "pods behind the Service", 0, len(selected.Items))
}

func TestWhatAChildCouldNotTakeIsRefusedAtApply(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	for _, c := range []struct{ name, spec, want string }{
		{"my.app", `port: 80`, "name of a Service"},
		{"1app", `port: 80`, "name of a Service"},
		{fmt.Sprintf("a%063d", 0), ``, "63 characters"},
		{fmt.Sprintf("a%045d", 0), `jobs: [{name: nightly, schedule: "@daily"}]`, "52 characters"},
		{"a", `env: [{name: A}, {name: A}]`, "Duplicate"},
		{"a", `ports: [{name: a, port: 80}, {name: b, port: 80}]`, "Duplicate"},
		{"a", `ports: [{name: a, port: 80}, {name: b, port: 81, servicePort: 80}]`, "same servicePort"},
		{"a", `ports: [{port: 80}, {port: 81}]`, "a name of its own"},
		{"a", `port: 80, ports: [{port: 81}]`, "not both"},
		{"a", `disruption: {maxUnavailable: 0}`, "block every drain"},
		{"a", `rollout: {maxSurge: 0, maxUnavailable: "0%"}`, "raise one"},
		{"a", `shutdown: {delaySeconds: 60, graceSeconds: 30}`, "must be larger"},
		{"a", `mounts: [{path: /a, secret: a, claim: a}]`, "exactly one"},
		{"a", `autoscale: {min: 3, max: 2}`, "above max"},
		{"a", `autoscale: {external: true, max: 2}`, "nothing more"},
		{"a", `expose: [{host: a.example.com}]`, "needs port"},
		{"a", `health: {path: /}`, "needs port"},
	} {
		app := &v1.MyApp{ObjectMeta: metav1.ObjectMeta{Name: c.name, Namespace: env.Namespace}, Spec: parse[v1.MyAppSpec](`{image: x, ` + c.spec + `}`)}
		contains(t, fmt.Sprint(env.Client.Create(t.Context(), app, client.DryRunAll)), c.want)
	}
}

func TestABudgetLimitsEvictionsButNotRollouts(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", replicas: 3`)
	old := f.pods("web", render.RoleApp)
	f.change(app, `image: "web:sim-unready", replicas: 3, rollout: {maxSurge: 0, maxUnavailable: 2}`)
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: named("web")}
	f.WaitUntil(budget, "see the rollout take two pods, though it allows one", func() bool { return budget.Status.CurrentHealthy == 1 })
	refused := 0
	for _, pod := range old {
		if apierrors.IsTooManyRequests(f.Client.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{})) {
			refused++
		}
	}
	equal(t, "evictions refused", 1, refused)
}
