package main

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func TestRenderedChildrenApplyWithNoOperator(t *testing.T) {
	s := inNamespace(t)
	app := s.file(join(myApp("web", `image: "web:1", resources: {requests: {cpu: 0.5}}, autoscale: {max: 3}, expose: [{host: a.test}],
  allowFrom: [], jobs: [{name: j, schedule: "@yearly"}], beforeRollout: {args: [x]}`)))
	rendered := s.run("settle render -f "+app, 0, "beforeRollout is left out", "cpu: 500m")
	if again := s.run("settle render -f "+app, 0); again != rendered {
		t.Error("the same input gave other bytes")
	}
	s.run("kubectl apply -n $NS -f "+s.file(rendered), 0, "cronjob.batch/web-j created")
	s.run("settle wait -n $NS deployment/web", 0)
	// The API server takes the app as well, with its fraction.
	s.run("kubectl apply -n $NS --dry-run=server -f "+app, 0)
}

func TestDiffShowsChangesPrunesAndRestarts(t *testing.T) {
	s := inNamespace(t)
	secret := func(value string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: same, password: " + value + "}}"
	}
	web := myApp("web", `image: "web:1", env: [{name: GONE, value: "1"}], envFrom: [{secretRef: {name: db}}], expose: [{host: a.test}]`)
	files := s.file(join(secret("hunter2"), web))
	out := s.run("settle diff -n $NS -f "+files, 1, `create Deployment \S+/web`)
	s.run("kubectl apply -n $NS -f "+files, 0)
	s.run("settle wait -n $NS myapp/web", 0)
	s.run("kubectl scale -n $NS myapp/web --replicas 3", 0)
	s.run("settle wait -n $NS myapp/web", 0)
	if same := s.run("settle diff -n $NS -f "+files, 0); same != "" {
		t.Errorf("there is no difference, but it printed %s", same)
	}

	out += s.run("settle diff -n $NS -f "+s.file(secret("hunter3")), 1, `\+  password: '\*\*\* \(changed\)'`, "MyApp \\S+/web: restarts its pods, for a change to Secret db")
	s.run("settle diff -n $NS -f "+s.file(myApp("web", `image: "web:2"`)), 1,
		`(?m)^\+.*image: web:2`, `(?m)^-.*name: GONE`, `prune Ingress \S+/web`, "restarts its pods, for a change to the pod template")
	s.apply(deployment("theirs", runs("x")))
	s.run("settle diff -n $NS -f "+s.file(myApp("theirs", `image: x`)), 1, "would stall: Deployment theirs is not its own")
	if strings.Contains(out, "hunter") || strings.Contains(out, "aHVudGVy") {
		t.Errorf("a password is in\n%s", out)
	}
	s.run("kubectl get -n $NS deployment/web -o jsonpath={..image}", 0, "^web:1$")
}

// adopts applies imported apps, and checks that nothing is made again and that no Deployment loses a pod.
func (s shell) adopts(imported string) {
	s.Helper()
	const identities = "kubectl get -n $NS deployments,services -o jsonpath={..metadata.uid}{..spec.clusterIP}"
	before := s.run(identities, 0)
	watch := s.start("kubectl get -n $NS deployments --watch -o", `jsonpath={.metadata.name} {.status.availableReplicas}{"\n"}`)
	s.must(watch.shows(`\d`))

	file := s.file(imported)
	s.run("settle diff -n $NS -f "+file, 1, "adopts Deployment")
	s.run("kubectl apply -n $NS -f "+file, 0)
	s.run("settle wait -n $NS -f "+file, 0)
	if after := s.run(identities, 0); after != before {
		s.Errorf("UIDs and addresses were %s and are %s", before, after)
	}
	watch.interrupt()
	first := map[string]int{}
	for line := range strings.Lines(watch.stdout.String()) {
		name, count, _ := strings.Cut(strings.TrimSpace(line), " ")
		available, _ := strconv.Atoi(count)
		if first[name] = cmp.Or(first[name], available); available < first[name] {
			s.Errorf("%s fell from %d to %d available pods", name, first[name], available)
		}
	}
}

func TestPublicAppsAreAdoptedWhileTheyRun(t *testing.T) {
	t.Parallel()
	for app, newShell := range map[string]func(*testing.T) shell{
		"guestbook": inNamespace, "online-boutique": inNamespace, "podinfo": inNamespace,
		// This app names its node ports, and the shared cluster may give one of those to another test's Service.
		"voting-app": inOwnCluster,
	} {
		t.Run(app, func(t *testing.T) {
			dir := needs.Data(t, "apps/"+app)
			s := newShell(t)
			s.run("kubectl apply -n $NS -f "+dir, 0)
			s.run("settle wait -n $NS -f "+dir, 0)
			s.adopts(s.run("settle import -n $NS --adopt -f "+dir, 0, "marked Deployment"))
		})
	}
}

func TestAnAdoptedAppSurvivesHelmUninstall(t *testing.T) {
	s := inNamespace(t)
	chart := s.chart(
		deployment("web", `containers: [{name: main, image: "web:1", env: [{name: OLD, value: "1"}], envFrom: [{configMapRef: {name: settings}}]}]`),
		"{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}}",
		"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}}]}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: last, annotations: {helm.sh/hook: pre-delete}}}")
	s.run("helm install -n $NS web "+chart, 0)
	s.run("settle wait -n $NS deployment/web", 0)
	imported := s.run("settle import -n $NS deployment/web --adopt", 0,
		"Role reader of Helm release web is not printed", "ConfigMap listed of Helm release web", `ConfigMap last .*hook \(pre-delete\).*--no-hooks`)
	s.adopts(imported)

	uids := s.run("kubectl get -n $NS deployment/web service/web configmap/settings role/reader configmap/listed -o jsonpath={..metadata.uid}", 0)
	s.run("helm uninstall -n $NS web", 0)
	s.run("kubectl get -n $NS deployment/web service/web configmap/settings role/reader configmap/listed -o jsonpath={..metadata.uid}", 0, uids)

	s.run("kubectl apply -n $NS -f "+s.file(strings.Replace(imported, "name: OLD", "name: NEW", 1)), 0)
	s.run("settle wait -n $NS myapp/web", 0)
	s.run("kubectl get -n $NS deployment/web -o jsonpath={..env[*].name}", 0, "^NEW$")
}

func TestALiveDeploymentImportsLikeItsFile(t *testing.T) {
	s := inNamespace(t)
	file := s.file(join(strings.Replace(deployment("web", `volumes: [{name: c, configMap: {name: c}}], containers: [{name: main, image: web, ports: [{containerPort: 80}],
  volumeMounts: [{name: c, mountPath: /c}], readinessProbe: {httpGet: {port: 80, path: /}}, livenessProbe: {grpc: {port: 80}},
  env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]`), "name: web", "name: web, namespace: $NS", 1),
		"{apiVersion: v1, kind: Service, metadata: {name: web, namespace: $NS}, spec: {selector: {app: web}, ports: [{port: 80}]}}"))
	s.run("kubectl apply -f "+file, 0)
	want := s.run("settle import -f "+file, 0)
	for _, line := range []string{"settle import -n $NS deploy/web", "settle import -f " + s.file(s.run("kubectl get -n $NS all -o yaml", 0))} {
		if got := s.run(line, 0); got != want {
			t.Errorf("%s gives\n%s\nand the file\n%s", line, got, want)
		}
	}
}
