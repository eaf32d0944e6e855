package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

// ownDev returns a shell on a cluster of its own, for tests that need a class.
func ownDev(t *testing.T, flags string) shell {
	t.Parallel()
	s := shell{TB: t, namespace: "default"}
	p := s.start("settle dev " + flags)
	s.must(p.shows(`All \d+ objects are ready`))
	s.kubeconfig = strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "export KUBECONFIG="))
	return s
}

func TestTheOverlaysWorkWithSettleDevAndWithStockKubectl(t *testing.T) {
	s := ownDev(t, "-k ../../examples/overlays/staging")
	const pod = "jsonpath={.spec.replicas},{..containers[0].image},{..containers[0].env[*].value},{..configMapRef.name}"
	s.run("kubectl get -n shop-staging deployment/storefront -o "+pod, 0, `^1,\S+:1.8.0-rc.1,debug http://payment:8080,storefront-settings-\w{10}$`)

	s.stockKubectl = true
	s.run("kubectl apply -k ../../examples/overlays/production", 0)
	s.run("settle wait -k ../../examples/overlays/production", 0)
	s.run("kubectl get -n shop-production deployment/storefront -o "+pod, 0, `^4,\S+:1.7.2,warning http://payment:8080,storefront-settings-\w{10}$`)
	s.run("settle check", 0)
}

func TestTheComponentReachesEveryReferenceAndLeavesBuiltinKindsAlone(t *testing.T) {
	t.Parallel()
	s := shell{TB: t, stockKubectl: true}
	const uses = `env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: a}}}, {name: B, valueFrom: {secretKeyRef: {name: s, key: a}}}],
  envFrom: [{configMapRef: {name: c}}, {secretRef: {name: s}}]`
	const mounts = `mounts: [{path: /a, configMap: c}, {path: /b, secret: s}, {path: /c, projected: {sources: [{configMap: {name: c}}, {secret: {name: s}}]}},
  {path: /d, csi: {driver: d, nodePublishSecretRef: {name: s}}}]`
	container := func(name string) string { return `[{name: ` + name + `, image: img, ` + uses + `, ` + mounts + `}]` }
	dir := s.folder(map[string]string{
		"base/kustomization.yaml": "resources: [all.yaml]\ncomponents: [../component]\n" +
			"configMapGenerator: [{name: c, literals: [a=b]}]\nsecretGenerator: [{name: s, literals: [a=b]}]",
		"base/all.yaml": join(deployment("web", `containers: [{name: main, image: other, env: [{name: KEPT}]}]`), appClass("class", `sidecars: `+container("logs")),
			strings.Replace(myApp("app", `image: img, className: class, ports: [{name: a, port: 1}, {name: kept, port: 2}], `+uses+`, `+mounts+`, sidecars: `+container("side")+`,
  initContainers: `+container("first")+`, jobs: [{name: j, schedule: "@daily", env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: a}}}]}],
  expose: [{host: a, tlsSecret: s}], pod: {imagePullSecrets: [{name: s}]}, ignoreChangesTo: [{kind: Secret, name: s}], allowTo: [{app: app}],
  podTemplate: {spec: {containers: [{name: more, image: img, `+uses+`}], volumes: [{name: v, secret: {secretName: s}}]}}`), "port: 8080, ", "", 1)),
		"overlay/kustomization.yaml": `{resources: [../base], namespace: team, namePrefix: p-, images: [{name: img, newTag: "2"}], patches: [
  {patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: main, env: [{name: ADDED}]}]}}}}'},
  {patch: '{apiVersion: apps.settle.dev/v1, kind: MyApp, metadata: {name: app}, spec: {ports: [{port: 1, servicePort: 80}], sidecars: [{name: side, size: large}],
    jobs: [{name: j, suspend: true}], mounts: [{path: /a, readOnly: true}], podTemplate: {spec: {containers: [{name: more, tty: true}]}}}}'}]}`,
	})
	s.must(os.CopyFS(filepath.Join(dir, "component"), os.DirFS(filepath.Join(needs.Root(), "config/kustomize"))))

	built := s.run("kubectl kustomize "+dir+"/overlay", 0, `(?s)ADDED.*KEPT|KEPT.*ADDED`, "image: other", "className: p-class", "app: p-app", `kind: AppClass\nmetadata:\n  name: p-class\nspec`,
		`name: a\n    port: 1\n    servicePort: 80`, "name: kept", "size: large", `schedule: .@daily.\n    suspend: true`, `configMap: p-c-\w+\n    path: /a\n    readOnly: true`, "tty: true")
	for line := range strings.Lines(built) {
		if strings.HasSuffix(line, ": c\n") || strings.HasSuffix(line, ": s\n") || strings.HasSuffix(line, ": img\n") {
			t.Errorf("kustomize has left this as it was: %s", line)
		}
	}
	if n := strings.Count(built, "image: img:2\n"); n != 5 {
		t.Errorf("%d containers have the new image, want 5, in\n%s", n, built)
	}
	if own, stock := s.run("settle render -k "+dir+"/overlay", 0), s.run("settle render -f "+s.file(built), 0); own != stock {
		t.Errorf("settle builds the overlay otherwise than kubectl:\n%s\n%s", own, stock)
	}
}

func TestRenderDiffAndCheckShowARuleThatOnlyWarns(t *testing.T) {
	class := appClass("main", "")
	namespace := `{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {settle.dev/class: main}}}`
	app := func(name, spec string) string {
		return withMetadata(myApp(name, `image: "x:1", `+spec), "namespace: team")
	}
	web := app("web", `replicas: 3, expose: [{host: a.test}]`)
	s := ownDev(t, "-f "+shell{TB: t}.file(join(class, namespace, web)))

	const warning = `not enforced: spec.replicas: 3 is above 2 \(rules.maxReplicas of AppClass main\)`
	warns := withSpec(class, "rules: {mode: Warn, maxReplicas: 2}")
	s.run("settle render -f "+s.file(join(warns, namespace, web)), 0, warning)
	s.run("settle diff -f "+s.file(warns), 1, warning)
	s.run("settle diff --summary -f "+s.file(warns), 1, `apps stalled: +0\n`)
	s.run("settle diff --summary -f "+s.file(strings.Replace(warns, "Warn", "Enforce", 1)), 1, `apps stalled: +1\n`)
	s.apply(warns)
	s.eventually("settle check", 1, `team myapp\S* web +warning +RuleWarning: .*`+warning)
	s.run("settle wait -n team myapp/web", 0)

	exclusive, second := withSpec(class, "rules: {mode: Enforce, exclusiveHosts: true, maxReplicas: 9}"), app("second", `expose: [{host: a.test}]`)
	s.run("settle render -f "+s.file(join(exclusive, namespace, web, second)), 2, "MyApp team/web has a.test")
	s.run("settle diff -f "+s.file(join(exclusive, second)), 1, "second.* would stall: .*MyApp team/web has a.test")
	s.run("settle diff -f "+s.file(strings.Replace(namespace, "main", "absent", 1)), 1, "web.* would stall: there is no AppClass absent")
	s.run("settle diff -f "+s.file(withSpec(web, "service: {headless: true}")), 1, "deletes Service web and makes it again", `\+ +clusterIP: None`)
}

func TestAProtectedAppGoesOnlyWithItsNamespace(t *testing.T) {
	s := inNamespace(t)
	protected := func(name, value string) string {
		return withMetadata(myApp(name, `image: "x:1", replicas: 0`), `annotations: {settle.dev/protect: "`+value+`"}`)
	}
	s.apply(protected("kept", "true"), protected("freed", "true"), protected("open", "false"), myApp("plain", `image: "x:1", replicas: 0`))
	s.eventually("kubectl delete --dry-run=server -n $NS myapp/kept", 1, `kubectl annotate -n \S+ myapp/kept settle.dev/protect-`)
	s.run("kubectl annotate -n $NS myapp/freed settle.dev/protect-", 0)
	s.run("kubectl delete -n $NS myapps --all", 1)
	s.run("kubectl get -n $NS myapps -o name", 0, `^myapp\S+/kept\n$`)
	s.run("settle wait -n $NS myapp/kept", 0)
	s.run("settle release -n $NS myapp/kept", 2, "nothing was changed", "protected")
	s.run("kubectl delete namespace $NS", 0)
}
