//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
)

// promise is which writes must survive.
type promise int

const (
	// acknowledged writes survive a planned change.
	acknowledged promise = iota
	// confirmed writes, which WAIT saw on every replica, survive a crash.
	confirmed
)

// writer is a stock Sentinel-aware client that writes numbered keys, every second one from a script.
type writer struct {
	g       *redisGroup
	written atomic.Int64
	// stop ends the writing, and returns the keys that must survive.
	stop func() []string
}

func (g *redisGroup) startWriter(sentinels string, p promise) *writer {
	c := redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: "mymaster", SentinelAddrs: []string{g.serviceAddr(sentinels)}, DialTimeout: time.Second, ReadTimeout: time.Second,
		CredentialsProvider: func() (user, password string) { return "", g.password() },
	})
	var keys []string
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(g.t.Context())
	w := &writer{g: g, stop: func() []string {
		cancel()
		running.Wait()
		return keys
	}}
	prefix, replicas := time.Now().UnixNano(), int64(g.rf.Spec.Redis.Replicas-1)
	running.Go(func() {
		defer c.Close()
		pace := time.NewTicker(20 * time.Millisecond)
		defer pace.Stop()
		for n := 0; ctx.Err() == nil; n++ {
			<-pace.C
			key, pipe := fmt.Sprint(prefix, ":", n), c.Pipeline()
			if n%2 == 0 {
				pipe.Set(ctx, key, n, 0)
			} else {
				pipe.Eval(ctx, "return redis.call('SET', KEYS[1], ARGV[1])", []string{key}, n)
			}
			var wait *redis.Cmd
			if p == confirmed {
				wait = pipe.Do(ctx, "WAIT", replicas, 300)
			}
			if _, err := pipe.Exec(ctx); err == nil && (wait == nil || wait.Val() == replicas) {
				keys = append(keys, key)
				w.written.Add(1)
			}
		}
	})
	w.awaitWrites()
	return w
}

func (w *writer) awaitWrites() {
	w.g.t.Helper()
	want := w.written.Load() + 5
	w.g.Eventually(func() error {
		if count := w.written.Load(); count < want {
			return fmt.Errorf("the client cannot write: it is at %d keys", count)
		}
		return nil
	})
}

// keeps runs fn while a client writes, waits until the group is steady, and checks that every pod has the promised keys.
func (g *redisGroup) keeps(p promise, fn func()) {
	g.t.Helper()
	w := g.startWriter("rfs-db", p)
	fn()
	g.steady()
	w.awaitWrites()
	g.promised = append(g.promised, w.stop()...)
	g.hasPromised()
}

// hasPromised checks every pod for all keys that were promised so far.
func (g *redisGroup) hasPromised() {
	g.t.Helper()
	master, replicas := g.steady()
	has := func(pod corev1.Pod) error {
		for keys := range slices.Chunk(g.promised, 5000) {
			args := []any{"EXISTS"}
			for _, key := range keys {
				args = append(args, key)
			}
			if n, err := g.do(pod, args...).Int(); err != nil {
				return fmt.Errorf("%s: %w", pod.Name, err)
			} else if n != len(keys) {
				return fmt.Errorf("%s lacks %d promised keys", pod.Name, len(keys)-n)
			}
		}
		return nil
	}
	for _, pod := range append(replicas, master) {
		g.Eventually(func() error { return has(pod) })
	}
}
