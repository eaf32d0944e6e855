// Package faults is the catalogue of what a shake does to a controller. It names and describes each fault,
// reads the ID of a fault back, and plans from the reference runs where faults are placed. It sends no
// requests: package shake injects the faults.
package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The classes of fault. docs/shake.md describes each.
const (
	Crash     = "crash"
	LostReply = "lost-reply"
	Errors    = "errors"
	Stale     = "stale"
	Missed    = "missed"
	Rewind    = "rewind"
	Drift     = "drift"
	Restore   = "restore"
	// None is the class of a finding that the runs without faults show.
	None = "none"
)

// Classes returns the values that --faults accepts.
func Classes() []string {
	return []string{Crash, LostReply, Errors, Stale, Missed, Rewind, Drift, Restore}
}

// Fault is one disturbance at one point of the scenario. The zero value is a reference run.
type Fault struct {
	Class string
	Phase int
	// Mode is the variant within the class.
	Mode string
	// Verb, Target and Nth pick a write of the phase. The name of the object is not used, since it may be
	// generated. Without a Verb, Target is a watched resource or a child.
	Verb, Target string
	Nth          int
}

// ID returns the text that names the fault in a report and in --replay.
func (f Fault) ID() string {
	if f.Class == None {
		return None
	}
	parts := []string{f.Class, strconv.Itoa(f.Phase), f.Mode, f.Verb, strings.ReplaceAll(f.Target, ":", "%3A")}
	if f.Nth > 0 {
		parts = append(parts, strconv.Itoa(f.Nth))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ":")
}

var faultForms = func() (forms []*regexp.Regexp) {
	const target, write = `:(?<target>[^:]+)`, `:(?<verb>[a-z]+):(?<target>[^:]+):(?<nth>[1-9]\d{0,5})`
	for _, form := range [][2]string{
		{Crash, `:(?<mode>before|after|abandon)` + write},
		{Crash, `:(?<mode>down)`},
		{LostReply, write},
		{Errors, `:(?<mode>409|429|500)` + write},
		{Stale + "|" + Missed, target},
		{Rewind, `:(?<mode>applied|previous|previous-applied)`},
		{Drift, `:(?<mode>delete|edit)` + target},
		{Restore, ``},
	} {
		forms = append(forms, regexp.MustCompile(`^(?<class>`+form[0]+`):(?<phase>\d{1,4})`+form[1]+`$`))
	}
	return forms
}()

// Parse reads an ID, for a scenario whose last phase has this number.
func Parse(id string, lastPhase int) (Fault, error) {
	if id == None {
		return Fault{Class: None}, nil
	}
	for _, form := range faultForms {
		match := form.FindStringSubmatch(id)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if i := form.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		f := Fault{Class: part("class"), Mode: part("mode"), Verb: part("verb"), Target: strings.ReplaceAll(part("target"), "%3A", ":")}
		f.Phase, _ = strconv.Atoi(part("phase"))
		f.Nth, _ = strconv.Atoi(part("nth"))
		if f.Phase > lastPhase || f.Phase == 0 && f.Verb == "" {
			return Fault{}, fmt.Errorf("%s is for step %d, which this scenario lacks: give the same --step and --delete flags as before", id, f.Phase)
		}
		return f, nil
	}
	return Fault{}, fmt.Errorf("%q is not the ID of a fault: copy one from a report, such as crash:1:after:create:pods:1", id)
}

// Describe says what the fault does, in the phase with this title.
func (f Fault) Describe(phase string) string {
	write := fmt.Sprintf("%q number %d of %s", f.Verb+" "+f.Target, f.Nth, phase)
	switch f.Class {
	case Crash:
		switch f.Mode {
		case "down":
			return "the controller is down during " + phase
		case "abandon":
			return "the controller is killed before " + write + ", and the objects are deleted while it is down"
		}
		return "the controller is killed " + f.Mode + " " + write
	case LostReply:
		return "the reply to " + write + " is lost"
	case Errors:
		return write + " is refused with " + f.Mode
	case Stale:
		return "the watch of " + f.Target + " lags during " + phase
	case Missed:
		return "the watch of " + f.Target + " misses the events of " + phase + ", and must list again"
	case Rewind:
		return "after " + phase + " the controller restarts onto the view from " + map[string]string{
			"applied": "the start of that step", "previous": "before that step", "previous-applied": "the start of the step before",
		}[f.Mode]
	case Drift:
		return "after " + phase + " someone " + f.Mode + "s " + f.Target
	case Restore:
		return "after " + phase + " all is restored from a backup: new UIDs, no owner references, no status"
	}
	return "none is needed"
}
