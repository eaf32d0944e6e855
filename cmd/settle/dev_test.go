package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func TestEveryExampleBecomesReadyAndPassesCheck(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	examples, _ := filepath.Glob("../../examples/*")
	// The first has no manifests. Those of the second need its own controllers, with which the docs' test runs them.
	examples = slices.DeleteFunc(examples, func(path string) bool {
		return filepath.Base(path) == "clients" || filepath.Base(path) == "overlays" || filepath.Base(path) == "platform"
	})
	if stdout := s.run("settle dev -f "+strings.Join(examples, " -f ")+" -- settle check", 0, `no container runs`, `All \d+ objects are ready`); stdout != "" {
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

func TestDevMakesUpWhatTheRealClusterHas(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	pod := func(name, fields string) string { return deployment(name, fields+", "+runs("x")) }
	claim := func(name, metadata, spec string) string {
		return withMetadata(object("PersistentVolumeClaim", name, "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, "+spec+"}"), metadata)
	}
	const onePerHost = "podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: zonal}}}]}"
	dev := "settle dev --nodes 2 --dir " + filepath.Join(t.TempDir(), "state") + " -f " + s.file(join(
		pod("old", "nodeSelector: {beta.kubernetes.io/os: linux, failure-domain.beta.kubernetes.io/zone: zone-a}"),
		pod("batch", "nodeSelector: {pool: batch}, tolerations: [{key: dedicated, value: batch, effect: NoSchedule}]"),
		withSpec(pod("zonal", `affinity: {`+onePerHost+`, nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
  {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-1a, eu-1b]}]}]}}}`), "replicas: 2"),
		pod("pinned", "nodeName: db-host"),
		pod("classy", "priorityClassName: high, runtimeClassName: gvisor, schedulerName: volcano"),
		deployment("gpu", "containers: [{name: main, image: x, resources: {limits: {nvidia.com/gpu: 1}}}]"),
		claim("fast", "labels: {}", "storageClassName: gp3"),
		claim("legacy", "annotations: {volume.beta.kubernetes.io/storage-class: slow}", ""),
		object("Service", "lb", "spec: {type: LoadBalancer, loadBalancerClass: example.com/nlb, ports: [{port: 80}]}"),
		appClass("c", "pod: {nodeSelector: {team: a}}"),
		myApp("app", `image: "x:1", className: c, podTemplate: {spec: {nodeSelector: {disk: ssd}}}`),
	))
	s.run(dev+" --once --timeout 1s", 1, `lacks the PriorityClass high, .* pass --skip-unknown`)

	// The command leaves a node as an earlier release stored it.
	p := s.start(dev+" --skip-unknown -- sh -c", `"$0" get pods -o wide && "$0" label node/node-1 beta.kubernetes.io/os-`, needs.Kubectl(t))
	s.must(p.ends(0, "placeholder for the PriorityClass high", "the RuntimeClass gvisor", "the StorageClass gp3", "the StorageClass slow", "the scheduler volcano",
		"the load balancer class example.com/nlb", "pool with pool=batch and the taint dedicated=batch:NoSchedule: pool-1-1, pool-1-2", "pool with nvidia.com/gpu",
		"pool with disk=ssd and team=a", "the node db-host", `old-\S+ +1/1 .* node-1 `))

	// The pools outlast a restart, and the files can take over from a placeholder and from the cluster's own class.
	p = s.start(dev + " -f " + s.file(join(
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}",
		"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: standard}, provisioner: ebs.csi.aws.com}",
	)) + " --skip-unknown -- " + needs.Kubectl(t) + " get nodes -l beta.kubernetes.io/os=linux -o name")
	s.must(p.ends(0, "node/node-1\n", "node/pool-1-1\n"))
	if strings.Contains(p.String(), "node pool") {
		t.Errorf("a pool was made again:\n%s", p)
	}
}

func TestDevFollowsAKustomizationWithRepeatsInANamespace(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	web := func(fields, container string) string {
		return join(deployment("web", fields+"containers: [{name: main, image: x, "+container+"}]"))
	}
	const repeats = "env: [{name: A, value: a}, {name: A, value: b}], ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]"
	dir := s.folder(map[string]string{
		"base/kustomization.yaml":    "resources: [web.yaml]",
		"base/web.yaml":              web("hostname: first, ", repeats),
		"overlay/kustomization.yaml": "resources: [../base]",
	})
	p := s.start("settle dev --no-operator -n shop -k " + dir + "/overlay")
	s.must(p.shows(`(?s)Starting a local control plane.*Cluster is up.*hides previous definition of "A".*The one object is ready`))
	s.kubeconfig = strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "export KUBECONFIG="))
	const get = "kubectl get deploy/web -o jsonpath={.metadata.namespace}/{..hostname}/{..subdomain}/{..env[*].value}/{..ports[*].name}"
	s.run(get, 0, "^shop/first//a b/http metrics$")

	// What a file drops goes, whether or not the next version has repeats.
	for _, next := range [][2]string{
		{web("subdomain: second, ", repeats), "^shop//second/a b/http metrics$"},
		{web("hostname: third, ", "env: [{name: B, value: c}]"), "^shop/third//c/$"},
		{web("", repeats), "^shop///a b/http metrics$"},
	} {
		s.must(os.WriteFile(filepath.Join(dir, "base/web.yaml"), []byte(next[0]), 0o600))
		s.eventually(get, 0, next[1])
	}
}

func TestTheCommandAndItsChildrenEndWhenDevIsKilled(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	cmd := exec.Command("settle", "dev", "--no-operator", "--nodes", "1", "--", "sh", "-c", "sleep 200 & echo started; wait")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // As in a pipeline of CI, it has no terminal.
	p, err := launch(cmd)
	s.must(err)
	s.Cleanup(p.interrupt)
	s.must(p.shows("started"))
	s.must(cmd.Process.Kill())
	s.must(p.ends(-1)) // The output ends only when every process that has inherited it is gone.
}

func TestMakeBuildStampsTheVersion(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	const build = `(?m)^GOGC=\S+ GOMEMLIMIT=\S+ go build -ldflags '(.*)'`
	flags := regexp.MustCompile(build).FindStringSubmatch(s.run("make -n -C ../.. build VERSION=9.8.7", 0, build))[1]
	program := filepath.Join(t.TempDir(), "settle")
	s.must(s.start("go build -buildvcs=false -o "+program, "-ldflags="+flags, ".").ends(0))
	s.run(program+" version", 0, `^settle 9\.8\.7(\+\S+)? go1`)
}
