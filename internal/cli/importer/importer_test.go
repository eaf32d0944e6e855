package importer

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/needs"
)

func TestPublicAppsKeepEveryFieldInHalfTheLines(t *testing.T) {
	reader := manifest.Reader{}
	deployments, before, after := 0, 0, 0
	for _, app := range []string{"guestbook", "online-boutique", "podinfo", "voting-app"} {
		dir := needs.Data(t, "apps/"+app)
		objects, err := reader.Read(dir)
		check(t, err)
		text, _, apps := roundTrip(t, objects)
		if strings.Contains(text, "podTemplate") {
			t.Errorf("an app of %s needs podTemplate:\n%s", app, text)
		}
		deployments, after = deployments+apps, after+lines(text)
		files, err := reader.Files(dir)
		check(t, err)
		for _, file := range files {
			data, err := os.ReadFile(file)
			check(t, err)
			before += lines(string(data))
		}
	}
	t.Logf("%d lines, without comments and blank ones, become %d", before, after)
	if deployments != 21 || after*2 > before {
		t.Errorf("%d apps in %d lines; want 21 in at most %d", deployments, after, before/2)
	}
}

// lines counts those that are neither blank nor a comment.
func lines(text string) (n int) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			n++
		}
	}
	return n
}

var projects = flag.String("projects", "", "a glob of files, each with the manifests of one project")

// docs/migrate.md has the figures that this prints.
func TestFurtherProjectsKeepEveryField(t *testing.T) {
	files, _ := filepath.Glob(*projects)
	if len(files) == 0 {
		t.Skip("give manifests to import with -projects")
	}
	for _, file := range files {
		objects, err := manifest.Reader{}.Read(file)
		check(t, err)
		text, _, apps := roundTrip(t, objects)
		data, err := os.ReadFile(file)
		check(t, err)
		t.Logf("%s: %d apps, %d with podTemplate; %d lines become %d", file, apps, strings.Count(text, "\n  podTemplate:"), lines(string(data)), lines(text))
	}
}

func parse(t tester, documents ...string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse("input", []byte(strings.ReplaceAll(strings.Join(documents, "\n---\n"), "\t", " ")))
	check(t, err)
	return objects
}

func deployment(name, labels, spec, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {%s selector: {matchLabels: %s}, template: {metadata: {labels: %[3]s}, spec: {%s}}}}`,
		name, spec, labels, pod)
}

func service(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {%s}}`, name, spec)
}

func TestGeneratedDeploymentsKeepEveryField(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(options ...string) (chosen string) {
			for _, option := range options {
				if rapid.Bool().Draw(t, option) {
					chosen += option + ", "
				}
			}
			return chosen
		}
		one := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "one") }
		restricted := `securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true},`
		container := func(name, ports string) string {
			return fmt.Sprintf(`{name: %s, image: "%[1]s:1", ports: [%s], env: [%s], volumeMounts: [%s], %s %s %s}`, name, ports,
				some(`{name: B, value: "yes"}`, `{name: A, value: $(B)}`, `{name: C, valueFrom: {secretKeyRef: {name: s, key: k}}}`),
				some(`{name: conf, mountPath: /etc/a}`, `{name: conf, mountPath: /etc/b, subPath: b, readOnly: true}`, `{name: tmp, mountPath: /tmp}`,
					`{name: tmp, mountPath: /run}`, `{name: keys, mountPath: /keys}`, `{name: token, mountPath: /token}`, `{name: data, mountPath: /data, subPathExpr: $(A)}`),
				one(``, `resources: {limits: {cpu: 50m, memory: 1Gi}},`, `resources: {requests: {memory: 1Gi}},`, `resources: {limits: {example.com/gpu: 1}},`),
				one(``, restricted, restricted, `securityContext: {runAsUser: 0, runAsNonRoot: false},`, `securityContext: {runAsUser: 9, runAsNonRoot: true, capabilities: {add: [CHOWN]}},`),
				some(`command: [a, b]`, `args: [""]`, `workingDir: /w`, `imagePullPolicy: Always`, `envFrom: [{configMapRef: {name: c}}]`, `tty: true`,
					`livenessProbe: {exec: {command: [x]}, failureThreshold: 9}`, `lifecycle: {preStop: {exec: {command: [x]}}}`))
		}
		main := container(one("web", "app", "server"), `{name: main, containerPort: 8080}, `+some(`{containerPort: 53, protocol: UDP}`, `{name: admin, containerPort: 53}`))
		sidecar := container("proxy", `{name: proxy, containerPort: 9000}`)
		documents := []string{deployment("web", `{app: web}`,
			some(`replicas: `+one("0", "2", "5"), `minReadySeconds: 4`, `revisionHistoryLimit: 0`)+
				one(``, `strategy: {type: Recreate},`, `strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 2}},`, `strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 0}},`),
			`containers: [`+one(main, main+","+sidecar, sidecar+","+main)+`],
			volumes: [{name: conf, configMap: {name: c}}, {name: tmp, emptyDir: {medium: Memory}}, {name: keys, secret: {secretName: s, defaultMode: 256}},
				{name: token, projected: {sources: [{serviceAccountToken: {path: t}}]}}, {name: data, persistentVolumeClaim: {claimName: d}}], `+
				one(``, `securityContext: {fsGroup: 5},`, `securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},`,
					`securityContext: {runAsUser: 7, runAsGroup: 7, fsGroup: 8, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},`)+
				some(`initContainers: [`+container("first", ``)+`,`+container("a-second", ``)+`]`, `serviceAccountName: `+one("web", "other"), `terminationGracePeriodSeconds: `+one("0", "90"),
					`nodeSelector: {a: b}`, `tolerations: [{operator: Exists}]`, `enableServiceLinks: false`, `imagePullSecrets: [{name: p}]`,
					`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]}}`))}
		for _, name := range strings.Fields(one("", "web", "other", "other web")) {
			documents = append(documents, service(name, `selector: {app: web}, ports: [`+
				one(`{port: 80, targetPort: main}`, `{name: http, port: 8080}`, `{name: a, port: 80, targetPort: 8080}, {name: b, port: 81, targetPort: 8080}`,
					`{name: admin, port: 80, targetPort: 8080}, {name: dns, port: 53, protocol: UDP}`, `{name: a-very-long-port-name, port: 1}`, `{name: p, port: 9000, appProtocol: h2c}`)+`], `+
				one(``, `type: LoadBalancer`, `type: NodePort, externalTrafficPolicy: Local`, `clusterIP: None`, `sessionAffinity: ClientIP`)))
		}
		if rapid.Bool().Draw(t, "account") {
			documents = append(documents, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, annotations: {role: r}}, `+some(`imagePullSecrets: [{name: p}]`, `automountServiceAccountToken: false`)+`}`)
		}
		if text, result, apps := roundTrip(t, parse(t, documents...)); apps != 1 {
			t.Fatalf("no app: %q\n%s", result.Notes, text)
		}
	})
}

func TestKindsOfCase(t *testing.T) {
	pod := `containers: [{name: web, image: "web:1"}]`
	web, webService := deployment("web", `{app: web}`, ``, pod), service("web", `selector: {app: web}, ports: [{name: http, port: 80}]`)
	hpa := func(name, spec string) string {
		return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s},
			spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 9, %s}}`, name, spec)
	}
	budget := func(spec string) string {
		return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, ` + spec + `}}`
	}
	ingress := func(pathType string) string {
		return `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {a: b}}, spec: {ingressClassName: nginx, tls: [{hosts: [a.test], secretName: tls}],
			rules: [{host: a.test, http: {paths: [{path: /, pathType: ` + pathType + `, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`
	}
	for name, c := range map[string]struct {
		input       []string
		kinds, says string
	}{
		"an autoscaler":         {[]string{web, hpa("web", `metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}]`)}, "MyApp", "memory: 60"},
		"a finer autoscaler":    {[]string{web, hpa("web", `behavior: {scaleDown: {stabilizationWindowSeconds: 9}}`)}, "MyApp", "stabilizationWindowSeconds: 9"},
		"KEDA":                  {[]string{deployment("web", `{app: web}`, ``, pod), `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s}, spec: {scaleTargetRef: {name: web}}}`, hpa("s", ``)}, "MyApp ScaledObject HorizontalPodAutoscaler", "external: true"},
		"a budget":              {[]string{web, budget(`maxUnavailable: 2`)}, "MyApp", "maxUnavailable: 2"},
		"a stricter budget":     {[]string{web, budget(`minAvailable: 1`)}, "MyApp PodDisruptionBudget", "no second one"},
		"an Ingress":            {[]string{web, webService, ingress("Prefix")}, "MyApp", "tlsSecret: tls"},
		"a finer Ingress":       {[]string{web, webService, ingress("Exact")}, "MyApp Ingress", "port: 80"},
		"one Service over two":  {[]string{deployment("a", `{app: web, v: a}`, ``, pod), deployment("b", `{app: web, v: b}`, ``, pod), webService}, "MyApp MyApp Service", "name: b"},
		"overlapping selectors": {[]string{web, deployment("canary", `{app: web, v: b}`, ``, pod)}, "Deployment MyApp", "also matches the pods of Deployment canary"},
		"a StatefulSet":         {[]string{strings.Replace(web, "Deployment", "StatefulSet", 1), webService}, "StatefulSet Service", "no Deployment became"},
		"host access":           {[]string{deployment("web", `{app: web}`, ``, pod+`, hostPID: true`), webService}, "Deployment Service", "allowHostAccess"},
		"a shared account": {[]string{deployment("web", `{app: web}`, ``, pod+`, serviceAccountName: web`), deployment("b", `{app: b}`, ``, pod+`, serviceAccountName: web`),
			`{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}`}, "MyApp MyApp ServiceAccount", "serviceAccount: {name: web}"},
	} {
		t.Run(name, func(t *testing.T) {
			text, result, _ := roundTrip(t, parse(t, c.input...))
			var kinds []string
			for _, obj := range result.Objects {
				kinds = append(kinds, obj.GetObjectKind().GroupVersionKind().Kind)
			}
			if all := text + strings.Join(result.Notes, "\n"); strings.Join(kinds, " ") != c.kinds || !strings.Contains(all, c.says) {
				t.Errorf("want %s, saying %q, in\n%s", c.kinds, c.says, all)
			}
		})
	}
}

func TestDuplicatesAreRemovedAndMeanTheSame(t *testing.T) {
	result, err := FromFiles(parse(t, deployment("web", `{app: web}`, ``,
		`containers: [{name: app, image: x, env: [{name: P, value: a}, {name: Q, value: $(P)}, {name: P, value: "$(P):b"}], ports: [{containerPort: 1}, {containerPort: 1}]}]`)), "")
	check(t, err)
	spec := result.Objects[0].(*v1.MyApp).Spec
	if got, want := fmt.Sprint(spec.Env, len(spec.Ports)), `[{Q a nil} {P a:b nil}] 1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMisspeltFieldIsRefused(t *testing.T) {
	_, err := FromFiles(parse(t, deployment("web", `{app: web}`, `replica: 3,`, `containers: [{name: app, image: x}]`)), "")
	if !strings.Contains(fmt.Sprint(err), "input:1") || !strings.Contains(fmt.Sprint(err), "replicas") {
		t.Errorf("got %v, want the line and the nearest name", err)
	}
	if _, err := FromFiles(parse(t, `{apiVersion: apps/v1, kind: deployment, metadata: {name: web}}`), ""); !strings.Contains(fmt.Sprint(err), "spelling") {
		t.Errorf("a misspelt kind: got %v", err)
	}
}
