package report

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/terminal"
)

// comparison is the trace of a run beside that of the reference, ready to be shown.
type comparison struct {
	HasReference bool
	Blocks       []block
}

// block is a stretch of rows. If it has a summary, it is collapsed.
type block struct {
	Summary string
	Rows    []row
}

// row holds an entry of one trace or of both. A gap has only text, which says what was left out.
type row struct {
	Mark           mark
	Run, Reference *entry
	Text           string
}

// mark says what is special about a row, and is its CSS class.
type mark string

const (
	markEqual   mark = "equal"
	markExtra   mark = "extra"
	markAbsent  mark = "absent"
	markChanged mark = "changed"
	markFault   mark = "fault"
	markGap     mark = "gap"
)

func (r row) differs() bool {
	return r.Mark == markExtra || r.Mark == markAbsent || r.Mark == markChanged
}

// entry is a write or a note, with its repeats.
type entry struct {
	proxy.Request
	Times int
	// Text is the note, or else the verb, target and name. It is set only for the entries that are shown.
	Text string
	// keys pair entries, in this order: notes, so that steps stay apart; then equal writes; then similar writes.
	keys [3]string
}

func repeats(a, b proxy.Request) bool {
	a.At, a.Idle = b.At, b.Idle
	return a == b
}

// compare passes all text through clean. Without a reference, no row is marked as different.
func compare(trace, reference []proxy.Request, clean func(string) string) comparison {
	c := comparison{HasReference: len(reference) > 0}
	rows := align(entries(trace, reference), entries(reference, trace), 0)
	for i := range rows {
		rows[i].Mark = rows[i].classify(c.HasReference)
	}
	rows = bound(rows)
	for _, r := range rows {
		for _, e := range []*entry{r.Run, r.Reference} {
			if e == nil {
				continue
			}
			if e.Text = e.Note; e.Note == "" {
				e.Text = e.Verb + " " + e.Target() + " " + path.Join(e.Namespace, e.Name)
			}
			e.Text, e.Message = terminal.Line(clean(e.Text)), terminal.Line(clean(e.Message))
		}
	}
	c.Blocks = collapse(rows)
	return c
}

// generated matches a UID, a hash, or the random letters that the API server adds to a generateName.
var generated = regexp.MustCompile(`\b[0-9a-f]{8,}(-[0-9a-f]{4,})*\b|[bcdfghjklmnpqrstvwxz2456789]{5,}\b`)

// entries folds the repeats in a trace. Only a name that the other trace lacks can count as generated.
func entries(trace, other []proxy.Request) (list []*entry) {
	shared := map[string]bool{}
	for _, r := range other {
		shared[path.Join(r.Namespace, r.Name)] = true
	}
	for i, r := range trace {
		if i > 0 && repeats(r, trace[i-1]) {
			list[len(list)-1].Times++
			continue
		}
		e := &entry{Request: r, Times: 1, keys: [3]string{r.Note}}
		if r.Note == "" {
			write, name := r.Verb+" "+r.Target()+" ", path.Join(r.Namespace, r.Name)
			e.keys[2] = write + name
			if !shared[name] {
				name, e.keys[2] = generated.ReplaceAllString(name, "*"), write
			}
			e.keys[1] = fmt.Sprintf("%s%s %d", write, name, r.Code)
		}
		list = append(list, e)
	}
	return list
}

// align pairs the entries that have the same key at this level, and then aligns what lies between the pairs.
func align(run, reference []*entry, level int) (rows []row) {
	if len(run) == 0 || len(reference) == 0 || level == len(run[0].keys) {
		for _, e := range run {
			rows = append(rows, row{Run: e})
		}
		for _, e := range reference {
			rows = append(rows, row{Reference: e})
		}
		return rows
	}
	runKeys, runAt := keysAt(run, level)
	referenceKeys, referenceAt := keysAt(reference, level)
	var x, y, runFrom, referenceFrom int
	for _, edit := range append(lcs.DiffLines(runKeys, referenceKeys), lcs.Diff{Start: len(runKeys)}) {
		for ; x < edit.Start; x, y = x+1, y+1 {
			i, j := runAt[x], referenceAt[y]
			// The library gives up on the middle of very different inputs, so the same level is tried again.
			rows = append(rows, align(run[runFrom:i], reference[referenceFrom:j], level)...)
			rows = append(rows, row{Run: run[i], Reference: reference[j]})
			runFrom, referenceFrom = i+1, j+1
		}
		x, y = edit.End, edit.ReplEnd
	}
	if len(rows) == 0 {
		level++
	}
	return append(rows, align(run[runFrom:], reference[referenceFrom:], level)...)
}

func keysAt(list []*entry, level int) (keys []string, indexes []int) {
	for i, e := range list {
		if e.keys[level] != "" {
			keys, indexes = append(keys, e.keys[level]), append(indexes, i)
		}
	}
	return keys, indexes
}

func (r row) classify(hasReference bool) mark {
	switch {
	case r.Run == nil:
		return markAbsent
	case strings.HasPrefix(r.Run.Note, FaultMark):
		return markFault
	case !hasReference:
		return markEqual
	case r.Reference == nil:
		return markExtra
	case r.Run.keys[1] != r.Reference.keys[1] || r.Run.Times != r.Reference.Times:
		return markChanged
	}
	return markEqual
}

// bound replaces the least useful rows of a long trace with gaps. It prefers the rows around the fault, then those
// at the end, and then the differences that follow the fault.
func bound(rows []row) (kept []row) {
	const most, beforeFault, afterFault, last, context = 500, 50, 150, 50, 2
	keep := map[int]bool{}
	add := func(from, to int) {
		for i := max(0, from); i < min(to, len(rows)) && len(keep) < most; i++ {
			keep[i] = true
		}
	}
	fault := max(0, slices.IndexFunc(rows, func(r row) bool { return r.Mark == markFault }))
	add(fault-beforeFault, fault+afterFault)
	add(len(rows)-last, len(rows))
	for i := fault; i < len(rows); i++ {
		if rows[i].differs() {
			add(i-context, i+context+1)
		}
	}
	add(0, len(rows))
	var omitted, different int
	for i, r := range rows {
		if !keep[i] {
			if omitted++; r.differs() {
				different++
			}
			continue
		}
		if omitted > 0 {
			kept = append(kept, row{Mark: markGap, Text: fmt.Sprintf("Rows left out: %d, of which %d differ", omitted, different)})
		}
		kept, omitted, different = append(kept, r), 0, 0
	}
	return kept
}

// collapse hides the middle of each long stretch of rows with the same mark. A note starts a new stretch, so
// that the titles of steps stay visible.
func collapse(rows []row) (blocks []block) {
	const fewestHidden = 4
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].Mark == rows[0].Mark && (rows[n].Run == nil || rows[n].Run.Note == "") {
			n++
		}
		shown := 3
		if rows[0].differs() {
			shown = 6
		}
		if hidden := n - 2*shown; hidden < fewestHidden {
			blocks = append(blocks, block{Rows: rows[:n]})
		} else {
			middle := block{Summary: fmt.Sprintf("%d more rows", hidden), Rows: rows[shown : n-shown]}
			blocks = append(blocks, block{Rows: rows[:shown]}, middle, block{Rows: rows[n-shown : n]})
		}
		rows = rows[n:]
	}
	return blocks
}
