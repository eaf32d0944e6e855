package settle

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/children"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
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
	m := children.Mark(child)
	m.ReadyWhen = new(func(key watch.Key, obj client.Object) (bool, error) {
		live, ok := watch.Clone(obj).(P)
		if !ok {
			return false, Stalled(status.ReasonInvalidChild, "ReadyWhen takes a %T, but Owns declares %s as %T: use that type", live, key.Kind.GVK.Kind, obj)
		}
		return ready(live), nil
	})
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
	return p.children.Ready(ctx, child)
}
