//go:build e2e

package upgrade

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func TestAControllerOfTheReleasePassesItsTestsOnTodaysLibrary(t *testing.T) {
	t.Parallel()
	site := filepath.Join(releaseTree(t), "examples/site")
	// Only go.mod and go.sum change, as they do when a user upgrades.
	run(t, site, "go", "mod", "edit", "-replace", "github.com/settle-k8s/settle="+needs.Root())
	run(t, site, "go", "mod", "tidy")
	if output := run(t, site, "go", "test", "-v", "-count=1", "-vet=off", "./..."); !strings.Contains(output, "--- PASS: TestASite") {
		t.Errorf("the controller's test did not run:\n%s", output)
	}
}
