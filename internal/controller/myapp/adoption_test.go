package myapp_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp"
)

const imported = `image: "web:1", port: 80, existing: {selector: {matchLabels: {app: web}}}`

// running creates a Deployment as kubectl would, and waits for its pod.
func (f *fixture) running(name, labels string) *appsv1.Deployment {
	f.t.Helper()
	d := new(parse[appsv1.Deployment](`{metadata: {name: ` + name + `, namespace: ` + f.Namespace + `}, spec: {selector: {matchLabels: ` + labels + `},
		template: {metadata: {labels: ` + labels + `}, spec: {containers: [{name: app, image: "web:1", env: [{name: OLD, value: "1"}]}]}}}}`))
	if err := f.Client.Create(f.t.Context(), d, client.FieldOwner("kubectl-client-side-apply")); err != nil {
		f.t.Fatal(err)
	}
	f.WaitUntil(d, "run", func() bool { return d.Status.AvailableReplicas == 1 })
	return d
}

func (f *fixture) consent(app string, d *appsv1.Deployment) {
	f.Edit(d, func() {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, settle.OwnerAnnotation, myapp.Consent(app, "Deployment", d.Name))
	})
}

func (f *fixture) touchedNothing() {
	f.t.Helper()
	writes := f.operator.Settle().Writes()
	equal(f.t, "writes other than status", 0, len(writes)-writes.Count("patch", "myapps/status"))
}

func TestAnAdoptionNeedsConsentFromEachObject(t *testing.T) {
	f := start(t)
	d := f.running("web", `{app: web}`)
	service := &corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	f.Create(service)
	app := f.app("web", imported)
	contains(t, f.WaitCondition(app, "Stalled", "True", "NotOwned").Message, "Deployment web")
	f.consent("web", d)
	f.WaitUntil(app, "name the Service", func() bool { return strings.Contains(app.Status.Conditions[0].Message, "Service web") })
	f.touchedNothing()

	f.Delete(service)
	f.WaitReady(app)
	adopted := f.deployment("web")
	equal(t, "UID", d.UID, adopted.UID)
	equal(t, "env that kubectl had set", nil, adopted.Spec.Template.Spec.Containers[0].Env)

	// The way back out.
	f.Delete(app, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	f.WaitGone(app)
	f.operator.Settle()
	left := f.deployment("web")
	equal(t, "owners and generation", []int64{0, adopted.Generation}, []int64{int64(len(left.OwnerReferences)), left.Generation})
}

func TestAnAdoptionIsRefused(t *testing.T) {
	for reason, prepare := range map[string]func(*fixture){
		"SelectorOverlap": func(f *fixture) {
			f.consent("web", f.running("web", `{app: web}`))
			f.running("canary", `{app: web, track: canary}`)
		},
		"ImmutableField": func(f *fixture) { f.consent("web", f.running("web", `{app: other}`)) },
		"NotOwned": func(f *fixture) {
			d, owner := f.running("web", `{app: web}`), &corev1.ConfigMap{ObjectMeta: named("owner")}
			f.Create(owner)
			f.consent("web", d)
			f.Edit(d, func() {
				d.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
			})
		},
	} {
		t.Run(reason, func(t *testing.T) {
			f := start(t)
			prepare(f)
			f.WaitCondition(f.app("web", imported), "Stalled", "True", reason)
			f.touchedNothing()
		})
	}
}
