//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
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

// keeps runs fn while a stock Sentinel-aware client writes numbered keys, waits
// until the group is steady, and checks that every pod has the promised ones.
func (g *redisGroup) keeps(p promise, fn func()) {
	g.t.Helper()
	c := redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: "mymaster", SentinelAddrs: []string{g.serviceAddr("rfs-db")}, Password: g.password, DialTimeout: time.Second, ReadTimeout: time.Second,
	})
	defer c.Close()
	var (
		mu     sync.Mutex
		keys   []string
		writer sync.WaitGroup
	)
	ctx, cancel := context.WithCancel(g.t.Context())
	stop := func() { cancel(); writer.Wait() }
	defer stop()
	prefix, replicas := time.Now().UnixNano(), int64(g.rf.Spec.Redis.Replicas-1)
	writer.Go(func() {
		pace := time.NewTicker(20 * time.Millisecond)
		defer pace.Stop()
		for n := 0; ctx.Err() == nil; n++ {
			<-pace.C
			key, pipe := fmt.Sprint(prefix, ":", n), c.Pipeline()
			pipe.Set(ctx, key, n, 0)
			var wait *redis.Cmd
			if p == confirmed {
				wait = pipe.Do(ctx, "WAIT", replicas, 300)
			}
			if _, err := pipe.Exec(ctx); err == nil && (wait == nil || wait.Val() == replicas) {
				mu.Lock()
				keys = append(keys, key)
				mu.Unlock()
			}
		}
	})
	awaitWrites := func() {
		g.t.Helper()
		count := func() int { mu.Lock(); defer mu.Unlock(); return len(keys) }
		want := count() + 5
		g.Eventually(func() error {
			if count() < want {
				return fmt.Errorf("the client cannot write: it is at %d keys", count())
			}
			return nil
		})
	}

	awaitWrites()
	fn()
	g.steady()
	awaitWrites()
	stop()
	g.promised = append(g.promised, keys...)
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
