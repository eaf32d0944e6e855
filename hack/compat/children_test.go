package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

func TestAChangedGoldenChildIsCaught(t *testing.T) {
	t.Parallel()
	const golden = "internal/controller/myapp/render/testdata/minimal.golden"
	// Each case makes the release differ from today's tree.
	for _, tc := range []struct{ today, release, want string }{
		{"", "", ""},
		{"seconds: 5", "seconds: 6", "spec.template changed"},
		{"kind: PodDisruptionBudget", "kind: Budget", "it is gone"},
	} {
		changes, err := compareChildren(editedTree(t, golden, tc.today, tc.release), needs.Root())
		if err != nil {
			t.Fatal(err)
		}
		if tc.want == "" && len(changes) > 0 || tc.want != "" && (len(changes) != 1 || changes[0].allowable || !strings.Contains(changes[0].text, tc.want)) {
			t.Errorf("%q in the release: got %v, want %q", tc.release, changes, tc.want)
		}
	}
}

func TestATemplateMayChangeOnlyWithANewRendererThatKeepsTheOldOne(t *testing.T) {
	t.Parallel()
	for kind, layout := range map[string]string{
		"Deployment":  "{apiVersion: apps/v1, kind: Deployment, metadata: %s, spec: {template: %s}}",
		"CronJob":     "{apiVersion: batch/v1, kind: CronJob, metadata: %s, spec: {jobTemplate: {spec: {template: %s}}}}",
		"StatefulSet": "- {metadata: %s, spec: {serviceName: web, template: %s}}",
	} {
		golden := func(stamp, host string) string {
			return fmt.Sprintf(layout, `{name: web, annotations: {settle.dev/renderer: "`+stamp+`"}}`, "{spec: {hostname: "+host+"}}")
		}
		for _, tc := range []struct{ release, today, frozenName, frozen, want string }{
			{golden("", "a"), golden("1/x", "a"), "", "", ""},
			{golden("", "a"), golden("", "b"), "", "", "no new version"},
			{golden("2/x", "a"), golden("2/y", "b"), "web.v2.golden", golden("2/x", "a"), "no new version"},
			{golden("", "a"), golden("1/x", "b"), "", "", "web.v0.golden does not have"},
			{golden("", "a"), golden("1/x", "b"), "web.v0.golden", golden("", "b"), "web.v0.golden does not have"},
			{golden("", "a"), golden("1/x", "b"), "web.v0.golden", golden("", "a"), ""},
			{golden("2/x", "a"), golden("4/y", "b"), "web.v2.golden", golden("2/x", "a"), ""},
		} {
			today := treeWith(t, "web.golden", tc.today)
			if tc.frozenName != "" {
				if err := os.WriteFile(filepath.Join(today, tc.frozenName), []byte(tc.frozen), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			changes, err := compareChildren(treeWith(t, "web.golden", tc.release), today)
			if got := fmt.Sprint(changes); err != nil || (len(changes) == 0) != (tc.want == "") || !strings.Contains(got, tc.want) || tc.want != "" && !strings.Contains(got, kind) {
				t.Errorf("from %s to %s: got %s and %v, want %q", tc.release, tc.today, got, err, tc.want)
			}
		}
	}
}
