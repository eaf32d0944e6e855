// Package health judges the state of one object of any kind.
package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/terminal"
)

// State is an object's state in a word.
type State string

// The states. The first three need no attention.
const (
	Ready       State = "ready"
	Running     State = "running" // work that ends, and has not yet
	Paused      State = "paused"
	Progressing State = "progressing"
	Failed      State = "failed"
	Terminating State = "terminating"
	Unknown     State = "unknown"
	Missing     State = "missing" // there is no such object
)

// NeedsAttention reports whether the state is worth telling someone about.
func (s State) NeedsAttention() bool { return s != Ready && s != Running && s != Paused }

// Colour is how the state is shown.
func (s State) Colour() terminal.Colour {
	switch s {
	case Ready:
		return terminal.Green
	case Failed, Missing:
		return terminal.Red
	case Paused:
		return terminal.Faint
	}
	return terminal.Yellow
}

// Verdict is an object's state and the reason for it.
type Verdict struct {
	State   State  `json:"state"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Stalled means that this generation will get no further without help.
	Stalled bool `json:"-"`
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
func (j Judge) Assess(u *unstructured.Unstructured) Verdict {
	kind := u.GroupVersionKind().GroupKind().String()
	status, _ := u.Object["status"].(map[string]any)
	lists := conditionsIn(status, "", 0)

	var v Verdict
	if kind == "Pod" {
		v = pod(u)
	} else {
		v = j.byRules(kind, status, lists)
		if specific := builtin[kind]; specific != nil && v.State == Ready && v.Reason == "" {
			v = specific(j, u)
		}
		if observed, lags := lag(u, status, lists); lags {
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
	for _, value := range status {
		if value != nil && value != int64(0) && value != "" { // what a schema fills in by default
			return true
		}
	}
	return false
}

// byRules returns the verdict of the gravest condition or phase.
func (j Judge) byRules(kind string, status map[string]any, lists []conditionList) Verdict {
	worst, weight, v := meansFine, 0, Verdict{}
	for _, list := range lists {
		for _, c := range list.conditions {
			m := j.Rules.meaningOf(signature{kind, c.conditionType, c.status, c.reason, c.severity, ""}, c.message, list.conditions)
			if m == meansFine || m >= meansDone && list.of != "" { // a part does not speak for the whole
				continue
			}
			// Among equals, prefer one that explains itself, and then the summary.
			w := 0
			if c.message != "" {
				w += 2
			}
			if c.conditionType == "Ready" {
				w++
			}
			if m > worst || m == worst && w > weight {
				worst, weight, v = m, w, describe(list.of, c)
			}
		}
	}
	var top []condition
	if len(lists) > 0 && lists[0].of == "" {
		top = lists[0].conditions
	}
	for _, path := range [][]string{{"phase"}, {"state"}, {"status"}, {"health"}, {"health", "status"}} {
		phase := text(status, path...)
		if phase == "" || builtin[kind] != nil {
			continue
		}
		message := cmp.Or(text(status, "message"), text(status, "failureMessage"), text(status, "error"), text(status, "reason"), v.Message)
		if m := j.Rules.meaningOf(signature{kind: kind, phase: phase}, message, top); m > worst {
			worst, v = m, Verdict{Reason: phase, Message: cmp.Or(message, fmt.Sprintf("status.%s is %s", strings.Join(path, "."), phase))}
		}
	}
	v.State, v.Stalled = states[worst], worst == meansStalled
	return v
}

var states = map[meaning]State{
	meansFine: Ready, meansDone: Ready, meansPaused: Paused, meansUnknown: Unknown,
	meansProgressing: Progressing, meansFailed: Failed, meansStalled: Failed,
}

func describe(of string, c condition) Verdict {
	v := Verdict{Reason: cmp.Or(c.reason, c.conditionType), Message: c.message}
	if v.Message == "" {
		v.Message = cmp.Or(c.conditionType, "a condition") + " is " + c.status
	}
	if of != "" {
		v.Message = of + ": " + v.Message
	}
	return v
}

// lag reports whether the status is about an older generation, and which.
func lag(u *unstructured.Unstructured, status map[string]any, lists []conditionList) (observed int64, lags bool) {
	observed, set := status["observedGeneration"].(int64)
	if observed == 0 && len(lists) > 0 { // declared, but not kept up
		set = false
	}
	if set && observed < u.GetGeneration() {
		return observed, true
	}
	// Conditions that rarely change may keep an old generation, so the newest one counts.
	var newest int64
	for _, list := range lists {
		for _, c := range list.conditions {
			newest = max(newest, c.observedGeneration)
		}
	}
	return newest, !set && newest > 0 && newest < u.GetGeneration()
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
		for _, c := range parseConditions(field(u.Object, "status", "conditions")) {
			if c.status == "True" {
				before = Verdict{State: Failed, Message: c.message}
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
	if before.State.NeedsAttention() && before.Reason != "StatusLags" {
		message += ": " + before.Message
	}
	return Verdict{State: Terminating, Reason: "Finalizer", Message: message}
}
