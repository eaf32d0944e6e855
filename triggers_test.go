package settle_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// follow copies the ConfigMap that the value names into the status.
func follow(ctx context.Context, pass *settle.Pass, w *Widget) error {
	source, err := settle.Get[corev1.ConfigMap](ctx, pass, w.Spec.Value)
	if apierrors.IsNotFound(err) {
		w.Status.Note = "missing"
	}
	if err != nil {
		return err
	}
	w.Status.Note = source.Data["value"]
	return nil
}

func TestGuarantee9AReferenceIsWaitedForAndFollowed(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var passes atomic.Int32
	ctl := run(env, counted(&passes, follow))
	w := widget("w", "a")
	env.Create(w)
	contains(t, env.WaitCondition(w, "Reconciling", "True", "ConfigMapNotFound").Message, "ConfigMap a")
	equal(t, "note", "missing", w.Status.Note)

	a := &corev1.ConfigMap{ObjectMeta: named("a"), Data: map[string]string{"value": "one"}}
	env.Create(a, &corev1.ConfigMap{ObjectMeta: named("b")})
	env.WaitReady(w)
	env.Edit(a, func() { a.Data["value"] = "two" })
	env.WaitUntil(w, "follow", func() bool { return w.Status.Note == "two" })

	ctl.Settle()
	env.Edit(w, func() { w.Annotations = map[string]string{"poke": "1"} })
	equal(t, "requests for unchanged content", nil, ctl.Settle().Strings())

	set(env, w, "b")
	env.WaitReady(w)
	ctl.Settle()
	before := passes.Load()
	env.Delete(a)
	ctl.Settle()
	equal(t, "passes for a former reference", before, passes.Load())
}

func TestGuarantee10WhatStartsAPass(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var passes atomic.Int32
	ctl := run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		// A status that changes in every pass would loop if its write were a trigger.
		w.Status.Note = strconv.Itoa(int(passes.Add(1)))
		return pass.Apply(ctx, configMap("c", ""))
	})
	w, child := widget("w", ""), &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("c", child)
	for name, change := range map[string]func(){
		"spec":       func() { set(env, w, "new") },
		"label":      func() { env.Edit(w, func() { w.Labels = map[string]string{"a": "b"} }) },
		"annotation": func() { env.Edit(w, func() { w.Annotations = map[string]string{"a": "b"} }) },
		"child":      func() { env.Edit(child, func() { child.Labels["a"] = "b" }) },
	} {
		ctl.Settle()
		before := passes.Load()
		change()
		atLeast(env, &passes, before+1)
		ctl.Settle()
		equal(t, "passes for a change of "+name, before+1, passes.Load())
	}
}

func TestGuarantee10ATimerStartsPassesUnlessStalled(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	passes := map[string]*atomic.Int32{"stalled": {}, "timed": {}}
	runWith(env, withOptions(settle.Options{Interval: 20 * time.Millisecond}), func(_ context.Context, _ *settle.Pass, w *Widget) error {
		if passes[w.Name].Add(1); w.Name == "stalled" {
			return settle.Stalled("Broken", "broken")
		}
		return nil
	})
	env.Create(widget("stalled", ""), widget("timed", ""))
	atLeast(env, passes["stalled"], 1)
	atLeast(env, passes["timed"], 10)
	equal(t, "passes while stalled", 1, passes["stalled"].Load())
}

func TestGuarantee10TenQuickEditsEndAtTheLast(t *testing.T) {
	t.Parallel()
	env, g := cluster.Namespace(t), newGate()
	ctl := run(env, func(ctx context.Context, _ *settle.Pass, w *Widget) error {
		g.wait(ctx)
		w.Status.Note = w.Spec.Value
		return nil
	})
	w := widget("w", "0")
	env.Create(w)
	atLeast(env, &g.entered, 1)
	for i := range 10 {
		set(env, w, strconv.Itoa(i+1))
	}
	ctl.Settle()
	close(g.open)
	env.WaitReady(w)
	equal(t, "note", "10", w.Status.Note)
	equal(t, "passes", 2, g.entered.Load())
}

func TestGuarantee12WaitingObjectsGoInOrderOfName(t *testing.T) {
	t.Parallel()
	env, g := cluster.Namespace(t), newGate()
	var mu sync.Mutex
	var got, want []string
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(50) {
		want = append(want, fmt.Sprintf("w%02d", i))
		env.Create(widget(want[len(want)-1], ""))
	}
	ctl := runWith(env, withOptions(settle.Options{Workers: 1}), func(ctx context.Context, _ *settle.Pass, w *Widget) error {
		g.wait(ctx)
		mu.Lock()
		defer mu.Unlock()
		got = append(got, w.Name)
		return nil
	})
	atLeast(env, &g.entered, 1)
	// A change goes ahead of the start-up list.
	set(env, widget("w40", ""), "changed")
	ctl.Settle()
	close(g.open)
	env.WaitReady(widget("w49", ""))
	slices.Sort(want)
	mu.Lock()
	defer mu.Unlock()
	equal(t, "order", slices.Concat(want[:1], want[40:41], want[1:40], want[41:]), got)
}

func TestGuarantee13ChangesAreExplained(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	name := "explained" + env.Namespace[len(env.Namespace)-5:]
	ctl := runWith(env, withOptions(settle.Options{Name: name}), mirror)
	ctl.Settle() // An object in the start-up list is not timed.
	w, child := widget("w", "hunter2"), &corev1.ConfigMap{}
	env.Create(w)
	env.WaitReady(w)
	env.Get("w", child)
	env.Edit(child, func() { child.Data["value"] = "hunter3" })
	var messages []string
	env.Eventually(func() error {
		messages = nil
		for _, event := range env.Events(w) {
			messages = append(messages, event.Message)
		}
		if slices.Sort(messages); len(messages) < 3 {
			return fmt.Errorf("events: %q", messages)
		}
		return nil
	})
	equal(t, "events", []string{"Created ConfigMap w", "Repaired ConfigMap w (data.value)", "up to date"}, messages)
	contains(t, ctl.Log(), `"msg"="Repaired a child"`, `"kind"="ConfigMap"`)
	if strings.Contains(ctl.Log(), "hunter") {
		t.Error("a value is in the log")
	}

	families, err := metrics.Registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]float64{}
	for _, family := range families {
		for _, m := range family.Metric {
			if len(m.Label) > 0 && m.Label[0].GetValue() == name {
				got[family.GetName()] += m.Counter.GetValue() + m.Gauge.GetValue() + float64(m.Histogram.GetSampleCount())
			}
		}
	}
	equal(t, "objects, repairs, times", []float64{1, 1, 1}, []float64{got["settle_objects"], got["settle_drift_repairs_total"], got["settle_time_to_ready_seconds"]})
	if got["workqueue_adds_total"] == 0 {
		t.Error("the queue has no metrics")
	}
}

func TestGuarantee13AMissNamesItsCause(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	all := []string{"*"}
	run(env, func(ctx context.Context, pass *settle.Pass, w *Widget) (err error) {
		switch w.Name {
		case "filter":
			_, err = settle.Get[corev1.Service](ctx, pass, "unlabelled")
		case "namespace":
			_, err = settle.GetIn[corev1.ConfigMap](ctx, pass, "kube-system", "any")
		case "rbac":
			_, err = settle.Get[corev1.Secret](ctx, pass, "any")
		}
		return err
	}, settletest.WithRules(
		rbacv1.PolicyRule{Verbs: all, APIGroups: []string{testGroup.Group, "apps", "events.k8s.io"}, Resources: all},
		rbacv1.PolicyRule{Verbs: all, APIGroups: []string{""}, Resources: []string{"configmaps", "services"}}))
	env.Create(&corev1.Service{ObjectMeta: named("unlabelled"), Spec: corev1.ServiceSpec{ClusterIP: "None"}})
	for name, want := range map[string]string{
		"filter": "a cache filter", "namespace": "a cache filter", "rbac": "RBAC does not let the controller list and watch secrets",
	} {
		w := widget(name, "")
		env.Create(w)
		contains(t, env.WaitCondition(w, "Ready", "False", "").Message, want)
	}
}

func TestGuarantee13ACacheThatCannotSyncNamesItsCause(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl := run(env, mirror, settletest.WithRules(rbacv1.PolicyRule{Verbs: []string{"*"}, APIGroups: []string{testGroup.Group, ""}, Resources: []string{"*"}}))
	env.Eventually(func() error {
		if want := "RBAC does not let the controller list and watch deployments.apps"; !strings.Contains(ctl.Log(), want) {
			return fmt.Errorf("the log lacks %q", want)
		}
		return nil
	})
}

func TestAnUpdateCutsBackOffShort(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	runWith(env, withOptions(settle.Options{MinBackoff: time.Hour, MaxBackoff: time.Hour}), func(_ context.Context, _ *settle.Pass, w *Widget) error {
		_, err := strconv.Atoi(w.Spec.Value)
		return err
	})
	w := widget("w", "not a number")
	env.Create(w)
	env.WaitCondition(w, "Ready", "False", "Error")
	set(env, w, "1")
	env.WaitReady(w)
}
