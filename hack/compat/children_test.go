package main

import (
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
