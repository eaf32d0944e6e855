package myapp_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

func (f *fixture) labelNamespace(key, value string) {
	namespace := &corev1.Namespace{ObjectMeta: named(f.Namespace)}
	f.Edit(namespace, func() {
		if namespace.Labels[key] = value; value == "" {
			delete(namespace.Labels, key)
		}
	})
}

func TestANamespaceNamesTheClassOfItsApps(t *testing.T) {
	f := start(t)
	app := f.ready("web", `image: "web:1", replicas: 1`)
	f.labelNamespace("settle.dev/class", f.Namespace)
	contains(t, f.WaitCondition(app, "Ready", "False", "AppClassNotFound").Message, "settle.dev/class")

	class := f.class(`env: [{name: REGION, value: eu}], sidecars: [{name: logs, image: "logs:1"}]`)
	f.waitRollouts(app, 2)
	pod := f.deployment("web").Spec.Template.Spec
	equal(t, "variable and sidecar", []string{"REGION", "logs"}, []string{pod.Containers[0].Env[0].Name, pod.InitContainers[0].Name})
	f.WaitUntil(class, "count the app", func() bool { return *class.Status.UpdatedApps == 1 })

	f.labelNamespace("settle.dev/class", "")
	f.WaitCondition(app, "AtRisk", "True", "DefaultClassRemoved")
	f.WaitUntil(class, "lose the app", func() bool { return *class.Status.Apps == 0 })
}

func TestAFleetGoesThroughStagingFirstAndARuleFromWarnToEnforce(t *testing.T) {
	const apps, staging = 200, 40
	f := startAlone(t)
	f.labelNamespace("region", "eu")
	const rollout = `default: true, rollout: {maxConcurrent: 30, order: [{namespaceSelector: {matchLabels: {region: us}}},
		{namespaceSelector: {matchLabels: {region: eu}}, selector: {matchLabels: {stage: staging}}}]`
	class := f.class(rollout + `}`)
	f.WaitReady(class)
	// Staging's apps come last by name. Only one of them has a pod, which is enough to try a change.
	create := func(i int) *v1.MyApp {
		app := &v1.MyApp{ObjectMeta: named(fmt.Sprintf("app%03d", i)), Spec: parse[v1.MyAppSpec](`{image: "web:1", replicas: 0, serviceAccount: {name: default}}`)}
		if i >= apps-staging && i < apps {
			metav1.SetMetaDataLabel(&app.ObjectMeta, "stage", "staging")
		}
		if i%70 != 5 {
			metav1.SetMetaDataLabel(&app.ObjectMeta, "team", "shop")
		}
		if i == apps-1 {
			app.Spec.Replicas, app.Spec.Rollout = new(int32(1)), &v1.Rollout{ProgressDeadlineSeconds: 2}
		}
		f.Create(app)
		return app
	}
	var last *v1.MyApp
	for i := range apps {
		last = create(i)
	}
	f.WaitReady(last)
	f.operator.Settle()
	f.WaitReady(class)
	stable := class.Status.Revision
	moved := func() map[string]int {
		f.operator.Settle()
		var list v1.MyAppList
		f.list(&list)
		byStage := map[string]int{}
		for _, app := range list.Items {
			if app.Status.ClassRevision != stable {
				byStage[app.Labels["stage"]]++
			}
		}
		return byStage
	}

	t.Log("a bad change stops in staging")
	f.changeClass(class, rollout+`}, `+badSetting)
	contains(t, f.WaitCondition(class, "Stalled", "True", "RolloutStopped").Message, last.Name)
	equal(t, "apps with the bad change", map[string]int{"staging": staging}, moved())

	t.Log("its correction is paused half-way through production")
	const good = `env: [{name: A}]`
	holdUp := f.deployment("app100")
	blocker := &v1.MyApp{ObjectMeta: named(holdUp.Name)}
	f.Edit(blocker, func() { blocker.Spec.Replicas = new(int32(1)) })
	f.WaitReady(blocker)
	f.Edit(holdUp, func() { holdUp.Spec.Paused = true })
	f.changeClass(class, rollout+`}, `+good)
	f.WaitUntil(class, "wait for the paused Deployment", func() bool { return strings.Contains(class.Status.Conditions[0].Message, "app100 is paused") })
	half := map[string]int{"staging": staging, "": 120}
	equal(t, "apps with the correction", half, moved())
	f.changeClass(class, rollout+`, paused: true}, `+good)
	f.WaitUntil(class, "see the pause", func() bool { return class.Status.ObservedGeneration == class.Generation })
	f.Edit(holdUp, func() { holdUp.Spec.Paused = false })
	contains(t, f.WaitCondition(class, "Ready", "False", "RolloutPaused").Message, "160 of 200")
	f.WaitReady(create(apps))
	equal(t, "apps with the correction during the pause", half, moved())
	f.changeClass(class, rollout+`}, `+good)
	f.WaitReady(class)
	equal(t, "apps with the correction in the end", map[string]int{"staging": staging, "": apps + 1 - staging}, moved())

	t.Log("a rule warns, and is then enforced")
	violator := &v1.MyApp{ObjectMeta: named("app075")}
	for _, mode := range []string{"Warn", "Enforce"} {
		f.changeClass(class, rollout+`}, rules: {mode: `+mode+`, requiredLabels: [team]}, `+good)
		f.WaitReady(class)
		want := v1.Violations{Count: new(int32(3))}
		for _, name := range []string{"app005", "app075", "app145"} {
			want.Apps = append(want.Apps, v1.ViolatingApp{Namespace: f.Namespace, Name: name, Rules: []string{"requiredLabels"}})
		}
		equal(t, "violations with "+mode, want, class.Status.Violations)
		if mode == "Warn" {
			contains(t, f.WaitCondition(violator, "AtRisk", "True", "RuleWarning").Message, "the label team is missing")
			equal(t, "ready in spite of the warning", true, meta.IsStatusConditionTrue(violator.Status.Conditions, "Ready"))
		}
	}
	f.WaitCondition(violator, "Stalled", "True", "RuleBroken")
	f.Edit(violator, func() { violator.Labels = map[string]string{"team": "shop"} })
	f.WaitReady(violator)
	f.WaitUntil(class, "count one less", func() bool { return *class.Status.Violations.Count == 2 })
}
