package controller

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/platform/cloud"
	"github.com/settle-k8s/settle/settletest"
)

var all = flag.Bool("all", false, "run every fault, and not only the first two")

func TestTheControllersSurviveFaults(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "platform")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, kind := range []string{"tenant", "database", "bucket", "bundle"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			scenario := settletest.Scenario{
				Setup: []string{"../config"}, Steps: []string{"../samples/" + kind + ".yaml", "testdata/" + kind + ".yaml"}, Delete: true,
				Command: []string{program},
			}
			if !*all {
				scenario.MaxRuns = 2
			}
			switch kind {
			case "database":
				scenario.Baseline = "testdata/database.accepted"
			case "bucket":
				if _, err := exec.LookPath("curl"); err != nil && os.Getenv("CI") == "" {
					t.Skip("This test needs curl: install it.")
				}
				service := httptest.NewServer(cloud.NewServer())
				defer service.Close()
				curl := fmt.Sprintf("curl -fsS --noproxy '*' -H 'Authorization: Bearer sample' %s/buckets", service.URL)
				scenario.Probe, scenario.Reset = curl, curl+" -X DELETE"
				scenario.Command = append(scenario.Command, "-cloud-url", service.URL)
				// The credentials must outlast the Bucket if the controller is to delete it after a restart.
				scenario.Setup = append(scenario.Setup, "../samples/credentials.yaml")
			}
			settletest.Shake(t, scenario)
		})
	}
}
