package myapp_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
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
	app := f.ready("web", `image: "other.example/web:1", `+exposed)
	f.changeClass(class, `default: true, rules: {registries: [registry.example]}`)
	contains(t, f.WaitCondition(app, "Stalled", "True", "RuleBroken").Message, "spec.image", "rules.registries of AppClass "+class.Name)
	equal(t, "ready pods", 2, f.deployment("web").Status.ReadyReplicas)
	f.repairs("other.example/web:1")

	f.change(app, `image: "registry.example/web:1", podTemplate: {spec: {initContainers: [{name: sneak, image: "other.example/x"}]}}`)
	contains(t, f.WaitCondition(app, "Stalled", "True", "RuleBroken").Message, "spec.podTemplate", "other.example/x")
	f.change(app, `image: "registry.example/web:1"`)
	f.WaitReady(app)
}

func TestAWayRoundARuleIsRefusedUnlessItAlreadyRuns(t *testing.T) {
	f := start(t)
	class := f.class(`default: true, rules: {allowHostAccess: true}`)
	f.WaitReady(class)
	const ports = `replicas: 0, podTemplate: {spec: {containers: [{name: app, ports: [%s]}]}}`
	one, two := fmt.Sprintf(ports, `{containerPort: 1, hostPort: 1}`), fmt.Sprintf(ports, `{containerPort: 1, hostPort: 1}, {containerPort: 2, hostPort: 2}`)
	app := f.ready("web", `image: "web:1", `+one)

	f.changeClass(class, `default: true`)
	contains(t, f.WaitCondition(app, "AtRisk", "True", "RuleBypassed").Message, "hostPort 1", "rules.allowHostAccess")
	f.change(app, `image: "web:2", `+one)
	f.WaitReady(app)
	d := f.deployment("web")
	f.Delete(d)
	f.WaitGone(d)
	f.deployment("web")

	f.change(app, `image: "web:2", `+two)
	contains(t, f.WaitCondition(app, "Stalled", "True", "RuleBroken").Message, "hostPort 2")
	f.WaitCondition(f.app("new", `image: "web:1", `+one), "Stalled", "True", "RuleBroken")
}

// fleet makes a default class with waves of one app, and its apps a, b and c, which stall soon.
func (f *fixture) fleet(settings string) *v1.AppClass {
	f.t.Helper()
	class := f.class(oneByOne + settings)
	f.WaitReady(class)
	for _, name := range []string{"a", "b", "c"} {
		f.ready(name, `image: "web:1", replicas: 1, rollout: {progressDeadlineSeconds: 2}`)
	}
	return class
}

const (
	oneByOne   = `default: true, rollout: {maxConcurrent: 1}, `
	badSetting = `pod: {nodeSelector: {node: no-such}}`
)

func (f *fixture) fleetRollouts() []int {
	f.operator.Settle()
	return []int{f.rollouts("a"), f.rollouts("b"), f.rollouts("c")}
}

func TestARuleThatComesWithItsSettingKeepsTheBrakeOn(t *testing.T) {
	f := start(t)
	class := f.fleet(``)
	const limits = `rules: {requiredLimits: [cpu]}, sizes: {small: {limits: {cpu: 1}}}, `
	f.changeClass(class, oneByOne+limits+badSetting)
	f.WaitCondition(class, "Stalled", "True", "RolloutStopped")
	equal(t, "rollouts", []int{2, 1, 1}, f.fleetRollouts())
	f.WaitReady(&v1.MyApp{ObjectMeta: named("c")})

	f.changeClass(class, oneByOne+limits)
	f.WaitReady(class)
	equal(t, "rollouts after the correction", []int{3, 2, 2}, f.fleetRollouts())
}

func TestAClassThatIsMadeAgainKeepsTheBrakeOn(t *testing.T) {
	f := start(t)
	class := f.fleet(`pod: {labels: {a: b}}`)
	// The second time, the first wave has failed already.
	for range 2 {
		f.Delete(class, client.PropagationPolicy(metav1.DeletePropagationForeground))
		f.WaitGone(class)
		f.WaitCondition(&v1.MyApp{ObjectMeta: named("c")}, "AtRisk", "True", "DefaultClassRemoved")
		class = f.class(oneByOne + badSetting)
		f.WaitCondition(class, "Stalled", "True", "RolloutStopped")
		equal(t, "rollouts", []int{2, 1, 1}, f.fleetRollouts())
	}
}

func TestAppsThatLoseTheirDefaultClassMoveInWaves(t *testing.T) {
	f := start(t)
	class := f.fleet(`sizes: {tiny: {requests: {cpu: 10m}}}, pod: {labels: {a: b}}`)
	first := &v1.MyApp{ObjectMeta: named("a")}
	f.Edit(first, func() { first.Spec.Size = "tiny" })
	f.WaitReady(first)
	f.Delete(class)
	f.WaitCondition(first, "Stalled", "True", "InvalidSpec")
	equal(t, "rollouts", []int{2, 1, 1}, f.fleetRollouts())

	f.Edit(first, func() { first.Spec.Size = "" })
	last := &v1.MyApp{ObjectMeta: named("c")}
	f.waitRollouts(last, 2)
	equal(t, "revision", "builtin", last.Status.ClassRevision)
	equal(t, "condition", nil, meta.FindStatusCondition(last.Status.Conditions, "AtRisk"))
}

func TestAClassNamesThePausedDeploymentThatHoldsItsWave(t *testing.T) {
	f := start(t)
	class := f.fleet(``)
	d := f.deployment("a")
	f.Edit(d, func() { d.Spec.Paused = true }, client.FieldOwner("kubectl-rollout"))
	f.changeClass(class, oneByOne+`pod: {labels: {a: b}}`)
	f.WaitUntil(class, "name it", func() bool { return strings.Contains(class.Status.Conditions[0].Message, "/a (Deployment a is paused") })
	f.Edit(d, func() { d.Spec.Paused = false }, client.FieldOwner("kubectl-rollout"))
	f.WaitReady(class)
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
