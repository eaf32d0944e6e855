package shake_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/internal/shake/sandbox"
	"github.com/settle-k8s/settle/internal/terminal"
)

// releasedOperator builds the operator of the commit in RELEASE, and returns its path.
func releasedOperator(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, 0, "../../hack/release-tree", dir)
	run(t, 0, "go", "-C", dir, "build", "-ldflags=-s -w", "./cmd/settle-operator")
	return filepath.Join(dir, "settle-operator")
}

func TestOurControllersPass(t *testing.T) {
	t.Parallel()
	previous := "settle-operator"
	if *all {
		previous = releasedOperator(t)
	}
	for _, name := range []string{"myapp", "podset", "redisfailover", "talks"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := []string{"-f", "../../config/crd", "--step", "testdata/" + name + "/1.yaml", "--step", "testdata/" + name + "/2.yaml", "--delete", "--faults=all"}
			flags := []string{"--controllers", name}
			if !*all {
				args = append(args, "--max-runs=3")
			} else if name != "talks" && sandbox.Check() == nil {
				args = append(args, "--jobs=2")
			}
			switch name {
			case "myapp":
				args = append(args, "-f", "testdata/myapp/setup.yaml", "-f", "testdata/secret.yaml", "--baseline", "testdata/myapp/accepted")
				flags = append(flags, "--operator-namespace=settle-system")
			case "redisfailover":
				args = append(args, "-f", "testdata/redisfailover/setup.yaml")
			case "talks":
				needs.Program(t, "curl")
				url := cfptest.Server(t)
				args = append(args,
					"--probe", fmt.Sprintf("curl -fsS --noproxy '*' %[1]s/api/speakers %[1]s/api/proposals", url),
					"--reset", fmt.Sprintf("curl -sS --noproxy '*' -X DELETE %[1]s/api/proposals/default-engines %[1]s/api/speakers/default-ada", url))
				flags = append(flags, "--cfp-url", url)
			}
			from := terminal.Word(previous) + " " + strings.Join(flags, " ")
			passes(t, reportOf(t, 0, args, []string{"--from", from, "--", "settle-operator"}, flags))
		})
	}
}
