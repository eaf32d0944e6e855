package wait

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/terminal"
)

// view shows rows as they change.
type view struct {
	out            io.Writer
	paint          func(terminal.Colour, string) string
	manyNamespaces bool
	width          int // of the names
	shown          []health.Verdict
	drawn          int // lines of the live table that are on the screen
}

func newView(out io.Writer, targets []Target) *view {
	v := &view{out: out, paint: terminal.Painter(out), shown: make([]health.Verdict, len(targets))}
	namespaces := map[string]bool{"": true}
	for _, t := range targets {
		namespaces[t.Namespace] = true
	}
	v.manyNamespaces = len(namespaces) > 2
	for _, t := range targets {
		v.width = max(v.width, min(len(v.name(t)), 50))
	}
	return v
}

func (v *view) name(t Target) string {
	name := t.Kind.Kind + "/" + t.Name
	if v.manyNamespaces && t.Namespace != "" {
		name += " in " + t.Namespace
	}
	return terminal.Line(name)
}

// show reports whether anything has changed since the last call.
func (v *view) show(rows []row) (changed bool) {
	columns, height, live := terminal.Size(v.out)
	for i, r := range rows {
		if r.Verdict != v.shown[i] {
			v.shown[i], changed = r.Verdict, true
			if !live {
				fmt.Fprintln(v.out, v.line(r, 2000))
			}
		}
	}
	if changed && live {
		v.draw(rows, columns, height)
	}
	return changed
}

// draw replaces the table. It must fit the screen, or the cursor could not get back to its top.
func (v *view) draw(rows []row, columns, height int) {
	left := pending(rows)
	shown := slices.Clone(rows)
	if room := max(height-3, 1); len(shown) > room {
		// Targets that are not done come first, and then those with a generation, which have a controller.
		rank := func(r row) int {
			switch {
			case !r.done:
				return 0
			case r.seen != nil && r.seen.GetGeneration() > 0:
				return 1
			}
			return 2
		}
		slices.SortStableFunc(shown, func(a, b row) int { return rank(a) - rank(b) })
		shown = shown[:room]
	}

	var frame strings.Builder
	if v.drawn > 0 {
		fmt.Fprintf(&frame, "\x1b[%dF\x1b[J", v.drawn)
	}
	frame.WriteString("\x1b[?7l") // Wrapping is turned off, because wide characters would add lines.
	for _, r := range shown {
		frame.WriteString(v.line(r, columns) + "\n")
	}
	summary := fmt.Sprintf("%d of %d done", len(rows)-len(left), len(rows))
	if hidden := len(rows) - len(shown); hidden > 0 {
		summary += fmt.Sprintf(" (%d not shown)", hidden)
	}
	frame.WriteString(v.paint(terminal.Faint, summary) + "\x1b[?7h\n")
	v.drawn = len(shown) + 1
	fmt.Fprint(v.out, frame.String())
}

// detach leaves the table where it is, so that other text can follow it.
func (v *view) detach() { v.drawn = 0 }

func (v *view) line(r row, columns int) string {
	return r.State.Row(v.paint, v.width, v.name(r.Target), terminal.Cut(r.Detail(), max(columns-v.width-16, 10)))
}
