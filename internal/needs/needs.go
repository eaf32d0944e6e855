// Package needs finds the programs and the data that a test needs, and skips the test without them.
package needs

import (
	"os"
	"path/filepath"
	"runtime"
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
