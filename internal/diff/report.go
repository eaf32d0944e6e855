package diff

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/terminal"
	"github.com/settle-k8s/settle/internal/yamltext"
)

// Report is what would change.
type Report struct {
	changes []change
	notes   []string
}

type change struct{ verb, object, before, after string }

// Empty reports that nothing would change.
func (r *Report) Empty() bool { return len(r.changes)+len(r.notes) == 0 }

// add notes a change if there is one. Either side may be nil.
func (r *Report) add(before, after *unstructured.Unstructured, verb string) {
	obj := cmp.Or(after, before)
	c := change{verb: cmp.Or(verb, "change"), object: obj.GetKind() + " " + path.Join(obj.GetNamespace(), obj.GetName())}
	if before == nil {
		c.verb = "create"
	}
	before, after = shown(before), shown(after)
	if isSecret(obj) {
		maskSecret(before, after)
	}
	if c.before, c.after = text(before), text(after); c.before != c.after {
		r.changes = append(r.changes, c)
	}
}

// shown returns a copy without what the cluster and the operator record.
func shown(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if obj == nil {
		return nil
	}
	obj = manifest.Object{Unstructured: obj}.Desired()
	if obj.GetLabels()[settle.ControllerLabel] != "" {
		annotations := obj.GetAnnotations()
		for key := range annotations {
			if strings.HasPrefix(key, "settle.dev/") {
				delete(annotations, key)
			}
		}
		if obj.SetAnnotations(annotations); len(annotations) == 0 {
			obj.SetAnnotations(nil)
		}
	}
	return obj
}

func isSecret(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind().String() == "Secret"
}

// maskSecret replaces values by marks that differ only where the values do.
// Annotations count too: several tools keep a copy of the whole object in one.
func maskSecret(before, after *unstructured.Unstructured) {
	for _, field := range [][]string{{"data"}, {"stringData"}, {"metadata", "annotations"}} {
		values := func(obj *unstructured.Unstructured) map[string]any {
			if obj == nil {
				return nil
			}
			value, found, _ := unstructured.NestedFieldNoCopy(obj.Object, field...)
			m, isMap := value.(map[string]any)
			if found && !isMap {
				_ = unstructured.SetNestedField(obj.Object, "***", field...)
			}
			return m
		}
		old, now := values(before), values(after)
		for key, value := range now {
			now[key] = "***"
			if was, had := old[key]; had && fmt.Sprint(was) != fmt.Sprint(value) {
				now[key] = "*** (changed)"
			}
		}
		for key := range old {
			old[key] = "***"
		}
	}
}

// masked drops the text of an error about a Secret, which may quote a value.
func masked(obj *unstructured.Unstructured, err error) error {
	if !isSecret(obj) || apierrors.IsForbidden(err) {
		return err
	}
	return errors.New(string(apierrors.ReasonForError(err)) + ": check that its type has not changed, that it is not immutable, and that data is base64")
}

func text(obj *unstructured.Unstructured) string {
	if obj == nil {
		return ""
	}
	data, err := yamltext.Block(obj)
	if err != nil { // It came from JSON.
		return err.Error()
	}
	return string(data)
}

// Print writes unified diffs, and then a summary.
func (r *Report) Print(w io.Writer) {
	paint := terminal.Painter(w)
	for _, c := range r.changes {
		for line := range strings.Lines(terminal.Text(udiff.Unified(c.object+" (now)", c.object+" (after)", c.before, c.after))) {
			if colour, ok := map[byte]terminal.Colour{'-': terminal.Red, '+': terminal.Green, '@': terminal.Faint}[line[0]]; ok {
				line = paint(colour, line)
			}
			fmt.Fprint(w, line)
		}
		fmt.Fprintln(w)
	}
	for _, c := range r.changes {
		fmt.Fprintln(w, c.verb, terminal.Line(c.object))
	}
	for _, note := range r.notes {
		fmt.Fprintln(w, paint(terminal.Yellow, terminal.Line(note)))
	}
}
