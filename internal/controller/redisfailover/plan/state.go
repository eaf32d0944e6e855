// Package plan decides what to do next about a group of Redis and Sentinels. It is
// a pure function of what was observed, and keeps nothing between calls.
package plan

import (
	"cmp"
	"slices"
)

// State is one observation of a group. Addresses are host:port.
type State struct {
	// Nodes has an entry for each ordinal, in order, whether or not its pod exists.
	Nodes []Node
	// Sentinels are those that run.
	Sentinels []Sentinel
	// Foreign holds addresses that the Sentinels know and that other pods have now.
	Foreign []string

	// WantSentinels is the spec's count.
	WantSentinels int
	// Priority is that of a replica that Sentinel may promote.
	Priority int
	// Bootstrap is the outside master, if there is one.
	Bootstrap string
	// Hide says that the outside master's Sentinels are not the group's, and must not find the nodes.
	Hide bool
	// LastMaster is the name of the node that was last seen as the master.
	LastMaster string
	// Overdue says that there has been no master for longer than two elections take.
	Overdue bool
}

// Node is a Redis pod.
type Node struct {
	Name string
	// Addr is empty unless its container runs.
	Addr string
	// Blank says that it can hold none of the data: it has never run and has no claim, or the StatefulSet has yet to ask for it.
	Blank bool
	// Outdated says that the pod is not of the current template.
	Outdated bool
	// Surplus says that a scale-down is to remove it.
	Surplus     bool
	Terminating bool
	// Redis is nil if it did not answer, or is still loading its data.
	*Redis
}

// Redis is what a server says of itself.
type Redis struct {
	// Follows is its master's address, or empty if it is a master.
	Follows string
	// Linked says that it has its master's data and receives its writes.
	Linked bool
	// History and ParentHistory are its replication ID and the one before. Offset is how far it has got.
	History, ParentHistory string
	Offset, Keys           int64
	Priority               int
	// Followers are the addresses of its replicas, which may include other people's.
	Followers []string
	// Fenced says that a handover has left it with a setting by which it refuses writes.
	Fenced bool
	// Announced says that it tells its master its pod's IP address, and Hidden that it tells a port at which nothing listens.
	Announced, Hidden bool
	// FailsPing says that it answers a ping with an error, as when it cannot save.
	FailsPing bool
	// Watched says that a Sentinel is connected to it. It is known only in a group that has had no master.
	Watched bool
}

// Sentinel is a Sentinel pod.
type Sentinel struct {
	Name, Addr  string
	Terminating bool
	// View is nil if it did not answer.
	*View
}

// View is what a Sentinel believes.
type View struct {
	// Master is empty if it monitors none.
	Master string
	// Epoch is that of the failover that made this master.
	Epoch int64
	// Busy says that it is running a failover, or changed its mind while the nodes were read.
	Busy bool
	// Tilted says that it distrusts its clock and will not act.
	Tilted          bool
	Replicas, Peers []string
	// Candidates are the replicas that it might promote.
	Candidates []string
	// RefusedBy are the master and the replicas that answer its pings with errors.
	RefusedBy []string
}

func (n Node) isMaster() bool { return n.Redis != nil && n.Follows == "" }
func (n Node) leaving() bool  { return n.Surplus || n.Terminating }
func (n Node) silent() bool   { return n.Addr != "" && n.Redis == nil }

func (n Node) inSyncWith(master string) bool {
	return n.Redis != nil && n.Follows == master && n.Linked
}

func (s Sentinel) monitors() bool           { return s.View != nil && s.Master != "" }
func (s Sentinel) names(master string) bool { return s.monitors() && s.Master == master }

// node returns the node at an address, or the zero Node.
func (s State) node(addr string) Node {
	if i := slices.IndexFunc(s.Nodes, func(n Node) bool { return n.Addr == addr }); i >= 0 && addr != "" {
		return s.Nodes[i]
	}
	return Node{}
}

func (s State) majority() int { return max(s.WantSentinels, len(s.Sentinels))/2 + 1 }

// chosen returns the address that a majority of the Sentinels names, if any.
func (s State) chosen() string {
	for _, a := range s.Sentinels {
		if a.monitors() && len(filter(s.Sentinels, func(b Sentinel) bool { return b.names(a.Master) })) >= s.majority() {
			return a.Master
		}
	}
	return ""
}

// compareData orders nodes by how advanced their data is. Offsets carry on across
// failovers and are saved in snapshots. An append-only file has none, and then the
// last master's data is the best guess.
func (s State) compareData(a, b Node) int {
	led := func(n Node) int64 {
		if n.Name == s.LastMaster {
			return min(n.Keys, 1)
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(led(a), led(b)), cmp.Compare(a.Keys, b.Keys))
}

// ahead reports whether n may have writes that the master lacks.
func (s State) ahead(n, master Node) bool {
	// Within the master's own history, a higher offset only means that n was read a moment later.
	return n.Redis != nil && n.History != master.History && (n.ParentHistory == master.History || s.compareData(n, master) > 0)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
