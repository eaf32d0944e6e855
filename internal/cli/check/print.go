package check

import (
	"cmp"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/terminal"
)

func (f Finding) kindWord() string {
	return kube.Name(schema.FromAPIVersionAndKind(f.APIVersion, f.Kind).GroupKind())
}

// words returns what follows `kubectl describe -n`, which ignores the namespace of a cluster-scoped kind.
func (f Finding) words() string {
	return terminal.Word(cmp.Or(f.Namespace, "-")) + " " + terminal.Word(f.kindWord()) + " " + terminal.Word(f.Name)
}

// Print writes a line for each finding.
func Print(w io.Writer, findings []Finding) error {
	width := 0
	for _, f := range findings {
		width = max(width, min(len(f.words()), 60))
	}
	paint := terminal.Painter(w)
	for _, f := range findings {
		if _, err := fmt.Fprintln(w, f.State.Row(paint, width, f.words(), f.Detail())); err != nil {
			return err
		}
	}
	return nil
}

// Changes returns the findings that are new or different, and then those that are gone, as resolved.
func Changes(before, now []Finding) []Finding {
	old := map[string]Finding{}
	for _, f := range before {
		old[f.words()] = f
	}
	var changes []Finding
	for _, f := range now {
		if old[f.words()] != f {
			changes = append(changes, f)
		}
		delete(old, f.words())
	}
	for _, f := range before {
		if _, gone := old[f.words()]; gone {
			f.Verdict = health.Verdict{State: "resolved"}
			changes = append(changes, f)
		}
	}
	return changes
}
