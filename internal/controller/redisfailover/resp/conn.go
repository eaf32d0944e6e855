// Package resp holds the commands that the operator sends to Redis and Sentinel.
// All that a group needs to run are in Redis 4.
package resp

import (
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
)

// timeout bounds a command whose context does not end sooner.
const timeout = 3 * time.Second

// go-redis would print each broken connection, which is routine here, outside the operator's log.
func init() { logging.Disable() }

// conn is one connection. It is never made again, since the address may be another server's by then.
type conn struct {
	client  *redis.Client
	socket  net.Conn
	renames map[string]string
}

func dial(ctx context.Context, addr string, renames map[string]string) (conn, error) {
	socket, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return conn{}, err
	}
	return conn{socket: socket, renames: renames, client: redis.NewClient(&redis.Options{
		Addr: addr, Dialer: func(context.Context, string, string) (net.Conn, error) { return socket, nil },
		Protocol: 2, PoolSize: 1, MaxRetries: -1, ReadTimeout: timeout, ContextTimeoutEnabled: true, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})}, nil
}

// Close ends the connection.
func (c conn) Close() {
	_, _ = c.client.Close(), c.socket.Close()
}

func (c conn) do(ctx context.Context, command string, args ...string) *redis.Cmd {
	if renamed := c.renames[command]; renamed != "" {
		command = renamed
	}
	words := []any{command}
	for _, arg := range args {
		words = append(words, arg)
	}
	return c.client.Do(ctx, words...)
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
