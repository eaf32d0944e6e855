package render_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/cli/yamltext"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
	"github.com/settle-k8s/settle/internal/manifest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// A change to a pod template in a golden file restarts users' pods on upgrade.
func TestGoldenFiles(t *testing.T) {
	inputs, _ := filepath.Glob("testdata/*.yaml")
	if len(inputs) == 0 {
		t.Fatal("there are no inputs")
	}
	for _, path := range inputs {
		got := rendered(t, path, nil)
		golden := strings.TrimSuffix(path, ".yaml") + ".golden"
		if *update {
			check(t, os.WriteFile(golden, got, 0o644))
		}
		want, err := os.ReadFile(golden)
		check(t, err)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", golden, diff)
		}
	}
}

// rendered returns the children of the apps in a file, as YAML.
func rendered(t *testing.T, path string, stamp *renderer.Stamp) (all []byte) {
	t.Helper()
	objects, err := manifest.Reader{}.Read(path)
	check(t, err)
	input, err := offline.Load(objects, "")
	check(t, err)
	input.Stamp = stamp
	children, _, err := input.Render()
	check(t, err)
	for _, child := range children {
		text, err := yamltext.Compact(child)
		check(t, err)
		all = fmt.Appendf(all, "---\n%s", text)
	}
	return all
}

func TestVersion0GivesThePodsOfTheFirstRelease(t *testing.T) {
	templates := func(text []byte) map[string]any {
		objects, err := manifest.Parse("children", text)
		check(t, err)
		found := map[string]any{}
		for _, o := range objects {
			if o.GetKind() == "Deployment" {
				found[o.GetName()] = o.Object["spec"].(map[string]any)["template"]
			}
		}
		return found
	}
	for _, name := range []string{"minimal", "ingress", "gateway"} {
		released, err := os.ReadFile("testdata/" + name + ".v0.golden")
		check(t, err)
		if diff := cmp.Diff(templates(released), templates(rendered(t, "testdata/"+name+".yaml", &renderer.Stamp{}))); diff != "" {
			t.Errorf("%s (-released +got):\n%s", name, diff)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse[T any](t *testing.T, inside string) (v T) {
	t.Helper()
	check(t, yaml.UnmarshalStrict([]byte("{"+inside+"}"), &v))
	return v
}

func app(t *testing.T, spec string) *v1.MyApp {
	t.Helper()
	return new(parse[v1.MyApp](t, `metadata: {name: web, namespace: team-a}, spec: {image: "registry.example/team/web:1", `+spec+`}`))
}

func TestRules(t *testing.T) {
	sidecar := func(fields string) string {
		return `podTemplate: {spec: {containers: [{name: side, image: registry.example/team/side, ` + fields + `}]}}`
	}
	for _, c := range []struct{ rules, spec, broken string }{
		{`namespaces: [team-*]`, ``, ""},
		{`namespaces: [team]`, ``, "namespaces"},
		{`registries: [registry.example/team]`, ``, ""},
		{`registries: [registry.example/te]`, ``, "registries"},
		{`registries: [registry.example]`, `podTemplate: {spec: {containers: [{name: app, image: other}]}}`, "registries"},
		{`registries: [registry.example]`, `podTemplate: {spec: {initContainers: [{name: i, image: other}]}}`, "registries"},
		{`registries: [registry.example]`, `podTemplate: {spec: {volumes: [{name: v, image: {reference: other}}]}}`, "registries"},
		{`hosts: ["*.example.com"]`, `port: 80, expose: [{host: a.example.com}]`, ""},
		{`hosts: ["*.example.com"]`, `port: 80, expose: [{host: a.example.com.test}]`, "hosts"},
		{`serviceTypes: [ClusterIP]`, `port: 80, service: {type: NodePort}`, "serviceTypes"},
		{`annotations: [ok/*]`, `port: 80, metrics: {}, service: {annotations: {ok/a: b}}`, ""},
		{`annotations: [ok/*]`, `serviceAccount: {annotations: {role: admin}}`, "annotations"},
		{`annotations: [ok/*]`, `podTemplate: {metadata: {annotations: {role: admin}}}`, "annotations"},
		{`maxReplicas: 3`, `replicas: 4`, "maxReplicas"},
		{`maxReplicas: 3`, `replicas: 9, autoscale: {max: 3}`, ""},
		{`maxReplicas: 3`, `autoscale: {max: 4}`, "maxReplicas"},
		{`maxResources: {cpu: 300m}`, sidecar(`resources: {requests: {cpu: 200m}}`), ""},
		{`maxResources: {cpu: 300m}`, sidecar(`resources: {requests: {cpu: 201m}}`), "maxResources"},
		{`maxResources: {cpu: 300m}`, `podTemplate: {spec: {resources: {requests: {cpu: 1}}}}`, "maxResources"},
		{`maxResources: {memory: 512Mi}`, `size: medium`, "maxResources"},
		{`maxResources: {memory: 512Mi}`, `podTemplate: {spec: {containers: [{name: app, resources: {limits: null}}]}}`, "maxResources"},
		{`requiredRequests: [cpu]`, sidecar(``), "requiredRequests"},
		{`requiredLimits: [cpu]`, ``, "requiredLimits"},
		{`allowPodTemplate: false`, `podTemplate: {metadata: {labels: {a: b}}}`, "allowPodTemplate"},
		{`allowUnsetSecurity: false`, sidecar(``), ""},
		{`allowUnsetSecurity: false`, `security: {profile: Unset}`, "allowUnsetSecurity"},
		{`allowUnsetSecurity: false`, `security: {profile: Unset}, podTemplate: {spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
			containers: [{name: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`, ""},
		{`allowUnsetSecurity: false`, sidecar(`securityContext: {runAsUser: 0}`), "allowUnsetSecurity"},
		{`allowUnsetSecurity: false`, sidecar(`securityContext: {capabilities: {add: [SYS_ADMIN]}}`), "allowUnsetSecurity"},
		{``, `podTemplate: {spec: {hostNetwork: true}}`, "allowHostAccess"},
		{``, `podTemplate: {spec: {volumes: [{name: v, hostPath: {path: /}}]}}`, "allowHostAccess"},
		{``, sidecar(`securityContext: {privileged: true}`), "allowHostAccess"},
		{`allowHostAccess: true, allowUnsetSecurity: false`, sidecar(`securityContext: {privileged: true}`), ""},

		{`registries: [registry.example]`, `sidecars: [{name: s, image: other}]`, "registries"},
		{`registries: [registry.example]`, `initContainers: [{name: i, image: other}]`, "registries"},
		{`serviceTypes: [ClusterIP]`, `service: {type: NodePort}, sidecars: [{name: s, ports: [{port: 1}]}]`, "serviceTypes"},
		{`annotations: [ok/*]`, `pod: {annotations: {role: admin}}`, "annotations"},
		{`labels: [team]`, `port: 80, pod: {labels: {team: a}}, service: {labels: {team: a}}`, ""},
		{`labels: [team]`, `pod: {labels: {role: admin}}`, "labels"},
		{`labels: [team]`, `pod: {labels: {app.kubernetes.io/managed-by: other}}`, "labels"},
		{`labels: [team]`, `port: 80, service: {labels: {role: admin}}`, "labels"},
		{`labels: [team]`, `podTemplate: {metadata: {labels: {role: admin}}}`, "labels"},
		{`requiredLabels: [team]`, `pod: {labels: {team: a}}`, "requiredLabels"},
		{`requiredLimits: [memory]`, `sidecars: [{name: s}], initContainers: [{name: i}]`, ""},
		{`requiredLimits: [memory]`, `resources: {noLimit: [memory]}`, "requiredLimits"},
		{`requiredLimits: [memory]`, `sidecars: [{name: s, resources: {noLimit: [memory]}}]`, "requiredLimits"},
		{`requiredLimits: [memory]`, `jobs: [{name: j, resources: {noLimit: [memory]}}]`, "requiredLimits"},
		{`maxResources: {memory: 384Mi}`, `sidecars: [{name: s}], initContainers: [{name: i}]`, ""},
		{`maxResources: {memory: 383Mi}`, `sidecars: [{name: s}]`, "maxResources"},
		{`maxResources: {memory: 512Mi}`, `initContainers: [{name: i, size: medium}]`, "maxResources"},
		{`maxResources: {memory: 512Mi}`, `jobs: [{name: j, size: medium}]`, "maxResources"},
		{`allowUnsetSecurity: false`, `security: {assignIDs: false, capabilities: {add: [NET_BIND_SERVICE]}}, sidecars: [{name: s}]`, ""},
		{`allowUnsetSecurity: false`, `security: {allowPrivilegeEscalation: true}`, "allowUnsetSecurity"},
		{`allowUnsetSecurity: false`, `initContainers: [{name: i, security: {runAsUser: 0, runAsNonRoot: false}}]`, "allowUnsetSecurity"},

		{`mode: Warn, maxReplicas: 3, registries: [other.example]`, `replicas: 4`, ""},
		{`mode: Warn, namespaces: [team]`, ``, "namespaces"},
		{`mode: Warn`, `podTemplate: {spec: {hostNetwork: true}}`, "allowHostAccess"},
		{`warn: [allowHostAccess]`, `podTemplate: {spec: {hostNetwork: true}}`, ""},
		{`warn: [maxReplicas], maxReplicas: 3, registries: [other.example]`, `replicas: 4`, "registries"},
	} {
		a, err := render.New(app(t, c.spec), v1.Settings{})
		check(t, err)
		err = a.Check(new(parse[v1.AppClass](t, `metadata: {name: c}, spec: {rules: {`+c.rules+`}}`)))
		if (err == nil) != (c.broken == "") || err != nil && !strings.Contains(err.Error(), "rules."+c.broken) {
			t.Errorf("rules {%s}, spec {%s}: got %v, want %q broken", c.rules, c.spec, err, c.broken)
		}
	}
}

func TestImageAllowed(t *testing.T) {
	registries := []string{"docker.io/library", "*.example.com/team/", "localhost:5000"}
	for image, want := range map[string]bool{
		"nginx": true, "nginx:1@sha256:ab": true, "docker.io/nginx": true, "library/nginx": true, "user/nginx": false,
		"eu.example.com/team/a:1": true, "eu.example.com/team-2/a": false, "eu.example.com.test/team/a": false,
		"other.test/x.example.com/team/a": false, "localhost:5000/a": true, "localhost:5000": true, "localhost/a": false,
	} {
		if got := render.ImageAllowed(registries, image); got != want {
			t.Errorf("%s: got %v, want %v", image, got, want)
		}
	}
}

func TestPodTemplateMergesPortsByNumberAndProtocol(t *testing.T) {
	a, err := render.New(app(t, `ports: [{name: tcp, port: 53}], env: [{name: A}],
		podTemplate: {spec: {containers: [{name: app, env: [{name: B, value: $(A)}], ports: [{containerPort: 53, protocol: UDP, name: udp}],
		readinessProbe: {httpGet: {port: 53}}}]}}`), v1.Settings{})
	check(t, err)
	main := a.Main(&a.Pod.Spec)
	if diff := cmp.Diff([]corev1.ContainerPort{{Name: "udp", ContainerPort: 53, Protocol: "UDP"}, {Name: "tcp", ContainerPort: 53, Protocol: "TCP"}}, main.Ports); diff != "" {
		t.Error(diff)
	}
	if main.Env[0].Name != "A" || main.ReadinessProbe.TCPSocket != nil {
		t.Errorf("env %v, probe %v: want A first, and only the HTTP probe", main.Env, main.ReadinessProbe)
	}
}

func TestABadSpecNamesItsField(t *testing.T) {
	for spec, want := range map[string]string{
		`size: huge`: "spec.size: there is no size \"huge\": choose from large, medium, small",
		`port: 80, expose: [{host: a, port: grpc}]`:                                      "spec.expose[0].port",
		`port: 80, health: {path: /, port: admin}`:                                       "spec.health.port",
		`security: {runAsUser: 0}`:                                                       "cannot run as root",
		`podTemplate: {spec: {containers: [{name: app, imag: x}]}}`:                      `"spec.containers[0].imag"`,
		`podTemplate: {spec: {containers: [{name: web, args: [x]}]}}`:                    "name it app",
		`podTemplate: {spec: {containers: [{name: app, $patch: delete}]}}`:               "removes the main container",
		`podTemplate: {metadata: {labels: {settle.dev/app: other}}}`:                     "changes the label settle.dev/app",
		`pod: {labels: {settle.dev/role: job}}`:                                          "spec.pod.labels: it changes the label settle.dev/role",
		`resources: {limits: {memory: 1Gi}, noLimit: [memory]}`:                          "spec.resources: memory is in both",
		`jobs: [{name: j, size: huge}]`:                                                  "spec.jobs[0].size",
		`sidecars: [{name: s, size: huge}]`:                                              "spec.sidecars[0].size",
		`sidecars: [{name: app}]`:                                                        "spec.sidecars[0].name: the main container is named app too",
		`sidecars: [{name: s}], initContainers: [{name: s}]`:                             "spec.initContainers[0] is named s too",
		`sidecars: [{name: s, health: {path: /}}]`:                                       "spec.sidecars[0].health.port",
		`sidecars: [{name: s, security: {runAsUser: 0}}]`:                                "spec.sidecars[0].security: it could not start as root",
		`port: 80, sidecars: [{name: s, ports: [{port: 80, service: false}]}]`:           "spec.sidecars[0].ports[0]: another port of the pod has the number 80/TCP",
		`port: 80, sidecars: [{name: s, ports: [{name: http, port: 81}]}]`:               "the name http",
		`port: 80, sidecars: [{name: s, ports: [{name: s, port: 81, servicePort: 80}]}]`: "the servicePort 80/TCP",
		`port: 80, sidecars: [{name: s, ports: [{port: 81}]}]`:                           "give each of them a name",
		`ports: [{port: 80, service: false}], expose: [{host: a}]`:                       "spec.expose[0]: the Service has no TCP port",
		`mounts: [{path: /a, name: v, emptyDir: {}}, {path: /b, name: v, secret: s}]`:    "spec.mounts[1]: another mount has the name v",
		`mounts: [{path: /a, claim: c}, {path: /b, name: v, claim: c}]`:                  "spec.mounts[1]: another mount has the claim c",
		`existing: {selector: {}}`:                                                       "every pod",
	} {
		if _, err := render.New(app(t, spec), v1.Settings{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("{%s}: got %v, want %q", spec, err, want)
		}
	}
}

func TestNoPodTemplateCausesAPanic(t *testing.T) {
	keys := rapid.SampledFrom([]string{"spec", "metadata", "labels", "containers", "name", "ports", "containerPort", "env", "$patch", "$setElementOrder/containers", "$retainKeys"})
	var values *rapid.Generator[string]
	nested := rapid.Deferred(func() *rapid.Generator[string] { return values })
	values = rapid.OneOf(
		rapid.SampledFrom([]string{`null`, `1`, `1.5`, `"app"`, `"replace"`, `"delete"`, `true`, `[]`, `{}`, `{"name":"app"}`}),
		rapid.Custom(func(t *rapid.T) string { return "[" + nested.Draw(t, "item") + "]" }),
		rapid.Custom(func(t *rapid.T) string { return fmt.Sprintf(`{%q:%s}`, keys.Draw(t, "key"), nested.Draw(t, "value")) }))
	base := app(t, `port: 80, jobs: [{name: j, schedule: "@daily"}]`)
	rapid.Check(t, func(t *rapid.T) {
		base.Spec.PodTemplate = &runtime.RawExtension{Raw: fmt.Appendf(nil, `{%q:{%q:%s}}`,
			rapid.SampledFrom([]string{"spec", "metadata"}).Draw(t, "top"), keys.Draw(t, "key"), values.Draw(t, "value"))}
		if a, err := render.New(base, v1.Settings{}); err == nil && a.Check(nil) == nil {
			if d := a.Children(render.Surroundings{}).Deployment; a.Main(&d.Spec.Template.Spec) == nil || !a.SelectedBy(d.Spec.Selector) {
				t.Fatalf("accepted, but the Deployment is broken: %v", d)
			}
		}
	})
}

func TestALimitIsNeverBelowItsRequestNorADelayOutsideItsGrace(t *testing.T) {
	memory := rapid.Custom(func(t *rapid.T) corev1.ResourceList {
		if rapid.Bool().Draw(t, "unset") {
			return nil
		}
		return corev1.ResourceList{"memory": *resource.NewQuantity(rapid.Int64Range(1, 5000).Draw(t, "MiB")<<20, resource.BinarySI)}
	})
	resources := rapid.Custom(func(t *rapid.T) v1.Resources {
		return v1.Resources{Requests: memory.Draw(t, "requests"), Limits: memory.Draw(t, "limits")}
	})
	seconds := rapid.Ptr(rapid.Int64Range(0, 100), true)
	shutdown := rapid.Custom(func(t *rapid.T) *v1.Shutdown {
		return &v1.Shutdown{DelaySeconds: seconds.Draw(t, "delay"), GraceSeconds: seconds.Draw(t, "grace")}
	})
	base := app(t, `port: 80`)
	rapid.Check(t, func(t *rapid.T) {
		base.Spec.Resources, base.Spec.Shutdown = new(resources.Draw(t, "app")), shutdown.Draw(t, "app")
		a, err := render.New(base, v1.Settings{Sizes: map[string]v1.Resources{"small": resources.Draw(t, "class")}, Shutdown: shutdown.Draw(t, "class")})
		if err != nil {
			t.Fatal(err)
		}
		c := a.Main(&a.Pod.Spec)
		if asked := base.Spec.Resources.Requests; c.Resources.Limits.Memory().Cmp(*c.Resources.Requests.Memory()) < 0 || asked != nil && !asked.Memory().Equal(*c.Resources.Requests.Memory()) {
			t.Fatalf("resources: %v", c.Resources)
		}
		if grace := *a.Pod.Spec.TerminationGracePeriodSeconds; c.Lifecycle != nil && c.Lifecycle.PreStop.Sleep.Seconds >= grace {
			t.Fatalf("a delay of %d s in a grace period of %d s", c.Lifecycle.PreStop.Sleep.Seconds, grace)
		}
	})
}
