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

func TestOnlyAParentThatHasRunToItsEndIsFinished(t *testing.T) {
	t.Parallel()
	child := stateOf(t, "Part", "metadata: {name: part, ownerReferences: [{kind: Run, name: first, controller: true}]}")[0]
	for parent, want := range map[string]bool{
		"metadata: {name: first}\nstatus: {conditions: [{type: Completed, status: 'True'}]}":  true,
		"metadata: {name: first}\nstatus: {conditions: [{type: Completed, status: 'False'}]}": false,
		"metadata: {name: first}\nstatus: {conditions: [{type: Ready, status: 'True'}]}":      false,
		"metadata: {name: other}\nstatus: {conditions: [{type: Completed, status: 'True'}]}":  false,
	} {
		if got := stateOf(t, "Run", parent).HasFinishedParent(child); got != want {
			t.Errorf("got %v for the parent:\n%s", got, parent)
		}
	}
}
