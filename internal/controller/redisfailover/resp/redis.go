package resp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
)

// hiddenPort is what a replica announces to an outside master. Nothing listens there, so that master's Sentinels cannot reach it.
const hiddenPort = "1"

var (
	follower = regexp.MustCompile(`^ip=([^,]+),port=(\d+),`)
	// A Sentinel has two connections, and may be making one of them again. It uses each at least
	// every two seconds, so one that has been idle for longer is that of a dead Sentinel.
	sentinelClient = regexp.MustCompile(` name=sentinel-\w+-(cmd|pubsub) .*\bidle=[0-3] `)
)

// Redis is a connection to a Redis server.
type Redis struct {
	conn
	// CanPause says that the server, when it was observed, could hold back writes alone.
	CanPause bool
	// HasACLs says that the server, when it was observed, could take several passwords.
	HasACLs bool
}

// DialRedis connects and, if the server asks for a password, tries each in turn.
// renames maps commands, in upper case, to this server's names for them.
func DialRedis(ctx context.Context, addr string, passwords []string, renames map[string]string) (*Redis, error) {
	c, err := dial(ctx, addr, renames)
	if err != nil {
		return nil, err
	}
	if err = c.do(ctx, "PING").Err(); redis.HasErrorPrefix(err, "NOAUTH") {
		for _, password := range passwords {
			if err = discreet("every password that the operator knows", c.do(ctx, "AUTH", password).Err()); !Refused(err) {
				break
			}
		}
	} else if redis.HasErrorPrefix(err, "MASTERDOWN") || redis.HasErrorPrefix(err, "MISCONF") {
		err = nil // It serves no data, but can be managed.
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return &Redis{conn: c}, nil
}

// Observe returns the server's state, and the ID that it has until it restarts.
func (r *Redis) Observe(ctx context.Context) (state *plan.Redis, runID string, err error) {
	info, err := r.info(ctx)
	if err != nil {
		return nil, "", err
	}
	if info["loading"] == "1" {
		return nil, "", errors.New("it is loading its data")
	}
	reply, err := r.do(ctx, "CONFIG", "GET", "*slave*").Result()
	if err != nil {
		return nil, "", discreet("CONFIG GET", err)
	}
	config, pingErr, aclErr := record(reply), r.do(ctx, "PING").Err(), r.do(ctx, "ACL", "WHOAMI").Err()
	if aclErr != nil && !Refused(aclErr) {
		return nil, "", aclErr
	}
	r.CanPause, r.HasACLs = info.since("6.2"), aclErr == nil
	host, _, _ := net.SplitHostPort(r.addr)
	state = &plan.Redis{
		Linked: info["master_link_status"] == "up", Priority: int(info.int("slave_priority")), Fenced: config["min-slaves-to-write"] == fence,
		History: info["master_replid"], ParentHistory: info["master_replid2"], Offset: info.int("master_repl_offset"),
		Announced: config["slave-announce-ip"] == host, Hidden: config["slave-announce-port"] == hiddenPort, FailsPing: pingErr != nil,
	}
	if info["role"] != "master" {
		state.Follows = net.JoinHostPort(info["master_host"], info["master_port"])
	}
	for name, value := range info {
		var keys int64
		if _, err := fmt.Sscanf(value, "keys=%d", &keys); err == nil && strings.HasPrefix(name, "db") {
			state.Keys += keys
		} else if m := follower.FindStringSubmatch(value); m != nil {
			state.Followers = append(state.Followers, net.JoinHostPort(m[1], m[2]))
		}
	}
	return state, info["run_id"], nil
}

// Watched reports whether any Sentinel is connected to the server.
func (r *Redis) Watched(ctx context.Context) (bool, error) {
	clients, err := r.do(ctx, "CLIENT", "LIST").Text()
	return sentinelClient.MatchString(clients), discreet("CLIENT LIST", err)
}

// Get returns a setting's value.
func (r *Redis) Get(ctx context.Context, name string) (string, error) {
	reply, err := r.do(ctx, "CONFIG", "GET", name).Result()
	return record(reply)[name], discreet("CONFIG GET", err)
}

// Set changes a setting. One that is fixed at start is no error if it has this value.
func (r *Redis) Set(ctx context.Context, name, value string) error {
	err := r.do(ctx, "CONFIG", "SET", name, value).Err()
	if Refused(err) {
		if now, getErr := r.Get(ctx, name); getErr == nil && now == value && now != "" {
			return nil
		}
	}
	return err
}

// SetUser gives a user these rules and no others, as a line in the file does.
func (r *Redis) SetUser(ctx context.Context, name string, rules []string) error {
	return discreet("the rules of the user "+name, r.do(ctx, "ACL", append([]string{"SETUSER", name, "reset"}, rules...)...).Err())
}

// SetPasswords has the server take these passwords, and use the first with its master.
// None opens it to all. Without ACLs it takes only the first. No client is disconnected.
func (r *Redis) SetPasswords(ctx context.Context, passwords []string) error {
	current, rules := "", []string{"SETUSER", "default", "resetpass"}
	for _, password := range passwords {
		current, rules = passwords[0], append(rules, ">"+password)
	}
	if current == "" {
		rules = append(rules, "nopass")
	}
	err := r.do(ctx, "ACL", rules...).Err()
	if Refused(err) {
		if err = r.Set(ctx, "requirepass", current); err == nil && current != "" {
			err = r.do(ctx, "AUTH", current).Err()
		}
	}
	if err == nil {
		err = r.Set(ctx, "masterauth", current)
	}
	return discreet("the password", err)
}

// Promote makes the server a master.
func (r *Redis) Promote(ctx context.Context) error { return r.do(ctx, "SLAVEOF", "NO", "ONE").Err() }

// Announce has the server tell its master the address at which it was dialled. Behind a proxy or a masquerading network,
// the master would otherwise give the Sentinels another. A hidden server tells a port at which it cannot be reached.
// The master hears of it only when the server next connects, which is at once with reconnect.
func (r *Redis) Announce(ctx context.Context, hidden, reconnect bool) error {
	host, _, _ := net.SplitHostPort(r.addr)
	port := "0" // This stands for the port at which it listens.
	if hidden {
		port = hiddenPort
	}
	commands := [][]string{{"CONFIG", "SET", "slave-announce-ip", host}, {"CONFIG", "SET", "slave-announce-port", port}}
	if reconnect {
		commands = append(commands, []string{"CLIENT", "KILL", "TYPE", "master"})
	}
	return r.doTogether(ctx, commands...)
}

// Follow makes the server a replica that Sentinel may not promote yet, and
// disconnects its clients, so that they look for the master again.
func (r *Redis) Follow(ctx context.Context, master string, hidden bool) error {
	host, port, err := net.SplitHostPort(master)
	if err == nil {
		err = errors.Join(r.Prioritize(ctx, 0), r.Announce(ctx, hidden, false))
	}
	if err == nil {
		err = r.do(ctx, "SLAVEOF", host, port).Err()
	}
	if err == nil {
		err = r.do(ctx, "CLIENT", "KILL", "TYPE", "normal").Err()
	}
	return err
}

// Prioritize sets the priority by which Sentinel picks a replica. It never picks 0.
func (r *Redis) Prioritize(ctx context.Context, priority int) error {
	return r.Set(ctx, "slave-priority", strconv.Itoa(priority))
}
