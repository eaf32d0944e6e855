package settletest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/tree"
	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
)

const pollInterval = 25 * time.Millisecond

// patience is how long any wait lasts. It is long, so that a busy machine fails no test.
const patience = 2 * time.Minute

// Eventually calls check until it returns nil, and fails with its last error otherwise.
func (e *Env) Eventually(check func() error) {
	e.t.Helper()
	if err := e.poll(check); err != nil {
		e.t.Fatalf("after %s: %v", e.patience, err)
	}
}

func (e *Env) poll(check func() error) error {
	for start := time.Now(); ; time.Sleep(min(pollInterval+time.Since(start)/20, 500*time.Millisecond)) {
		if err := check(); err == nil || time.Since(start) > e.patience {
			return err
		}
	}
}

// WaitUntil reads obj until done returns true. On failure it prints the object's
// conditions, tree and events. what completes the sentence "waiting for obj to ...".
func (e *Env) WaitUntil(obj client.Object, what string, done func() bool) {
	e.t.Helper()
	if err := e.poll(func() error {
		if err := e.read(obj); err != nil {
			return err
		}
		if !done() {
			return errors.New("it did not")
		}
		return nil
	}); err != nil {
		e.t.Fatalf("waiting %s for %s to %s: %v%s", e.patience, e.name(obj), what, err, e.describe(obj))
	}
}

// WaitReady waits for Ready=True at the object's current generation.
func (e *Env) WaitReady(obj client.Object) {
	e.t.Helper()
	e.WaitCondition(obj, "Ready", metav1.ConditionTrue, "")
}

// WaitCondition waits for a condition at the object's current generation, and
// returns it. An empty reason matches any.
func (e *Env) WaitCondition(obj client.Object, conditionType string, status metav1.ConditionStatus, reason string) metav1.Condition {
	e.t.Helper()
	var c *metav1.Condition
	e.WaitUntil(obj, strings.TrimSpace(fmt.Sprintf("have %s=%s %s", conditionType, status, reason)), func() bool {
		c = meta.FindStatusCondition(conditionsOf(obj), conditionType)
		return c != nil && c.Status == status && (reason == "" || c.Reason == reason) &&
			(c.ObservedGeneration == 0 || c.ObservedGeneration == obj.GetGeneration())
	})
	return *c
}

// WaitGone waits until obj does not exist. If obj has a UID, a newer object of its name does not count.
func (e *Env) WaitGone(obj client.Object) {
	e.t.Helper()
	now := obj.DeepCopyObject().(client.Object)
	if err := e.poll(func() error {
		switch err := e.read(now); {
		case apierrors.IsNotFound(err), err == nil && obj.GetUID() != "" && now.GetUID() != obj.GetUID():
			return nil
		case err != nil:
			return err
		}
		return fmt.Errorf("it is there, with the finalizers %q", now.GetFinalizers())
	}); err != nil {
		e.t.Fatalf("waiting %s for %s to go: %v%s", e.patience, e.name(obj), err, e.describe(now))
	}
}

// Events returns the events about obj so far.
func (e *Env) Events(obj client.Object) []corev1.Event {
	e.t.Helper()
	var events corev1.EventList
	if err := e.Client.List(e.t.Context(), &events, client.InNamespace(obj.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(obj.GetUID())}); err != nil {
		e.t.Errorf("listing events: %v", err)
	}
	return events.Items
}

// read replaces obj with what the API server has. Decoding into it would keep removed fields.
func (e *Env) read(obj client.Object) error {
	e.place(obj)
	fresh := reflect.New(reflect.TypeOf(obj).Elem()).Interface().(client.Object)
	fresh.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	if err := e.Client.Get(e.t.Context(), client.ObjectKeyFromObject(obj), fresh); err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(fresh).Elem())
	return nil
}

func (e *Env) name(obj client.Object) string {
	gvk, _ := e.Client.GroupVersionKindFor(obj)
	return gvk.Kind + " " + obj.GetName()
}

func (e *Env) describe(obj client.Object) string {
	if obj.GetUID() == "" {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\nconditions, at generation %d:", obj.GetGeneration())
	for _, c := range conditionsOf(obj) {
		fmt.Fprintf(&b, "\n  %s=%s %s (generation %d): %s", c.Type, c.Status, c.Reason, c.ObservedGeneration, c.Message)
	}
	b.WriteString("\ntree:")
	drawing, err := e.drawTree(obj)
	if err != nil {
		drawing = fmt.Sprintf("it cannot be read: %v", err)
	}
	for line := range strings.Lines(drawing) {
		b.WriteString(strings.TrimRight("\n  "+strings.TrimSuffix(line, "\n"), " "))
	}
	b.WriteString("\nevents:")
	for _, event := range e.Events(obj) {
		fmt.Fprintf(&b, "\n  %s %s: %s", event.Type, event.Reason, event.Message)
	}
	return b.String()
}

// drawTree returns what "settle tree" prints for obj.
func (e *Env) drawTree(obj client.Object) (string, error) {
	ctx, cancel := context.WithTimeout(e.t.Context(), patience)
	defer cancel()
	gvk, err := e.Client.GroupVersionKindFor(obj)
	if err != nil {
		return "", err
	}
	c, err := kube.Connect(ctx, e.Config)
	if err != nil {
		return "", err
	}
	kind, err := c.Kinds.Exactly(gvk)
	if err != nil {
		return "", err
	}
	rules, err := health.LoadRules()
	if err != nil {
		return "", err
	}
	builder := tree.Builder{Client: c, Judge: health.Judge{Rules: rules, BindsLate: c.BindsLate(ctx)}}
	t, err := builder.Build(ctx, kind, obj.GetNamespace(), obj.GetName())
	if err != nil {
		return "", err
	}
	var b strings.Builder
	t.Print(&b, false)
	for _, warning := range builder.Warnings {
		fmt.Fprintln(&b, "warning:", warning)
	}
	return b.String(), nil
}

func conditionsOf(obj client.Object) []metav1.Condition {
	var shape struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &shape) != nil {
		return nil
	}
	return shape.Status.Conditions
}
