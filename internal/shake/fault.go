package shake

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	crash     = "crash"
	lostReply = "lost-reply"
	refusal   = "errors"
	stale     = "stale"
	missed    = "missed"
	rewind    = "rewind"
	drift     = "drift"
	restore   = "restore"
	// noFault is what a finding of the reference runs is put down to.
	noFault = "none"
)

// Faults returns the names of the sorts of fault.
func Faults() []string {
	return []string{crash, lostReply, refusal, stale, missed, rewind, drift, restore}
}

// fault is one disturbance at one point of the scenario. The zero value is none.
type fault struct {
	Class string
	Phase int
	// Mode is the variant within the class.
	Mode string
	// Verb, Target and Nth pick a write of the phase. Names take no part, since they may be random.
	// Target alone is a watched resource, or a child.
	Verb, Target string
	Nth          int
}

func (f fault) id() string {
	if f.Class == noFault {
		return noFault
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
		{crash, `:(?<mode>before|after|abandon)` + write},
		{crash, `:(?<mode>down)`},
		{lostReply, write},
		{refusal, `:(?<mode>409|429|500)` + write},
		{stale + "|" + missed, target},
		{rewind, `:(?<mode>applied|previous|previous-applied)`},
		{drift, `:(?<mode>delete|edit)` + target},
		{restore, ``},
	} {
		forms = append(forms, regexp.MustCompile(`^(?<class>`+form[0]+`):(?<phase>\d{1,4})`+form[1]+`$`))
	}
	return forms
}()

func parseFault(id string, lastPhase int) (fault, error) {
	if id == noFault {
		return fault{Class: noFault}, nil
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
		f := fault{Class: part("class"), Mode: part("mode"), Verb: part("verb"), Target: strings.ReplaceAll(part("target"), "%3A", ":")}
		f.Phase, _ = strconv.Atoi(part("phase"))
		f.Nth, _ = strconv.Atoi(part("nth"))
		if f.Phase > lastPhase || f.Phase == 0 && f.Verb == "" {
			return fault{}, fmt.Errorf("%s is for step %d, which this scenario lacks: give the same --step and --delete flags as before", id, f.Phase)
		}
		return f, nil
	}
	return fault{}, fmt.Errorf("%q is not the ID of a fault: copy one from a report, such as crash:1:after:create:pods:1", id)
}

// describe says what the fault does, in the phase with this title.
func (f fault) describe(phase string) string {
	write := fmt.Sprintf("%q number %d of %s", f.Verb+" "+f.Target, f.Nth, phase)
	switch f.Class {
	case crash:
		switch f.Mode {
		case "down":
			return "the controller is down during " + phase
		case "abandon":
			return "the controller is killed before " + write + ", and the objects are deleted while it is down"
		}
		return "the controller is killed " + f.Mode + " " + write
	case lostReply:
		return "the reply to " + write + " is lost"
	case refusal:
		return write + " is refused with " + f.Mode
	case stale:
		return "the watch of " + f.Target + " lags during " + phase
	case missed:
		return "the watch of " + f.Target + " misses the events of " + phase + ", and must list again"
	case rewind:
		return "after " + phase + " the controller restarts onto the view from " + map[string]string{
			"applied": "the start of that step", "previous": "before that step", "previous-applied": "the start of the step before",
		}[f.Mode]
	case drift:
		return "after " + phase + " someone " + f.Mode + "s " + f.Target
	case restore:
		return "after " + phase + " all is restored from a backup: new UIDs, no owner references, no status"
	}
	return "none is needed"
}

// plan places the faults, from what the reference runs did.
func (s *session) plan() (faults []fault) {
	first := s.reference.runs[0]
	drifted := map[string]bool{}
	for n, phase := range s.phases {
		add := func(f fault) { f.Phase = n; faults = append(faults, f) }
		if phase.again {
			add(fault{Class: rewind, Mode: "previous-applied"})
			add(fault{Class: rewind, Mode: "previous"})
			continue
		}
		counts := map[string]int{}
		for _, write := range first.seen[n].writes {
			name := write.Verb + " " + write.Target()
			counts[name]++
			// A write that only some runs make, such as a retry, is no place for a fault.
			if !s.reference.alwaysWrites(n, write, counts[name]) {
				continue
			}
			at := func(class, mode string) {
				add(fault{Class: class, Mode: mode, Verb: write.Verb, Target: write.Target(), Nth: counts[name]})
			}
			at(crash, "before")
			at(crash, "after")
			if n == 1 && s.Delete {
				at(crash, "abandon")
			}
			at(lostReply, "")
			at(refusal, "429")
			at(refusal, "500")
			if write.Code == http.StatusOK && !strings.HasPrefix(write.Verb, "delete") {
				at(refusal, "409")
			}
		}
		if n == 0 {
			continue
		}
		add(fault{Class: crash, Mode: "down"})
		for _, resource := range first.cached {
			if slices.ContainsFunc(first.seen[n].changes, func(c change) bool { return c.resource == resource }) {
				add(fault{Class: stale, Target: resource})
				add(fault{Class: missed, Target: resource})
			}
		}
		add(fault{Class: rewind, Mode: "applied"})
		if n > 1 {
			add(fault{Class: rewind, Mode: "previous"})
			add(fault{Class: rewind, Mode: "previous-applied"})
		}
		if phase.deletes {
			continue
		}
		add(fault{Class: restore})
		for _, o := range first.seen[n].state {
			if key := s.reference.key(o.id).String(); first.created[o.id] > 0 && !drifted[key] {
				drifted[key] = true
				add(fault{Class: drift, Mode: "delete", Target: key})
				if tamperWith(o.raw.DeepCopy()) {
					add(fault{Class: drift, Mode: "edit", Target: key})
				}
			}
		}
	}
	return faults
}
