package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheChartWorksAsASubchart(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	if err := os.CopyFS(filepath.Join(parent, "charts/settle"), os.DirFS(filepath.Join(needs.Root(), "charts/settle"))); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(parent, "Chart.yaml"), "{apiVersion: v2, name: platform, version: 1.0.0, dependencies: [{name: settle, version: '*', condition: settle.enabled}]}")
	got := objects(t, run(t, "helm template r "+parent+" --include-crds --set settle.enabled=true,global.team=a,settle.controllers.podset=true"))
	if got["Deployment r-settle-operator"] == nil || got["CustomResourceDefinition podsets.demo.k8s.io"] == nil || got["CustomResourceDefinition speakers.talks.kubecon.na"] != nil {
		t.Error("the operator is missing, or the CRDs do not follow the controllers")
	}
}

func TestOnOpenShiftNoIDIsFixedAndNoTokenFileIsRead(t *testing.T) {
	t.Parallel()
	const detected = "--api-versions security.openshift.io/v1"
	for args, openShift := range map[string]bool{"": false, detected: true, "--set openshift=true": true, detected + " --set openshift=false": false} {
		text := run(t, template+"--include-crds=false --set metrics.serviceMonitor=true,cfp.server.enabled=true "+args)
		for _, field := range []string{"runAsUser", "runAsGroup", "fsGroup", "bearerTokenFile"} {
			if strings.Contains(text, field) == openShift {
				t.Errorf("with %q, %s is there: %t", args, field, openShift)
			}
		}
		if got := objects(t, text); openShift && (got["Secret settle-scraper"] == nil || got["ClusterRoleBinding settle-metrics-reader"] == nil) {
			t.Errorf("with %q, Prometheus has no token that may scrape", args)
		}
	}
}

func TestNumbersStayText(t *testing.T) {
	t.Parallel()
	withTag := func(tag string) string {
		return template + "-f " + write(t, filepath.Join(t.TempDir(), "values.yaml"), "image: {tag: "+tag+"}")
	}
	for _, tag := range []string{"1234567", "20261231235959", "1.5"} {
		if !strings.Contains(run(t, withTag(tag)), `"settle:`+tag+`"`) {
			t.Errorf("the tag %s is lost", tag)
		}
	}
	if _, err := try(t, withTag("12345678901234567890")); err == nil || !strings.Contains(err.Error(), "put it in quotes") {
		t.Errorf("a tag that has lost digits: got %v", err)
	}
	if text := run(t, "helm template 12 charts/settle --namespace 34"); strings.Contains(text, ": 12\n") || strings.Contains(text, ": 34\n") {
		t.Error("a release or namespace of digits is rendered as a number")
	}
}

func TestTwoRenderingsAreEqual(t *testing.T) {
	t.Parallel()
	const line = template + "--set cfp.server.enabled=true,controllers.talks=true"
	if first, second := run(t, line), run(t, line); first != second {
		t.Error("the renderings differ, so Argo CD would never be in sync")
	}
}
