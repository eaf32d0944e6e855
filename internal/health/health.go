// Package health judges the state of one object of any kind, for the CLI. On top of the strict judgement of
// package ready it adds rules of thumb: what the conditions and phases of unknown kinds mean, and how to
// describe each state to a person.
package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/terminal"
)

// State is an object's state in a word.
type State string

// The states. The first three need no attention.
const (
	Ready       State = "ready"
	Running     State = "running" // Work that will end, such as a Job, is under way.
	Paused      State = "paused"
	Progressing State = "progressing"
	Failed      State = "failed"
	Terminating State = "terminating"
	Unknown     State = "unknown"
	Warning     State = "warning" // Only check gives this, for a verdict that warns.
	Missing     State = "missing" // There is no such object.
	Gone        State = "gone"    // There is no such object, and that was waited for.
)

// NeedsAttention reports whether the state is worth telling someone about.
func (s State) NeedsAttention() bool { return s != Ready && s != Running && s != Paused }

// Row returns a line of a table: the label in a column of this width, the state in its colour, and any detail.
func (s State) Row(paint func(terminal.Colour, string) string, width int, label, detail string) string {
	colour := cmp.Or(colours[s], terminal.Yellow)
	if detail == "" {
		return fmt.Sprintf("%-*s  %s", width, label, paint(colour, string(s)))
	}
	return fmt.Sprintf("%-*s  %s  %s", width, label, paint(colour, fmt.Sprintf("%-11s", s)), detail)
}

var colours = map[State]terminal.Colour{Ready: terminal.Green, Gone: terminal.Green, Failed: terminal.Red, Missing: terminal.Red, Paused: terminal.Faint}

// Verdict is an object's state and the reason for it.
type Verdict struct {
	State   State  `json:"state"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Stalled means that this generation will get no further without help.
	Stalled bool `json:"-"`
	// Warns means that the object is ready, but that the reason is worth someone's attention.
	Warns bool `json:"-"`
}

// Detail returns the reason and message as one line that is safe to print.
func (v Verdict) Detail() string {
	if v.Reason == "" || v.Message == "" {
		return terminal.Cut(terminal.Line(v.Reason+v.Message), 1000)
	}
	return terminal.Cut(terminal.Line(v.Reason+": "+v.Message), 1000)
}

// Judge gives verdicts. It is safe for concurrent use.
type Judge struct {
	Rules *Rules
	// BindsLate, if set, reports whether a storage class leaves claims pending until a pod uses them.
	BindsLate func(storageClass string) bool
}

// Assess judges an object by its metadata and status, and by its spec if [ReadsSpec] says so.
// Of any other spec it reads only the fields suspend and paused.
func (j Judge) Assess(u *unstructured.Unstructured) Verdict {
	kind := u.GroupVersionKind().GroupKind().String()
	var v Verdict
	if kind == "Pod" {
		v = pod(u)
	} else {
		status, _ := u.Object["status"].(map[string]any)
		parts := partsOf(status, "", 0)
		v = j.byRules(kind, parts)
		if specific := builtin[kind]; specific != nil && v.State == Ready && v.Reason == "" {
			v = specific(j, u)
		}
		if paused, ok := pausedBySpec(u); ok && isCustom(u) {
			v = paused
		}
		if observed, lags := statusLags(u, parts); lags && !HasStatus(u) && v.State != Paused {
			v = NoStatus
		} else if lags {
			v = lagging(v, observed, u.GetGeneration())
		}
	}
	if deleted := u.GetDeletionTimestamp(); deleted != nil {
		return terminating(u, v, deleted.Time)
	}
	return v
}

// NoStatus is the verdict on an object whose controller is known to report, but has not.
var NoStatus = Verdict{State: Progressing, Reason: "NoStatus", Message: "no controller has reported on it yet"}

// HasStatus reports whether anything has been written to the object's status.
func HasStatus(u *unstructured.Unstructured) bool {
	status, _ := u.Object["status"].(map[string]any)
	for key, value := range status {
		// A schema may fill in zeros by default. Flux's CRDs fill in an observedGeneration of -1.
		if !isZero(value) && (key != "observedGeneration" || value != int64(-1)) {
			return true
		}
	}
	return false
}

func isZero(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		for _, inner := range value {
			if !isZero(inner) {
				return false
			}
		}
		return true
	}
	return value == nil || value == int64(0) || value == ""
}

// byRules returns the verdict of the most severe condition or phase.
func (j Judge) byRules(kind string, parts []part) Verdict {
	worst, weight, v := meansFine, 0, Verdict{}
	newest := newestGeneration(parts)
	for _, p := range parts {
		if p.name != "" && p.generation() > 0 && p.generation() < newest {
			continue // The controller no longer updates this part, as for a parent that a route has dropped.
		}
		for _, c := range p.conditions {
			m := j.Rules.meaningOf(signature{kind, c.Type, c.Status, c.Reason, c.Severity, ""}, c.Message, p.conditions)
			if m <= meansFine || m >= meansDone && p.name != "" { // One part that is done or paused does not make the object so.
				continue
			}
			// Among equally severe conditions, one with a message comes first, and then Ready.
			w := 0
			if c.Message != "" {
				w += 2
			}
			if c.Type == "Ready" {
				w++
			}
			if m > worst || m == worst && w > weight {
				worst, weight, v = m, w, describe(p.name, c)
			}
		}
	}
	if builtin[kind] == nil {
		for _, p := range parts {
			// Argo CD keeps the state of the whole object under health and sync.
			whole := p.name == "" || p.name == "health" || p.name == "sync"
			if m, phase := j.byPhase(kind, p, parts[0].conditions); m > worst && (whole || m == meansFailed) {
				worst, v = m, phase
			}
		}
	}
	v.State, v.Stalled, v.Warns = states[worst], worst == meansStalled, worst == meansWarning
	return v
}

func (j Judge) byPhase(kind string, p part, conditions []ready.Condition) (worst meaning, v Verdict) {
	for _, key := range slices.Sorted(maps.Keys(p.fields)) {
		phase, _ := p.fields[key].(string)
		if phase == "" || len(phase) > 100 || !isPhase(key) {
			continue
		}
		message := cmp.Or(ready.Text(p.fields, "message"), ready.Text(p.fields, "failureMessage"), ready.Text(p.fields, "error"), ready.Text(p.fields, "reason"))
		if m := j.Rules.meaningOf(signature{kind: kind, phase: phase}, message, conditions); m > worst {
			worst, v = m, describe(p.name, ready.Condition{Type: key, Status: phase, Reason: phase, Message: message})
		}
	}
	return worst, v
}

func newestGeneration(parts []part) (newest int64) {
	for _, p := range parts {
		newest = max(newest, p.generation())
	}
	return newest
}

var states = map[meaning]State{
	meansFine: Ready, meansWarning: Ready, meansDone: Ready, meansRunning: Running, meansPaused: Paused, meansUnknown: Unknown,
	meansProgressing: Progressing, meansFailed: Failed, meansStalled: Failed,
}

func describe(of string, c ready.Condition) Verdict {
	v := Verdict{Reason: cmp.Or(c.Reason, c.Type), Message: c.Message}
	if v.Message == "" {
		v.Message = cmp.Or(c.Type, "a condition") + " is " + c.Status
	}
	if of != "" {
		v.Message = of + ": " + v.Message
	}
	return v
}

// statusLags reports whether the status is about an older generation, and which.
func statusLags(u *unstructured.Unstructured, parts []part) (observed int64, lags bool) {
	observed, set := ready.ObservedGeneration(u)
	// Some controllers report the generation only in their conditions, and leave this field out or at zero.
	if !set || observed == 0 && len(parts[0].conditions) > 0 {
		observed = newestGeneration(parts)
		set = observed > 0
	}
	return observed, set && observed < u.GetGeneration()
}

func lagging(old Verdict, observed, generation int64) Verdict {
	if old.State == Paused {
		old.Stalled = true
		return old
	}
	message := fmt.Sprintf("generation %d has not been observed; the status is about %d", generation, observed)
	if old.State.NeedsAttention() {
		message += ": " + old.Message
	}
	return Verdict{State: Progressing, Reason: "StatusLags", Message: message}
}

func terminating(u *unstructured.Unstructured, before Verdict, due time.Time) Verdict {
	finalizers := u.GetFinalizers()
	if u.GetKind() == "Namespace" {
		own, _, _ := unstructured.NestedStringSlice(u.Object, "spec", "finalizers")
		finalizers = slices.Concat(finalizers, own)
		for _, c := range parseConditions(ready.Field(u.Object, "status", "conditions")) {
			if c.Status == "True" {
				before = Verdict{State: Failed, Message: c.Message}
			}
		}
	}
	switch {
	case time.Now().Before(due) && u.GetKind() == "Pod":
		return Verdict{State: Running, Reason: "ShuttingDown", Message: "within its grace period"}
	case len(finalizers) == 0:
		return Verdict{State: Terminating, Reason: "DeletionOverdue", Message: "its grace period has passed"}
	}
	message := "deletion waits for the finalizer " + strings.Join(finalizers, ", ")
	if before.State.NeedsAttention() && before.Reason != "StatusLags" && before != NoStatus {
		message += ": " + before.Message
	}
	return Verdict{State: Terminating, Reason: "Finalizer", Message: message}
}
