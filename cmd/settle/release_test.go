package main

import (
	"regexp"
	"strings"
	"testing"
)

const (
	children     = "kubectl get -n $NS deployments,services,serviceaccounts,pdb,hpa,ingresses,cronjobs,jobs -l app.kubernetes.io/name=web"
	podsAndUIDs  = "kubectl get -n $NS replicasets,pods,deployments,services -l settle.dev/role!=migration -o jsonpath={.items[*].metadata.uid}"
	manyChildren = `image: "web:1", autoscale: {max: 3}, expose: [{host: a.test}], jobs: [{name: j, schedule: "@yearly"}], beforeRollout: {args: [x]}`
)

func (s shell) runsApp(spec string) {
	s.Helper()
	s.apply(myApp("web", spec))
	s.run("settle wait -n $NS myapp/web", 0)
}

// isReleased checks that the app is gone, and that its children show no trace of it outside their pod templates.
func (s shell) isReleased() {
	s.Helper()
	s.eventually("kubectl get -n $NS myapp/web", 1, "NotFound")
	metadata := s.run(children+" --show-managed-fields -o jsonpath={.items[*].metadata}", 0, `"name":"web"`)
	if trace := regexp.MustCompile(`"settle\.dev/[^"]*"|"ownerReferences"|"manager":"(myapp|settle[^"]*)"|managed-by":"settle"`).FindString(metadata); trace != "" {
		s.Errorf("%s is still in %s", trace, metadata)
	}
}

func TestReleaseHandsTheChildrenToTheNextTool(t *testing.T) {
	s := inNamespace(t)
	s.apply(myApp("other", `image: "other:1"`))
	s.run("settle wait -n $NS myapp/other", 0)
	s.runsApp(manyChildren)
	before := s.run(podsAndUIDs, 0)

	manifests := s.run("settle release -n $NS myapp/web", 0, "released Deployment web", "released Job web-migrate")
	s.isReleased()
	kinds := strings.Join(regexp.MustCompile(`(?m)^kind: \w+`).FindAllString(manifests, -1), ",")
	if want := "kind: ServiceAccount,kind: Service,kind: Deployment,kind: HorizontalPodAutoscaler,kind: Ingress,kind: CronJob,kind: PodDisruptionBudget"; kinds != want {
		t.Errorf("got %s, want %s", kinds, want)
	}
	if field := regexp.MustCompile(`(?m)^ *(replicas|status|uid|clusterIP):`).FindString(manifests); field != "" {
		t.Errorf("%s is in\n%s", field, manifests)
	}

	// Only a value that differs can conflict, so this changes one in every object.
	s.run("kubectl apply --server-side --field-manager next -f "+s.file(
		strings.ReplaceAll(manifests, "\n  labels:\n    app.kubernetes.io/name: web", "\n  labels:\n    app.kubernetes.io/name: next")), 0)
	s.run("kubectl get -n $NS serviceaccounts -l app.kubernetes.io/name=next", 0, "web")
	s.run("settle wait -n $NS deployment/web", 0)
	s.run(podsAndUIDs, 0, "^"+before+"$")
	s.run("kubectl apply --server-side --field-manager next -f "+s.file(strings.ReplaceAll(manifests, "web:1", "web:2")), 0)

	s.run("kubectl get -n $NS deployment/other -o jsonpath={.metadata.ownerReferences}", 0, "MyApp")
	s.run("settle release -n $NS myapp/web", 2, "there is no MyApp web")
	s.run("settle release -n $NS deployment/web", 2, "name one app")
}

func TestReleaseRefusesInTheMiddleOfARollout(t *testing.T) {
	s := inNamespace(t)
	s.runsApp(`image: "web:1"`)
	s.apply(myApp("web", `image: "web:sim-pull-error"`))
	s.eventually("kubectl get -n $NS deployment/web -o jsonpath={.status.replicas}", 0, "^3$")
	if out := s.run("settle release -n $NS myapp/web", 1, "is in the middle of a rollout", "settle wait"); out != "" {
		t.Errorf("it printed %s", out)
	}
	s.run("kubectl get -n $NS myapp/web -o jsonpath={.metadata.finalizers}{.metadata.deletionTimestamp}", 0, "^$")

	// What was left behind by hand can be released too.
	s.run("kubectl delete -n $NS myapp/web --cascade=orphan", 0)
	s.run("settle release -n $NS myapp/web", 0, "kind: Deployment", "replicas: 2")
	s.isReleased()
}

func TestAnInterruptedReleaseGoesOn(t *testing.T) {
	s := inNamespace(t)
	s.runsApp(manyChildren)
	before := s.run(podsAndUIDs, 0)

	// The policy lets dry runs pass, so the release stops after its first children.
	policy := s.file(join(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $NS}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [UPDATE]}]},
  validations: [{expression: "request.dryRun || has(object.metadata.annotations) && 'settle.dev/owner' in object.metadata.annotations && !('probe' in object.metadata.annotations)"}]}}`,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS, validationActions: [Deny],
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}}}}`))
	s.run("kubectl apply -f "+policy, 0)
	s.must(poll(func() bool {
		s.run("kubectl annotate -n $NS ingress/web probe-", 0)
		return s.start("kubectl annotate -n $NS ingress/web probe=x").ends(1, "denied") == nil
	}))
	first := s.run("settle release -n $NS myapp/web", 2, "released Deployment web", "run the command again")

	s.run("kubectl delete -f "+policy, 0)
	s.eventually("kubectl annotate -n $NS ingress/web probe=x", 0)
	s.run("kubectl annotate -n $NS ingress/web probe-", 0)
	if second := s.run("settle release -n $NS myapp/web", 0); second != first {
		t.Errorf("it printed\n%s\nand then\n%s", first, second)
	}
	s.isReleased()
	s.run(podsAndUIDs, 0, "^"+before+"$")
}

func TestReleaseChangesNothingWithoutTheRightsForAllOfIt(t *testing.T) {
	s := inNamespace(t)
	s.runsApp(`image: "web:1"`)
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: apps}, rules: [
  {apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: [apps.settle.dev], resources: [myapps], verbs: ["*"]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: apps}, roleRef: {kind: Role, name: apps}, subjects: [{kind: User, name: dev}]}`)
	s.eventually("settle release -n $NS --as dev myapp/web", 2, "cannot patch", "nothing was changed")
	s.run("kubectl get -n $NS myapp/web -o jsonpath={.metadata.finalizers}{.metadata.deletionTimestamp}", 0, "^$")
}
