package diff

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/settle-k8s/settle/internal/terminal"
)

// Report is what would change. Its JSON form is a part of the command's interface.
type Report struct {
	Changes []Change `json:"changes"`
	// Apps are those of which there is something to say besides their changes.
	Apps []App `json:"apps"`
	// Refusals say why the apply of an object, or of an app's child, would fail.
	Refusals []string `json:"refusals"`
	// Warnings say what the comparison could not see.
	Warnings []string `json:"warnings"`
}

// Action is what happens to an object.
type Action string

// The actions. Only an app's child is adopted or pruned.
const (
	Create Action = "create"
	Update Action = "change"
	Adopt  Action = "adopt"
	Prune  Action = "prune"
)

// Change is the change to one object.
type Change struct {
	Action     Action `json:"action"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// App names the MyApp that the object is a child of.
	App string `json:"app,omitempty"`
	// PodsRestarted is set for a workload among the files. The pods of an app count in its [App].
	PodsRestarted int `json:"podsRestarted,omitempty"`
	// Diff is in the unified format, with the values of Secrets masked.
	Diff string `json:"diff"`
}

// App is what would happen to one MyApp.
type App struct {
	Namespace     string `json:"namespace"`
	Name          string `json:"name"`
	PodsRestarted int    `json:"podsRestarted"`
	// Stalled says that the operator could not carry the app's spec out.
	Stalled bool     `json:"stalled"`
	Notes   []string `json:"notes,omitempty"`
}

// Summary is a report in numbers.
type Summary struct {
	AppsChanged    int `json:"appsChanged"`
	AppsStalled    int `json:"appsStalled"`
	PodsRestarted  int `json:"podsRestarted"`
	ObjectsCreated int `json:"objectsCreated"`
	ObjectsChanged int `json:"objectsChanged"`
	ObjectsDeleted int `json:"objectsDeleted"`
	Refusals       int `json:"refusals"`
}

func (r *Report) refuse(err error) { r.Refusals = append(r.Refusals, err.Error()) }

func (r *Report) warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, message) {
		r.Warnings = append(r.Warnings, message)
	}
}

func (r *Report) addApp(app App, own *Report) {
	r.Changes, r.Refusals = append(r.Changes, own.Changes...), append(r.Refusals, own.Refusals...)
	for _, warning := range own.Warnings {
		r.warn("%s", warning)
	}
	if app.Stalled || len(app.Notes) > 0 {
		r.Apps = append(r.Apps, app)
	}
}

// Err returns the refusals as one error, or nil if there are none.
func (r *Report) Err() error {
	const most = 20
	if len(r.Refusals) == 0 {
		return nil
	}
	text := strings.Join(r.Refusals[:min(len(r.Refusals), most)], "\n")
	if len(r.Refusals) > most {
		text += fmt.Sprintf("\nand %d more, which -o json lists", len(r.Refusals)-most)
	}
	return errors.New(text)
}

// Summary counts an app as changed if it or a child changes, or if its pods restart.
func (r *Report) Summary() Summary {
	s, changed := Summary{Refusals: len(r.Refusals)}, sets.New[[2]string]()
	for _, c := range r.Changes {
		switch c.Action {
		case Create:
			s.ObjectsCreated++
		case Update, Adopt:
			s.ObjectsChanged++
		case Prune:
			s.ObjectsDeleted++
		}
		s.PodsRestarted += c.PodsRestarted
		if c.App != "" {
			changed.Insert([2]string{c.Namespace, c.App})
		} else if c.Kind == appKind.Kind {
			changed.Insert([2]string{c.Namespace, c.Name})
		}
	}
	for _, app := range r.Apps {
		if s.PodsRestarted += app.PodsRestarted; app.PodsRestarted > 0 {
			changed.Insert([2]string{app.Namespace, app.Name})
		}
		if app.Stalled {
			s.AppsStalled++
		}
	}
	s.AppsChanged = changed.Len()
	return s
}

// Print writes a line for each number.
func (s Summary) Print(w io.Writer) {
	fmt.Fprintf(w, `apps changed:    %d
apps stalled:    %d
pods restarted:  %d
objects created: %d
objects changed: %d
objects deleted: %d
refusals:        %d
`, s.AppsChanged, s.AppsStalled, s.PodsRestarted, s.ObjectsCreated, s.ObjectsChanged, s.ObjectsDeleted, s.Refusals)
}

// Print writes unified diffs, then a line for each change, and then the notes on the apps.
func (r *Report) Print(w io.Writer) {
	paint := terminal.Painter(w)
	for _, c := range r.Changes {
		for line := range strings.Lines(terminal.Text(c.Diff)) {
			if colour, ok := map[byte]terminal.Colour{'-': terminal.Red, '+': terminal.Green, '@': terminal.Faint}[line[0]]; ok {
				line = paint(colour, line)
			}
			fmt.Fprint(w, line)
		}
		fmt.Fprintln(w)
	}
	for _, c := range r.Changes {
		fmt.Fprintln(w, c.Action, terminal.Line(c.Kind+" "+path.Join(c.Namespace, c.Name)))
	}
	for _, note := range r.Notes() {
		fmt.Fprintln(w, paint(terminal.Yellow, terminal.Line(note)))
	}
}

// Notes returns the notes on all apps, each with the name of its app.
func (r *Report) Notes() (notes []string) {
	for _, app := range r.Apps {
		for _, note := range app.Notes {
			notes = append(notes, fmt.Sprintf("MyApp %s/%s: %s", app.Namespace, app.Name, note))
		}
	}
	return notes
}
