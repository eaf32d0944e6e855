package plan

import (
	"cmp"
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// world is a model of Redis, Sentinel and the StatefulSet controller.
type world struct {
	State
	t   *rapid.T
	ids int
}

func (w *world) id(prefix string) string { w.ids++; return fmt.Sprint(prefix, w.ids) }

func anyWorld(t *rapid.T) *world {
	w := &world{t: t, State: State{Priority: 100, WantSentinels: rapid.IntRange(1, 5).Draw(t, "sentinels")}}
	rarely := func(label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 5 }
	count := rapid.IntRange(1, 5).Draw(t, "nodes")
	wanted := rapid.IntRange(1, count).Draw(t, "wanted")
	addrs := []string{"dead", "foreign"}
	for i := range count {
		addrs = append(addrs, fmt.Sprint("a", i))
	}
	anyAddr := rapid.SampledFrom(addrs)
	w.Foreign, w.LastMaster, w.Overdue = []string{"foreign"}, fmt.Sprint("n", rapid.IntRange(0, 5).Draw(t, "last")), rarely("overdue")
	for i := range count {
		n := Node{Name: fmt.Sprint("n", i), Addr: addrs[i+2], Surplus: i >= wanted, Outdated: rarely("outdated"), Terminating: rarely("terminating")}
		if rarely("stopped") {
			n.Addr = ""
		} else if !rarely("silent") {
			n.Redis = &Redis{
				History: w.id("h"), Offset: rapid.Int64Range(0, 4).Draw(t, "offset"), Keys: rapid.Int64Range(0, 2).Draw(t, "keys"),
				Priority: rapid.SampledFrom([]int{0, 100}).Draw(t, "priority"), Fenced: rarely("fenced"),
				Announced: !rarely("unannounced"), Hidden: rarely("hidden"),
			}
			if rapid.IntRange(0, 2).Draw(t, "role") > 0 {
				n.Follows = rapid.OneOf(anyAddr, rapid.Just("outside")).Draw(t, "follows")
			}
		}
		w.Nodes = append(w.Nodes, n)
	}
	if rapid.Bool().Draw(t, "replicating") {
		w.replicate()
	}
	common := anyAddr.Draw(t, "common")
	for i := range w.WantSentinels {
		s := Sentinel{Name: fmt.Sprint("s", i), Addr: fmt.Sprint("p", i)}
		if rarely("fresh") {
			s.View = &View{}
		} else if !rarely("silent") {
			s.View = &View{Master: common, Busy: rarely("busy") && rarely("really busy"), Replicas: rapid.SliceOfN(anyAddr, 0, 4).Draw(t, "replicas")}
			s.Candidates, s.Peers = s.Replicas, rapid.SliceOfN(rapid.SampledFrom([]string{"p0", "p1", "p2", "p3", "p4", "gone"}), 0, 5).Draw(t, "peers")
			if rarely("refused") {
				s.RefusedBy = []string{anyAddr.Draw(t, "refuser")}
			}
			if rarely("dissent") {
				s.Master, s.Epoch = anyAddr.Draw(t, "master"), rapid.Int64Range(0, 1).Draw(t, "epoch")
			}
		}
		w.Sentinels = append(w.Sentinels, s)
	}
	if rarely("bootstrap") && rarely("really bootstrap") {
		w.Bootstrap, w.Hide = "outside", rapid.Bool().Draw(t, "hide")
	}
	return w
}

func (w *world) named(name string) *Node {
	return &w.Nodes[slices.IndexFunc(w.Nodes, func(n Node) bool { return n.Name == name })]
}

func (w *world) sentinel(name string) *Sentinel {
	return &w.Sentinels[slices.IndexFunc(w.Sentinels, func(s Sentinel) bool { return s.Name == name })]
}

func (w *world) promote(n Node) {
	n.Follows, n.Linked, n.ParentHistory, n.History = "", false, n.History, w.id("h")
}

func (w *world) take(step Step) {
	switch step.Verb {
	case Promote:
		w.promote(*w.named(step.Pod))
	case Follow, Detach:
		n := w.named(step.Pod)
		n.Follows, n.Linked, n.Priority = step.Addr, false, 0
		fallthrough
	case Announce:
		n := w.named(step.Pod)
		n.Announced, n.Hidden = true, step.Hidden
	case Prioritize:
		w.named(step.Pod).Priority = step.Priority
	case Unfence:
		w.named(step.Pod).Fenced = false
	case Replace:
		w.named(step.Pod).Terminating = true
	case Monitor, Reset:
		*w.sentinel(step.Pod).View = View{Master: step.Addr}
	case Forget:
		*w.sentinel(step.Pod).View = View{}
	case FailOver, HandOver:
		s := w.sentinel(step.Pod)
		if old := w.node(s.Master); step.Verb == HandOver {
			old.Follows, old.Priority = "itself", 0
		}
		next := w.node(slices.MaxFunc(s.Candidates, func(a, b string) int { return cmp.Compare(w.node(a).Offset, w.node(b).Offset) }))
		w.promote(next)
		for _, s := range w.Sentinels {
			if s.monitors() {
				s.Master, s.Epoch = next.Addr, int64(w.ids)
			}
		}
	}
}

// replicate links the replicas. A master lists one at its own address only if it announces that, as behind a proxy.
func (w *world) replicate() {
	for _, n := range w.Nodes {
		if n.Redis != nil {
			n.Followers = nil
		}
	}
	for _, n := range w.Nodes {
		if n.Redis == nil {
			continue
		}
		master := w.node(n.Follows)
		if n.Linked = master.isMaster() || n.Follows == "outside"; master.isMaster() {
			n.History, n.Offset, n.Keys = master.History, master.Offset, master.Keys
			if n.Announced && !n.Hidden {
				master.Followers = append(master.Followers, n.Addr)
			}
		}
	}
}

// pass lets time go by: pods come back empty, replicas copy, and Sentinels learn. No Sentinel
// elects, which is the worst case for the operator.
func (w *world) pass(p Plan) {
	w.Overdue = p.Master == ""
	w.LastMaster = cmp.Or(p.Master, w.LastMaster)
	if p.Shrink {
		w.Nodes = filter(w.Nodes, func(n Node) bool { return !n.Surplus })
	}
	for i, n := range w.Nodes {
		if n.Redis == nil || n.Terminating {
			w.Nodes[i] = Node{Name: n.Name, Addr: w.id("b"), Surplus: n.Surplus, Redis: &Redis{Follows: "itself", History: w.id("h")}}
		}
	}
	w.replicate()
	for i := range w.Sentinels {
		s := &w.Sentinels[i]
		if s.View = cmp.Or(s.View, &View{}); !s.monitors() {
			continue
		}
		s.Busy, s.Candidates = false, nil
		for _, n := range w.Nodes {
			if n.inSyncWith(s.Master) && n.Announced && !n.Hidden && !slices.Contains(s.Replicas, n.Addr) {
				s.Replicas = append(slices.Clone(s.Replicas), n.Addr)
			}
			if slices.Contains(s.Replicas, n.Addr) && !n.isMaster() && n.Priority > 0 {
				s.Candidates = append(s.Candidates, n.Addr)
			}
		}
		for _, peer := range w.Sentinels {
			if peer.Name != s.Name && peer.names(s.Master) && !slices.Contains(s.Peers, peer.Addr) {
				s.Peers = append(s.Peers, peer.Addr)
			}
		}
	}
}
