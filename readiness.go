package settle

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

// ReadyWhen replaces the library's judgement of a child's readiness. Use it for a kind
// whose status follows no convention, or for a child that the parent should not wait for.
// ready gets the child as it is now, as the type that [Builder.Owns] declares. It is not
// asked about a child that is missing or is being deleted.
//
//	settle.ReadyWhen(cluster, func(c *dbv1.Cluster) bool {
//		return c.Status.Generation == c.Generation && c.Status.State == "Serving"
//	})
func ReadyWhen[P client.Object](child runtime.ApplyConfiguration, ready func(live P) bool) runtime.ApplyConfiguration {
	m := mark(child)
	m.readyWhen = func(key objectKey, obj client.Object) (bool, error) {
		live, ok := clone(obj).(P)
		if !ok {
			return false, Stalled(reasonInvalidChild, "ReadyWhen takes a %T, but Owns declares %s as %T: use that type", live, key.kind.gvk.Kind, obj)
		}
		return ready(live), nil
	}
	return m
}

// Ready returns nil if a child is ready, by the judgement that also decides the parent's
// Ready condition. Otherwise the error is [Waiting], or [Stalled] for a child that has
// failed, and the pass can return it:
//
//	if err := pass.Ready(ctx, database); err != nil {
//		return err
//	}
//
// It takes what [Pass.Apply] takes. A child that has not been applied in this form yet is not
// ready. To judge an object as it is, read it with [Child] or [Children] and pass it through [Object].
// A nil child is ready.
func (p *Pass) Ready(ctx context.Context, child runtime.ApplyConfiguration) error {
	m := mark(child)
	if m.isNil() {
		return nil
	}
	d, err := p.desire(ctx, m)
	if err != nil {
		return err
	}
	live, err := p.findOwn(ctx, d.key)
	if err != nil {
		return err
	}
	// The marks that Apply was given count, so that the caller need not repeat them.
	p.mu.Lock()
	i := slices.IndexFunc(p.applied, func(other *desired) bool { return other.key == d.key })
	if i >= 0 && slices.Equal(p.applied[i].encoded, d.encoded) {
		if d.marked, d.digest = p.applied[i].marked, p.applied[i].digest; m.readyWhen != nil {
			d.readyWhen = m.readyWhen
		}
	}
	p.mu.Unlock()

	if asRead := m.object != nil && m.object.GetUID() != ""; live != nil && !asRead {
		if current, err := p.isApplied(ctx, d, live); err != nil {
			return err
		} else if !current {
			return Waiting(reasonProgressing, "waiting for %s to be updated", d.key)
		}
	}
	return p.sumUp(ctx, d)
}

// isApplied reports whether live comes from d. The hash says so, except for a Secret's values.
func (p *Pass) isApplied(ctx context.Context, d *desired, live client.Object) (bool, error) {
	if err := p.complete(d); err != nil {
		return false, err
	}
	if same := live.GetAnnotations()[hashAnnotation] == d.hash; !same || !d.isSecret() {
		return same, nil
	}
	var last applied
	p.withChild(d.key, func(c *child) { last = c.applied })
	drift, err := p.compare(ctx, d, last, live)
	return len(drift) == 0, err
}

// sumUp returns nil if all of these children are ready.
func (p *Pass) sumUp(ctx context.Context, children ...*desired) error {
	var waiting []string
	for _, d := range children {
		switch v, err := p.judge(ctx, d); {
		case err != nil:
			return err
		case v.State == ready.Failed:
			return Stalled(reasonChildFailed, "%s failed: %s", d.key, v.Message)
		case v.State == ready.Unknown:
			waiting = append(waiting, fmt.Sprintf("%s (%s)", d.key, v.Message))
		case v.State == ready.Progressing:
			waiting = append(waiting, d.key.String())
		}
	}
	if len(waiting) > 0 {
		return Waiting(reasonProgressing, "waiting for %s", summarize(waiting, 5))
	}
	return nil
}

func (p *Pass) judge(ctx context.Context, d *desired) (v ready.Verdict, err error) {
	if d.failure != nil {
		return v, d.failure // The controller has ignored the error, and the child still has its old content.
	}
	var known child
	p.withChild(d.key, func(c *child) { known = *c })
	obj := p.whole(known.obj)
	switch {
	case obj == nil || obj.GetDeletionTimestamp() != nil:
		return ready.Verdict{State: ready.Progressing}, nil
	case d.readyWhen != nil:
		var ok bool
		err := guard(ctx, func() (err error) {
			ok, err = d.readyWhen(d.key, obj)
			return err
		})
		if !ok {
			return ready.Verdict{State: ready.Progressing}, err
		}
		return ready.Verdict{State: ready.Ready}, nil
	case known.readyAt == versionOf(obj):
		return ready.Verdict{State: ready.Ready}, nil
	}

	k := d.key.kind
	fields, err := fieldsOf(k, obj)
	if err != nil {
		return v, fmt.Errorf("reading the status of %s: %w", d.key, err)
	}
	facts := ready.Kind{Builtin: k.builtin}
	if !k.builtin {
		if facts.HasStatus, err = p.hasStatus(ctx, k); err != nil {
			return v, err
		}
	}
	if v = ready.Of(&unstructured.Unstructured{Object: fields}, facts); v.State == ready.Ready {
		p.withChild(d.key, func(c *child) { c.readyAt = versionOf(obj) })
	}
	return v, nil
}
