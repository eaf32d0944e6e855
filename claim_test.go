package settle_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
)

func TestGuarantee8AnAdoptedResourceIsNotDeleted(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.buckets = map[string]string{"adopted": "same", "remade": "same", "handed-over": "same"}
	// A status that is written after an adoption is no record of having made the resource.
	cloud.edit = func(x *settle.External[*Widget, bucket]) {
		x.Owned = func(w *Widget) bool { return w.Status.ObservedGeneration > 0 }
	}
	ctl := cloud.run(env, settle.Options{}, nil)
	adopted, remade, handedOver := widget("adopted", "same"), widget("remade", "same"), widget("handed-over", "same")
	// Release c893d0d wrote this claim for every resource, and it goes on allowing the deletion.
	handedOver.Annotations = map[string]string{"settle.dev/claim-bucket": env.Namespace + "/handed-over holds handed-over"}
	all := []*Widget{adopted, remade, handedOver}
	for _, w := range all {
		env.Create(w)
		env.WaitReady(w)
	}
	ctl.Stop()

	cloud.do(func() { delete(cloud.buckets, "remade") })
	cloud.run(env, settle.Options{}, nil)
	for _, w := range all {
		set(env, w, "edited")
		env.WaitReady(w)
		env.Delete(w)
		env.WaitGone(w)
	}
	buckets, _ := cloud.state()
	equal(t, "buckets", map[string]string{"adopted": "edited"}, buckets)
}

func TestGuarantee8ARefusedCreateWithdrawsTheClaim(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.before = func(_ context.Context, verb string) error {
		if verb == "create" {
			return settle.Stalled("Refused", "no")
		}
		return nil
	}
	ctl := cloud.run(env, settle.Options{}, nil)
	// The two have one ID. Neither's withdrawal may keep the other, or itself, busy.
	w, twin := widget("a", "ours"), widget("a.twin", "ours")
	env.Create(w, twin)
	env.WaitCondition(w, "Stalled", "True", "Refused")
	env.WaitCondition(twin, "Stalled", "True", "Refused")
	ctl.Settle()
	env.Get("a", w)
	equal(t, "annotations", nil, w.Annotations)

	cloud.do(func() { cloud.buckets["a"], cloud.calls = "theirs", nil })
	set(env, w, "still ours")
	env.WaitCondition(w, "Stalled", "True", "NotOwned")
	env.Delete(w)
	env.WaitGone(w)
	cloud.expect(t, map[string]string{"a": "theirs"})
}

func TestGuarantee8ARefusedCreateIsTriedAgainOnTheTimer(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	cloud.before = func(_ context.Context, verb string) error {
		if verb == "create" {
			return settle.Stalled("Refused", "over quota")
		}
		return nil
	}
	ctl := cloud.run(env, settle.Options{Interval: 2 * time.Second}, nil)
	w := widget("a", "ours")
	env.Create(w)
	env.WaitCondition(w, "Stalled", "True", "Refused")
	ctl.Settle()
	cloud.do(func() { cloud.before = nil })
	env.WaitReady(w)
}

func TestGuarantee8AKeepAnnotationThatTheCacheLacksIsHonoured(t *testing.T) {
	t.Parallel()
	env, cloud := cluster.Namespace(t), newCloud()
	ctl := cloud.run(env, settle.Options{MaxBackoff: 50 * time.Millisecond}, nil)
	w := widget("a", "one")
	env.Create(w)
	env.WaitReady(w)
	cloud.do(func() { cloud.before = func(context.Context, string) error { return errors.New("the cloud is down") } })
	env.Delete(w)
	env.WaitCondition(w, "FetchFailed", "True", "")

	release := ctl.HoldWatches()
	env.Edit(w, func() { w.Annotations[settle.KeepAnnotation] = "true" })
	// Each attempt reads the parent once. After two more, none that began before the edit is under way.
	reads := ctl.Requests().Count("get", "widgets")
	env.Eventually(func() error {
		if n := ctl.Requests().Count("get", "widgets") - reads; n < 2 && env.Client.Get(t.Context(), client.ObjectKeyFromObject(w), &Widget{}) == nil {
			return fmt.Errorf("%d attempts", n)
		}
		return nil
	})
	cloud.do(func() { cloud.before = nil })
	env.WaitGone(w)
	release()
	cloud.expect(t, map[string]string{"a": "one"}, "create")
}

func TestGuarantee8AFinalizerThatIsNoLongerNeededIsRemoved(t *testing.T) {
	t.Parallel()
	for name, adjust := range map[string]func(*settle.Builder[*Widget]){
		"dropped": func(*settle.Builder[*Widget]) {},
		"renamed": func(b *settle.Builder[*Widget]) {
			b.Finalize("example.com/new", func(context.Context, *settle.Pass, *Widget) error { return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, cloud := cluster.Namespace(t), newCloud()
			ctl := cloud.run(env, settle.Options{}, nil)
			living, deleted := widget("living", "x"), widget("deleted", "x")
			living.Finalizers = []string{"example.com/theirs"}
			env.Create(living, deleted)
			env.WaitReady(living)
			env.WaitReady(deleted)
			ctl.Stop()
			env.Delete(deleted)

			ctl = runWith(env, adjust, mirror)
			env.WaitGone(deleted)
			ctl.Settle()
			env.Get("living", living)
			want := map[string][]string{"dropped": {"example.com/theirs"}, "renamed": {"example.com/theirs", "example.com/new"}}
			equal(t, "finalizers", want[name], living.Finalizers)
			env.Edit(living, func() { living.Finalizers = nil })
		})
	}
}
