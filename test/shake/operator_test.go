package shake_test

import (
	"fmt"
	"testing"

	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/internal/needs"
)

func TestOurControllersPass(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"myapp", "podset", "redisfailover", "talks"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := []string{"-f", "../../config/crd", "--step", "testdata/" + name + "/1.yaml", "--step", "testdata/" + name + "/2.yaml", "--delete"}
			operator := []string{"--", "settle-operator", "--controllers", name}
			if !*all {
				args = append(args, "--max-runs=3")
			}
			switch name {
			case "myapp":
				args = append(args, "-f", "testdata/myapp/setup.yaml", "-f", "testdata/secret.yaml", "--baseline", "testdata/myapp/accepted")
				operator = append(operator, "--operator-namespace=settle-system")
			case "redisfailover":
				args = append(args, "-f", "testdata/redisfailover/setup.yaml")
			case "talks":
				needs.Program(t, "curl")
				url := cfptest.Server(t)
				args = append(args,
					"--probe", fmt.Sprintf("curl -fsS --noproxy '*' %[1]s/api/speakers %[1]s/api/proposals", url),
					"--reset", fmt.Sprintf("curl -sS --noproxy '*' -X DELETE %[1]s/api/proposals/default-engines %[1]s/api/speakers/default-ada", url))
				operator = append(operator, "--cfp-url", url)
			}
			passes(t, reportOf(t, 0, args, operator))
		})
	}
}
