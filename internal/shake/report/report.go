// Package report holds the result of a shake and writes it as text, JSON or JUnit. It turns a problem that the
// oracle found into a finding that shows no value of a Secret, and reads the baseline of accepted findings.
package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
	"github.com/settle-k8s/settle/internal/terminal"
)

// Report is the result of a shake.
type Report struct {
	Seed     uint64     `json:"seed"`
	Seconds  float64    `json:"seconds"`
	Findings []*Finding `json:"findings"`
	// Unconfirmed are the failures that showed once, and not in a replay.
	Unconfirmed []*Finding `json:"unconfirmed,omitempty"`
	Runs        []Result   `json:"runs"`
	// Coverage has an entry for each sort of fault that the scenario allows.
	Coverage []Coverage `json:"coverage,omitempty"`
	// NoEffect are the kinds and fields whose edits showed in no other object.
	NoEffect []string `json:"noEffect,omitempty"`
}

// Outcome is how the run of a fault ended.
type Outcome string

// The outcomes. Only Failed leads to a finding.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Unconfirmed means that the run failed, and two replays did not fail in the same way.
	Unconfirmed Outcome = "unconfirmed"
	// NotReached means that the point of the fault did not come up in its run.
	NotReached Outcome = "not reached"
	// NotRun means that the budget was spent.
	NotRun Outcome = "not run"
)

// Result is the run of one fault.
type Result struct {
	Fault     string  `json:"fault"`
	Outcome   Outcome `json:"outcome"`
	Signature string  `json:"signature,omitempty"`
	Seconds   float64 `json:"seconds"`
}

// Finding is a problem that showed in a run and again in its replay.
type Finding struct {
	// Signature groups the faults that lead to the same misbehaviour, and is its line in a baseline.
	Signature   string              `json:"signature"`
	Summary     string              `json:"summary"`
	Accepted    bool                `json:"accepted"`
	Fault       string              `json:"fault"`
	Description string              `json:"description"`
	Also        []string            `json:"also,omitempty"`
	Timeline    []string            `json:"timeline"`
	Differences []oracle.Difference `json:"differences"`
	Log         []string            `json:"log,omitempty"`
	Replay      string              `json:"replay,omitempty"`
	// Steps are the files that replay a finding of --explore.
	Steps []string `json:"steps,omitempty"`
	// LogNearFault is what the controller printed just before and after the fault.
	LogNearFault []string `json:"logNearFault,omitempty"`

	// These are only for the HTML report.
	comparison comparison
	secrets    *oracle.Secrets
}

// FaultMark starts the note of a fault in a trace.
const FaultMark = "FAULT: "

// NewFinding describes a problem. All text from a run passes through it, so it is where Secrets' values are
// redacted.
func NewFinding(f faults.Fault, p *oracle.Problem, phases []*scenario.Phase, secrets *oracle.Secrets) *Finding {
	clean := func(text string) string { return terminal.Cut(secrets.Redact(text), 240) }
	found := &Finding{
		Signature: p.Signature(),
		Summary:   "in " + phases[p.Phase].Title + ", " + p.Verdict.Meaning(),
		Fault:     f.ID(), Description: f.Describe(phases[f.Phase].Title),
		LogNearFault: logLines(p.LogNearFault, secrets),
		comparison:   compare(p.Trace, p.ReferenceTrace, clean), secrets: secrets,
	}
	for _, line := range timeline(p.Trace) {
		found.Timeline = append(found.Timeline, clean(line))
	}
	for _, d := range p.Differences {
		d.Object, d.Field, d.Want, d.Got = clean(d.Object), clean(d.Field), clean(d.Want), clean(d.Got)
		found.Differences = append(found.Differences, d)
	}
	for line := range strings.Lines(p.Log) {
		found.Log = append(found.Log, clean(strings.TrimRight(line, "\n")))
	}
	return found
}

// timeline returns the writes around the fault and at the end, with repeats folded.
func timeline(trace []proxy.Request) []string {
	const before, after, last = 4, 8, 5
	var lines []string
	for i, n := 0, 0; i < len(trace); i += n {
		for n = 1; i+n < len(trace) && repeats(trace[i+n], trace[i]); {
			n++
		}
		if lines = append(lines, trace[i].String()); n > 1 {
			lines[len(lines)-1] = fmt.Sprintf("%d times: %s", n, trace[i])
		}
	}
	at := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "-- "+FaultMark) }))
	if end := at + after; end+last+1 < len(lines) {
		lines = slices.Replace(lines, end, len(lines)-last, fmt.Sprintf("(%d more)", len(lines)-last-end))
	}
	return lines[max(0, at-before):]
}

// Find returns the finding with this signature, or nil.
func (r *Report) Find(signature string) *Finding {
	if i := slices.IndexFunc(r.Findings, func(f *Finding) bool { return f.Signature == signature }); i >= 0 {
		return r.Findings[i]
	}
	return nil
}

// Failed reports whether there is a finding that is not accepted.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f *Finding) bool { return !f.Accepted })
}

// Count returns the number of runs with an outcome.
func (r *Report) Count(outcome Outcome) (n int) {
	for _, result := range r.Runs {
		if result.Outcome == outcome {
			n++
		}
	}
	return n
}

func section(title string, lines ...string) string {
	if len(lines) == 0 || lines[0] == "" {
		return ""
	}
	text := "  " + title + ":\n"
	for _, line := range lines {
		text += "    " + terminal.Line(line) + "\n"
	}
	return text
}

func shorten(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("(%d more)", len(lines)-most))
}

// Evidence returns the timeline, the differences and the log as text.
func (f *Finding) Evidence() string {
	var differences []string
	for _, d := range f.Differences {
		line := strings.TrimSpace(d.Object+" "+d.Field) + ": " + d.Got
		if d.Want != "" {
			line += ", want " + d.Want
		}
		differences = append(differences, line)
	}
	return section("Timeline", f.Timeline...) + section("Difference", shorten(differences, 8)...) + section("Log", f.Log...)
}

func (f *Finding) String() string {
	text := terminal.Line(f.Signature+": "+f.Summary) + "\n" + section("Fault", f.Description) + f.Evidence() + section("Also with", shorten(f.Also, 5)...)
	if f.Replay != "" {
		text += "  Replay:\n    " + terminal.Text(f.Replay) + "\n" // Its spacing is part of the command.
	}
	return text
}

// String returns the report for a terminal.
func (r *Report) String() string {
	var text strings.Builder
	accepted := 0
	for _, f := range r.Findings {
		if f.Accepted {
			accepted++
			fmt.Fprintf(&text, "Accepted: %s\n\n", terminal.Line(f.Signature))
		} else {
			fmt.Fprintf(&text, "Finding: %s\n", f)
		}
	}
	for _, f := range r.Unconfirmed {
		fmt.Fprintf(&text, "Seen once, and not in a replay: %s\n", f)
	}
	if fields := r.noEffect(); len(fields) > 0 {
		fmt.Fprintf(&text, "Hint: the edits of these fields showed in no other object, so the controller may ignore them.\n%s\n", section("Fields", shorten(fields, 20)...))
	}
	text.WriteString(r.coverageText())
	fmt.Fprintf(&text, "Findings: %d new, %d accepted. Faults: %d passed", len(r.Findings)-accepted, accepted, r.Count(Passed))
	for _, outcome := range []Outcome{Failed, Unconfirmed, NotReached, NotRun} {
		if n := r.Count(outcome); n > 0 {
			fmt.Fprintf(&text, ", %d %s", n, outcome)
		}
	}
	fmt.Fprintf(&text, ". Seed %d, %.0fs.\n", r.Seed, r.Seconds)
	return text.String()
}

func (r *Report) noEffect() []string { return slices.Compact(slices.Sorted(slices.Values(r.NoEffect))) }

// WriteJUnit writes a test case for each fault.
func (r *Report) WriteJUnit(w io.Writer) error {
	type message struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Time    float64  `xml:"time,attr"`
		Failure *message `xml:"failure"`
		Skipped *message `xml:"skipped"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Skipped  int        `xml:"skipped,attr"`
		Time     float64    `xml:"time,attr"`
		Cases    []testCase `xml:"testcase"`
	}{Name: "settle shake", Tests: len(r.Runs), Time: r.Seconds}
	for _, result := range r.Runs {
		class, _, _ := strings.Cut(result.Fault, ":")
		c := testCase{Name: result.Fault, Class: class, Time: result.Seconds}
		switch f := r.Find(result.Signature); {
		case result.Outcome == Passed:
		case result.Outcome != Failed:
			c.Skipped, suite.Skipped = &message{Message: string(result.Outcome)}, suite.Skipped+1
		case f.Accepted:
			c.Skipped, suite.Skipped = &message{Message: "accepted: " + terminal.Line(f.Signature)}, suite.Skipped+1
		default:
			c.Failure, suite.Failures = &message{terminal.Line(f.Signature), f.String()}, suite.Failures+1
		}
		suite.Cases = append(suite.Cases, c)
	}
	data, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

// ReadBaseline returns the signatures in a file: one to a line, with comments after #. Without a path there are none.
func ReadBaseline(path string) (signatures []string, err error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the baseline: %w", err)
	}
	for i, line := range strings.Split(string(data), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			continue
		}
		if verdict, _, _ := strings.Cut(line, " "); oracle.Verdict(verdict).Meaning() == "" {
			return nil, fmt.Errorf("%s:%d: this is not the signature of a finding: copy one from a report, such as \"duplicate pod\"", path, i+1)
		}
		signatures = append(signatures, line)
	}
	return signatures, nil
}
