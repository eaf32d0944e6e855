// Package resp holds the commands that the operator sends to Redis and Sentinel.
// All that a group needs to run are in Redis 4.
package resp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/settle-k8s/settle"
)

// timeout bounds a command whose context does not end sooner.
const timeout = 3 * time.Second

// go-redis would print each broken connection, which is routine here, outside the operator's log.
func init() { logging.Disable() }

// conn is one connection. It is never made again, since the address may be another server's by then.
type conn struct {
	client  *redis.Client
	socket  net.Conn
	addr    string
	renames map[string]string
}

func dial(ctx context.Context, addr string, renames map[string]string) (conn, error) {
	socket, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return conn{}, err
	}
	return newConn(socket, addr, renames), nil
}

func newConn(socket net.Conn, addr string, renames map[string]string) conn {
	return conn{socket: socket, addr: addr, renames: renames, client: redis.NewClient(&redis.Options{
		Addr: addr, Dialer: func(context.Context, string, string) (net.Conn, error) { return socket, nil },
		Protocol: 2, PoolSize: 1, MaxRetries: -1, ReadTimeout: timeout, ContextTimeoutEnabled: true, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})}
}

// Close ends the connection.
func (c conn) Close() {
	_, _ = c.client.Close(), c.socket.Close()
}

func (c conn) do(ctx context.Context, command string, args ...string) *redis.Cmd {
	cmd := redis.NewCmd(ctx, c.words(command, args)...)
	_ = c.send(ctx, cmd) // The command holds its error.
	return cmd
}

// doTogether sends the commands in one write. The server runs them with no other client's command and no timer in
// between, and it runs all of them even if the operator is killed. It returns the first error.
func (c conn) doTogether(ctx context.Context, commands ...[]string) error {
	var cmds []redis.Cmder
	for _, command := range commands {
		cmds = append(cmds, redis.NewCmd(ctx, c.words(command[0], command[1:])...))
	}
	return c.send(ctx, cmds...)
}

// send sends nothing once the operator's lease has run out, since its successor may be at work on the same servers.
func (c conn) send(ctx context.Context, cmds ...redis.Cmder) error {
	err := settle.CheckLease(ctx)
	if err == nil {
		pipeline := c.client.Pipeline()
		if err = pipeline.BatchProcess(ctx, cmds...); err == nil {
			_, err = pipeline.Exec(ctx)
		}
	}
	if err != nil && cmds[0].Err() == nil {
		cmds[0].SetErr(err)
	}
	return err
}

func (c conn) words(command string, args []string) []any {
	words := []any{cmp.Or(c.renames[command], command)}
	for _, arg := range args {
		words = append(words, arg)
	}
	return words
}

// Refused reports whether err is the server's answer, and not a failure to get one.
func Refused(err error) bool {
	var reply redis.Error
	return errors.As(err, &reply)
}

// refusal stands in for an error reply.
type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) RedisError()     {}

// discreet drops the text of a reply to a command that held a secret, since Redis quotes arguments.
func discreet(what string, err error) error {
	if Refused(err) {
		return refusal("it refuses " + what)
	}
	return err
}

// fields are the names and values of INFO, or of one of Sentinel's records.
type fields map[string]string

func (f fields) int(name string) int64 {
	n, _ := strconv.ParseInt(f[name], 10, 64)
	return n
}

// since reports whether the reply to INFO is from this version of Redis or a later one. Valkey calls itself 7.2.
func (f fields) since(first string) bool {
	v, err := version.ParseGeneric(f["redis_version"])
	return err == nil && v.AtLeast(version.MustParseGeneric(first))
}

func (c conn) info(ctx context.Context, section ...string) (fields, error) {
	text, err := c.do(ctx, "INFO", section...).Text()
	f := fields{}
	for line := range strings.SplitSeq(text, "\r\n") {
		if name, value, ok := strings.Cut(line, ":"); ok {
			f[name] = value
		}
	}
	return f, err
}

func record(reply any) fields {
	list, _ := reply.([]any)
	f := fields{}
	for i := 0; i+1 < len(list); i += 2 {
		f[fmt.Sprint(list[i])] = fmt.Sprint(list[i+1])
	}
	return f
}
