package settle_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

type bucket struct{ id, content string }

// cloud is a service with buckets. A Widget's bucket has the ID of its name up to the first dot.
type cloud struct {
	mu      sync.Mutex
	buckets map[string]string
	calls   []string
	// before, if set, sees each call, and can fail it.
	before func(ctx context.Context, verb string) error
	// lingers makes a bucket outlast this many deletes.
	lingers int
	// edit, if set, adjusts the External before the controller starts.
	edit func(*settle.External[*Widget, bucket])
}

func newCloud() *cloud { return &cloud{buckets: map[string]string{}} }

func (c *cloud) do(fn func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fn()
}

func (c *cloud) call(ctx context.Context, verb string, fn func()) error {
	var before func(context.Context, string) error
	c.do(func() { c.calls, before = append(c.calls, verb), c.before })
	if before != nil {
		if err := before(ctx, verb); err != nil {
			return err
		}
	}
	c.do(fn)
	return nil
}

func (c *cloud) state() (buckets map[string]string, writes []string) {
	c.do(func() {
		buckets = maps.Clone(c.buckets)
		writes = slices.DeleteFunc(slices.Clone(c.calls), func(verb string) bool { return verb == "observe" })
	})
	return buckets, writes
}

func (c *cloud) expect(t *testing.T, buckets map[string]string, writes ...string) {
	t.Helper()
	gotBuckets, gotWrites := c.state()
	equal(t, "buckets", buckets, gotBuckets)
	equal(t, "writes", writes, gotWrites)
}

func (c *cloud) run(env *settletest.Env, o settle.Options, service *settle.Service, opts ...settletest.RunOption) *settletest.Controller {
	put := func(ctx context.Context, verb string, b bucket) (*bucket, error) {
		return &b, c.call(ctx, verb, func() { c.buckets[b.id] = b.content })
	}
	buckets := &settle.External[*Widget, bucket]{
		Name: "bucket", Service: service,
		ID: func(w *Widget) string { return strings.Split(w.Name, ".")[0] },
		Observe: func(ctx context.Context, id string) (found *bucket, err error) {
			err = c.call(ctx, "observe", func() {
				if content, ok := c.buckets[id]; ok {
					found = &bucket{id, content}
				}
			})
			return found, err
		},
		Same:   func(have, want bucket) bool { return have == want },
		Create: func(ctx context.Context, want bucket) (*bucket, error) { return put(ctx, "create", want) },
		Update: func(ctx context.Context, _, want bucket) (*bucket, error) { return put(ctx, "update", want) },
		Delete: func(ctx context.Context, id string) error {
			return c.call(ctx, "delete", func() {
				if c.lingers--; c.lingers < 0 {
					delete(c.buckets, id)
				}
			})
		},
	}
	if c.edit != nil {
		c.edit(buckets)
	}
	return runWith(env, func(b *settle.Builder[*Widget]) { b.Manages(buckets).WithOptions(o) },
		func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			_, err := buckets.Sync(ctx, pass, bucket{buckets.ID(w), w.Spec.Value})
			return err
		}, opts...)
}

func TestGuarantee8FinalizerAndClaimAreStoredBeforeTheFirstWrite(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.before = func(ctx context.Context, verb string) error {
		var stored Widget
		if verb != "create" {
			return nil
		} else if err := env.Client.Get(ctx, client.ObjectKey{Namespace: env.Namespace, Name: "a"}, &stored); err != nil {
			return err
		}
		equal(t, "finalizers", []string{"settle.dev/widget"}, stored.Finalizers)
		equal(t, "claim", env.Namespace+"/a holds a", stored.Annotations["settle.dev/claim-bucket"])
		return nil
	}
	cloud.run(env, settle.Options{}, nil, loseFirstReply(http.MethodPatch, "widgets"))
	w := widget("a", "one")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "two")
	env.WaitReady(w)
	cloud.expect(t, map[string]string{"a": "two"}, "create", "update")
}

func TestGuarantee8ALostReplyMakesNoDuplicate(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.before = func(_ context.Context, verb string) error {
		if verb != "create" {
			return nil
		}
		cloud.do(func() { cloud.buckets["a"] = "one" })
		return errors.New("the reply was lost")
	}
	cloud.run(env, settle.Options{}, nil)
	w := widget("a", "one")
	env.Create(w)
	env.WaitReady(w)
	equal(t, "conditions", []string{"Ready=True"}, conditionsOf(w))
	cloud.expect(t, map[string]string{"a": "one"}, "create")
}

func TestGuarantee8DeletionEndsWhenTheResourceIsGoneOrKept(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	controller := cloud.run(env, settle.Options{}, nil)
	gone, kept, slow := widget("gone", "x"), widget("kept", "x"), widget("slow", "x")
	kept.Annotations = map[string]string{settle.KeepAnnotation: "true"}
	for _, w := range []*Widget{gone, kept, slow} {
		env.Create(w)
		env.WaitReady(w)
	}
	controller.Settle()
	cloud.do(func() { delete(cloud.buckets, "gone"); cloud.calls, cloud.lingers = nil, 1 })
	for _, w := range []*Widget{gone, kept, slow} {
		env.Delete(w)
		env.WaitGone(w)
	}
	cloud.expect(t, map[string]string{"kept": "x"}, "delete", "delete")
}

func TestGuarantee8DriftIsRepairedOnATimer(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	controller := cloud.run(env, settle.Options{Interval: 100 * time.Millisecond}, nil)
	w := widget("a", "one")
	env.Create(w)
	env.WaitReady(w)
	controller.Settle()
	cloud.do(func() { cloud.buckets["a"] = "drifted" })
	env.Eventually(func() error {
		if buckets, _ := cloud.state(); buckets["a"] != "one" {
			return fmt.Errorf("buckets: %v", buckets)
		}
		return nil
	})
	equal(t, "writes to the API server", nil, controller.Settle().Writes().Strings())
}

func TestGuarantee8AnUnclaimedResourceIsTakenOnlyIfEqualOrWithConsent(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.buckets = map[string]string{"same": "ours", "taken": "theirs", "left": "theirs"}
	cloud.run(env, settle.Options{}, nil)
	same, taken, left := widget("same", "ours"), widget("taken", "ours"), widget("left", "ours")
	env.Create(same, taken, left)
	env.WaitReady(same)
	env.WaitCondition(left, "Stalled", metav1.ConditionTrue, "NotOwned")
	env.Delete(left)
	env.WaitGone(left)

	claim := env.Namespace + "/taken holds taken"
	contains(t, env.WaitCondition(taken, "Stalled", metav1.ConditionTrue, "NotOwned").Message, `settle.dev/claim-bucket="`+claim+`"`)
	env.Edit(taken, func() { taken.Annotations = map[string]string{"settle.dev/claim-bucket": claim} })
	env.WaitReady(taken)
	cloud.expect(t, map[string]string{"same": "ours", "taken": "ours", "left": "theirs"}, "update")
}

func TestGuarantee8OfObjectsThatRaceForAnIDOneGetsIt(t *testing.T) {
	t.Parallel()
	const racers = 8
	env, cloud, looked := cluster.Namespace(t), newCloud(), newGate()
	// All of them find no bucket, at the same moment.
	cloud.before = func(ctx context.Context, _ string) error { looked.wait(ctx); return nil }
	var widgets []*Widget
	for i := range racers {
		widgets = append(widgets, widget(fmt.Sprint("a.", i), fmt.Sprint(i)))
		env.Create(widgets[i])
	}
	cloud.run(env, settle.Options{}, &settle.Service{Timeout: time.Minute})
	atLeast(env, &looked.entered, racers)
	close(looked.open)

	var winners []*Widget
	for _, w := range widgets {
		env.WaitUntil(w, "have a status", func() bool { return len(w.Status.Conditions) > 0 })
		if w.Status.Conditions[0].Reason != "IDTaken" {
			winners = append(winners, w)
		}
	}
	if len(winners) != 1 {
		t.Fatalf("%d winners", len(winners))
	}
	cloud.expect(t, map[string]string{"a": winners[0].Spec.Value}, "create")
}

type comeBackIn time.Duration

func (comeBackIn) Error() string               { return "too many requests" }
func (d comeBackIn) RetryAfter() time.Duration { return time.Duration(d) }

func TestGuarantee8RetryAfterStopsEveryCallToTheService(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.before = func(context.Context, string) error { return fmt.Errorf("wrapped: %w", comeBackIn(time.Hour)) }
	controller := cloud.run(env, settle.Options{MinBackoff: time.Millisecond}, nil)
	for _, w := range []*Widget{widget("a", ""), widget("b", "")} {
		env.Create(w)
		contains(t, env.WaitCondition(w, "FetchFailed", metav1.ConditionTrue, "Throttled").Message, "too many requests")
	}
	controller.Settle()
	cloud.do(func() { equal(t, "calls", []string{"observe"}, cloud.calls) })
}

func TestGuarantee8AHungCallTimesOutAndNamesItsStep(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	hang := func(step string) {
		cloud.do(func() {
			cloud.before = func(ctx context.Context, verb string) error {
				if verb != step {
					return nil
				}
				<-ctx.Done()
				return ctx.Err()
			}
		})
	}
	cloud.run(env, settle.Options{MaxBackoff: 100 * time.Millisecond}, &settle.Service{Timeout: 50 * time.Millisecond})
	w := widget("a", "one")
	for _, step := range []struct {
		verb, condition string
		cause           func()
	}{
		{"create", "CreateFailed", func() { env.Create(w) }},
		{"update", "UpdateFailed", func() { env.WaitReady(w); set(env, w, "two") }},
		{"delete", "DeleteFailed", func() { env.WaitReady(w); env.Delete(w) }},
	} {
		hang(step.verb)
		step.cause()
		contains(t, env.WaitCondition(w, step.condition, metav1.ConditionTrue, "Error").Message, "bucket a", "deadline exceeded")
		equal(t, "number of conditions", 3, len(w.Status.Conditions))
	}
	hang("")
	env.WaitGone(w)
}

func TestGuarantee8AStaleCacheDoesNotDeleteTheResourceOfANewerObject(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	controller := cloud.run(env, settle.Options{MinBackoff: 10 * time.Millisecond, MaxBackoff: 50 * time.Millisecond}, nil)
	old := widget("a", "one")
	env.Create(old)
	env.WaitReady(old)
	cloud.do(func() { cloud.before = func(context.Context, string) error { return errors.New("the cloud is down") } })
	env.Delete(old)
	env.WaitCondition(old, "FetchFailed", metav1.ConditionTrue, "")

	// While the controller retries its finalizer, the object is forced out and made again.
	release := controller.HoldWatches()
	env.Edit(old, func() { old.Finalizers = nil })
	newer := widget("a", "one")
	env.Create(newer)
	controller.Settle()
	cloud.do(func() { cloud.before = nil })
	controller.Settle()
	release()
	env.WaitReady(newer)
	cloud.expect(t, map[string]string{"a": "one"}, "create")
}
