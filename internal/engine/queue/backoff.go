package queue

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// minRefusalDelay is the least time before a refused write is tried again. Most refusals last until someone acts.
const minRefusalDelay = time.Second

// Sooner returns the shorter delay, where zero is never.
func Sooner(a, b time.Duration) time.Duration {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

// Backoff remembers the objects whose last reconcile had a write refused.
type Backoff struct {
	Min, Max time.Duration

	refusals sync.Map // by types.NamespacedName
}

type refusal struct {
	generation int64
	delay      time.Duration
	due        time.Time
}

// Next returns the time until the next try after a reconcile, or zero if nothing was refused.
// It doubles with each refused retry, and starts again with a new generation. A reconcile that an event causes
// in between leaves the retry where it is, or a burst of events would put it off for minutes.
func (b *Backoff) Next(key types.NamespacedName, generation int64, refused bool) time.Duration {
	stored, _ := b.refusals.LoadAndDelete(key)
	if !refused {
		return 0
	}
	delay := max(b.Min, minRefusalDelay)
	if last, found := stored.(refusal); found && last.generation == generation {
		if left := time.Until(last.due); left > 0 {
			b.refusals.Store(key, last)
			return left
		}
		delay = 2 * last.delay
	}
	delay = min(delay, b.Max)
	b.refusals.Store(key, refusal{generation, delay, time.Now().Add(delay)})
	return delay
}

// Forget drops an object that no longer exists.
func (b *Backoff) Forget(key types.NamespacedName) { b.refusals.Delete(key) }
