package myapp_test

import (
	"fmt"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

func exposing(path string) string {
	return `image: "web:1", replicas: 0, port: 80, expose: [{host: shop.example.com, path: ` + path + `}]`
}

func (f *fixture) ingresses() (names []string) {
	var list networkingv1.IngressList
	f.list(&list)
	for _, ingress := range list.Items {
		names = append(names, ingress.Name)
	}
	return names
}

func TestAHostStaysWithItsAppAlsoAfterARestore(t *testing.T) {
	f := start(t)
	class := f.class(`default: true, rules: {exclusiveHosts: true}`)
	f.WaitReady(class)
	holder, other := f.ready("z-holder", exposing("/api")), f.ready("other", exposing("/"))
	late := f.app("late", exposing("/api/"))
	contains(t, f.WaitCondition(late, "Stalled", "True", "RuleBroken").Message, "spec.expose[0]", "/z-holder has shop.example.com/api", "rules.exclusiveHosts")
	f.WaitUntil(class, "name it", func() bool {
		return len(class.Status.Violations.Apps) == 1 && class.Status.Violations.Apps[0].Name == "late"
	})

	// The refused app comes back first, and is now the older one.
	restored := func(app *v1.MyApp) *v1.MyApp {
		return &v1.MyApp{ObjectMeta: metav1.ObjectMeta{Name: app.Name, Annotations: app.Annotations}, Spec: app.Spec}
	}
	f.Get(late.Name, late)
	for _, app := range []*v1.MyApp{late, holder} {
		f.Delete(app)
		f.WaitGone(app)
	}
	f.WaitGone(&networkingv1.Ingress{ObjectMeta: named(holder.Name)})
	f.restart()
	late, holder = restored(late), restored(holder)
	f.Create(late)
	contains(t, f.WaitCondition(late, "Stalled", "True", "RuleBroken").Message, "has yet to be restored")
	f.Create(holder)
	f.WaitReady(holder)
	equal(t, "Ingresses", []string{other.Name, holder.Name}, f.ingresses())

	f.change(holder, exposing("/v2"))
	f.WaitReady(late)
	equal(t, "annotations", nil, late.Annotations)
}

// Their migrations never end, so none of the apps has a route that the others could see.
func TestOfAppsThatAskAtOnceOneGetsTheHost(t *testing.T) {
	f := start(t)
	f.WaitReady(f.class(`default: true, rules: {exclusiveHosts: true}`))
	var apps []*v1.MyApp
	for i := range 3 {
		apps = append(apps, f.app(fmt.Sprint("app", i), migrating("web:sim-slow")+`, expose: [{host: shop.example.com}]`))
	}
	reasons := map[string]int{}
	for _, app := range apps {
		f.WaitUntil(app, "be decided", func() bool {
			ready := meta.FindStatusCondition(app.Status.Conditions, "Ready")
			return ready != nil && ready.Reason != "Progressing"
		})
		reasons[meta.FindStatusCondition(app.Status.Conditions, "Ready").Reason]++
	}
	equal(t, "reasons", map[string]int{"Migrating": 1, "RuleBroken": 2}, reasons)
}

func TestAppsThatShareAHostAlreadyKeepIt(t *testing.T) {
	f := start(t)
	class := f.class(`default: true`)
	a, b := f.ready("a", exposing("/")), f.ready("b", exposing("/"))
	f.changeClass(class, `default: true, rules: {exclusiveHosts: true}`)
	for _, app := range []*v1.MyApp{a, b} {
		contains(t, f.WaitCondition(app, "AtRisk", "True", "RuleWarning").Message, "has shop.example.com")
		f.WaitReady(app)
	}
}

func TestARestoredRouteHoldsItsHostBeforeItsAppHasAStatus(t *testing.T) {
	f := start(t)
	f.WaitReady(f.class(`default: true, rules: {exclusiveHosts: true}`))
	holder := f.ready("holder", exposing("/"))
	f.Edit(holder, func() { holder.Labels = map[string]string{"reconciler": "ignore"} })
	f.operator.Restore()
	contains(t, f.WaitCondition(f.app("new", exposing("/")), "Stalled", "True", "RuleBroken").Message, "/holder has shop.example.com")

	f.Edit(holder, func() { holder.Labels = nil })
	f.WaitReady(holder)
	equal(t, "Ingresses", []string{holder.Name}, f.ingresses())
}
