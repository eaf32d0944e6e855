package resp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

const masterName = "mymaster"

// Sentinel is a connection to a Sentinel.
type Sentinel struct {
	conn
	// HidesPassword says that the Sentinel, when it was observed, kept a password that it is given out of its log and its events.
	HidesPassword bool
}

// DialSentinel connects. Sentinel takes no password.
func DialSentinel(ctx context.Context, addr string) (*Sentinel, error) {
	c, err := dial(ctx, addr, nil)
	if err != nil {
		return nil, err
	}
	return &Sentinel{conn: c}, nil
}

func (s *Sentinel) ask(ctx context.Context, subcommand string, args ...string) *redis.Cmd {
	return s.do(ctx, "SENTINEL", append([]string{subcommand, masterName}, args...)...)
}

// Observe returns what the Sentinel believes, and the ID that it has until it restarts.
func (s *Sentinel) Observe(ctx context.Context) (view *plan.View, runID string, err error) {
	info, err := s.info(ctx)
	if err != nil {
		return nil, "", err
	}
	s.HidesPassword = info.since("6.2.8")
	view = &plan.View{Tilted: info["sentinel_tilt"] == "1"}
	master, err := s.ask(ctx, "MASTER").Result()
	if redis.HasErrorPrefix(err, "No such master") {
		return view, info["run_id"], nil
	} else if err != nil {
		return nil, "", err
	}
	// In a failover, this names the promoted replica seconds before SENTINEL MASTER does.
	addr, addrErr := s.ask(ctx, "GET-MASTER-ADDR-BY-NAME").StringSlice()
	replicas, replicasErr := s.ask(ctx, "SLAVES").Slice()
	peers, peersErr := s.ask(ctx, "SENTINELS").Slice()
	if err := cmp.Or(addrErr, replicasErr, peersErr); err != nil {
		return nil, "", err
	} else if len(addr) != 2 {
		return nil, "", errors.New("it names a master with no address")
	}

	m := record(master)
	view.Master, view.Epoch = net.JoinHostPort(addr[0], addr[1]), m.int("config-epoch")
	view.Busy = strings.Contains(m["flags"], "failover_in_progress") || view.Master != m.addr()
	for _, reply := range replicas {
		r := record(reply)
		view.Replicas = append(view.Replicas, r.addr())
		if r["flags"] == "slave" && r.int("slave-priority") > 0 { // Other flags say that it is down or cut off.
			view.Candidates = append(view.Candidates, r.addr())
		}
	}
	for _, reply := range append(replicas, master) {
		// Both are the milliseconds since such a reply, and pings are a second apart.
		if r := record(reply); r.int("last-ok-ping-reply")-r.int("last-ping-reply") > 1500 && !strings.Contains(r["flags"], "disconnected") {
			view.RefusedBy = append(view.RefusedBy, r.addr())
		}
	}
	for _, reply := range peers {
		view.Peers = append(view.Peers, record(reply).addr())
	}
	return view, info["run_id"], nil
}

func (f fields) addr() string { return net.JoinHostPort(f["ip"], f["port"]) }

// Monitor starts monitoring a master. The password comes with it, before the Sentinel first connects:
// before Redis 7, it would keep a connection that has not logged in, and take the master for down.
func (s *Sentinel) Monitor(ctx context.Context, master string, quorum int, password string) error {
	host, port, err := net.SplitHostPort(master)
	if err != nil {
		return err
	}
	monitor := []string{"SENTINEL", "MONITOR", masterName, host, port, strconv.Itoa(quorum)}
	return discreet("to monitor "+master, s.doTogether(ctx, append([][]string{monitor}, s.passwordCommands(password)...)...))
}

// Forget stops the monitoring, and drops all options.
func (s *Sentinel) Forget(ctx context.Context) error { return s.ask(ctx, "REMOVE").Err() }

// FailOver starts a failover that needs no other Sentinel's consent.
func (s *Sentinel) FailOver(ctx context.Context) error { return s.ask(ctx, "FAILOVER").Err() }

// NoCandidate reports whether FailOver has started nothing, since the Sentinel would promote none of the replicas.
func NoCandidate(err error) bool { return redis.HasErrorPrefix(err, "NOGOODSLAVE") }

// Set changes an option.
func (s *Sentinel) Set(ctx context.Context, name, value string) error {
	return s.ask(ctx, "SET", name, value).Err()
}

// SetPassword sets the password that the Sentinel sends to Redis. Empty is none.
func (s *Sentinel) SetPassword(ctx context.Context, password string) error {
	return discreet("the password", s.doTogether(ctx, s.passwordCommands(password)...))
}

// passwordCommands first disconnects the subscribers of a Sentinel that would publish the password to them.
func (s *Sentinel) passwordCommands(password string) [][]string {
	set := []string{"SENTINEL", "SET", masterName, "auth-pass", password}
	if s.HidesPassword || password == "" {
		return [][]string{set}
	}
	return [][]string{{"CLIENT", "KILL", "TYPE", "pubsub"}, set}
}

// SetRenames tells the Sentinel the names of the commands that a failover takes.
func (s *Sentinel) SetRenames(ctx context.Context, renames map[string]string) error {
	for _, command := range render.SentinelCommands {
		// A command's own name undoes a rename. Sentinel 4 knows of none, and so has none to undo.
		err := s.ask(ctx, "SET", "rename-command", command, cmp.Or(renames[command], command)).Err()
		if err != nil && (renames[command] != "" || !Refused(err)) {
			return discreet("another name for "+command+", which takes Sentinel 5 or later", err)
		}
	}
	return nil
}

// Listen calls notify for each of the Sentinel's events, until the connection or ctx ends.
func (s *Sentinel) Listen(ctx context.Context, notify func()) {
	defer context.AfterFunc(ctx, s.Close)()
	events := s.client.PSubscribe(ctx, "*")
	defer events.Close()
	for {
		if _, err := events.ReceiveMessage(ctx); err != nil {
			return
		}
		notify()
	}
}
