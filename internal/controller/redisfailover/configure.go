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
type configured struct{ pods sync.Map }

type told struct {
	digest  [sha256.Size]byte
	refusal error
	at      time.Time
}

func (c *configured) forget(pod types.UID) { c.pods.Delete(pod) }

// once calls tell, unless the pod has already answered to the same settings.
func (c *configured) once(pod types.UID, settings string, tell func() error) error {
	digest := sha256.Sum256([]byte(settings))
	entry, _ := c.pods.Load(pod)
	if last, _ := entry.(told); last.digest == digest && (last.refusal == nil || time.Since(last.at) < retryRefused) {
		return last.refusal
	}
	c.forget(pod)
	err := tell()
	if err == nil || resp.Refused(err) {
		c.pods.Store(pod, told{digest, err, time.Now()})
	}
	return err
}

// configure gives the servers their passwords and settings: Redis first, so that it
// takes a new password before a Sentinel sends it.
func (s *session) configure(ctx context.Context) (problem error) {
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
		if sentinel.View != nil && sentinel.Master != "" && !sentinel.Busy {
			note(sentinel.Name, s.configureSentinel(ctx, sentinel.Name))
		}
	}
	return problem
}

func (s *session) configureRedis(ctx context.Context, n plan.Node) error {
	server, config, accepted := s.servers[n.Name], s.group.RedisConfig, s.group.Accepted(s.passwords, time.Now())
	return s.configured.once(s.pods.pod(n.Name).UID, fmt.Sprintf("%q %q %q", server.runID, accepted, config), func() error {
		err := server.redis.SetPasswords(ctx, accepted)
		if err == nil && !n.Fenced {
			err = server.redis.Unfence(ctx, s.minReplicas())
		}
		for _, line := range config {
			switch {
			case err != nil && !resp.Refused(err):
				return err
			case slices.Contains(render.Priority, line.Name), slices.Contains(render.MinReplicas, line.Name):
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

func (s *session) minReplicas() int { return s.group.RedisConfig.Int(0, render.MinReplicas...) }

func (s *session) configureSentinel(ctx context.Context, name string) error {
	server, config, renames := s.servers[name], s.group.SentinelConfig, s.group.Renames()
	return s.configured.once(s.pods.pod(name).UID, fmt.Sprintf("%q %q %q %q", server.runID, s.passwords.Current, config, renames), func() error {
		if err := server.sentinel.SetPassword(ctx, s.passwords.Current); err != nil {
			return err
		}
		err := server.sentinel.SetRenames(ctx, renames)
		for _, line := range config {
			if setErr := server.sentinel.Set(ctx, line.Name, line.Value()); setErr != nil && err == nil {
				err = fmt.Errorf("%s in spec.sentinel.customConfig: %w", line.Name, setErr)
			}
		}
		return err
	})
}
