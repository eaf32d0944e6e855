// Package needs finds the programs and the data that a test needs, and skips the test without them.
package needs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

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

// Kubectl returns the path of a kubectl that is built from the library, at the control plane's version.
// Use it in every test whose point is not the stock program. Go's build cache keeps it between runs.
func Kubectl(t testing.TB) string {
	t.Helper()
	path, err := buildKubectl()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var buildKubectl = sync.OnceValues(func() (string, error) {
	var messages strings.Builder
	cmd := exec.Command("go", "tool", "-n", "kubectl")
	cmd.Dir, cmd.Stderr = filepath.Join(Root(), "cluster"), &messages
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("building kubectl: %w\n%s", err, &messages)
	}
	return strings.TrimSpace(string(path)), nil
})
