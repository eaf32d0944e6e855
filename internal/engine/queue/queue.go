package queue

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// maxPassedOver is how many items of higher priorities go ahead of a waiting priority before it
// has a turn. Without turns, a steady stream of changes would starve the timers and the start-up list.
const maxPassedOver = 9

// queue is a priority queue that hands out each priority in sweeps, in order of
// name. client-go's queue does the de-duplication, delays and metrics, and order
// is its storage.
type queue struct {
	workqueue.TypedInterface[reconcile.Request]
	delays  workqueue.TypedDelayingInterface[reconcile.Request]
	limiter workqueue.TypedRateLimiter[reconcile.Request]
	order   *order
	clock   shiftedClock
}

var _ priorityqueue.PriorityQueue[reconcile.Request] = (*queue)(nil)

// New returns a work queue, as controller-runtime's option NewQueue does.
func New(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
	q := &queue{limiter: limiter, order: newOrder()}
	q.TypedInterface = workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[reconcile.Request]{Name: name, Queue: q.order})
	q.delays = workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[reconcile.Request]{Name: name, Queue: due{q}, Clock: &q.clock})
	return q
}

func (q *queue) AddWithOpts(o priorityqueue.AddOpts, items ...reconcile.Request) {
	priority := ptr.Deref(o.Priority, 0)
	for _, item := range items {
		after := o.After
		if o.RateLimited {
			after = Sooner(after, q.limiter.When(item))
		}
		if after > 0 {
			q.order.raise(q.order.delayed, item, priority)
			q.delays.AddAfter(item, after)
		} else {
			q.order.raise(q.order.wanted, item, priority)
			q.TypedInterface.Add(item)
		}
	}
}

func (q *queue) GetWithPriority() (reconcile.Request, int, bool) {
	item, shutdown := q.Get()
	priority, _ := q.order.take(q.order.handedOut, item)
	return item, priority, shutdown
}

func (q *queue) Done(item reconcile.Request) {
	q.TypedInterface.Done(item) // This comes first, since it pushes an item that was added again meanwhile.
	q.order.unfinished.Add(-1)
}

func (q *queue) Add(item reconcile.Request) { q.AddWithOpts(priorityqueue.AddOpts{}, item) }
func (q *queue) AddAfter(item reconcile.Request, d time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: d}, item)
}
func (q *queue) AddRateLimited(item reconcile.Request) {
	q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, item)
}
func (q *queue) Forget(item reconcile.Request)          { q.limiter.Forget(item) }
func (q *queue) NumRequeues(item reconcile.Request) int { return q.limiter.NumRequeues(item) }
func (q *queue) ShutDown()                              { q.delays.ShutDown() }

// due receives the items whose delay is over.
type due struct{ *queue }

func (d due) Add(item reconcile.Request) {
	if item == wakeUp {
		return
	}
	priority, _ := d.order.take(d.order.delayed, item)
	d.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, item)
}
func (d due) ShutDown() { d.TypedInterface.ShutDown() }

// order holds the waiting items. A sweep is all that waited at one priority when
// its first item was handed out; later arrivals go into the next.
type order struct {
	mu                         sync.Mutex
	wanted, delayed, handedOut map[reconcile.Request]int // priorities
	waiting                    map[reconcile.Request]*slot
	levels                     map[int]*level // by priority; only those at which something waits
	unfinished                 atomic.Int64   // the items that were pushed and are not yet done
}

// level holds the items that wait at one priority.
type level struct {
	slots      slots
	sweep      uint64 // the one that is under way
	passedOver int    // how many items have been handed out since this level's last
}

type slot struct {
	item     reconcile.Request
	priority int
	sweep    uint64
	index    int
}

func newOrder() *order {
	return &order{
		wanted: map[reconcile.Request]int{}, delayed: map[reconcile.Request]int{}, handedOut: map[reconcile.Request]int{},
		waiting: map[reconcile.Request]*slot{}, levels: map[int]*level{},
	}
}

func (o *order) raise(priorities map[reconcile.Request]int, item reconcile.Request, priority int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if old, ok := priorities[item]; !ok || priority > old {
		priorities[item] = priority
	}
}

func (o *order) take(priorities map[reconcile.Request]int, item reconcile.Request) (int, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	priority, ok := priorities[item]
	delete(priorities, item)
	return priority, ok
}

// client-go calls Push, Touch, Pop and Len under its own lock, which guards waiting and levels.

func (o *order) Push(item reconcile.Request) {
	o.unfinished.Add(1)
	priority, _ := o.take(o.wanted, item)
	o.insert(item, priority)
}

func (o *order) Touch(item reconcile.Request) {
	if priority, ok := o.take(o.wanted, item); ok && priority > o.waiting[item].priority {
		o.remove(o.waiting[item])
		o.insert(item, priority)
	}
}

func (o *order) Pop() reconcile.Request {
	priorities := slices.Sorted(maps.Keys(o.levels))
	next := o.levels[priorities[len(priorities)-1]]
	for _, priority := range priorities {
		if l := o.levels[priority]; l.passedOver >= maxPassedOver && l.passedOver > next.passedOver {
			next = l
		}
	}
	for _, l := range o.levels {
		l.passedOver++
	}
	s := next.slots[0]
	next.passedOver, next.sweep = 0, s.sweep
	o.remove(s)

	o.mu.Lock()
	defer o.mu.Unlock()
	o.handedOut[s.item] = s.priority
	return s.item
}

func (o *order) Len() int { return len(o.waiting) }

func (o *order) insert(item reconcile.Request, priority int) {
	l := o.levels[priority]
	if l == nil {
		l = &level{}
		o.levels[priority] = l
	}
	o.waiting[item] = &slot{item: item, priority: priority, sweep: l.sweep + 1}
	heap.Push(&l.slots, o.waiting[item])
}

func (o *order) remove(s *slot) {
	l := o.levels[s.priority]
	heap.Remove(&l.slots, s.index)
	if delete(o.waiting, s.item); len(l.slots) == 0 {
		delete(o.levels, s.priority)
	}
}

// slots is a heap.Interface.
type slots []*slot

func (s slots) Len() int { return len(s) }
func (s slots) Less(i, j int) bool {
	a, b := s[i], s[j]
	return cmp.Or(cmp.Compare(a.sweep, b.sweep), cmp.Compare(a.item.Name, b.item.Name), cmp.Compare(a.item.Namespace, b.item.Namespace)) < 0
}
func (s slots) Swap(i, j int) {
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}
func (s *slots) Push(x any) {
	x.(*slot).index = len(*s)
	*s = append(*s, x.(*slot))
}
func (s *slots) Pop() any {
	last := (*s)[len(*s)-1]
	(*s)[len(*s)-1] = nil
	*s = (*s)[:len(*s)-1]
	return last
}
