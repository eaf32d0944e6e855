package plan

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "5000") // Flags on the command line still win.
	os.Exit(m.Run())
}

func (w *world) hasQuorum(addr string) bool {
	return 2*len(filter(w.Sentinels, func(s Sentinel) bool { return s.names(addr) })) > len(w.Sentinels)
}

// checkSafe fails on a step that could cost data or make a second master.
func (w *world) checkSafe(step Step) {
	unsafe := func(why string) { w.t.Fatalf("%+v %s", step, why) }
	if step.Verb != Replace && step.Verb != Follow && w.Bootstrap == "" &&
		slices.ContainsFunc(w.Sentinels, func(s Sentinel) bool { return s.View != nil && s.Busy }) {
		unsafe("interferes with a failover")
	}
	switch step.Verb {
	case Promote:
		if slices.ContainsFunc(w.Sentinels, Sentinel.monitors) {
			unsafe("competes with Sentinel")
		}
		for _, n := range w.Nodes {
			if n.isMaster() || n.silent() || n.Redis != nil && n.Offset > w.named(step.Pod).Offset {
				unsafe("passes over " + n.Name)
			}
			if n.inSyncWith("outside") {
				unsafe("lets " + n.Name + " get ahead of the new master")
			}
		}
	case Follow:
		n, master := w.named(step.Pod), w.node(step.Addr)
		switch {
		case step.Addr == w.Bootstrap, step.Addr == n.Addr:
		case !master.isMaster():
			unsafe("names no master")
		case w.hasQuorum(step.Addr):
		case n.isMaster():
			unsafe("demotes a master with no quorum")
		case n.Offset > master.Offset, n.Offset == master.Offset && n.Keys > 0 && master.Keys == 0:
			unsafe("names a master with less data")
		}
	case Replace:
		if n := w.named(step.Pod); n.Addr != "" && w.Bootstrap == "" {
			for _, other := range w.Nodes {
				if other.Name != n.Name && !other.Surplus && (n.isMaster() || other.Redis == nil || other.Terminating || n.Linked && !other.isMaster() && !other.Linked) {
					unsafe("does not wait for " + other.Name)
				}
			}
		}
	case HandOver:
		for _, addr := range w.sentinel(step.Pod).Candidates {
			if n := w.node(addr); !n.inSyncWith(step.Addr) || n.Surplus {
				unsafe("may promote " + addr)
			}
		}
	}
}

func TestAnyTopologyBecomesSteadyBySafeSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := anyWorld(t)
		for range 80 {
			p := Next(w.State)
			t.Logf("%+v", p)
			for _, step := range p.Steps {
				w.checkSafe(step)
			}
			for _, step := range p.Steps {
				w.take(step)
			}
			masters := filter(w.Nodes, Node.isMaster)
			if p.Shrink && w.Bootstrap == "" && p.Master != "" && w.named(p.Master).Surplus {
				t.Fatal("the scale-down takes the master")
			}
			if p.Reason == SplitBrain { // Only a person can choose.
				if slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Verb != Replace }) {
					t.Fatal("it acts in a split brain")
				}
				return
			}
			if p.Reason == "" {
				if w.Bootstrap == "" && (len(masters) != 1 || !w.hasQuorum(masters[0].Addr)) || len(p.Steps) > 0 || p.InSync != len(w.Nodes) ||
					slices.ContainsFunc(w.Nodes, func(n Node) bool { return n.Outdated || n.Surplus || n.Fenced || !n.Announced || n.Hidden != w.Hide }) {
					t.Fatalf("it calls this steady, with the masters %q", names(masters))
				}
				return
			}
			w.pass(p)
		}
		t.Fatal("there is no end")
	})
}

// steady has the master n0, two replicas and three Sentinels.
func steady() State {
	s := State{WantSentinels: 3, Priority: 100}
	for _, i := range []string{"0", "1", "2"} {
		s.Nodes = append(s.Nodes, Node{Name: "n" + i, Addr: "a" + i, Redis: &Redis{Follows: "a0", Linked: true, History: "h", Offset: 9, Keys: 1, Priority: 100, Announced: true}})
		s.Sentinels = append(s.Sentinels, Sentinel{Name: "s" + i, Addr: "p" + i, View: &View{
			Master: "a0", Replicas: []string{"a1", "a2"}, Candidates: []string{"a1", "a2"},
			Peers: filter([]string{"p0", "p1", "p2"}, func(p string) bool { return p != "p"+i }),
		}})
	}
	s.Nodes[0].Follows, s.Nodes[0].Linked, s.Nodes[0].Followers = "", false, []string{"a1", "a2"}
	return s
}

func TestPlans(t *testing.T) {
	remember := func(s *State, addr string) {
		for _, sentinel := range s.Sentinels {
			sentinel.Replicas = append(sentinel.Replicas, addr)
		}
	}
	stepDown := func(s *State) {
		s.Nodes[0].Follows, s.Nodes[0].Priority = "itself", 0
		for _, n := range s.Nodes {
			n.Linked = false
		}
	}
	bootstrapped := func(s *State) {
		s.Sentinels = nil
		for _, n := range s.Nodes {
			n.Follows, n.Priority, n.Hidden = "outside", 0, true
		}
	}
	for _, tc := range []struct {
		name   string
		change func(*State)
		reason string
		steps  []Step
	}{
		{"at rest", func(*State) {}, "", nil},
		{"a dead master is left to Sentinel", func(s *State) { s.Nodes[0].Redis = nil }, FailingOver, nil},
		{"a restarted master is given up at once", func(s *State) { s.Nodes[0].Redis = &Redis{Follows: "itself"} }, FailingOver, []Step{{Verb: FailOver, Pod: "s0"}}},
		{"the quorum demotes a second master", func(s *State) { s.Nodes[1].Follows = "" }, Syncing, []Step{{Verb: Follow, Pod: "n1", Addr: "a0"}}},
		{"a newer epoch outweighs the quorum", func(s *State) { s.Nodes[1].Follows, s.Sentinels[2].Master, s.Sentinels[2].Epoch = "", "a1", 1 }, SplitBrain, nil},
		{"Sentinels are reset one at a time", func(s *State) { remember(s, "dead") }, Monitoring, []Step{{Verb: Reset, Pod: "s0", Addr: "a0"}}},
		{"the next reset waits for the last", func(s *State) { remember(s, "dead"); s.Sentinels[0].View = &View{Master: "a0"} }, Monitoring, nil},
		{"another group's pod is forgotten at once", func(s *State) { remember(s, "x"); s.Foreign = []string{"x"} }, Syncing,
			[]Step{{Verb: Reset, Pod: "s0", Addr: "a0"}, {Verb: Reset, Pod: "s1", Addr: "a0"}, {Verb: Reset, Pod: "s2", Addr: "a0"}}},
		{"an outside replica may stay", func(s *State) { remember(s, "x"); s.Nodes[0].Followers = []string{"a1", "a2", "x"} }, "", nil},
		{"replicas are updated first", func(s *State) { s.Nodes[0].Outdated, s.Nodes[1].Outdated = true, true }, Updating, []Step{{Verb: Replace, Pod: "n1"}}},
		{"the master hands over last", func(s *State) { s.Nodes[0].Outdated = true }, Updating, []Step{{Verb: HandOver, Pod: "s0", Addr: "a0"}}},
		{"an old version that cannot sync is replaced", func(s *State) { s.Nodes[1].Outdated, s.Nodes[1].Linked = true, false }, Syncing, []Step{{Verb: Replace, Pod: "n1"}}},
		{"a handover that was cut off is finished", stepDown, FailingOver, []Step{{Verb: FailOver, Pod: "s0"}}},
		{"a master that has stepped down with more writes than a replica is not left to Sentinel", func(s *State) { stepDown(s); s.Nodes[2].Offset-- }, NoMaster,
			[]Step{{Verb: Forget, Pod: "s0"}, {Verb: Forget, Pod: "s1"}, {Verb: Forget, Pod: "s2"}}},
		{"a replica that is listed at its address announces it with no break", func(s *State) { s.Nodes[1].Announced = false }, Syncing, []Step{{Verb: Announce, Pod: "n1"}}},
		{"a replica that is listed at a proxy's address connects again", func(s *State) { s.Nodes[0].Followers[0] = "proxy" }, Syncing,
			[]Step{{Verb: Announce, Pod: "n1", Reconnect: true}}},
		{"a Sentinel that has not logged in is reset", func(s *State) { s.Sentinels[1].RefusedBy = []string{"a0"} }, Syncing, []Step{{Verb: Reset, Pod: "s1", Addr: "a0"}}},
		{"a master that cannot save is left to Sentinel", func(s *State) { s.Sentinels[1].RefusedBy, s.Nodes[0].FailsPing = []string{"a0"}, true }, "", nil},
		{"a node hides from an outside master's Sentinels", func(s *State) { bootstrapped(s); s.Bootstrap, s.Hide, s.Nodes[1].Hidden = "outside", true, false }, Syncing,
			[]Step{{Verb: Announce, Pod: "n1", Hidden: true, Reconnect: true}}},
		{"the end of a bootstrap first stops the copying", func(s *State) { bootstrapped(s); s.Nodes[1].Hidden, s.Nodes[1].Linked = false, true }, NoMaster, []Step{
			{Verb: Detach, Pod: "n0", Addr: "a0", Hidden: true}, {Verb: Detach, Pod: "n1", Addr: "a1"}, {Verb: Detach, Pod: "n2", Addr: "a2", Hidden: true},
		}},
		{"it then promotes a node", func(s *State) {
			bootstrapped(s)
			for _, n := range s.Nodes {
				n.Follows, n.Linked = n.Addr, false
			}
		}, NoMaster, []Step{{Verb: Promote, Pod: "n0"}}},
		{"it waits while other Sentinels watch", func(s *State) { bootstrapped(s); s.Nodes[2].Watched = true }, OtherSentinels, nil},
		{"a fence left by a crash is lifted", func(s *State) { s.Nodes[0].Fenced = true }, Syncing, []Step{{Verb: Unfence, Pod: "n0"}}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := steady()
			tc.change(&s)
			p := Next(s)
			if diff := cmp.Diff(tc.steps, p.Steps); diff != "" || p.Reason != tc.reason {
				t.Errorf("reason %q (%s), want %q; steps (-want +got):\n%s", p.Reason, p.Message, tc.reason, diff)
			}
		})
	}
}
