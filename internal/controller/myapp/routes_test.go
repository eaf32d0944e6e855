package myapp_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/manifest"
)

func (f *fixture) installRouteAndMonitorCRDs() {
	f.t.Helper()
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	if err != nil {
		f.t.Fatal(err)
	}
	files, err := manifest.Reader{}.Read(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"))
	if err != nil {
		f.t.Fatal(err)
	}
	f.Create(files[0].Desired(), new(parse[apiextensionsv1.CustomResourceDefinition](`{metadata: {name: podmonitors.monitoring.coreos.com},
		spec: {group: monitoring.coreos.com, scope: Namespaced, names: {kind: PodMonitor, plural: podmonitors},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)))
}

// accept does what a Gateway's controller does for a route that names it first.
func (f *fixture) accept(name string) {
	f.t.Helper()
	f.Eventually(func() error {
		route := &gatewayv1.HTTPRoute{}
		f.Get(name, route)
		route.Status.Parents = append(route.Status.Parents, gatewayv1.RouteParentStatus{
			ParentRef: route.Spec.ParentRefs[0], ControllerName: "example.com/gateway",
			Conditions: []metav1.Condition{{Type: "Accepted", Status: "True", Reason: "Accepted", LastTransitionTime: metav1.Now(), ObservedGeneration: route.Generation}},
		})
		return f.Client.Status().Update(f.t.Context(), route)
	})
}

func (f *fixture) gateways() (names []string) {
	route := &gatewayv1.HTTPRoute{}
	f.Get("web", route)
	for _, parent := range route.Spec.ParentRefs {
		names = append(names, string(parent.Name))
	}
	return names
}

func TestAnOldRouteStaysUntilTheNewOneIsAccepted(t *testing.T) {
	f := startOnOwnCluster(t)
	class := f.class(`default: true, ingressClassName: nginx`)
	f.WaitReady(class)
	app := f.ready("web", `image: "web:1", port: 80, metrics: {}, expose: [{host: web.example.com}]`)
	ingress := &networkingv1.Ingress{}
	f.Get("web", ingress)

	t.Log("from an Ingress to a Gateway, whose CRD comes late")
	f.changeClass(class, `default: true, gateway: {name: public, namespace: edge}, podMonitor: {}`)
	f.WaitCondition(app, "Reconciling", "True", "MissingCRD")
	f.WaitUntil(class, "say what it waits for", func() bool {
		return strings.Contains(class.Status.Conditions[0].Message, "web (the cluster does not serve")
	})
	f.installRouteAndMonitorCRDs()
	contains(t, f.WaitCondition(app, "Ready", "False", "RouteNotAccepted").Message, "Ingress web stays until Gateway public accepts")
	f.operator.Settle()
	uid := ingress.UID
	equal(t, "the Ingress serves meanwhile", true, f.exists("web", ingress) && ingress.UID == uid)
	f.WaitCondition(class, "Reconciling", "True", "RollingOut")
	f.accept("web")
	f.WaitReady(app)
	equal(t, "URL", "https://web.example.com", app.Status.URL)
	f.WaitGone(ingress)
	monitor := render.PodMonitor()
	f.Get("web", monitor)
	f.WaitReady(class)

	t.Log("the CRD's defaults are no drift")
	f.restart()
	f.change(app, `image: "web:1", port: 80, expose: [{host: web.example.com}]`)
	f.WaitGone(monitor)
	equal(t, "applies to the route", 0, f.operator.Settle().Count("apply", "httproutes"))

	t.Log("from one Gateway to another")
	f.changeClass(class, `default: true, gateway: {name: other}`)
	f.WaitCondition(app, "Ready", "False", "RouteNotAccepted")
	equal(t, "Gateways", []string{"other", "public"}, f.gateways())
	f.accept("web")
	f.WaitReady(app)
	equal(t, "Gateways", []string{"other"}, f.gateways())

	t.Log("back to an Ingress")
	f.changeClass(class, `default: true, ingressClassName: nginx`)
	contains(t, f.WaitCondition(app, "Ready", "False", "RouteNotAccepted").Message, "HTTPRoute web stays until Ingress web has an address")
	f.Get("web", ingress)
	ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{Hostname: "lb.example.com"}}
	if err := f.Client.Status().Update(t.Context(), ingress); err != nil {
		t.Fatal(err)
	}
	f.WaitGone(&gatewayv1.HTTPRoute{ObjectMeta: named("web")})
	f.WaitReady(class)

	t.Log("to an ingress class that does not exist")
	f.changeClass(class, `default: true, ingressClassName: ngnix`)
	contains(t, f.WaitCondition(app, "Ready", "False", "RouteNotAccepted").Message, "IngressClass ngnix")
	f.Get("web", ingress)
	equal(t, "ingress class", "nginx", *ingress.Spec.IngressClassName)

	t.Log("more paths than one HTTPRoute takes")
	f.Delete(app)
	f.changeClass(class, `default: true, gateway: {name: public}`)
	f.WaitReady(class)
	var paths string
	for i := range 17 {
		paths += fmt.Sprintf("{host: web.example.com, path: /%d},", i)
	}
	f.ready("wide", `image: "web:1", replicas: 0, port: 80, expose: [`+paths+`]`)
	f.Get("wide.2", &gatewayv1.HTTPRoute{})
}
