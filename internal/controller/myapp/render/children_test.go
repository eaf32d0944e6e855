package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	networkingv1 "k8s.io/api/networking/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

func newApp(t *testing.T, spec, settings string) *render.App {
	t.Helper()
	a, err := render.New(app(t, spec), parse[v1.Settings](t, settings))
	check(t, err)
	return a
}

func TestAnAutoscalerNeedsNoRequestsFromASidecar(t *testing.T) {
	for podTemplate, want := range map[string]string{
		`{}`: "ContainerResource", // A mesh may inject a sidecar.
		`{spec: {containers: [{name: proxy, image: x}]}}`:                                    "ContainerResource",
		`{spec: {initContainers: [{name: proxy, image: x, restartPolicy: Always}]}}`:         "ContainerResource",
		`{spec: {containers: [{name: proxy, image: x, resources: {requests: {cpu: 10m}}}]}}`: "Resource",
	} {
		hpa := newApp(t, `autoscale: {max: 3}, podTemplate: `+podTemplate, ``).Children(render.Surroundings{}).Autoscaler
		if got := string(hpa.Spec.Metrics[0].Type); got != want {
			t.Errorf("%s: got a metric of the type %s, want %s", podTemplate, got, want)
		}
	}
}

func TestEachIngressNamesAllHostsOfASharedSecret(t *testing.T) {
	routes := newApp(t, `port: 80, expose: [{host: a.test, tlsSecret: tls}, {host: b.test, tlsSecret: tls}, {host: c.test, tlsSecret: tls, annotations: {a: b}}]`, ``).
		Children(render.Surroundings{}).Routes
	var got [][]networkingv1.IngressTLS
	for _, route := range routes {
		got = append(got, route.(*networkingv1.Ingress).Spec.TLS)
	}
	want := []networkingv1.IngressTLS{{SecretName: "tls", Hosts: []string{"a.test", "b.test", "c.test"}}}
	if diff := cmp.Diff([][]networkingv1.IngressTLS{want, want}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPodMonitorNeedsNoPortNumberField(t *testing.T) {
	for _, c := range []struct {
		spec  string
		stamp *renderer.Stamp
		want  string
	}{
		{`port: 80, metrics: {}`, nil, "port:http"},
		{`ports: [{port: 80}], metrics: {}`, nil, "port:metrics-80"},
		{`ports: [{port: 80}], metrics: {}`, &renderer.Stamp{}, "targetPort:80"},
	} {
		monitor := newApp(t, c.spec, `podMonitor: {}`).Children(render.Surroundings{Stamp: c.stamp}).Monitor
		if got := fmt.Sprint(monitor.Object["spec"]); !strings.Contains(got, "[map[path:/metrics "+c.want+"]]") {
			t.Errorf("{%s}: got %s, want %s", c.spec, got, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	main := func(fields string) string { return `podTemplate: {spec: {containers: [{name: app, ` + fields + `}]}}` }
	const selector = `existing: {selector: {matchLabels: {role: database-client}}}`
	for _, c := range []struct{ class, spec, want string }{
		{`ingressClassName: inner`, `port: 80, expose: [{host: a.test, annotations: {kubernetes.io/ingress.class: public}}]`, "sets the ingress class to inner"},
		{`ingressClassName: inner`, `port: 80, expose: [{host: a.test, annotations: {kubernetes.io/ingress.class: inner}}]`, ""},
		{`rules: {allowPodTemplate: false}`, selector, ""},
		{`rules: {mode: Warn, labels: [team]}`, selector, "not enforced: spec.existing.selector: role is not one of [team]"},
		{``, `security: {capabilities: {add: [NET_ADMIN]}}`, "already runs: spec.security: the pod uses the capability NET_ADMIN"},
		{``, `sidecars: [{name: s, security: {seccompProfile: {type: Unconfined}}}]`, "seccompProfile"},
		{`rules: {warn: [allowHostAccess]}`, `security: {capabilities: {add: [NET_ADMIN]}}`, "not enforced: spec.security"},
		{``, main(`ports: [{containerPort: 80, hostPort: 80}]`), "hostPort 80"},
		{``, main(`securityContext: {capabilities: {add: [NET_ADMIN]}}`), "the capability NET_ADMIN"},
		{``, main(`securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}`), ""},
		{``, main(`securityContext: {seccompProfile: {type: Unconfined}}`), "seccompProfile"},
		{`rules: {allowHostAccess: true}`, main(`ports: [{containerPort: 80, hostPort: 80}]`), ""},
		{``, selector + `, beforeRollout: {args: [migrate]}`, "lack the selector's labels (role), so a NetworkPolicy"},
		{``, `beforeRollout: {args: [migrate]}`, ""},
	} {
		class := parse[v1.AppClass](t, `metadata: {name: c}, spec: {`+c.class+`}`)
		a, err := render.New(app(t, c.spec), class.Spec.Settings)
		check(t, err)
		if got := strings.Join(a.Warnings(&class), "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("class {%s}, spec {%s}: got %q, want %q", c.class, c.spec, got, c.want)
		}
	}
}

func TestBothKindsOfRouteHaveTheHostsThatTheSpecWants(t *testing.T) {
	want := []string{"a.test", "a.test/api", "b.test"}
	for _, settings := range []string{``, `gateway: {name: g}`} {
		a := newApp(t, `port: 80, expose: [{host: a.test}, {host: a.test, path: /api/}, {host: b.test, path: /}]`, settings)
		if diff := cmp.Diff([][]string{want, want}, [][]string{render.WantedHosts(&a.Spec), render.RoutedHosts(a.Children(render.Surroundings{}).Routes)}); diff != "" {
			t.Errorf("class {%s}: %s", settings, diff)
		}
	}
}
