package myapp_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/manifest"
)

func (f *fixture) changeClass(class *v1.AppClass, spec string) {
	f.t.Helper()
	f.Edit(class, func() { class.Spec = parse[v1.AppClassSpec]("{" + spec + "}") })
}

func TestANamedClassIsWaitedFor(t *testing.T) {
	f := start(t)
	app := f.app("web", `image: "web:1", size: tiny, className: `+f.Namespace)
	f.WaitCondition(app, "Reconciling", "True", "AppClassNotFound")
	f.class(`sizes: {tiny: {requests: {cpu: 10m}}}, pod: {labels: {team: a}}`)
	f.WaitReady(app)
	pod := f.deployment("web").Spec.Template
	equal(t, "label and request", []string{"a", "10m"}, []string{pod.Labels["team"], pod.Spec.Containers[0].Resources.Requests.Cpu().String()})
}

func TestABrokenRuleStallsAndStopsNothing(t *testing.T) {
	f := start(t)
	class := f.class(`default: true`)
	f.WaitReady(class)
	app := f.ready("web", `image: "other.example/web:1"`)
	f.changeClass(class, `default: true, rules: {registries: [registry.example]}`)
	contains(t, f.WaitCondition(app, "Stalled", "True", "RuleBroken").Message, "spec.image", "rules.registries of AppClass "+class.Name)
	equal(t, "ready pods", 2, f.deployment("web").Status.ReadyReplicas)

	f.change(app, `image: "registry.example/web:1", podTemplate: {spec: {initContainers: [{name: sneak, image: "other.example/x"}]}}`)
	contains(t, f.WaitCondition(app, "Stalled", "True", "RuleBroken").Message, "spec.podTemplate", "other.example/x")
	f.change(app, `image: "registry.example/web:1"`)
	f.waitRollouts(app, 2)
}

func TestRoutesAndMonitorsFollowTheirCRDs(t *testing.T) {
	f := startOnOwnCluster(t)
	class := f.class(`default: true, ingressClassName: nginx`)
	f.WaitReady(class)
	app := f.ready("web", `image: "web:1", port: 80, metrics: {}, expose: [{host: web.example.com}]`)
	ingress := &networkingv1.Ingress{}
	f.Get("web", ingress)

	f.changeClass(class, `default: true, gateway: {name: public, namespace: edge}, podMonitor: {}`)
	f.WaitCondition(app, "Reconciling", "True", "MissingCRD")
	f.WaitUntil(class, "say what it waits for", func() bool {
		return strings.Contains(class.Status.Conditions[0].Message, "web (the cluster does not serve")
	})
	equal(t, "the Ingress serves meanwhile", true, f.exists("web", ingress))

	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	if err != nil {
		t.Fatal(err)
	}
	files, err := manifest.Reader{}.Read(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	f.Create(files[0].Desired(), new(parse[apiextensionsv1.CustomResourceDefinition](`{metadata: {name: podmonitors.monitoring.coreos.com},
		spec: {group: monitoring.coreos.com, scope: Namespaced, names: {kind: PodMonitor, plural: podmonitors},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)))
	f.WaitReady(app)
	equal(t, "URL", "https://web.example.com", app.Status.URL)
	f.WaitGone(ingress)
	route, monitor := &gatewayv1.HTTPRoute{}, render.PodMonitor()
	f.Get("web", route)
	f.Get("web", monitor)
	f.WaitReady(class)

	// The CRD's defaults are no drift.
	f.restart()
	f.change(app, `image: "web:1", port: 80, expose: [{host: web.example.com}]`)
	f.WaitGone(monitor)
	equal(t, "applies to the route", 0, f.operator.Settle().Count("apply", "httproutes"))
}

func TestAClassChangeSpreadsInWaves(t *testing.T) {
	const apps, limit = 200, 20
	f := startAlone(t)
	class := f.class(`default: true`)
	f.WaitReady(class)
	// Pods would only slow this down, so one app in ten has one. That is enough to hold up each wave.
	for i := range apps {
		f.app(fmt.Sprintf("app%03d", i), fmt.Sprintf(`image: "web:1", serviceAccount: {name: default}, replicas: %d`, max(0, 1-i%10)))
	}
	count := func(match func(*v1.MyApp) bool) (n int) {
		var list v1.MyAppList
		f.list(&list)
		for _, app := range list.Items {
			if match(&app) {
				n++
			}
		}
		return n
	}
	isReady := func(app *v1.MyApp) bool { return meta.IsStatusConditionTrue(app.Status.Conditions, "Ready") }
	allReady := func() {
		f.Eventually(func() error {
			if n := count(isReady); n < apps {
				return fmt.Errorf("%d apps are ready", n)
			}
			return nil
		})
	}
	allReady()
	mostRolling := f.watchRolling()

	t.Log("a good change, with a restart half-way")
	good := `default: true, pod: {labels: {wave: good}}`
	f.changeClass(class, good)
	f.WaitUntil(class, "be half-way", func() bool {
		return class.Status.ObservedGeneration == class.Generation && *class.Status.UpdatedApps >= apps/2
	})
	f.restart()
	f.WaitReady(class)
	stable := class.Status.Revision
	equal(t, "apps with the change", apps, count(func(app *v1.MyApp) bool { return app.Status.ClassRevision == stable && isReady(app) }))

	t.Log("a bad change, with a restart inside its first wave")
	first := &v1.MyApp{ObjectMeta: named("app000")}
	f.Edit(first, func() { first.Spec.Rollout = &v1.Rollout{ProgressDeadlineSeconds: 2} })
	f.WaitReady(first)
	f.changeClass(class, `default: true, pod: {nodeSelector: {node: no-such}}`)
	f.WaitUntil(first, "move", func() bool { return first.Status.ClassRevision != stable })
	f.restart()
	contains(t, f.WaitCondition(class, "Stalled", "True", "RolloutStopped").Message, "app000", "cannot be scheduled")

	// Meanwhile the others take changes and repairs, and new apps start, all with the last good settings.
	last := &v1.MyApp{ObjectMeta: named("app190")}
	f.Delete(f.deployment(last.Name))
	f.Edit(last, func() { last.Spec.Image = "web:2" })
	f.WaitReady(last)
	newcomer := f.ready("newcomer", `image: "web:1"`)
	f.operator.Settle()
	equal(t, "apps with the bad change", limit, count(func(app *v1.MyApp) bool { return app.Status.ClassRevision != stable }))
	f.Delete(newcomer)

	t.Log("the revert")
	f.changeClass(class, good)
	f.WaitReady(class)
	allReady()
	equal(t, "apps without the revert", 0, count(func(app *v1.MyApp) bool { return app.Status.ClassRevision != stable }))
	if most := mostRolling.Load(); most < 2 || most > limit {
		t.Errorf("up to %d apps rolled at once, want 2 to %d", most, limit)
	}
}

// watchRolling follows the Deployments, and keeps the most that were rolling out a class change at one time.
func (f *fixture) watchRolling() *atomic.Int32 {
	changes, err := f.Client.Watch(f.t.Context(), &appsv1.DeploymentList{}, client.InNamespace(f.Namespace))
	if err != nil {
		f.t.Fatal(err)
	}
	var most atomic.Int32
	go func() {
		revisions, rolling := map[string]string{}, map[string]bool{}
		for event := range changes.ResultChan() {
			d, ok := event.Object.(*appsv1.Deployment)
			if !ok {
				return
			}
			revision := d.Annotations["settle.dev/class-revision"]
			if old, seen := revisions[d.Name]; seen && old != revision {
				rolling[d.Name] = true
			}
			revisions[d.Name] = revision
			if s, n := d.Status, *d.Spec.Replicas; s.ObservedGeneration == d.Generation && s.Replicas == n && s.UpdatedReplicas == n && s.AvailableReplicas == n {
				delete(rolling, d.Name)
			}
			most.Store(max(most.Load(), int32(len(rolling))))
		}
	}()
	return &most
}
