package queue

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Group gives a test access to the queues of one manager. The zero value works.
type Group struct {
	mu     sync.Mutex
	queues []*queue
}

type groupKey struct{}

// WithGroup returns a base context for a manager, whose queues then join g.
func WithGroup(ctx context.Context, g *Group) context.Context {
	return context.WithValue(ctx, groupKey{}, g)
}

// Join adds a queue that [New] made to the group of ctx. Outside tests there is no group, and it does nothing.
func Join(ctx context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) {
	if g, found := ctx.Value(groupKey{}).(*Group); found {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.queues = append(g.queues, q.(*queue))
	}
}

func (g *Group) members() []*queue {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.queues)
}

// Empty reports whether no queue has joined.
func (g *Group) Empty() bool { return len(g.members()) == 0 }

// Busy reports whether any item is waiting or being reconciled. An item that is still delayed does not count.
func (g *Group) Busy() bool {
	return slices.ContainsFunc(g.members(), func(q *queue) bool { return q.order.unfinished.Load() > 0 })
}

// Advance shortens every delay that is running by d.
func (g *Group) Advance(d time.Duration) {
	for _, q := range g.members() {
		q.clock.ahead.Add(int64(d))
		// client-go sleeps until the next item is due, and reads the clock again only when it gets a new item.
		q.delays.AddAfter(wakeUp, time.Nanosecond)
	}
}

// wakeUp is an item that is never handed out. No object can have its name.
var wakeUp = reconcile.Request{NamespacedName: types.NamespacedName{Name: "/wake-up"}}

// shiftedClock runs like the real clock, and can be set ahead of it.
type shiftedClock struct {
	clock.RealClock
	ahead atomic.Int64 // a time.Duration
}

func (c *shiftedClock) Now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

func (c *shiftedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
