package resp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/settle-k8s/settle/internal/redistest"
)

// pair is a master and a replica that Sentinel may promote.
type pair struct {
	t               *testing.T
	master, replica *Redis
}

func newPair(t *testing.T, program, config string) pair {
	config += "\nrepl-diskless-sync-delay 0"
	p := pair{t, connect(t, redistest.Serve(t, program, config), nil), connect(t, redistest.Serve(t, program, config), nil)}
	must(t, p.replica.Follow(t.Context(), p.master.addr, false))
	p.awaitLink()
	must(t, p.replica.Prioritize(t.Context(), 100))
	return p
}

func (p pair) awaitLink() {
	redistest.Await(p.t, "the replica to be linked", func() bool { return observe(p.t, p.replica).Linked })
}

// write has two clients add to a counter on the master as fast as they can, one of them from a script.
// It returns how many writes were acknowledged so far, and a function that stops them.
func (p pair) write() (acknowledged *atomic.Int64, stop func()) {
	acknowledged = &atomic.Int64{}
	var stopped atomic.Bool
	var writers sync.WaitGroup
	for _, command := range [][]any{{"INCR", "n"}, {"EVAL", "return redis.call('INCR', KEYS[1])", 1, "n"}} {
		writers.Go(func() {
			c := redis.NewClient(&redis.Options{Addr: p.master.addr, Protocol: 2, MaxRetries: -1, ReadTimeout: -1})
			defer c.Close()
			for !stopped.Load() {
				if c.Do(context.Background(), command...).Err() == nil {
					acknowledged.Add(1)
				}
			}
		})
	}
	stop = func() { stopped.Store(true); writers.Wait() }
	p.t.Cleanup(stop)
	p.awaitWrites(acknowledged)
	return acknowledged, stop
}

func (p pair) awaitWrites(acknowledged *atomic.Int64) {
	p.t.Helper()
	want := acknowledged.Load() + 200
	redistest.Await(p.t, "writes to be acknowledged", func() bool { return acknowledged.Load() >= want })
}

// stepDown tries until it succeeds, as the operator does: an attempt is given up if a replica is slow.
func (p pair) stepDown(limits WriteLimits) {
	p.t.Helper()
	redistest.Await(p.t, "the master to step down", func() bool {
		p.awaitLink()
		return p.master.StepDown(p.t.Context(), []*Redis{p.replica}, limits) == nil
	})
}

func (p pair) replicaHas(acknowledged *atomic.Int64) {
	p.t.Helper()
	if n, err := p.replica.do(p.t.Context(), "GET", "n").Int64(); err != nil || n < acknowledged.Load() {
		p.t.Errorf("the replica has %d of %d acknowledged writes: %v", n, acknowledged.Load(), err)
	}
}

func TestSentinelFinishesAHandoverAloneAndNoWriteIsLost(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		p := newPair(t, program, "min-replicas-max-lag 0\nreplica-read-only no")
		sentinel := watch(t, program, p.master.addr, "")
		must(t, sentinel.Set(t.Context(), "down-after-milliseconds", "4000"))
		redistest.Await(t, "a candidate", func() bool { return slices.Equal(view(t, sentinel).Candidates, []string{p.replica.addr}) })

		acknowledged, stop := p.write()
		p.stepDown(WriteLimits{})
		err := p.master.do(t.Context(), "EVAL", "return redis.call('INCR', KEYS[1])", "1", "n").Err()
		if stop(); err == nil {
			t.Error("the master still takes a script's writes")
		}
		redistest.Await(t, "Sentinel to promote the replica", func() bool { return view(t, sentinel).Master == p.replica.addr })
		p.replica = connect(t, p.replica.addr, nil) // Sentinel has disconnected its clients.
		p.replicaHas(acknowledged)
	})
}

// cutOff is a connection that breaks after some writes, as when the operator is killed.
type cutOff struct {
	net.Conn
	writes int
}

func (c *cutOff) Write(data []byte) (int, error) {
	if c.writes--; c.writes < 0 {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	return c.Conn.Write(data)
}

func TestAHandoverThatIsCutOffAnywhereLosesNoWriteAndLeavesNoFence(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		p := newPair(t, program, "min-slaves-max-lag 0")
		acknowledged, stop := p.write()
		for writes := 0; observe(t, p.master).Follows == ""; writes++ {
			if writes > 50 {
				t.Fatal("the master never steps down")
			}
			// For as long as it is the master, it comes to take writes again with no help.
			p.awaitWrites(acknowledged)
			p.awaitLink()
			socket, err := net.Dial("tcp", p.master.addr)
			must(t, err)
			doomed := &Redis{conn: newConn(&cutOff{socket, writes}, p.master.addr, nil)}
			t.Logf("after %d writes: %v", writes, doomed.StepDown(t.Context(), []*Redis{p.replica}, WriteLimits{}))
			doomed.Close()
		}
		stop()
		p.replicaHas(acknowledged)
	})
}

// This is how it goes before Redis 6.2. On 6.2.6, scripts get past the fence as they do there.
func TestAMasterThatCannotPauseStepsDownWithNoWriteLost(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		p := newPair(t, program, "min-replicas-max-lag 0")
		must(t, p.master.do(t.Context(), "ACL", "SETUSER", "default", "-client").Err())
		acknowledged, stop := p.write()
		p.stepDown(WriteLimits{MinReplicas: 1, MaxLag: 7})
		stop()
		p.replicaHas(acknowledged)
		if got := fmt.Sprint(p.master.Get(t.Context(), "min-slaves-max-lag")); observe(t, p.master).Fenced || got != "7<nil>" {
			t.Errorf("the fence is still there, or the lag is %s", got)
		}
	})
}

func TestAMasterWhoseReplicaLacksWritesStaysTheMaster(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		p := newPair(t, program, "")
		acknowledged, _ := p.write()
		must(t, p.replica.do(t.Context(), "SLAVEOF", "127.0.0.1", fmt.Sprint(redistest.FreeAddr(t).Port)).Err())
		p.awaitWrites(acknowledged)
		if err := p.master.StepDown(t.Context(), []*Redis{p.replica}, WriteLimits{}); err == nil {
			t.Error("it has stepped down")
		}
		p.awaitWrites(acknowledged)
	})
}
