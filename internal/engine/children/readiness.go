package children

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
)

// Ready returns nil if a child, or each of a group, is ready in this form.
func (s *Set) Ready(ctx context.Context, child runtime.ApplyConfiguration) error {
	for _, m := range flatten([]runtime.ApplyConfiguration{child}) {
		d, err := s.desire(ctx, m)
		if err == nil {
			err = s.ready(ctx, d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) ready(ctx context.Context, d *desired) error {
	m := d.marks
	// The marks that Apply was given count, so that the caller need not repeat them.
	s.mu.Lock()
	applied := s.byIdentity[identify(d.key)]
	s.mu.Unlock()
	if applied != nil && (applied.marks.Once || slices.Equal(applied.encoded, d.encoded)) {
		if d.marks, d.encoded, d.digest = applied.marks, applied.encoded, applied.digest; m.ReadyWhen != nil {
			d.marks.ReadyWhen = m.ReadyWhen
		}
	}
	live, err := s.find(ctx, d)
	if err != nil {
		return err
	}

	if asRead := m.Object != nil && m.Object.GetUID() != ""; live != nil && !asRead && !d.marks.Once {
		if current, err := s.isApplied(ctx, d, live); err != nil {
			return err
		} else if !current {
			return status.Waiting(status.ReasonProgressing, "waiting for %s to be updated", s.name(d.key))
		}
	}
	return s.sumUp(ctx, d)
}

// isApplied reports whether live comes from d. The hash says so, except for a Secret's values.
func (s *Set) isApplied(ctx context.Context, d *desired, live client.Object) (bool, error) {
	if err := s.complete(d); err != nil {
		return false, err
	}
	if same := live.GetAnnotations()[ssa.HashAnnotation] == d.hash; !same || !d.isSecret() {
		return same, nil
	}
	drift, err := s.compare(ctx, d, s.view.Known(d.key).Applied, live)
	return len(drift) == 0, err
}

// AllReady returns nil if all children that were applied are ready.
func (s *Set) AllReady(ctx context.Context) error { return s.sumUp(ctx, s.applied...) }

// sumUp returns nil if all of these children are ready.
func (s *Set) sumUp(ctx context.Context, children ...*desired) error {
	var waiting []string
	for _, d := range children {
		switch v, err := s.judge(ctx, d); {
		case err != nil:
			return err
		case v.State == ready.Failed:
			return status.Stalled(status.ReasonChildFailed, "%s failed: %s", s.name(d.key), v.Message)
		case v.State == ready.Unknown:
			waiting = append(waiting, fmt.Sprintf("%s (%s)", s.name(d.key), v.Message))
		case v.State == ready.Progressing:
			waiting = append(waiting, s.name(d.key))
		}
	}
	if len(waiting) > 0 {
		return status.Waiting(status.ReasonProgressing, "waiting for %s", status.Summarize(waiting, 5))
	}
	return nil
}

func (s *Set) judge(ctx context.Context, d *desired) (v ready.Verdict, err error) {
	switch {
	case d.failure != nil:
		return v, d.failure // The child still has its old content, although the controller may have ignored the error.
	case d.waitsFor != "":
		return ready.Verdict{State: ready.Unknown, Message: "after " + d.waitsFor}, nil
	case s.isDoneJob(d):
		return ready.Verdict{State: ready.Ready}, nil
	}
	v, err = s.judgeLive(ctx, d)
	if v.State == ready.Ready && d.marks.Once && d.marks.ReadyWhen == nil && s.progressOf(d.key) != done {
		v.State = ready.Progressing // Nothing may build on the child before the parent has recorded it.
	}
	if v.State == ready.Progressing && d.remark != "" {
		v = ready.Verdict{State: ready.Unknown, Message: d.remark}
	}
	return v, err
}

func (s *Set) judgeLive(ctx context.Context, d *desired) (v ready.Verdict, err error) {
	k, known := d.key.Kind, s.view.Known(d.key)
	obj := s.view.Decode(known.Object)
	switch {
	case obj == nil && d.marks.Once:
		return ready.Verdict{State: ready.Progressing}, s.explainAbsence(d)
	case obj == nil || obj.GetDeletionTimestamp() != nil:
		return ready.Verdict{State: ready.Progressing}, nil
	case d.marks.ReadyWhen != nil:
		var ok bool
		err := status.Guard(log.FromContext(ctx), func() (err error) {
			ok, err = (*d.marks.ReadyWhen)(d.key, obj)
			return err
		})
		if !ok {
			return ready.Verdict{State: ready.Progressing}, err
		}
		return ready.Verdict{State: ready.Ready}, nil
	case known.ReadyAt == compact.Version(obj), ready.OnceItExists(k.GVK.GroupKind(), k.Builtin):
		return ready.Verdict{State: ready.Ready}, nil
	}

	fields, err := k.Fields(withoutTemplate(obj))
	if err != nil {
		return v, fmt.Errorf("reading the status of %s: %w", d.key, err)
	}
	facts := ready.Kind{Builtin: k.Builtin}
	if !k.Builtin {
		if facts.HasStatus, err = s.Watcher.HasStatus(ctx, k); err != nil {
			return v, err
		}
	}
	if v = ready.Of(&unstructured.Unstructured{Object: fields}, facts); v.State == ready.Ready {
		s.view.WithChild(d.key, func(c *view.Child) { c.ReadyAt = compact.Version(obj) })
	}
	return v, nil
}

// withoutTemplate leaves out what is most of a Deployment, and says nothing about its readiness. A Deployment is
// judged at each step of a rollout, and converting its pod template would cost more than the rest of the judgement.
func withoutTemplate(obj client.Object) client.Object {
	d, ok := obj.(*appsv1.Deployment)
	if !ok {
		return obj
	}
	short := *d
	short.Spec.Template = corev1.PodTemplateSpec{}
	return &short
}
