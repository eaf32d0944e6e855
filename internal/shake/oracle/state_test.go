package oracle

import (
	"testing"

	"github.com/settle-k8s/settle/internal/manifest"
)

func TestAStatusThatIsOnlyTheSchemasDefaultIsNoAnswer(t *testing.T) {
	t.Parallel()
	for status, want := range map[string]bool{
		"null":                              true,
		"{observedGeneration: 0}":           true,
		"{observedGeneration: -1}":          true,
		"{observedGeneration: 1}":           false,
		"{observedGeneration: 0, count: 0}": false,
	} {
		objects, err := manifest.Parse("widget.yaml", []byte("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, status: "+status+"}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := (Object{Raw: objects[0].Unstructured}).unanswered(); got != want {
			t.Errorf("with the status %s, unanswered is %t", status, got)
		}
	}
}
