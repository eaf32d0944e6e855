package settle_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

func TestGuarantee1StatusIsWrittenOnceHoweverThePassEnds(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var failures atomic.Int32
	ctl := runWith(env, withOptions(settle.Options{MaxBackoff: 700 * time.Millisecond, Timeout: 2 * time.Second}), func(ctx context.Context, _ *settle.Pass, w *Widget) error {
		w.Status.Note = "reached " + w.Name
		switch w.Name {
		case "error":
			return fmt.Errorf("read tcp 127.0.0.1:%d: reset", 40000+failures.Add(1))
		case "panic":
			panic("hunter2")
		case "timeout":
			<-ctx.Done()
			return ctx.Err()
		}
		return nil
	})
	for name, reason := range map[string]string{"fine": "Succeeded", "error": "Error", "panic": "Panic", "timeout": "Error"} {
		w := widget(name, "")
		env.Create(w)
		env.WaitUntil(w, "have a status", func() bool { return w.Status.Note != "" })
		equal(t, "note", "reached "+name, w.Status.Note)
		ready := meta.FindStatusCondition(w.Status.Conditions, "Ready")
		equal(t, "reason", reason, ready.Reason)
		if strings.Contains(ready.Message, "hunter2") {
			t.Errorf("the panic's value is in the status: %s", ready.Message)
		}
	}
	atLeast(env, &failures, 4)
	ctl.Stop()
	equal(t, "status writes", 4, ctl.Requests().Count("patch", "widgets/status"))
}

// conflicts are the ways in which a pass can learn that someone else has written the status since it began.
var conflicts = map[string]func(context.Context, *settle.Pass) error{
	"from the status write": func(context.Context, *settle.Pass) error { return nil },
	"from a metadata write": func(ctx context.Context, pass *settle.Pass) error {
		return pass.PatchMetadata(ctx, func(_, annotations map[string]string) { annotations["seen"] = "true" })
	},
}

// overtake creates a widget, and stores a condition and a note in its status while its first pass waits at the gate.
func overtake(t *testing.T, env *settletest.Env, g *gate, condition metav1.Condition, note string) *Widget {
	t.Helper()
	w := widget("w", "")
	env.Create(w)
	atLeast(env, &g.entered, 1)
	meta.SetStatusCondition(&w.Status.Conditions, condition)
	w.Status.Note = note
	if err := env.Client.Status().Update(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	close(g.open)
	return w
}

func TestGuarantee1OtherWritersConditionsSurvive(t *testing.T) {
	t.Parallel()
	for name, write := range conflicts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, g := cluster.Namespace(t), newGate()
			run(env, func(ctx context.Context, pass *settle.Pass, _ *Widget) error { g.wait(ctx); return write(ctx, pass) })
			w := overtake(t, env, g, metav1.Condition{Type: "Audited", Status: "True", Reason: "Done"}, "theirs")
			env.WaitReady(w)
			equal(t, "conditions", []string{"Audited=True", "Ready=True"}, conditionsOf(w))
			equal(t, "note", "theirs", w.Status.Note)
		})
	}
}

// A status write starts no pass, so the new leader would never correct what a former one has written late.
func TestGuarantee1StatusNeverReplacesThatOfALaterPass(t *testing.T) {
	t.Parallel()
	for name, write := range conflicts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, g := cluster.Namespace(t), newGate()
			run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
				if ready := meta.FindStatusCondition(w.Status.Conditions, "Ready"); ready != nil {
					w.Status.Note = cmp.Or(w.Status.Note, "followed "+ready.Reason)
					return nil
				}
				g.wait(ctx)
				return errors.Join(write(ctx, pass), errors.New("outdated"))
			})
			w := overtake(t, env, g, metav1.Condition{Type: "Ready", Status: "True", Reason: "NewLeader", ObservedGeneration: 1}, "")
			env.WaitUntil(w, "have a note", func() bool { return w.Status.Note != "" })
			equal(t, "note", "followed NewLeader", w.Status.Note)
		})
	}
}

func TestGuarantee1StatusNeverLandsOnANewerObject(t *testing.T) {
	t.Parallel()
	env, g := cluster.Namespace(t), newGate()
	run(env, func(ctx context.Context, _ *settle.Pass, w *Widget) error {
		if w.Spec.Value == "old" {
			w.Status.Note = "about the old one"
			g.wait(ctx)
		}
		return nil
	})
	env.Create(widget("w", "old"))
	atLeast(env, &g.entered, 1)
	w := widget("w", "new")
	env.Delete(w)
	env.Create(w)
	close(g.open)
	env.WaitReady(w)
	equal(t, "note", "", w.Status.Note)
}

func TestGuarantee2ConditionsAreFreshAndReadByKstatus(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	runWith(env, func(b *settle.Builder[*Widget]) { b.Conditions("Degraded") }, func(_ context.Context, pass *settle.Pass, w *Widget) error {
		switch w.Spec.Value {
		case "wait":
			pass.SetCondition("Degraded", metav1.ConditionTrue, "Slow", "")
			return settle.Waiting("Slow", "%s", strings.Repeat("é\n", 40000))
		case "stall":
			return fmt.Errorf("wrapped: %w", settle.Stalled("Broken", "broken"))
		case "report":
			pass.Report(settle.Waiting("Slow", "slow"))
			pass.Report(settle.Stalled("Broken", "broken"))
		}
		return nil
	})
	w := widget("w", "")
	env.Create(w)
	for _, step := range []struct {
		value      string
		conditions []string
		status     kstatus.Status
	}{
		{"wait", []string{"Degraded=True", "Ready=False", "Reconciling=True"}, kstatus.InProgressStatus},
		{"stall", []string{"Ready=False", "Stalled=True"}, kstatus.FailedStatus},
		{"fine", []string{"Ready=True"}, kstatus.CurrentStatus},
		{"report", []string{"Ready=False", "Stalled=True"}, kstatus.FailedStatus},
	} {
		set(env, w, step.value)
		env.WaitUntil(w, "be observed", func() bool { return w.Status.ObservedGeneration == w.Generation })
		equal(t, step.value, step.conditions, conditionsOf(w))
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(w)
		result, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
		if err != nil || result.Status != step.status {
			t.Errorf("%s: kstatus says %v, %v; want %s", step.value, result, err, step.status)
		}
		if message := w.Status.Conditions[0].Message; len(message) > 1000 || strings.Contains(message, "\n") {
			t.Errorf("%s: the message has %d bytes or several lines", step.value, len(message))
		}
	}
}

func TestGuarantee2ReadySumsUpTheChildren(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		return pass.Apply(ctx, configMap("c", ""), deployment("d", container(w.Spec.Value)))
	})
	w := widget("w", "app:sim-unready")
	env.Create(w)
	equal(t, "message", "waiting for Deployment d", env.WaitCondition(w, "Ready", "False", "Progressing").Message)
	set(env, w, "app:1")
	env.WaitReady(w)
}

func TestGuarantee3OnlyTransientErrorsAreRetried(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	passes := map[string]*atomic.Int32{"transient": {}, "joined": {}, "waiting": {}, "stalled": {}}
	ctl := runWith(env, withOptions(settle.Options{MinBackoff: time.Millisecond, MaxBackoff: 10 * time.Millisecond}), func(_ context.Context, _ *settle.Pass, w *Widget) error {
		passes[w.Name].Add(1)
		return map[string]error{
			"transient": errors.New("try again"),
			"joined":    errors.Join(settle.Stalled("Broken", "broken"), errors.New("try again")),
			"waiting":   settle.Waiting("Slow", "slow"),
			"stalled":   settle.Stalled("Broken", "broken"),
		}[w.Name]
	})
	waiting, stalled := widget("waiting", ""), widget("stalled", "")
	env.Create(waiting, stalled)
	env.WaitCondition(waiting, "Reconciling", "True", "Slow")
	env.WaitCondition(stalled, "Stalled", "True", "Broken")
	if strings.Contains(ctl.Log(), "Reconciler error") {
		t.Error("waiting or stalling was logged as an error")
	}
	env.Create(widget("transient", ""), widget("joined", ""))
	atLeast(env, passes["transient"], 30)
	atLeast(env, passes["joined"], 30)
	equal(t, "passes of the others", []int32{1, 1}, []int32{passes["waiting"].Load(), passes["stalled"].Load()})
}

func TestGuarantee3OneObjectHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	env, g := cluster.Namespace(t), newGate()
	run(env, func(ctx context.Context, _ *settle.Pass, w *Widget) error {
		switch w.Name {
		case "a-slow":
			g.wait(ctx)
		case "b-panics":
			panic("boom")
		case "c-fails":
			return errors.New("no")
		}
		return nil
	})
	last := widget("z", "")
	env.Create(widget("a-slow", ""), widget("b-panics", ""), widget("c-fails", ""))
	atLeast(env, &g.entered, 1)
	env.Create(last)
	env.WaitReady(last)
}

func TestGuarantee11IgnoreStopsThePasses(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var finalized atomic.Int32
	ctl := runWith(env, func(b *settle.Builder[*Widget]) {
		b.Finalize("test.settle.dev/cleanup", func(context.Context, *settle.Pass, *Widget) error { finalized.Add(1); return nil })
	}, mirror)
	w, child := widget("w", "one"), &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)

	env.Edit(w, func() { w.Labels, w.Spec.Value = map[string]string{"reconciler": "ignore"}, "two" })
	env.WaitUntil(w, "pause", func() bool { return meta.IsStatusConditionTrue(w.Status.Conditions, "Paused") })
	equal(t, "conditions", []string{"Paused=True", "Ready=Unknown"}, conditionsOf(w))
	equal(t, "observedGeneration", 1, w.Status.ObservedGeneration)
	ctl.Settle()
	env.Get("w", child)
	env.Edit(child, func() { child.Data["value"] = "by hand" })
	set(env, w, "three")
	equal(t, "writes while ignored", nil, ctl.Settle().Writes().Strings())

	env.Edit(w, func() { w.Labels = nil })
	env.WaitReady(w)
	equal(t, "conditions", []string{"Ready=True"}, conditionsOf(w))
	env.WaitUntil(child, "catch up", func() bool { return child.Data["value"] == "three" })

	env.Edit(w, func() { w.Labels = map[string]string{"reconciler": "ignore"} })
	env.Delete(w)
	env.WaitGone(w)
	atLeast(env, &finalized, 1)
}
