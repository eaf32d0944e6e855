package faults

import (
	"net/http"
	"slices"
	"strings"

	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Planned is a fault that the scenario allows.
type Planned struct {
	Fault
	// delay is lower for a fault that is more likely to find a bug.
	delay int
}

// The delays. Faults at the start come last, since most of the writes there are a framework's.
const (
	first = iota
	early
	late
	idle    = 10
	atStart = 100
)

// Plan returns all faults that the scenario allows, placed by what the reference runs did.
func Plan(ref *oracle.Reference) []Planned {
	p := &planner{ref: ref, run: ref.Runs[0], children: map[string]bool{}}
	for p.phase = range p.run.Seen {
		phase := p.run.Seen[p.phase].Phase
		if !phase.Again {
			p.planWrites()
		}
		if p.phase == 0 {
			continue
		}
		p.planRewinds()
		if !phase.Again {
			p.planStep()
		}
		if !phase.Again && !phase.Deletes {
			p.planChildren()
		}
	}
	return p.planned
}

type planner struct {
	ref      *oracle.Reference
	run      *oracle.Record
	phase    int
	children map[string]bool // These have their faults already.
	planned  []Planned
}

func (p *planner) add(delay int, f Fault) {
	if f.Phase = p.phase; p.phase == 0 {
		delay += atStart
	}
	p.planned = append(p.planned, Planned{f, delay})
}

// hasNextStep reports whether the phase is a step that another step or the deletion follows.
func (p *planner) hasNextStep() bool {
	return p.phase > 0 && p.phase+1 < len(p.run.Seen) && !p.run.Seen[p.phase].Phase.Deletes
}

func (p *planner) planWrites() {
	writes := slices.DeleteFunc(slices.Clone(p.run.Seen[p.phase].Writes), func(w proxy.Request) bool { return w.Subresource == "exec" })
	endsInDeletion := slices.ContainsFunc(p.run.Seen, func(o oracle.Observation) bool { return o.Phase.Deletes })
	counts := map[string]int{}
	for i, write := range writes {
		name := write.Verb + " " + write.Target()
		counts[name]++
		// A write that only some runs make, such as a retry, gets no fault, since it may not come up again.
		if !p.ref.AlwaysWrites(p.phase, write, counts[name]) {
			continue
		}
		deletes, delay := strings.HasPrefix(write.Verb, "delete"), late
		switch {
		case write.Idle || !write.Succeeded():
			delay = idle
		case deletes:
			delay = first
		case write.Subresource == "status":
			// The next write of a status repairs a lost one, so the last one matters most.
			again := func(w proxy.Request) bool { return w.Target() == write.Target() && w.Succeeded() && !w.Idle }
			if !slices.ContainsFunc(writes[i+1:], again) || !p.ref.AlwaysWrites(p.phase, write, counts[name]+1) {
				delay = early
			}
		case i+1 < len(writes) && writes[i+1].Resource != write.Resource:
			delay = early
		}
		at := func(more int, sort, mode string) {
			p.add(delay+more, Fault{Sort: sort, Mode: mode, Verb: write.Verb, Target: write.Target(), Nth: counts[name]})
		}
		at(0, Crash, "after")
		at(1, Crash, "before")
		if p.phase == 1 && endsInDeletion {
			at(1, Crash, Abandon)
		}
		at(0, LostReply, "")
		at(0, Errors, "500")
		at(3, Errors, "429")
		if write.Code == http.StatusOK && !deletes {
			at(1, Errors, "409")
		}
		if p.phase == 0 {
			continue
		}
		at(0, Outage, "")
		if p.run.Elects && p.hasNextStep() {
			at(0, Pause, "")
		}
		// A refusal lasts, and so also hits the like writes after the first.
		switch {
		case counts[name] > 1:
		case write.Subresource == "status":
			// Which write of a status is the last one varies from run to run. This fault hits it in any case.
			p.add(first, Fault{Sort: Refusal, Mode: "500", Verb: write.Verb, Target: write.Target(), Nth: 1})
		default:
			if at(0, Refusal, "403"); !deletes {
				at(1, Refusal, "422")
			}
		}
	}
}

// changed returns the watched resources that have events in these phases, and of them those that the user writes.
func (p *planner) changed(from, to int) (resources []string, byUser map[string]bool) {
	byUser = map[string]bool{}
	for _, seen := range p.run.Seen[from : to+1] {
		written := map[scenario.ID]bool{}
		for _, o := range seen.Phase.Objects {
			written[scenario.IDOf(o.Unstructured)] = true
		}
		for _, event := range seen.Events {
			byUser[event.Resource] = byUser[event.Resource] || written[event.ID]
		}
	}
	return slices.DeleteFunc(slices.Clone(p.run.Cached), func(resource string) bool { _, changed := byUser[resource]; return !changed }), byUser
}

func (p *planner) planRewinds() {
	modes := []string{"applied", "previous", "previous-applied"}
	if p.phase == 1 {
		modes = modes[:1]
	} else if p.run.Seen[p.phase].Phase.Again {
		modes = modes[1:]
	}
	for _, mode := range modes {
		p.add(first, Fault{Sort: Rewind, Mode: mode})
		from := p.phase
		if mode == "previous-applied" {
			from--
		}
		resources, byUser := p.changed(from, p.phase)
		for _, resource := range resources {
			delay := late
			if byUser[resource] {
				delay = first
			}
			// An old view does most harm while the objects that it does not show exist.
			if p.run.Seen[p.phase].Phase.Deletes || mode == "applied" {
				delay++
			}
			p.add(delay, Fault{Sort: Rewind, Mode: mode, Target: resource})
		}
	}
}

func (p *planner) planStep() {
	seen := p.run.Seen[p.phase]
	p.add(early, Fault{Sort: Crash, Mode: Down})
	p.add(first, Fault{Sort: Outage})
	resources, byUser := p.changed(p.phase, p.phase)
	for _, resource := range resources {
		delay := late
		if slices.ContainsFunc(seen.Writes, func(w proxy.Request) bool { return w.Target() == resource }) {
			delay = early
		}
		p.add(delay, Fault{Sort: Stale, Target: resource})
		p.add(delay, Fault{Sort: Missed, Target: resource})
	}
	// A controller that sees neither the first step nor the deletion has nothing to do.
	if p.hasNextStep() && (p.phase > 1 || !p.run.Seen[2].Phase.Deletes) {
		p.add(first, Fault{Sort: Crash, Mode: TwoSteps})
		for _, resource := range resources {
			if byUser[resource] {
				p.add(first, Fault{Sort: Missed, Mode: TwoSteps, Target: resource})
			}
		}
	}
	if !seen.Phase.Deletes {
		p.add(first, Fault{Sort: Restore})
		p.add(first, Fault{Sort: Upgrade})
	}
}

func (p *planner) planChildren() {
	state := p.run.Seen[p.phase].State
	for _, o := range state {
		key := p.ref.Key(o.ID)
		if p.run.Created[o.ID] == 0 || p.children[key.String()] {
			continue
		}
		p.children[key.String()] = true
		on := func(delay int, sort, mode string) { p.add(delay, Fault{Sort: sort, Mode: mode, Target: key.String()}) }
		if !state.HasFinishedParent(o) {
			if on(first, Drift, "delete"); Edit(o.Raw.DeepCopy()) {
				on(early, Drift, "edit")
			}
		}
		if on(early, Neighbour, Label); Addition(Sidecar, o.Raw) != nil {
			on(early, Neighbour, Sidecar)
		}
		if p.run.Reconciles(o.ID) {
			continue // The controller of a kind rightly writes every object of it, whoever owns that.
		}
		if key == o.ID {
			on(early, Neighbour, SameName)
		}
		if len(o.Raw.GetLabels()) > 0 {
			on(early, Neighbour, SameLabels)
		}
	}
}
