package plan

import "slices"

// converge arranges the group around a master. An outside master has only an address.
func (p *planner) converge(master Node) {
	p.count(master)
	before := len(p.Steps)
	p.alignNodes(master)
	// A Sentinel asks the master for its replicas at once, and then only every ten seconds.
	if !slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Verb == Follow }) || len(filter(p.Sentinels, Sentinel.monitors)) > 0 {
		p.alignSentinels(master)
	}
	p.Shrink = p.Shrink || !master.Surplus
	if len(p.Steps) > before {
		p.wait(Syncing, "arranging the replicas and Sentinels around the master")
		return
	}

	// A pod that is being deleted will not wait for the rest to be in order.
	if master.Terminating && p.handOver(master) {
		return
	}
	if lagging := filter(p.Nodes, func(n Node) bool {
		return !n.Surplus && (n.Terminating || n.Name != master.Name && !n.inSyncWith(master.Addr))
	}); len(lagging) > 0 {
		// An older Redis cannot read a newer one's snapshot, so these may never catch up.
		if master.Name != "" && !master.Outdated && !slices.ContainsFunc(lagging, func(n Node) bool { return !n.Outdated || n.Terminating || n.Redis == nil }) {
			p.do(Step{Verb: Replace, Pod: lagging[0].Name})
		}
		p.wait(Syncing, "waiting for %s to be in sync with the master", names(lagging))
	}
	p.checkSentinels(master)
	if p.Reason == "" {
		p.update(master)
	}
}

func (p *planner) count(master Node) {
	p.Master = master.Name
	p.InSync = len(filter(p.Nodes, func(n Node) bool { return n.Name == master.Name || n.inSyncWith(master.Addr) }))
	p.Agreed = len(filter(p.Sentinels, func(s Sentinel) bool { return s.names(master.Addr) }))
}

func (p *planner) alignNodes(master Node) {
	for _, n := range p.Nodes {
		if n.Redis == nil {
			continue
		}
		if n.Name != master.Name && n.Follows != master.Addr {
			p.do(Step{Verb: Follow, Pod: n.Name, Addr: master.Addr, Hidden: p.Hide})
			continue
		}
		// A master goes on listing a replica at the address that it learnt when that connected.
		misplaced := n.Hidden != p.Hide || master.Redis != nil && n.Linked && !slices.Contains(master.Followers, n.Addr)
		if misplaced || !n.Announced {
			p.do(Step{Verb: Announce, Pod: n.Name, Hidden: p.Hide, Reconnect: misplaced})
		}
		priority := n.Priority
		if n.leaving() || p.Bootstrap != "" {
			priority = 0
		} else if n.Linked {
			priority = p.Priority
		}
		if n.Name != master.Name && priority != n.Priority {
			p.do(Step{Verb: Prioritize, Pod: n.Name, Priority: priority})
		}
	}
	// Last, so that a master takes writes again only once it is the only one.
	for _, n := range p.Nodes {
		if n.Redis != nil && n.Fenced {
			p.do(Step{Verb: Unfence, Pod: n.Name})
		}
	}
}

func (p *planner) alignSentinels(master Node) {
	// All that are wrong forget before any monitors, or they would pass their mistake on.
	wrong := filter(p.Sentinels, func(s Sentinel) bool { return s.monitors() && s.Master != master.Addr })
	for _, s := range wrong {
		p.do(Step{Verb: Forget, Pod: s.Name})
	}
	for _, s := range p.Sentinels {
		switch {
		case s.View == nil || len(wrong) > 0:
		case !s.monitors():
			p.do(Step{Verb: Monitor, Pod: s.Name, Addr: master.Addr})
		case p.Bootstrap == "" && slices.ContainsFunc(p.strangers(s, master), func(addr string) bool { return slices.Contains(p.Foreign, addr) }):
			// This cannot wait its turn: Sentinels that know another group's pods introduce them to each other.
			p.do(Step{Verb: Reset, Pod: s.Name, Addr: master.Addr})
		case slices.ContainsFunc(p.Nodes, func(n Node) bool {
			return slices.Contains(s.RefusedBy, n.Addr) && (n.Addr == master.Addr || n.inSyncWith(master.Addr)) && !n.FailsPing
		}):
			// Its connection has failed to log in, and it would never make another.
			p.do(Step{Verb: Reset, Pod: s.Name, Addr: master.Addr})
		}
	}
}

// strangers returns the addresses that a Sentinel knows and that none of the group's pods has.
// An outside replica of the master is none: a reset would only find it again.
func (p *planner) strangers(s Sentinel, master Node) []string {
	return append(
		filter(s.Replicas, func(addr string) bool { return p.node(addr).Name == "" && !slices.Contains(master.Followers, addr) }),
		filter(s.Peers, func(addr string) bool {
			return !slices.ContainsFunc(p.Sentinels, func(peer Sentinel) bool { return peer.Addr == addr })
		})...)
}

// checkSentinels waits until the Sentinels could carry out a failover, and resets one that remembers the dead.
func (p *planner) checkSentinels(master Node) {
	active := filter(p.Sentinels, func(s Sentinel) bool { return s.names(master.Addr) && !s.Terminating })
	if len(active) < p.WantSentinels {
		p.wait(Monitoring, "%d of %d Sentinels monitor the master", len(active), p.WantSentinels)
	}
	if p.Bootstrap != "" {
		return // The outside master has replicas and Sentinels of its own.
	}
	// One that was just reset is known by what it misses, so the next waits for it.
	for _, s := range active {
		if slices.ContainsFunc(active, func(peer Sentinel) bool { return peer.Name != s.Name && !slices.Contains(s.Peers, peer.Addr) }) {
			p.wait(Monitoring, "waiting for the Sentinels to find each other")
			return
		}
	}
	for _, s := range active {
		if len(p.strangers(s, master)) == 0 && slices.ContainsFunc(p.Nodes, func(n Node) bool {
			return !n.leaving() && n.inSyncWith(master.Addr) && !slices.Contains(s.Replicas, n.Addr)
		}) {
			p.wait(Monitoring, "waiting for the Sentinels to find the replicas")
			return
		}
	}
	// After the replicas are back, one reset both drops the old address and finds the new.
	if i := slices.IndexFunc(active, func(s Sentinel) bool { return len(p.strangers(s, master)) > 0 }); i >= 0 && !p.restarting() {
		p.do(Step{Verb: Reset, Pod: active[i].Name, Addr: master.Addr})
		p.wait(Monitoring, "resetting the Sentinels that remember pods that are gone")
	}
}

// restarting reports whether a node is about to be back, and no Sentinel has died.
// Dead Sentinels count towards the majority that a failover needs, so they do not wait.
func (p *planner) restarting() bool {
	return slices.ContainsFunc(p.Nodes, func(n Node) bool { return n.Addr == "" && !n.Surplus }) &&
		!slices.ContainsFunc(p.Sentinels, func(s Sentinel) bool { return s.View != nil && len(s.Peers) >= len(p.Sentinels) })
}

// update takes the next step of a rollout or a scale-down, in a group that is otherwise steady.
func (p *planner) update(master Node) {
	staying := filter(p.Nodes, func(n Node) bool { return !n.Surplus && n.Name != master.Name })
	switch outdated := filter(staying, func(n Node) bool { return n.Outdated }); {
	case len(outdated) > 0:
		next := outdated[len(outdated)-1]
		p.do(Step{Verb: Replace, Pod: next.Name})
		p.wait(Updating, "replacing %s", next.Name)
	case master.Outdated && len(staying) == 0:
		p.do(Step{Verb: Replace, Pod: master.Name})
		p.wait(Updating, "replacing %s", master.Name)
	case master.Outdated || master.Surplus:
		p.handOver(master)
		p.wait(Updating, "waiting for a Sentinel to know which replicas can take over from %s", master.Name)
	case slices.ContainsFunc(p.Nodes, func(n Node) bool { return n.Surplus }):
		p.wait(Updating, "scaling down")
	}
}

func (p *planner) handOver(master Node) bool {
	s, ok := p.ableToFailOver(master.Addr, func(n Node) bool { return n.inSyncWith(master.Addr) && !n.leaving() })
	if ok {
		p.do(Step{Verb: HandOver, Pod: s.Name, Addr: master.Addr})
		p.wait(Updating, "moving the master off %s", master.Name)
	}
	return ok
}
