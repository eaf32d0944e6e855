package explore

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
)

// batchSizes says how many edits of each risk share a trial.
var batchSizes = map[Risk]int{Ordinary: 8, Edge: 4, Bad: 1}

// Queue holds the trials that have not begun. It is safe for concurrent use.
type Queue struct {
	seed     uint64
	deletion bool

	mu      sync.Mutex
	waiting []queued
	taken   map[string]int // by class
	planned []Trial
}

type queued struct {
	Trial
	tie uint64
}

func hash(seed uint64, t Trial) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, seed, t.ID()))
	return binary.BigEndian.Uint64(sum[:])
}

// InShard reports whether the trial belongs to this one of so many shards, counted from 1.
func (t Trial) InShard(shard, shards int) bool { return hash(0, t)%uint64(shards) == uint64(shard-1) }

// Class is the same for trials that probably end alike.
func (t Trial) Class() string { return string(t.Sort) + " " + cmp.Or(t.class, t.ID()) }

// Plan returns the first trials: one for the steps as they are, and as few as hold all edits.
func Plan(stages []Stage, targets []*Target) (trials []Trial) {
	if len(stages) > 1 {
		trials = append(trials, Trial{Sort: Revert, steps: stages})
	}
	for _, target := range targets {
		// Edits that need another start share a trial only with their like, so that the others can reuse the step's.
		alike := func(a, b Edit) bool { return a.Risk == b.Risk && (a.From == nil) == (b.From == nil) }
		var open []*Trial
		var all []*Trial
		for _, e := range slices.SortedStableFunc(slices.Values(target.edits), func(a, b Edit) int { return a.delay - b.delay }) {
			i := slices.IndexFunc(open, func(t *Trial) bool { return alike(e, t.Edits[0]) && !e.overlapsAny(t.Edits) })
			if i < 0 {
				i, open = len(open), append(open, &Trial{Sort: Revert, Target: target, delay: e.delay})
				all = append(all, open[i])
			}
			t := open[i]
			if t.Edits = append(t.Edits, e); len(t.Edits) == batchSizes[e.Risk] {
				open = slices.Delete(open, i, i+1)
			}
			if e.Risk == Bad {
				t.class = target.ID.Kind + " " + e.class
			}
		}
		for _, t := range all {
			trials = append(trials, *t)
		}
	}
	return trials
}

// NewQueue returns a queue of these trials. Without a deletion in the scenario, it adds no trial that ends in one.
func NewQueue(trials []Trial, seed uint64, deletion bool) *Queue {
	q := &Queue{seed: seed, deletion: deletion, taken: map[string]int{}}
	q.add(trials...)
	return q
}

func (q *Queue) add(trials ...Trial) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range trials {
		if (t.Target == nil || len(t.Edits) > 0) && (t.Sort != Delete || q.deletion) {
			q.waiting, q.planned = append(q.waiting, queued{t, hash(q.seed, t)}), append(q.planned, t)
		}
	}
}

// Next takes the most promising trial. One of each class comes before the second of any, and the seed settles ties.
func (q *Queue) Next() (_ Trial, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return Trial{}, false
	}
	round := func(t queued) int {
		if t.class == "" {
			return 0
		}
		return q.taken[t.Class()]
	}
	best := slices.MinFunc(q.waiting, func(a, b queued) int {
		return cmp.Or(round(a)-round(b), a.delay-b.delay, cmp.Compare(a.tie, b.tie))
	})
	i := slices.IndexFunc(q.waiting, func(t queued) bool { return t.tie == best.tie })
	q.waiting = slices.Delete(q.waiting, i, i+1)
	q.taken[best.Class()]++
	return best.Trial, true
}

// Planned returns all trials that have ever been in the queue.
func (q *Queue) Planned() []Trial {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clip(q.planned)
}

// Screen returns the trial with as many of its edits as the API server accepts together. It drops an edit that is
// refused by itself, and queues those that are refused only beside others.
func (q *Queue) Screen(t Trial, accepts func(Trial) bool) Trial {
	if t.Target == nil || accepts(t) {
		return t
	}
	var kept, later []Edit
	for _, e := range t.Edits {
		if more := append(slices.Clip(kept), e); accepts(t.With(more)) {
			kept = more
		} else if len(kept) > 0 && t.Sort == Revert && accepts(t.With([]Edit{e})) {
			later = append(later, e)
		}
	}
	q.Retry(t.With(later))
	return t.With(kept)
}

// Retry queues edits again that have not had a fair run, a little behind the place of their first.
func (q *Queue) Retry(t Trial) {
	if t.Target != nil && t.Sort == Revert {
		t.delay++
		q.add(t)
	}
}

// Split queues the halves of a trial in which one edit may have hidden the others.
func (q *Queue) Split(t Trial) {
	if half := len(t.Edits) / 2; half > 0 {
		q.Retry(t.With(t.Edits[:half]))
		q.Retry(t.With(t.Edits[half:]))
	}
}

// Outcome is how the edits of a trial that did not fail were taken.
type Outcome struct {
	// Trouble is empty if they were carried out and all became as ready as before.
	Trouble string
	// Refused says which write the API server refused, if any, and for which field.
	Refused string
	// Changed are the kinds of the children that they changed.
	Changed []string
	// Claims says that the object has PersistentVolumeClaims.
	Claims bool
}

// Follow queues the trials that are worth running after this outcome.
func (q *Queue) Follow(t Trial, o Outcome) {
	then := func(sort Sort, class string, edits ...Edit) {
		next := Trial{Sort: sort, Target: t.Target, Edits: append(slices.Clip(t.Edits), edits...), steps: t.steps, class: class}
		if sort == Pair || sort == Delete && !o.Claims {
			next.delay = t.delay + 2 // These have many classes, and no data is at stake.
		}
		q.add(next)
	}
	switch {
	case t.Sort != Revert:
	case o.Trouble == "" && len(o.Changed) > 0:
		then(Neighbour, "carried out")
		then(Refusal, o.Changed[0])
		then(Delete, fmt.Sprint("carried out ", o.Claims))
	case o.Trouble == "" || t.Target == nil:
	case len(t.Edits) > 1:
		q.Split(t)
	default:
		if o.Refused != "" {
			// After a return to the old spec, a controller may find nothing to write, and so leave its damage unseen.
			then(Neighbour, o.Refused, t.Target.correction(t.Edits[0])...)
		}
		then(Pair, o.Trouble, t.Target.near(t.Edits[0], 1, func(Edit) bool { return true })...)
		// What a deletion leaves is nearly always chosen by a switch or a policy, which has no mark.
		then(Delete, fmt.Sprint(o.Trouble, " ", o.Claims), t.Target.near(t.Edits[0], 4, isChoice)...)
	}
}

// correction returns a good edit of the same field, if there is one.
func (t *Target) correction(bad Edit) []Edit {
	for _, e := range t.edits {
		if e.Risk == Ordinary && e.From == nil && e.Field() == bad.Field() && e.Variant != bad.Variant {
			return []Edit{e}
		}
	}
	return nil
}

func isChoice(e Edit) bool {
	text, isText := e.Value.(string)
	return e.Value == true || e.Value == false || isText && text != "" && 'A' <= text[0] && text[0] <= 'Z'
}

// near returns up to n good edits that can be made together with a bad one, the nearest in the spec first.
func (t *Target) near(bad Edit, n int, suits func(Edit) bool) []Edit {
	chosen := []Edit{bad}
	for _, e := range slices.SortedStableFunc(slices.Values(t.edits), func(a, b Edit) int {
		return cmp.Or(b.shared(bad)-a.shared(bad), a.delay-b.delay)
	}) {
		if len(chosen) <= n && e.Risk == Ordinary && e.From == nil && suits(e) && !e.overlapsAny(chosen) {
			chosen = append(chosen, e)
		}
	}
	return chosen[1:]
}
