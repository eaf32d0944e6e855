package main

import (
	"os"
	"path/filepath"
	"testing"
)

// folder writes files, given by their paths in it, and returns its path.
func (s shell) folder(files map[string]string) string {
	s.Helper()
	dir := s.TempDir()
	for name, content := range files {
		s.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		s.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestEveryCommandThatTakesFilesTakesAKustomization(t *testing.T) {
	s := inNamespace(t)
	overlay := " -k " + s.folder(map[string]string{
		"base/kustomization.yaml":    "resources: [all.yaml]",
		"base/all.yaml":              join(deployment("web", runs("x:1")), myApp("app", `image: "y:1"`)),
		"overlay/kustomization.yaml": "resources: [../base]\nnamePrefix: p-\nconfigMapGenerator: [{name: c, literals: [a=b]}]",
	}) + "/overlay"
	s.run("settle render"+overlay, 0, "name: p-app")
	s.run("settle import"+overlay, 0, `(?s)kind: MyApp\s+metadata:[^\n]*\s*name: p-web`)
	s.run("settle diff -n $NS"+overlay, 1, `create ConfigMap \S+/p-c-\w{10}`)
	s.run("kubectl apply -n $NS"+overlay, 0)
	s.run("settle wait -n $NS"+overlay, 0, "Deployment/p-web")
	s.run("settle diff -n $NS"+overlay, 0)

	absent := " -k " + filepath.Join(t.TempDir(), "absent")
	s.run("settle check"+absent, 2, "absent: no such folder")
	s.run("settle shake"+absent+" -- true", 2, "absent: ")
	s.run("settle render", 2, `\[filename kustomize\] is required`)
}
