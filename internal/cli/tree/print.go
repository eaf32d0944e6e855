package tree

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/terminal"
)

// label names the object, with its namespace if that is not the given one.
func (o Object) label(namespace string) string {
	label := o.Kind + "/" + o.Name
	if o.Namespace != "" && namespace != "" && o.Namespace != namespace {
		label += " in " + o.Namespace
	}
	return terminal.Line(label)
}

// healthy reports whether nothing in the branch needs attention.
func (n *Node) healthy() bool {
	return !n.State.NeedsAttention() && !slices.ContainsFunc(n.Children, func(c *Node) bool { return !c.healthy() })
}

func (n *Node) size() int {
	size := 1
	for _, c := range n.Children {
		size += c.size()
	}
	return size
}

var marks = map[string]string{"refers": "→ ", "selects": "⇢ "}

type row struct {
	label string
	health.Verdict
}

// Print draws the tree and then its root cause. Unless all is set, healthy branches fold to a line,
// and so do runs of siblings in the same state.
func (t *Tree) Print(w io.Writer, all bool) {
	rows := append([]row{{t.label(""), t.Verdict}}, t.rows(t.Node, "", all)...)
	width := 0
	for _, r := range rows {
		width = max(width, utf8.RuneCountInString(r.label))
	}
	paint := terminal.Painter(w)
	columns, _, isTerminal := terminal.Size(w)
	for _, r := range rows {
		detail := r.Detail()
		if isTerminal {
			detail = terminal.Cut(detail, max(columns-width-15, 20))
		}
		fmt.Fprintln(w, r.State.Row(paint, width, r.label, detail))
	}
	if t.RootCause != nil {
		fmt.Fprintln(w)
		t.PrintCause(w, "")
	}
}

func (t *Tree) rows(parent *Node, indent string, all bool) []row {
	const shown = 3 // of a run of like siblings
	var rows []row
	for rest := parent.Children; len(rest) > 0; {
		n, run := rest[0], 1
		for !all && run < len(rest) && alike(n, rest[run]) {
			run++
		}
		take := run
		if run > shown {
			take = 1
		}
		for i, n := range rest[:take] {
			branch, below := "├─ ", "│  "
			if i == take-1 && run == len(rest) {
				branch, below = "└─ ", "   "
			}
			r := row{indent + branch + marks[n.Relation] + n.label(t.Namespace), n.Verdict}
			fold := !all && n.healthy()
			if fold && len(n.Children) > 0 {
				r.label += fmt.Sprintf(" (+%d)", n.size()-1)
			}
			if take < run {
				r.label += fmt.Sprintf(" and %d more", run-take)
			}
			if rows = append(rows, r); !fold {
				rows = append(rows, t.rows(n, indent+below, all)...)
			}
		}
		rest = rest[run:]
	}
	return rows
}

func alike(a, b *Node) bool {
	return a.Kind == b.Kind && a.Relation != "refers" && a.Relation == b.Relation && a.State == b.State && a.Reason == b.Reason &&
		(a.healthy() && b.healthy() || len(a.Children)+len(b.Children) == 0)
}

// PrintCause writes the root cause and the latest warning, if there are any.
func (t *Tree) PrintCause(w io.Writer, indent string) {
	switch c := t.RootCause; {
	case c == nil:
	case c.NeededBy != "":
		fmt.Fprintf(w, "%sRoot cause: %s is not found, and %s needs it\n", indent, c.label(t.Namespace), c.NeededBy)
	default:
		fmt.Fprintf(w, "%sRoot cause: %s: %s\n", indent, c.label(t.Namespace), c.Detail())
	}
	if c := t.RootCause; c != nil && c.Advice != "" {
		fmt.Fprintf(w, "%s%s\n", indent, terminal.Line(c.Advice))
	}
	if e := t.LatestWarning; e != nil {
		fmt.Fprintf(w, "%sLatest warning, %s ago: %s\n", indent, duration.HumanDuration(max(time.Since(e.Time), 0)),
			terminal.Line(fmt.Sprintf("%s/%s: %s: %s", e.Kind, e.Name, e.Reason, e.Message)))
	}
}

// PrintMermaid writes the whole tree as a Mermaid flowchart.
func (t *Tree) PrintMermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	count := 0
	var draw func(n *Node) int
	draw = func(n *Node) int {
		id := count
		count++
		state := string(n.State)
		if n.State.NeedsAttention() && n.Reason != "" {
			state += ": " + terminal.Line(n.Reason)
		}
		fmt.Fprintf(w, "  n%d[\"%s<br>%s\"]:::%s\n", id, mermaidText(n.label(t.Namespace)), mermaidText(state), n.State)
		for _, c := range n.Children {
			arrow := "-->"
			if c.Relation != "owns" {
				arrow = "-.->"
			}
			fmt.Fprintf(w, "  n%d %s n%d\n", id, arrow, draw(c))
		}
		return id
	}
	draw(t.Node)
	fmt.Fprint(w, "  classDef ready stroke:#2da44e\n",
		"  classDef progressing,terminating,unknown stroke:#bf8700,stroke-width:2px\n",
		"  classDef failed,missing stroke:#cf222e,stroke-width:3px\n")
}

// mermaidText spells out whatever Mermaid, Markdown or HTML could act on.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./:-", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
