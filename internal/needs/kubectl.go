package needs

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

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
