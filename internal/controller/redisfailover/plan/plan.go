package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Verb is a kind of step.
type Verb string

// The verbs. Each is also the reason of the event that records it.
const (
	// Promote makes the node a master.
	Promote Verb = "Promote"
	// Follow makes the node a replica of Addr, of priority 0.
	Follow Verb = "Follow"
	// Detach makes the node at Addr its own replica, so that it copies nothing more.
	Detach Verb = "Detach"
	// Announce has the node tell its master its address, by connecting again if Reconnect is set.
	Announce Verb = "Announce"
	// Prioritize gives the node Priority.
	Prioritize Verb = "Prioritize"
	// Unfence lets the node take writes again.
	Unfence Verb = "Unfence"
	// Replace deletes the node's pod.
	Replace Verb = "Replace"

	// Monitor has the Sentinel, which monitors nothing, monitor Addr.
	Monitor Verb = "Monitor"
	// Forget has the Sentinel monitor nothing.
	Forget Verb = "Forget"
	// Reset has the Sentinel find its peers and the replicas of Addr afresh.
	Reset Verb = "Reset"
	// FailOver has the Sentinel promote a replica now.
	FailOver Verb = "FailOver"
	// HandOver is FailOver after the master at Addr has stepped down, with all of its writes on every candidate.
	HandOver Verb = "HandOver"
)

// Step is one thing to do to the node or Sentinel whose name is Pod.
type Step struct {
	Verb     Verb
	Pod      string
	Addr     string
	Priority int
	// Hidden, for Follow, Detach and Announce, has the node announce a port at which nothing listens.
	Hidden, Reconnect bool
}

// String says what the step has done, for an event.
func (s Step) String() string {
	return s.Pod + " " + map[Verb]string{
		Promote:    "was promoted, since it has the most advanced data set",
		Follow:     "now follows " + s.Addr,
		Detach:     "no longer follows a master outside the group",
		Announce:   "now announces its address to its master",
		Prioritize: fmt.Sprint("now has priority ", s.Priority),
		Unfence:    "no longer refuses writes for a handover",
		Replace:    "was deleted, to be made from the current template",
		Monitor:    "now monitors " + s.Addr,
		Forget:     "was told to forget its master",
		Reset:      "was reset, since it knew addresses that are not the group's, or had not logged in",
		FailOver:   "was asked for a failover, since the master has restarted or stepped down",
		HandOver:   "was asked for a planned failover from " + s.Addr,
	}[s.Verb]
}

// The reasons why a group is not steady.
const (
	NoMaster       = "NoMaster"
	FailingOver    = "FailingOver"
	SplitBrain     = "SplitBrain"
	OtherSentinels = "OtherSentinels"
	Syncing        = "Syncing"
	Monitoring     = "WaitingForSentinels"
	Updating       = "Updating"
)

// Plan is what to do now. Take the steps in order, stop at one that fails, and observe again.
type Plan struct {
	Steps []Step
	// Master names the node that is to get the writes, if that is beyond doubt.
	Master string
	// Shrink says that the surplus nodes can go.
	Shrink bool
	// InSync counts the master and its linked replicas, and Agreed the Sentinels that name it.
	InSync, Agreed int
	// Reason and Message say what is amiss. They are empty in a steady group.
	Reason, Message string
}

type planner struct {
	State
	Plan
}

// Next returns the plan for a state.
func Next(s State) Plan {
	p := &planner{State: s}
	p.Shrink = !slices.ContainsFunc(s.Nodes, func(n Node) bool { return n.Surplus && n.Addr != "" })
	for _, n := range s.Nodes {
		// It serves no one, and its template may be why.
		if n.Outdated && n.Addr == "" && !n.Terminating {
			p.do(Step{Verb: Replace, Pod: n.Name})
		}
	}

	masters, chosen := filter(s.Nodes, Node.isMaster), s.node(s.chosen())
	switch {
	case s.Bootstrap != "":
		p.Shrink = true
		p.converge(Node{Addr: s.Bootstrap})
	case slices.ContainsFunc(s.Sentinels, func(s Sentinel) bool { return s.View != nil && s.Busy }):
		p.standBy(chosen, masters)
	case chosen.isMaster() && !p.superseded(chosen):
		p.converge(chosen)
	case len(masters) > 1:
		p.wait(SplitBrain, "%s are all masters and no quorum of Sentinels picks one, so nothing is discarded: "+
			"restore the Sentinels, or run SLAVEOF on each master whose writes can go", names(masters))
	case len(masters) == 1:
		p.adopt(masters[0], chosen)
	default:
		p.elect(chosen)
	}
	return p.Plan
}

// standBy leaves a failover to Sentinel, and only takes note of its result.
func (p *planner) standBy(chosen Node, masters []Node) {
	p.wait(FailingOver, "Sentinel is moving the master")
	if !chosen.isMaster() {
		return
	}
	p.count(chosen)
	if slices.ContainsFunc(p.Sentinels, func(s Sentinel) bool { return s.monitors() && s.Master != chosen.Addr }) {
		return
	}
	for _, old := range masters {
		if old.Fenced && old.Name != chosen.Name { // Its clients get only errors until it lets them go.
			p.do(Step{Verb: Follow, Pod: old.Name, Addr: chosen.Addr})
		}
	}
}

// superseded reports whether a Sentinel has made another node the master, and the rest have yet to hear.
func (p *planner) superseded(chosen Node) bool {
	var epoch int64
	for _, s := range p.Sentinels {
		if s.names(chosen.Addr) {
			epoch = max(epoch, s.Epoch)
		}
	}
	return slices.ContainsFunc(p.Sentinels, func(s Sentinel) bool { return s.monitors() && s.Epoch > epoch && p.node(s.Master).isMaster() })
}

// adopt accepts the only master although no quorum names it, if that can cost no data.
func (p *planner) adopt(master, chosen Node) {
	silent := filter(p.Nodes, Node.silent)
	followed := slices.ContainsFunc(p.Nodes, func(n Node) bool { return n.inSyncWith(master.Addr) })
	ahead := filter(p.Nodes, func(n Node) bool { return p.ahead(n, master) })
	switch {
	case chosen.silent(), len(silent) > 0 && !followed:
		p.wait(NoMaster, "no quorum of Sentinels names %s, and %s may be a master too but does not answer", master.Name, names(silent))
	case len(ahead) == 0:
		p.converge(master)
	case master.Keys == 0:
		// As its own replica it is like a pod that has just started, and an election follows.
		p.do(Step{Verb: Follow, Pod: master.Name, Addr: master.Addr})
		p.wait(NoMaster, "the master %s is empty, and %s is not", master.Name, names(ahead))
	default:
		p.wait(SplitBrain, "%s may have writes that the master %s lacks and no quorum of Sentinels decides, so nothing is discarded: "+
			"run SLAVEOF on the pod whose writes can go", names(ahead), master.Name)
	}
}

// elect finds a master when there is none: through Sentinel if that can, and otherwise by the data.
func (p *planner) elect(chosen Node) {
	promotable := func(n Node) bool { return n.Redis != nil && n.Priority > 0 && n.Name != chosen.Name }
	addr := p.chosen()
	able := addr != "" && !slices.Contains(p.Foreign, addr) && slices.ContainsFunc(p.Sentinels, func(s Sentinel) bool {
		return s.names(addr) && slices.ContainsFunc(s.Replicas, func(r string) bool { return promotable(p.node(r)) })
	})
	// A master that has stepped down, or restarted from its snapshot, may have writes that Sentinel's choice would lack.
	lossy := chosen.Redis != nil && slices.ContainsFunc(p.Nodes, func(n Node) bool {
		return promotable(n) && n.History == chosen.History && n.Offset < chosen.Offset
	})
	if able && !lossy && !p.Overdue {
		// A master that has become its own replica answers pings, so Sentinel would take 20 seconds longer to give it up.
		if s, ok := p.ableToFailOver(addr, promotable); ok && chosen.Redis != nil {
			p.do(Step{Verb: FailOver, Pod: s.Name})
		}
		p.wait(FailingOver, "waiting for Sentinel to elect a master")
		return
	}

	unknown := filter(p.Nodes, func(n Node) bool { return n.Redis == nil && !n.Blank && (n.Addr != "" || !n.Surplus) })
	known := filter(p.Nodes, func(n Node) bool { return n.Redis != nil })
	if len(unknown) > 0 || len(known) == 0 {
		p.wait(NoMaster, "waiting for %s to answer, since the most advanced data set is to become the master",
			names(filter(p.Nodes, func(n Node) bool { return n.Redis == nil })))
		return
	}
	if len(filter(p.Sentinels, func(s Sentinel) bool { return s.View == nil })) >= p.majority() {
		p.wait(NoMaster, "most Sentinels run but do not answer, and may be electing a master")
		return
	}
	best := slices.MaxFunc(known, p.compareData)
	if best.Terminating {
		p.wait(NoMaster, "waiting for %s, which has the most advanced data set, to restart", best.Name)
		return
	}
	monitoring, watched := filter(p.Sentinels, Sentinel.monitors), filter(known, func(n Node) bool { return n.Watched })
	copying := filter(known, func(n Node) bool { return (n.Linked || n.Hidden) && p.node(n.Follows).Name == "" })
	switch {
	case len(monitoring) > 0:
		// Sentinels that monitor nothing cannot promote another node at the same moment.
		for _, s := range monitoring {
			p.do(Step{Verb: Forget, Pod: s.Name})
		}
	case len(watched) > 0:
		p.wait(OtherSentinels, "another group's Sentinels watch %s, and would demote a new master and erase its writes: stop or reset them", names(watched))
	case len(copying) > 0:
		// Even an idle master's pings would put them ahead of the node that is promoted.
		for _, n := range copying {
			p.do(Step{Verb: Detach, Pod: n.Name, Addr: n.Addr, Hidden: n.Hidden})
		}
	default:
		p.do(Step{Verb: Promote, Pod: best.Name})
	}
	p.wait(NoMaster, "making %s the master", best.Name)
}

// ableToFailOver returns a Sentinel that has a replica to promote, and could pick no bad one.
func (p *planner) ableToFailOver(master string, good func(Node) bool) (Sentinel, bool) {
	for _, s := range p.Sentinels {
		if s.names(master) && !s.Tilted && !s.Terminating && len(s.Candidates) > 0 &&
			!slices.ContainsFunc(s.Candidates, func(addr string) bool { return !good(p.node(addr)) }) {
			return s, true
		}
	}
	return Sentinel{}, false
}

func (p *planner) do(step Step) { p.Steps = append(p.Steps, step) }

// wait says what is amiss. The first call counts.
func (p *planner) wait(reason, format string, args ...any) {
	if p.Reason == "" {
		p.Reason, p.Message = reason, fmt.Sprintf(format, args...)
	}
}

func names(nodes []Node) string {
	var all []string
	for _, n := range nodes {
		all = append(all, n.Name)
	}
	return strings.Join(all, ", ")
}
