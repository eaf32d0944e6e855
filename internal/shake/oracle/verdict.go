// Package oracle decides whether a controller behaved correctly. It keeps a record of each run, learns from
// the runs without faults what to expect, and compares a run under a fault with them. It sends no requests, so
// a verdict depends only on the records.
package oracle

import (
	"regexp"
	"strings"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

// Verdict says what is wrong in a problem, and is the first word of its signature.
type Verdict string

const (
	Differs      Verdict = "differs"
	Missing      Verdict = "missing"
	Duplicate    Verdict = "duplicate"
	LeftBehind   Verdict = "left-behind"
	Deleted      Verdict = "deleted"
	NeverSettles Verdict = "never-settles"
	Crashed      Verdict = "crashed"
	Forbidden    Verdict = "forbidden"
	FalseReady   Verdict = "false-ready"
	Overwrites   Verdict = "overwrites"

	PathDependent Verdict = "path-dependent"
	NoRecovery    Verdict = "no-recovery"
	DataLoss      Verdict = "data-loss"
)

// Meaning explains the verdict. It is empty for a word that is not a verdict.
func (v Verdict) Meaning() string {
	return map[Verdict]string{
		Differs:      "it settles in another state than without the fault",
		Missing:      "an object is missing",
		Duplicate:    "there are more objects than without the fault",
		LeftBehind:   "something is left behind",
		Deleted:      "an object is deleted that is kept without the fault",
		NeverSettles: "the writes do not end",
		Crashed:      "the controller exits by itself or panics",
		Forbidden:    "the service account lacks a permission",
		FalseReady:   "an object is reported Ready while a write for it is refused or a child has failed",
		Overwrites:   "the controller changes what belongs to someone else",

		PathDependent: "it settles in another state than when the object is created with this spec",
		NoRecovery:    "the cause of the trouble has gone, and the state is not that of a new object with this spec",
		DataLoss:      "a claim or a generated value is lost",
	}[v]
}

// Problem is what a controller did wrong in one run.
type Problem struct {
	Verdict     Verdict
	Differences []Difference // The verdict is about the first.
	Log         string
	Phase       int
	// Trace is that of the run, and ReferenceTrace that of a run without faults up to the end of the same phase.
	Trace, ReferenceTrace []proxy.Request
	// LogNearFault is what the controller printed just before and after the fault.
	LogNearFault string
}

func (p *Problem) Error() string { return p.Signature() }

var indexes = regexp.MustCompile(`\[\d+\]`)

// editedField matches as much of a path as tells apart the settings that a controller copies one by one.
var editedField = regexp.MustCompile(`^(data|(spec\.template\.(spec\.((initC|c)ontainers\.)?)?)?(metadata\.|spec\.|status\.)?\w+)`)

// Signature is the same for problems that look alike, whatever the fault, the step and the names.
func (p *Problem) Signature() string {
	first := p.Differences[0]
	field := indexes.ReplaceAllString(first.Field, "")
	if parts := strings.Split(field, "."); first.Kind == probeID.Kind {
		field = ""
	} else if p.Verdict == PathDependent {
		field = editedField.FindString(field)
	} else if len(parts) > 2 && parts[1] != "labels" && parts[1] != "annotations" {
		field = parts[0] + "." + parts[1]
	}
	return strings.Join(strings.Fields(string(p.Verdict)+" "+first.Kind+" "+field), " ")
}

// Difference is one way in which a run departs from the reference.
type Difference struct {
	Object string `json:"object"`
	Field  string `json:"field,omitempty"`
	Want   string `json:"want,omitempty"`
	Got    string `json:"got"`

	// Kind goes into the signature.
	Kind string `json:"-"`
}
