package watch

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"
)

// The model is a server whose objects are made by us and by others, and a watch that shows them at its own pace.
func TestACensusNeverCallsANameFreeThatWasTakenAtTheTime(t *testing.T) {
	answers := 0
	rapid.Check(t, func(t *rapid.T) {
		var c census
		start := time.Now()
		now, shown := start, 0
		var made []time.Time // The object with the version i+1 has the name i.
		c.reset(sets.New[uint64](), 0, start)
		t.Repeat(map[string]func(*rapid.T){
			"wait": func(t *rapid.T) {
				now = now.Add(time.Duration(rapid.IntRange(1, 1500).Draw(t, "ms")) * time.Millisecond)
			},
			"other": func(*rapid.T) { now = now.Add(1); made = append(made, now) },
			"ours": func(*rapid.T) {
				made = append(made, now.Add(1))
				c.wrote(now, uint64(len(made)))
				now = now.Add(1)
			},
			"show": func(*rapid.T) {
				if shown < len(made) {
					c.observe(&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(shown), ResourceVersion: fmt.Sprint(shown + 1)}})
					shown++
				}
			},
			"ask": func(t *rapid.T) {
				at := start.Add(time.Duration(rapid.Int64Range(0, int64(now.Sub(start))).Draw(t, "at")))
				for i := range len(made) + 1 {
					if free, _ := c.isFree(types.NamespacedName{Name: fmt.Sprint(i)}, at, now); !free {
						continue
					}
					if answers++; i < len(made) && (!made[i].After(at) || now.Sub(made[i]) > censusMaxLag) {
						t.Fatalf("the name %d is free at %s, though it was taken at %s", i, at.Sub(start), made[i].Sub(start))
					}
				}
			},
		})
	})
	if answers == 0 {
		t.Error("no name was ever free")
	}
}

func TestACensusGoesOnAnsweringWhileItsWatchIsAlwaysOneWriteBehind(t *testing.T) {
	var c census
	now := time.Now()
	c.reset(sets.New[uint64](), 1, now)
	for version := uint64(2); version < 100; version++ {
		now = now.Add(censusMaxLag / 10)
		c.wrote(now, version)
		c.observe(&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: fmt.Sprint(version - 1)}})
	}
	if free, _ := c.isFree(types.NamespacedName{Name: "new"}, now.Add(-censusMaxLag), now); !free {
		t.Error("a new name is not free")
	}
}
