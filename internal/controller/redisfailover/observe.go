package redisfailover

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/resp"
)

// observeTimeout is short, since a dead master holds up the move of its Service by
// this much. A server that is only slow counts as silent, which makes the plan wait.
const observeTimeout = 750 * time.Millisecond

// session is one pass's connections to a group's servers, and what they said.
type session struct {
	*controller
	group     *render.Group
	pods      members
	passwords render.Passwords
	state     plan.State
	// servers is by pod name, and has those that run.
	servers map[string]*server
}

type server struct {
	redis    *resp.Redis
	sentinel *resp.Sentinel
	runID    string
	// err says why it did not answer.
	err error
}

func (s *session) close() {
	for _, server := range s.servers {
		if server.redis != nil {
			server.redis.Close()
		}
		if server.sentinel != nil {
			server.sentinel.Close()
		}
	}
}

// observe reads the Sentinels, the nodes, and the Sentinels again. A failover in
// between would make the nodes seem to contradict them, and so counts as running.
func (s *session) observe(ctx context.Context) {
	g := s.group
	s.servers = map[string]*server{}
	s.state = plan.State{
		Nodes: s.pods.nodes(g), WantSentinels: int(g.Sentinels()), Priority: g.RedisConfig.Int(100, render.Priority...),
		LastMaster: g.Status.Master, Overdue: overdue(g),
	}
	if b := g.Spec.BootstrapNode; b != nil {
		s.state.Bootstrap, s.state.Hide = net.JoinHostPort(b.Host, b.Port), !b.AllowSentinels
	}
	var readNodes, readSentinels []func(context.Context)
	for i, n := range s.state.Nodes {
		if n.Addr != "" {
			server := &server{}
			s.servers[n.Name] = server
			readNodes = append(readNodes, func(ctx context.Context) { server.err = s.readNode(ctx, server, &s.state.Nodes[i]) })
		}
	}
	for _, pod := range s.pods.sentinels {
		if addr := address(pod, render.Sentinel); addr != "" {
			server, i := &server{}, len(s.state.Sentinels)
			s.servers[pod.Name] = server
			s.state.Sentinels = append(s.state.Sentinels, plan.Sentinel{Name: pod.Name, Addr: addr, Terminating: pod.DeletionTimestamp != nil})
			readSentinels = append(readSentinels, func(ctx context.Context) {
				if server.err == nil {
					server.err = readSentinel(ctx, server, &s.state.Sentinels[i])
				}
			})
		}
	}
	together(ctx, readSentinels)
	together(ctx, readNodes)
	together(ctx, readSentinels)

	for _, sentinel := range s.state.Sentinels {
		if sentinel.View == nil || sentinel.Master == "" {
			continue
		}
		for _, addr := range slices.Concat(sentinel.Replicas, sentinel.Peers, []string{sentinel.Master}) {
			if s.foreign(ctx, g, addr) {
				s.state.Foreign = append(s.state.Foreign, addr)
			}
		}
	}
}

func together(ctx context.Context, reads []func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, observeTimeout)
	defer cancel()
	var wg sync.WaitGroup
	for _, read := range reads {
		wg.Go(func() { read(ctx) })
	}
	wg.Wait()
}

func (s *session) readNode(ctx context.Context, server *server, n *plan.Node) (err error) {
	if server.redis, err = resp.DialRedis(ctx, n.Addr, s.passwords.Known(), render.RenamesOf(s.pods.pod(n.Name))); err != nil {
		return err
	}
	identity, err := server.redis.Get(ctx, "syslog-ident")
	if err != nil {
		return err
	}
	if strings.HasPrefix(identity, render.IdentityPrefix) && identity != s.group.Identity() {
		return errors.New("another RedisFailover's server has its address")
	}
	state, runID, err := server.redis.Observe(ctx)
	if err == nil && s.state.LastMaster == "" && s.state.Bootstrap == "" && state.Follows != "" {
		state.Watched, err = server.redis.Watched(ctx)
	}
	if err == nil {
		n.Redis, server.runID = state, runID
	}
	return err
}

func readSentinel(ctx context.Context, server *server, s *plan.Sentinel) (err error) {
	if server.sentinel == nil {
		if server.sentinel, err = resp.DialSentinel(ctx, s.Addr); err != nil {
			return err
		}
	}
	before := s.View
	if s.View, server.runID, err = server.sentinel.Observe(ctx); err == nil && before != nil {
		s.Busy = s.Busy || before.Busy || before.Master != s.Master
	}
	return err
}

// overdue reports whether Sentinel has had the time for an election, and for another after a split vote.
func overdue(g *render.Group) bool {
	c := meta.FindStatusCondition(g.Status.Conditions, conditionAvailable)
	patience := downAfter(g) + 3*g.SentinelConfig.Int(0, "failover-timeout")
	return c != nil && c.Status == metav1.ConditionFalse && time.Since(c.LastTransitionTime.Time) > time.Duration(patience)*time.Millisecond+5*time.Second
}
