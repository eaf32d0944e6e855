package shake_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/settle-k8s/settle/internal/shake/report"
)

// python returns an interpreter that has the official Kubernetes client. Debian installs it only for its own.
func python(t *testing.T) string {
	t.Helper()
	for _, path := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), path, "-c", "import kubernetes.client").Run() == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal(".ci/run must install python3-kubernetes")
	}
	t.Skip("this test needs python3 with the Kubernetes client: install python3-kubernetes, or run pip install kubernetes")
	return ""
}

func TestAControllerInPythonIsShaken(t *testing.T) {
	t.Parallel()
	args := []string{
		"-f", "testdata/widget/crd.yaml", "--step", "testdata/widget/1.yaml", "--replay", "crash:1:after:create:configmaps:1",
		"--", python(t), "testdata/python/widgets.py",
	}
	t.Run("the bug is caught", func(t *testing.T) {
		t.Parallel()
		r := reportOf(t, 1, args, []string{"--create-then-record"})
		if len(r.Findings) != 1 || r.Findings[0].Signature != "duplicate configmap" {
			t.Errorf("got the findings %+v, want a duplicate configmap", r.Findings)
		}
	})
	t.Run("the twin passes", func(t *testing.T) {
		t.Parallel()
		if r := reportOf(t, 0, args); r.Count(report.Passed) != 1 {
			t.Errorf("the fault did not strike and pass: %+v", r.Runs)
		}
	})
}
