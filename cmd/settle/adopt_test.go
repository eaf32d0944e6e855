package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// chart writes a Helm chart of these documents.
func (s shell) chart(documents ...string) string {
	s.Helper()
	dir := s.TempDir()
	s.must(os.Mkdir(filepath.Join(dir, "templates"), 0o700))
	s.must(os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: web, version: 1.0.0}"), 0o600))
	// Helm takes a document that starts with a brace for JSON.
	s.must(os.WriteFile(filepath.Join(dir, "templates/all.yaml"), []byte(strings.ReplaceAll(join(documents...), "\n{", "\n# YAML\n{")), 0o600))
	return dir
}

// defines installs a kind that takes any spec.
func (s shell) defines(group, version, kind string) {
	s.Helper()
	plural := strings.ToLower(kind) + "s"
	s.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + plural + "." + group + `},
  spec: {group: ` + group + `, scope: Namespaced, names: {kind: ` + kind + `, plural: ` + plural + `},
  versions: [{name: ` + version + `, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	s.eventually("kubectl get -n $NS "+plural+"."+group, 0)
}

func TestAnAdoptedAppSurvivesHelmRollback(t *testing.T) {
	s := inNamespace(t)
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}}"
	s.run("helm install -n $NS web "+s.chart(deployment("web", runs("web:1")), role), 0)
	s.run("helm upgrade -n $NS web "+s.chart(deployment("web", runs("web:2")), role), 0)
	s.run("settle wait -n $NS deployment/web", 0)
	const identities = "kubectl get -n $NS myapp/web deployment/web role/reader -o jsonpath={.items[*].metadata.uid}"

	imported := s.run("settle import -n $NS --adopt -f "+s.file(s.run("helm get manifest -n $NS web", 0)), 0)
	s.run("helm upgrade -n $NS web "+s.chart(imported), 0)
	s.run("settle wait -n $NS myapp/web", 0)
	uids := s.run(identities, 0)
	s.run("settle import -n $NS --adopt -f "+s.file(deployment("web", runs("web:2"))), 0, "helm.sh/resource-policy: keep")
	s.run("helm rollback -n $NS web 1 --force-conflicts", 0)
	s.run(identities, 0, uids)
	// The release is now a copy of a revision that was not the newest at the adoption.
	s.run("helm uninstall -n $NS web", 0)
	s.run(identities, 0, uids)
}

func TestAnAdoptedAppIsKeptFromTheToolThatDeployedIt(t *testing.T) {
	s := inNamespace(t)
	for manager, want := range map[string]string{
		"argocd-controller":    `annotations: \{argocd.argoproj.io/sync-options: Prune=false\}`,
		"kustomize-controller": `annotations: \{kustomize.toolkit.fluxcd.io/prune: disabled\}`,
		"kubectl":              `metadata: \{name: kubectl, namespace: [\w-]+\}`,
	} {
		s.run("kubectl apply -n $NS --server-side --field-manager "+manager+" -f "+s.file(join(deployment(manager, runs("x")))), 0)
		s.run("settle import -n $NS --adopt deployment/"+manager, 0, want)
	}
}

func TestAdoptingFromAFileKeepsTheNumberOfPods(t *testing.T) {
	s := inNamespace(t)
	file := s.file(join(deployment("web", runs("x"))))
	s.run("kubectl apply -n $NS -f "+file, 0)
	s.run("kubectl scale -n $NS deployment/web --replicas 6", 0)
	s.run("settle import -n $NS --adopt -f "+file, 0, "replicas: 6")

	fewer := s.file(join(strings.Replace(deployment("web", runs("x")), "spec: {", "spec: {replicas: 3, ", 1)))
	s.run("settle import -n $NS --adopt -f "+fewer, 0, "replicas: 3", "from 6 to 3")

	s.apply("{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 6, maxReplicas: 9}}")
	s.run("settle import -n $NS --adopt -f "+file, 0, "external: true", "HorizontalPodAutoscaler web stays")
}

func TestImportSeesScaledObjectsAndServiceMonitorsInTheCluster(t *testing.T) {
	s := inNamespace(t)
	s.defines("keda.sh", "v1alpha1", "ScaledObject")
	s.defines("monitoring.coreos.com", "v1", "ServiceMonitor")
	own := []string{deployment("web", runs("x")),
		"{apiVersion: v1, kind: Service, metadata: {name: web, labels: {app.kubernetes.io/instance: r}}, spec: {selector: {app: web}, ports: [{port: 80}]}}"}
	s.apply(append(own,
		"{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: paused, annotations: {autoscaling.keda.sh/paused-replicas: '0'}}, spec: {scaleTargetRef: {name: web}}}",
		"{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: m}, spec: {selector: {matchLabels: {app.kubernetes.io/instance: r}}}}")...)
	const lost = "ServiceMonitor m will no longer select Service web"
	s.run("settle import -n $NS deployment/web", 0, "external: true", "kind: ScaledObject", lost)
	s.run("settle import -n $NS --adopt -f "+s.file(join(own...)), 0, "external: true", lost)
}

func TestARepeatedKeyIsAWarning(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	file := s.file("apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a, labels: {app: one, app: two}}\n")
	s.run("settle import -f "+file, 0, `warning: \S+:3: ServiceAccount a: "app" is set twice`, "app: two")
}
