package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func TestEveryExampleBecomesReadyAndPassesCheck(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	if stdout := s.run("settle dev -f ../../examples -- settle check", 0, `no container runs`, `All \d+ objects are ready`); stdout != "" {
		t.Errorf("check says:\n%s", stdout)
	}
}

func TestPlainManifestsBecomeReady(t *testing.T) {
	t.Parallel()
	const dir = "../../../shared/data/apps"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no sample applications in", dir)
	}
	shell{TB: t}.run("settle dev --once -f "+dir+"/online-boutique -f "+dir+"/podinfo", 0, `Deployment/frontend +ready`, `HorizontalPodAutoscaler/podinfo +ready`)
}

func TestDevRunsARealRepository(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	dev := "settle dev --nodes 1 --dir " + filepath.Join(t.TempDir(), "state") + " -f " + s.file(join(
		"{apiVersion: example.com/v1, kind: Thing, metadata: {name: before-its-crd, namespace: undefined}}",
		crd("Thing", storedV1, ""),
		"{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: m}}",
		"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: w}, webhooks: [{name: a.b.c, clientConfig: {service: {name: a, namespace: b}}}]}",
		deployment("web", "containers: [{name: main, image: x, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}]}]"),
	))
	s.run(dev+" --once", 2, `\.yaml:7: ServiceMonitor m: the cluster has no kind .* pass --skip-unknown`)

	p := s.start(dev+" --skip-unknown -- sh -c", `echo "$KUBECONFIG $CFP_URL"; settle wait node/node-1 deploy/web --timeout 0 && exit 7`)
	s.must(p.ends(7, "Skipped 1 ServiceMonitor", "Skipped validatingwebhookconfiguration", `placeholder for the Secret default/db, with the keys \[password\]`,
		"Made the namespace undefined", `state/kubeconfig http://127\.0\.0\.1:\d+`))
}

func TestDevRunsWhatKubectlGetSaved(t *testing.T) {
	s := inNamespace(t)
	s.apply(deployment("web", runs("x")), "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}")
	s.run("settle wait -n $NS deploy/web", 0)
	saved := s.file(s.run("kubectl get deploy,rs,pods,svc -n $NS -o yaml", 0))
	s.run("settle check -f "+saved, 0, "^$")
	s.run("settle dev --no-operator -f "+saved+" -- "+needs.Kubectl(t)+" get pods -n $NS --no-headers", 0, "Skipped 2 saved objects", `ready\.\nweb-\S+ +1/1 .*\n$`)
}

func TestDevFailsWithTheCauseAndRunsNoCommand(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	files := s.file(join("{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, " + runs("x:sim-oom") + "}}}}"))
	if stdout := s.run("settle dev --no-operator -f "+files+" -- echo ran", 1, `Root cause: Pod/j-\w+: OOMKilled`, "Job/j is stalled"); stdout != "" {
		t.Errorf("got %q", stdout)
	}
}

func TestDevAppliesChangesAndOutlivesMistakes(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	dir := t.TempDir()
	save := func(name, content string) { s.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)) }
	save("a.yaml", deployment("web", runs("x:1")))
	p := s.start("settle dev -f " + dir)
	s.must(p.shows("The one object is ready"))
	s.kubeconfig = strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "export KUBECONFIG="))

	save("b.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n  - name: a\n    port: 99999\n")
	s.must(p.shows(`b\.yaml:7: Service web: spec\.ports\[0\]\.port: Invalid value`))
	save("b.yaml", deployment("web", runs("x:2")))
	s.must(p.shows(`b\.yaml:1: Deployment web: defined again, and differently from \S+a\.yaml:1`))
	save("a.yaml", deployment("other", runs("x")))
	s.must(p.shows("All 2 objects are ready"))
	s.run("kubectl get deploy/web -o wide", 0, "x:2")
	s.must(os.Remove(filepath.Join(dir, "a.yaml")))
	s.must(p.shows("deployment.apps/other in default is no longer in the files"))

	p.interrupt()
	s.must(p.ends(0))
	if _, err := os.Stat(filepath.Dir(s.kubeconfig)); err == nil {
		t.Error("the cluster's folder is left")
	}
}

func TestSimulatedNodesServeStorageAddressesAndMetrics(t *testing.T) {
	s := inNamespace(t)
	s.apply(
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
		"{apiVersion: v1, kind: Service, metadata: {name: lb}, spec: {type: LoadBalancer, selector: {app: db}, ports: [{port: 80}]}}",
		deployment("db", "containers: [{name: main, image: x, resources: {requests: {cpu: 1}}, envFrom: [{secretRef: {name: late}}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"),
	)
	s.eventually("kubectl get pods -n $NS", 0, "CreateContainerConfigError")
	s.apply("{apiVersion: v1, kind: Secret, metadata: {name: late}}")
	s.run("settle wait -n $NS deploy/db pvc/data svc/lb", 0)
	s.run("kubectl wait -n $NS pods --all --for=condition=settle.dev/Simulated", 0, "condition met")
	s.run("kubectl autoscale -n $NS deploy/db --max 3", 0)
	s.eventually("kubectl get hpa -n $NS", 0, " 0%/")
	s.run("kubectl logs -n $NS deploy/db", 1, "no container runs")
	s.eventually("kubectl get --raw /api/v1/namespaces/$NS/services/lb:80/proxy/", 1, "no container runs")

	s.run(`kubectl patch -n $NS pvc/data -p {"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`, 0)
	s.eventually("kubectl get -n $NS pvc/data", 0, " 2Gi ")
	volume := s.run("kubectl get -n $NS pvc/data -o jsonpath={.spec.volumeName}", 0)
	s.run("kubectl delete -n $NS deploy/db pvc/data --wait=false", 0)
	s.run("settle wait --for=delete pv/"+volume, 0)
}
