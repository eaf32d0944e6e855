package faults

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// All is the value of --faults that stands for every other.
	All = "all"
	// rewindKind chooses the rewinds of a single kind.
	rewindKind = "rewind-kind"
)

// defaults are what a command line without --faults runs. Neither this list nor what its names stand for may
// grow, or a pipeline that passes today would fail after an upgrade of settle.
var defaults = []string{Crash, LostReply, Errors, Stale, Missed, Rewind, Drift, Restore}

// Choices returns the values that --faults accepts besides [All].
func Choices() []string {
	return append(slices.Clone(defaults), rewindKind, TwoSteps, Pause, Outage, Neighbour, Refusal, Upgrade)
}

// Choice returns the value of --faults that chooses the fault.
func (f Fault) Choice() string {
	switch {
	case f.Mode == TwoSteps:
		return TwoSteps
	case f.Sort == Rewind && f.Target != "":
		return rewindKind
	}
	return f.Sort
}

// Choose reads the value of --faults. An upgrade is possible only with a previous release.
func Choose(names []string, previousRelease bool) ([]string, error) {
	for _, name := range names {
		if name != All && name != None && !slices.Contains(Choices(), name) {
			return nil, fmt.Errorf("--faults has %q: choose %s, %s, or from %s", name, All, None, strings.Join(Choices(), ", "))
		}
		if name == Upgrade && !previousRelease {
			return nil, fmt.Errorf("--faults has %q, which needs the previous release of the controller: give it with --from", name)
		}
	}
	if slices.Contains(names, All) {
		names = Choices()
	} else if len(names) == 0 {
		names = append(slices.Clone(defaults), Upgrade)
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == Upgrade && !previousRelease }), nil
}
