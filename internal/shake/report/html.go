package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/terminal"
)

//go:embed report.html.tmpl
var htmlTemplate string

// WriteHTML writes the report as one page that needs no other file and has no script.
func (r *Report) WriteHTML(w io.Writer) error {
	// Signatures, fault IDs and replay commands stay exact in a Finding, because shake reads them again. This page is
	// for other people, so it redacts them too. All findings of a report share their Secrets.
	secrets := &oracle.Secrets{}
	for _, f := range slices.Concat(r.Findings, r.Unconfirmed) {
		if f.secrets != nil {
			secrets = f.secrets
		}
	}
	page, err := template.New("report").Funcs(template.FuncMap{
		"text":       func(text string) string { return terminal.Text(secrets.Redact(text)) },
		"lines":      func(lines []string) string { return strings.Join(lines, "\n") },
		"duration":   func(seconds float64) time.Duration { return time.Duration(seconds+0.5) * time.Second },
		"noEffect":   r.noEffect,
		"comparison": func(f *Finding) comparison { return f.comparison },
	}).Parse(htmlTemplate)
	if err != nil {
		return err
	}
	data := struct {
		*Report
		Outcomes      []Outcome
		New, Accepted []*Finding
	}{Report: r, Outcomes: []Outcome{Passed, Failed, Unconfirmed, NotReached, NotRun}}
	for _, f := range r.Findings {
		if f.Accepted {
			data.Accepted = append(data.Accepted, f)
		} else {
			data.New = append(data.New, f)
		}
	}
	return page.Execute(w, data)
}

// logLines redacts a log. Of a long one it keeps the middle, which is nearest to the fault.
func logLines(log string, secrets *oracle.Secrets) (lines []string) {
	const most, width = 200, 1000
	for line := range strings.Lines(secrets.Redact(log)) {
		lines = append(lines, terminal.Cut(strings.TrimRight(line, "\r\n"), width))
	}
	if cut := (len(lines) - most) / 2; cut > 1 {
		more := []string{fmt.Sprintf("(%d more)", cut)}
		return slices.Concat(more, lines[cut:len(lines)-cut], more)
	}
	return lines
}
