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

var faults = flag.Int("faults", -1, "how many faults each controller meets; 0 is all of them")

func TestTheControllersSurviveFaults(t *testing.T) {
	if *faults < 0 {
		t.Skip("This test takes minutes: run it with -faults=2, or with -faults=0 for every fault.")
	}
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
				Command: []string{program}, Faults: []string{"all"}, MaxRuns: *faults,
			}
			switch kind {
			case "tenant":
				if *faults > 0 { // Of all its faults, this one asks the most of the controller and of the comparison.
					scenario.Replay = "drift:1:delete:namespace/shop-staging"
				}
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
