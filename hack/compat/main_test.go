package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func TestEachKindOfBreakIsCaught(t *testing.T) {
	const crd, golden = "config/crd/apps.settle.dev_myapps.yaml", "internal/controller/myapp/render/testdata/minimal.golden"
	// Each case makes the release differ from today's tree.
	for _, c := range []struct{ path, today, release, want string }{
		{crd, "", "", ""},
		{crd, "  className:", "  class:", "spec.class is gone"},
		{crd, "maximum: 10000", "maximum: 20000", "lower maximum"},
		{crd, "maximum: 10000", "maximum: 5000", ""},
		{crd, "default: 2", "default: 1", "another type or default"},
		{crd, "- Recreate", "- Recreate\n                    - Canary", "fewer values"},
		{golden, "seconds: 5", "seconds: 6", "restart pods"},
	} {
		data, err := os.ReadFile(filepath.Join(needs.Root(), c.path))
		release := t.TempDir()
		if err == nil {
			err = os.MkdirAll(filepath.Dir(filepath.Join(release, c.path)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(release, c.path), []byte(strings.Replace(string(data), c.today, c.release, 1)), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		breaks, err := compare(release, needs.Root())
		if got := strings.Join(breaks, "\n"); err != nil || (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%q in the release: got %q, %v; want %q", c.release, got, err, c.want)
		}
	}
}
