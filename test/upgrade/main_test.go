//go:build e2e

// Package upgrade tests today's tree against what users of the commit in RELEASE have.
package upgrade

import (
	"os/exec"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

// releaseTree returns a folder with the files of the release.
func releaseTree(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, needs.Root(), "hack/release-tree", dir)
	return dir
}

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, output)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
