// Package needs skips a test that lacks a program or the shared data.
package needs

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Program returns the path of a program. Without it the test is skipped, or fails in CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed: add it to .ci/run", name)
	} else if err != nil {
		t.Skipf("install %s to run this test", name)
	}
	return path
}

// Root returns the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Data returns a path among other people's manifests, which lie beside the repository. Without them the test is skipped.
func Data(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(), "..", "shared", "data", path)
	if _, err := os.Stat(full); err != nil {
		t.Skipf("this test reads %s, which is not part of the repository", full)
	}
	return full
}
