package view

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle/internal/engine/compact"
)

func TestAChildIsTheNewerOfEventsAndReplies(t *testing.T) {
	pod := func(version uint64) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "uid", ResourceVersion: fmt.Sprint(version)}}
	}
	type step = func(*Child)
	event := func(version uint64) step { return func(c *Child) { c.onEvent(pod(version), version, false) } }
	reply := func(version uint64) step { return func(c *Child) { c.recordLive(pod(version), version) } }
	notFoundSince := func(version uint64) step { return func(c *Child) { c.recordAbsence(version) } }
	missedDelete := func(c *Child) { c.onEvent(nil, 1, true) }
	for want, steps := range map[string][]step{
		"2 unobserved":         {reply(2), event(1)},
		"2":                    {reply(2), event(1), event(2)},
		"3":                    {event(3), reply(2)},
		"absent unobserved":    {event(1), notFoundSince(1)},
		"2 deleted":            {event(1), notFoundSince(1), event(2)},
		"5":                    {event(4), notFoundSince(0), event(5)},
		"2 unobserved unknown": {reply(2), missedDelete},
	} {
		var c Child
		for _, step := range steps {
			step(&c)
		}
		got := "absent"
		if obj := compact.Decode(c.Object); obj != nil {
			if got = obj.GetResourceVersion(); obj.GetDeletionTimestamp() != nil {
				got += " deleted"
			}
		}
		if c.unobserved {
			got += " unobserved"
		}
		if c.unknown {
			got += " unknown"
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
