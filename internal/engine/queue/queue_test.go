package queue

import (
	"cmp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func testQueue() *queue {
	return New("", workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute)).(*queue)
}

func request(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}}
}

// The model: each priority has a sorted list that is being handed out, and a set for the next sweep.
// The lower priority has a turn once it has been passed over often enough.
func TestGuarantee12TheQueueWorksInSweeps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := testQueue()
		defer q.ShutDown()
		var current, next [2][]reconcile.Request
		passedOver := 0
		busy, again := map[reconcile.Request]bool{}, map[reconcile.Request]int{}
		add := func(item reconcile.Request, priority int) {
			for p := priority; p < 2; p++ {
				if slices.Contains(current[p], item) || slices.Contains(next[p], item) {
					return
				}
			}
			is := func(other reconcile.Request) bool { return other == item }
			current[0], next[0] = slices.DeleteFunc(current[0], is), slices.DeleteFunc(next[0], is)
			if len(current[0])+len(next[0]) == 0 {
				passedOver = 0
			}
			next[priority] = append(next[priority], item)
		}
		items := rapid.Custom(func(t *rapid.T) reconcile.Request {
			return request(rapid.StringMatching("[ab]").Draw(t, "namespace"), rapid.StringMatching("[a-d]").Draw(t, "name"))
		})
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				item, priority := items.Draw(t, "item"), rapid.IntRange(0, 1).Draw(t, "priority")
				q.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, item)
				if busy[item] {
					again[item] = max(again[item], priority)
				} else {
					add(item, priority)
				}
			},
			"get": func(t *rapid.T) {
				p := 1
				if lowWaits := len(current[0])+len(next[0]) > 0; len(current[1])+len(next[1]) == 0 || lowWaits && passedOver == maxPassedOver {
					p, passedOver = 0, 0
				} else if lowWaits {
					passedOver++
				}
				if len(current[p]) == 0 {
					current[p], next[p] = next[p], nil
					slices.SortFunc(current[p], func(a, b reconcile.Request) int {
						return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
					})
				}
				if len(current[p]) == 0 {
					t.Skip("empty")
				}
				got, priority, _ := q.GetWithPriority()
				if got != current[p][0] || priority != p {
					t.Fatalf("got %v at priority %d, want %v at %d", got, priority, current[p][0], p)
				}
				current[p], busy[got] = current[p][1:], true
			},
			"done": func(t *rapid.T) {
				item := items.Draw(t, "item")
				if !busy[item] {
					t.Skip("not handed out")
				}
				q.Done(item)
				if priority, ok := again[item]; ok {
					add(item, priority)
				}
				delete(busy, item)
				delete(again, item)
			},
			"": func(t *rapid.T) {
				if want := len(current[0]) + len(current[1]) + len(next[0]) + len(next[1]); q.Len() != want {
					t.Fatalf("%d items wait, want %d", q.Len(), want)
				}
			},
		})
	})
}

func TestGuarantee12TheQueueKeepsDelaysAndBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, item := testQueue(), request("a", "a")
		defer q.ShutDown()
		for _, want := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			start := time.Now()
			q.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: new(-100)}, item)
			q.AddWithOpts(priorityqueue.AddOpts{After: time.Hour, Priority: new(-100)}, item)
			_, priority, _ := q.GetWithPriority()
			if got := time.Since(start); got != want || priority != -100 {
				t.Errorf("handed out after %s at priority %d, want %s and -100", got, priority, want)
			}
			q.Done(item)
		}
	})
}

func TestGuarantee12AStreamOfChangesDoesNotStarveTheTimers(t *testing.T) {
	q := testQueue()
	defer q.ShutDown()
	q.AddWithOpts(priorityqueue.AddOpts{Priority: new(-100)}, request("a", "timer-1"), request("a", "timer-2"))
	q.AddWithOpts(priorityqueue.AddOpts{Priority: new(-200)}, request("a", "lowest"))
	var turns []int
	for i := 1; i <= 30; i++ {
		q.Add(request("a", "busy"))
		item, _ := q.Get()
		if q.Done(item); item.Name != "busy" {
			turns = append(turns, i)
		}
	}
	if want := []int{10, 11, 21}; !slices.Equal(turns, want) {
		t.Errorf("the lower priorities had the turns %v of 30, want %v", turns, want)
	}
}

func TestRefusalsBackOffWithEachRetryUntilTheGenerationChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, key := Backoff{Min: 50 * time.Millisecond, Max: 6 * time.Second}, types.NamespacedName{Name: "a"}
		for i, step := range []struct {
			after      time.Duration
			generation int64
			refused    bool
			seconds    time.Duration
		}{
			{0, 1, true, 1},
			{0, 1, true, 1}, // An event.
			{1, 1, true, 2},
			{1, 1, true, 1}, // An event.
			{1, 1, true, 4},
			{4, 1, true, 6},
			{0, 2, true, 1},
			{0, 2, false, 0},
			{9, 2, true, 1},
		} {
			time.Sleep(step.after * time.Second)
			if got := b.Next(key, step.generation, step.refused); got != step.seconds*time.Second {
				t.Errorf("step %d: got %s, want %d s", i, got, step.seconds)
			}
		}
	})
}
