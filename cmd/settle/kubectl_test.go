package main

import (
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func myApp(name, spec string) string {
	return "{apiVersion: apps.settle.dev/v1, kind: MyApp, metadata: {name: " + name + "}, spec: {port: 8080, " + spec + "}}"
}

// It has a cluster of its own, since it drains a node.
func TestStockKubectlWorksAgainstDev(t *testing.T) {
	t.Parallel()
	needs.Program(t, "kubectl")
	s := shell{TB: t, namespace: "default", stockKubectl: true}
	p := s.start("settle dev -f " + s.file(join(myApp("web", "image: 'web:1'"))))
	s.must(p.shows("export KUBECONFIG=.*\n"))
	s.kubeconfig = strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "export KUBECONFIG="))
	const replicas = "kubectl get deploy/web -o jsonpath={.spec.replicas}/{.status.readyReplicas}"

	s.run("kubectl version", 0, `Server Version: v1\.\d+\.\d+\n`)
	s.run("kubectl wait --for=condition=Ready myapp/web --timeout=2m", 0)
	s.run("kubectl get myapps", 0, `NAME +READY`, `web +True +2 `)
	s.eventually("kubectl explain myapp.spec.image", 0, `FIELD: image <string>\s+DESCRIPTION:\s+\w+`)

	s.eventually("kubectl apply --dry-run=server -f "+s.file(join(myApp("new", "image: 'x:latest'"))), 0, "Warning: .*latest") // the operator's webhook

	s.run("kubectl scale myapp/web --replicas 3", 0)
	s.eventually(replicas, 0, "3/3")
	s.run("kubectl rollout restart deployment/web", 0)
	s.run("kubectl rollout status deployment/web --timeout=2m", 0)
	s.run("kubectl get deploy/web -o yaml", 0, "restartedAt")

	node := s.run("kubectl get pods -o jsonpath={.items[0].spec.nodeName}", 0)
	s.run("kubectl drain --delete-emptydir-data --timeout=2m "+node, 0, "drained")
	s.eventually(replicas, 0, "3/3")
	s.run("kubectl get pods --field-selector spec.nodeName="+node, 0, "No resources found")

	s.run("kubectl delete service/web --wait=false", 0)
	s.eventually("kubectl get service/web", 0)
	s.run("kubectl set image deploy/web app=other", 0)
	s.eventually("kubectl get deploy/web -o wide", 0, "web:1")

	s.run("kubectl label myapp/web reconciler=ignore", 0)
	s.run("kubectl wait --for=condition=Paused myapp/web --timeout=2m", 0)
	s.run("kubectl scale myapp/web --replicas 1", 0)
	s.eventually("settle check", 0, "^$")
	s.run(replicas, 0, "3/3")
	s.run("kubectl label myapp/web reconciler-", 0)
	s.eventually(replicas, 0, "1/1")

	s.run("kubectl delete myapp/web", 0)
	s.eventually("kubectl get deploy,rs,pods,pdb,services -l app.kubernetes.io/name=web", 0, "No resources found")
}

func TestTreeAndWaitExplainAnApp(t *testing.T) {
	s := inNamespace(t)
	s.apply(
		myApp("fine", "image: 'x:1'"),
		myApp("crash", "image: 'x:sim-crash'"),
		myApp("secret", "image: 'x:1', mounts: [{path: /tls, secret: tls}]"),
		myApp("class", "image: 'x:1', className: gold"),
		myApp("huge", "image: 'x:1', resources: {requests: {cpu: 9999}}"),
	)
	s.run("settle wait -n $NS myapp/fine", 0)
	s.run("settle wait -n $NS myapp/crash --timeout 1h", 1, `Root cause: Pod/crash-\S+: CrashLoopBackOff`, "MyApp/crash is stalled")
	s.eventually("settle tree -n $NS myapp/secret", 1, "Root cause: Secret/tls is not found")
	s.eventually("settle tree -n $NS myapp/class", 1, "Root cause: AppClass/gold is not found")
	s.eventually("settle tree -n $NS myapp/huge", 1, `Root cause: Pod/huge-\S+: Unschedulable`)

	// The old pods serve on, but the new generation is what counts.
	s.apply(myApp("fine", "image: 'x:sim-pull-error'"))
	s.run("settle wait -n $NS myapp/fine --timeout 1s", 1)
	s.eventually("settle tree -n $NS myapp/fine", 1, `ReplicaSet/fine-\S+ \(\+2\) +ready`, `Root cause: Pod/fine-\S+: ImagePullBackOff`)
}
