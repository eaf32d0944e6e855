package redisfailover

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/resp"
)

// retryRefused is how long a server's refusal stands before it is asked again.
const retryRefused = time.Minute

// configured remembers a digest of what each pod's server was last told. Passwords
// cannot be read back, and values come back in other units. After a restart the
// operator tells each server once more, which changes nothing.
type configured struct{ told sync.Map }

// topic is a part of a server's configuration that is sent as one.
type topic struct {
	pod  types.UID
	part part
}

type part int

const (
	settings part = iota
	// A Sentinel is told its password apart from the rest, since that makes it reconnect.
	sentinelLogin
)

type told struct {
	digest  [sha256.Size]byte
	refusal error
	at      time.Time
}

func (c *configured) forget(pod types.UID, parts ...part) {
	for _, part := range parts {
		c.told.Delete(topic{pod, part})
	}
}

// once calls tell, unless the pod has already answered to the same values.
func (c *configured) once(pod types.UID, part part, values string, tell func() error) error {
	digest := sha256.Sum256([]byte(values))
	entry, _ := c.told.Load(topic{pod, part})
	if last, _ := entry.(told); last.digest == digest && (last.refusal == nil || time.Since(last.at) < retryRefused) {
		return last.refusal
	}
	c.forget(pod, part)
	err := tell()
	if err == nil || resp.Refused(err) {
		c.told.Store(topic{pod, part}, told{digest, err, time.Now()})
	}
	return err
}

// configure gives the servers their passwords and settings: Redis first, so that it
// takes a new password before a Sentinel sends it.
func (s *session) configure(ctx context.Context, p plan.Plan) (problem error) {
	note := func(pod string, err error) {
		if resp.Refused(err) {
			problem = cmp.Or(problem, settle.Stalled("ConfigRefused", "configuring %s: %w", pod, err))
		} else if err != nil {
			problem = cmp.Or(problem, settle.Waiting("Unreachable", "%s stopped answering while it was configured", pod))
		}
	}
	for _, n := range s.state.Nodes {
		if n.Redis != nil {
			note(n.Name, s.configureRedis(ctx, n))
			problem = cmp.Or(problem, s.refreshFiles(ctx, s.pods.pod(n.Name), s.passwords.Changed))
		}
	}
	for _, sentinel := range s.state.Sentinels {
		// Being told a password makes a Sentinel reconnect, which a failover can do without.
		if sentinel.View == nil || sentinel.Master == "" || sentinel.Busy {
			continue
		}
		note(sentinel.Name, s.tellPassword(ctx, sentinel.Name))
		// Until a handover is over, they keep the down-after-milliseconds that it gave them.
		if p.Reason != plan.FailingOver {
			note(sentinel.Name, s.configureSentinel(ctx, sentinel.Name))
		}
	}
	return problem
}

func (s *session) configureRedis(ctx context.Context, n plan.Node) error {
	server, config, accepted := s.servers[n.Name], s.group.RedisConfig, s.group.Accepted(s.passwords, time.Now())
	for _, password := range accepted {
		accepted = append(accepted, s.group.Alias(password))
	}
	return s.configured.once(s.pods.pod(n.Name).UID, settings, fmt.Sprintf("%q %q %q", server.runID, accepted, config), func() error {
		err := server.redis.SetPasswords(ctx, accepted)
		if err == nil && !n.Fenced {
			err = server.redis.Unfence(ctx, s.writeLimits())
		}
		for _, line := range config {
			switch {
			case err != nil && !resp.Refused(err):
				return err
			case slices.Contains(slices.Concat(render.Priority, render.MinReplicas, render.MaxLag), line.Name):
			case line.Name == "user":
				err = cmp.Or(err, server.redis.SetUser(ctx, line.Args[0], line.Args[1:]))
			default:
				if setErr := server.redis.Set(ctx, line.Name, line.Value()); setErr != nil && err == nil {
					err = fmt.Errorf("%s in spec.redis.customConfig: %w; correct it or, if Redis reads it only at start, delete the pods one at a time", line.Name, setErr)
				}
			}
		}
		return err
	})
}

func (s *session) writeLimits() resp.WriteLimits {
	config := s.group.RedisConfig
	return resp.WriteLimits{MinReplicas: config.Int(0, render.MinReplicas...), MaxLag: config.Int(10, render.MaxLag...)}
}

// sentinelPassword returns what the Sentinels are to log in with: the password's alias, if every Redis can take that too.
func (s *session) sentinelPassword() (password string, isAlias bool) {
	if s.passwords.Current == "" || s.state.Bootstrap != "" ||
		slices.ContainsFunc(s.state.Nodes, func(n plan.Node) bool { return n.Redis != nil && !s.servers[n.Name].redis.HasACLs }) {
		return s.passwords.Current, false
	}
	return s.group.Alias(s.passwords.Current), true
}

func (s *session) tellPassword(ctx context.Context, name string) error {
	if !slices.ContainsFunc(s.state.Nodes, func(n plan.Node) bool { return n.Redis != nil }) {
		return nil // No Redis has said which password it takes.
	}
	server := s.servers[name]
	password, _ := s.sentinelPassword()
	return s.configured.once(s.pods.pod(name).UID, sentinelLogin, server.runID+password, func() error { return server.sentinel.SetPassword(ctx, password) })
}

func (s *session) configureSentinel(ctx context.Context, name string) error {
	// The names are those of the pods' template, since the spec may have been refused.
	server, config, renames := s.servers[name], s.group.SentinelConfig, render.RenamesOf(&s.pods.set.Spec.Template)
	return s.configured.once(s.pods.pod(name).UID, settings, fmt.Sprintf("%q %q %q", server.runID, config, renames), func() error {
		err := server.sentinel.SetRenames(ctx, renames)
		for _, line := range config {
			if setErr := server.sentinel.Set(ctx, line.Name, line.Value()); setErr != nil && err == nil {
				err = fmt.Errorf("%s in spec.sentinel.customConfig: %w", line.Name, setErr)
			}
		}
		return err
	})
}
