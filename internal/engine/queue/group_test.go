package queue

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAdvanceShortensOnlyTheDelaysOfItsGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var group Group
		q, other := testQueue(), testQueue()
		defer q.ShutDown()
		defer other.ShutDown()
		Join(WithGroup(t.Context(), &group), q)
		Join(t.Context(), other)
		expect := func(when string, want int) {
			t.Helper()
			synctest.Wait()
			if q.Len() != want || other.Len() != 0 {
				t.Fatalf("%s, %d items are due in the group and %d outside it, want %d and 0", when, q.Len(), other.Len(), want)
			}
		}
		other.AddAfter(request("", "a"), time.Minute)
		q.AddAfter(request("", "a"), time.Minute)
		q.AddAfter(request("", "b"), time.Hour)
		expect("at first", 0)

		group.Advance(time.Minute)
		expect("after a minute", 1)
		q.AddAfter(request("", "c"), 59*time.Minute)
		group.Advance(59*time.Minute - time.Second)
		expect("a second before the hour", 1)
		time.Sleep(time.Second)
		expect("when that second has really passed", 3)
	})
}

func TestAGroupIsBusyUntilEveryItemIsDone(t *testing.T) {
	var group Group
	q, item := testQueue(), request("", "a")
	defer q.ShutDown()
	Join(WithGroup(t.Context(), &group), q)
	for _, step := range []struct {
		name string
		do   func()
		busy bool
	}{
		{"delayed", func() { q.AddAfter(item, time.Hour) }, false},
		{"added twice", func() { q.Add(item); q.Add(item) }, true},
		{"handed out", func() { q.GetWithPriority() }, true},
		{"added again and done", func() { q.Add(item); q.Done(item) }, true},
		{"handed out again and done", func() { q.GetWithPriority(); q.Done(item) }, false},
	} {
		if step.do(); group.Busy() != step.busy {
			t.Errorf("when the item is %s, Busy is %t", step.name, !step.busy)
		}
	}
}
