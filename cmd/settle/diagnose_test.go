package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle-k8s/settle/internal/controlplane"
)

func TestTreeNamesTheTrueCause(t *testing.T) {
	s := inNamespace(t)
	claim := func(name, class string) string {
		return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name + "}, spec: {storageClassName: '" + class + "', accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	}
	proposal := func(name, speaker string) string {
		return "{apiVersion: talks.kubecon.na/v1, kind: Proposal, metadata: {name: " + name + "}, spec: {title: T, abstract: A, type: talk, final: false, speakerRef: {name: " + speaker + "}}}"
	}
	s.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {pods: "0"},
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}}`)
	s.run("kubectl wait -n $NS quota/full --for=jsonpath={.status.hard.pods}=0 --timeout=2m", 0)
	s.apply(
		deployment("pull", runs("x:sim-pull-error")),
		deployment("crash", runs("x:sim-crash")+", imagePullSecrets: [{name: beside-the-point}]"),
		deployment("oom", runs("x:sim-oom")),
		deployment("unready", runs("x:sim-unready")),
		deployment("root", runs("x:sim-root")+", securityContext: {runAsNonRoot: true}"),
		deployment("env", "containers: [{name: main, image: x, envFrom: [{secretRef: {name: db}}]}]"),
		deployment("key", "containers: [{name: main, image: x, env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}]"),
		deployment("mount", runs("x")+", volumes: [{name: v, secret: {secretName: tls}}]"),
		deployment("huge", "containers: [{name: main, image: x, resources: {requests: {cpu: 9999}}}]"),
		deployment("quota", runs("x")+", priorityClassName: system-cluster-critical"),
		deployment("unbound", runs("x")+", volumes: [{name: v, persistentVolumeClaim: {claimName: static}}]"), claim("static", ""),
		deployment("class", runs("x")+", volumes: [{name: v, persistentVolumeClaim: {claimName: fast}}]"), claim("fast", "ssd"),
		"{apiVersion: batch/v1, kind: Job, metadata: {name: fail}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, "+runs("x:sim-fail")+"}}}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: stuck, finalizers: [example.com/forever]}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
		"{apiVersion: talks.kubecon.na/v1, kind: Speaker, metadata: {name: ada}, spec: {name: Ada, bio: B, email: a@example.com}}",
		proposal("cfp-down", "ada"), proposal("no-speaker", "nobody"),
	)
	s.run("kubectl delete -n $NS configmap/stuck --wait=false", 0)

	for object, cause := range map[string]string{
		"deploy/pull":         `Pod/pull-\S+: ImagePullBackOff`,
		"deploy/crash":        `Pod/crash-\S+: CrashLoopBackOff: .* exit code 1\nLatest warning, .*BackOff`,
		"deploy/oom":          `Pod/oom-\S+: .*out of memory`,
		"deploy/unready":      `Pod/unready-\S+: .*readiness probe`,
		"deploy/root":         `Pod/root-\S+: .*will run as root`,
		"deploy/env":          `Secret/db is not found, and Pod/env-`,
		"deploy/key":          `Pod/key-\S+: .*couldn't find key a`,
		"deploy/mount":        `Secret/tls is not found.*\nLatest warning, .*FailedMount`,
		"deploy/huge":         `Pod/huge-\S+: Unschedulable: .*Insufficient cpu`,
		"deploy/quota":        `ReplicaSet/quota-\S+: FailedCreate: .*exceeded quota: full`,
		"deploy/unbound":      `PersistentVolumeClaim/static: Unbound`,
		"deploy/class":        `StorageClass/ssd is not found, and PersistentVolumeClaim/fast needs it`,
		"job/fail":            `Pod/fail-\S+: .*exit code 1`,
		"cm/stuck":            `ConfigMap/stuck: .*finalizer example.com/forever`,
		"proposal/cfp-down":   `Speaker/ada: .*503`,
		"proposal/no-speaker": `Speaker/nobody is not found`,
	} {
		s.eventually("settle tree -n $NS "+object, 1, "Root cause: "+cause)
	}

	// The first three words of a line are arguments for kubectl.
	line, _, _ := strings.Cut(s.run("settle check -n $NS", 1, `(?m)^test-\w+ pod oom-\S+ +failed +CrashLoopBackOff`), "\n")
	s.run("kubectl describe -n "+strings.Join(strings.Fields(line)[:3], " "), 0, `Name: +stuck`)

	var tree struct {
		RootCause struct{ Kind, Name, State string }
	}
	s.must(json.Unmarshal([]byte(s.run("settle tree -n $NS deploy env -o json", 1)), &tree))
	if got := fmt.Sprint(tree.RootCause); got != "{Secret db missing}" {
		t.Errorf("the root cause in JSON is %s", got)
	}
	s.run("settle tree -n $NS deploy/env -o mermaid", 1, `^flowchart LR\n  n0\["Deployment/env<br>`, `Secret/db<br>missing.*\n  n0 -\.-> n`)
}

func TestHealthyBranchesFold(t *testing.T) {
	s := inNamespace(t)
	s.apply(deployment("web", runs("x")))
	s.run("kubectl scale -n $NS deploy/web --replicas 5", 0)
	s.run("settle wait -n $NS deploy/web", 0)
	s.run("settle tree -n $NS deploy/web", 0, `^Deployment/web +ready\n└─ ReplicaSet/web-\S+ \(\+5\) +ready\n$`)
	s.run("settle tree -n $NS deploy/web --expand", 0, `(.*Pod/web-.*\n){5}`)
}

func TestCheckReadsSavedObjects(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	thing := func(metadata, conditions string) string {
		return "{apiVersion: example.com/v1, kind: Thing, metadata: {" + metadata + "}, status: {conditions: [" + conditions + "]}}"
	}
	const down = `{type: Ready, status: "False", reason: Down, message: "a\e[2J\x9b\nb"}`
	check := "settle check -f " + s.file(join(
		thing("name: z, namespace: team-b, labels: {tier: web}", down),
		thing("name: fine, namespace: team-a, uid: new", `{type: Ready, status: "True"}`),
		thing("name: restored, namespace: team-a, ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: fine, uid: old}]", ""),
		thing("name: 'a;b'", down),
	))
	want := `- thing.example.com 'a;b'          failed       Down: a\x1b[2J\u009b b
team-a thing.example.com restored  failed       OwnerMissing: its owner Thing fine has another UID than the reference, as after a restore
team-b thing.example.com z         failed       Down: a\x1b[2J\u009b b
`
	if diff := cmp.Diff(want, s.run(check, 1)); diff != "" {
		t.Error(diff)
	}
	s.run(check+" -n team-* --exclude-namespace *-b", 1, `^team-a .*\n$`)
	s.run(check+" -n other -o json", 0, `^\[\]\n$`)
	s.run(check+" -l tier=web --rules "+s.file("rules: [{reason: Down, means: fine}]"), 0, `^$`)

	var got []map[string]string
	s.must(json.Unmarshal([]byte(s.run(check+" -l tier=web -o json", 1, `\\u009b`)), &got))
	if diff := cmp.Diff([]map[string]string{{
		"apiVersion": "example.com/v1", "kind": "Thing", "namespace": "team-b", "name": "z",
		"state": "failed", "reason": "Down", "message": "a\x1b[2J\u009b\nb",
	}}, got); diff != "" {
		t.Error(diff)
	}
}

func crd(kind, versions, more string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %ss.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: %s, plural: %[1]ss}, versions: [%[3]s], %s}}`, strings.ToLower(kind), kind, versions, more)
}

const (
	anySchema = "served: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"
	storedV1  = "{name: v1, storage: true, " + anySchema + "}"
)

func TestCheckGoesOnPastKindsThatCannotBeListed(t *testing.T) {
	t.Parallel()
	cluster, err := controlplane.Start(t.Context(), controlplane.Options{NoWorkloads: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Stop() })
	s := shell{TB: t, kubeconfig: cluster.Kubeconfig, namespace: "default"}
	s.apply(crd("Relic", storedV1, ""))
	s.eventually("kubectl get relics", 0)
	s.apply("{apiVersion: example.com/v1, kind: Relic, metadata: {name: old}}")
	s.apply(
		crd("Relic", storedV1+", {name: v2, storage: false, "+anySchema+"}",
			"conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: absent}}}}"),
		"{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.dead.example.com}, spec: {group: dead.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: absent}}}",
		// The garbage collector leaves an object alone if it does not know the owner's kind.
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: orphan, ownerReferences: [{apiVersion: gone.example.com/v1, kind: Gone, name: g, uid: '1'}]}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: v}, subjects: [{kind: User, name: viewer}], roleRef: {kind: ClusterRole, name: view}}",
	)
	const orphan = `default configmap orphan +failed +OwnerMissing`
	s.eventually("settle check", 1, orphan, `warning: cannot list relics.example.com`, `warning: the API dead.example.com/v1 is not available`,
		`- apiservice.apiregistration.k8s.io v1.dead.example.com +failed +ServiceNotFound`)
	s.eventually("settle check --as viewer -n default", 1, orphan, `warning: forbidden to list .*secrets`)
	s.run("settle check --as viewer", 2, "name it with -n")
	s.run("settle check -n typo", 2, `no namespace "typo"`)
	s.run("settle wait --as viewer secret/a", 2, "forbidden")
}

func TestCheckWatchPrintsChanges(t *testing.T) {
	s := inNamespace(t)
	watch := s.start("settle check -n $NS --watch --interval 200ms")
	s.apply("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {" + runs("x:sim-pull-error") + "}}")
	s.must(watch.shows(`pod p +failed`))
	s.run("kubectl set image -n $NS pod/p main=x", 0)
	s.must(watch.shows(`pod p +resolved`))
	watch.interrupt()
	s.must(watch.ends(0))
}

func TestWaitGoesByTheCurrentGeneration(t *testing.T) {
	s := inNamespace(t)
	s.apply(crd("Gadget", `{name: v1, storage: true, served: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
  spec: {type: string}, status: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}}`, ""))
	s.eventually("kubectl get gadgets", 0)
	gadget := func(spec string) string {
		return "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}, spec: " + spec + "}"
	}
	report := func(generation int, condition string) {
		s.run(fmt.Sprintf(`kubectl patch -n $NS gadget/g --subresource=status --type=merge -p {"status":{"observedGeneration":%d,"conditions":[{"type":%q,"status":"True","reason":"Because"}]}}`, generation, condition), 0)
	}

	p := s.start("settle wait -n $NS -f " + s.file(gadget("a")))
	s.must(p.shows("Gadget/g +missing"))
	s.apply(gadget("a"))
	s.must(p.shows("NoStatus"))
	report(1, "Ready")
	s.must(p.ends(0, "Gadget/g +ready"))

	s.apply(gadget("b"))
	s.run("settle wait -n $NS gadget/g --timeout 0", 1, "generation 2 has not been observed", "timed out")
	report(2, "Stalled")
	s.run("settle wait -n $NS gadget/g --timeout 1h", 1, "Root cause: Gadget/g: Because", "Gadget/g is stalled")

	p = s.start("settle wait -n $NS gadget/g --for=delete")
	s.must(p.shows("NotDeleted"))
	s.run("kubectl delete -n $NS gadget/g", 0)
	s.must(p.ends(0, "Gadget/g +gone"))
}
