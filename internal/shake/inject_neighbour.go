package shake

import (
	"context"
	"errors"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const neighbourManager = "neighbour"

// neighbour is what someone else has written: an addition to a child, or an object of its own.
type neighbour struct {
	*unstructured.Unstructured
	// ownObject is false for an addition.
	ownObject bool
	// firstWrite is the length of the trace when it was written.
	firstWrite int
}

// addNeighbour writes an addition to the fault's target in this state, or an object that looks like it.
func (r *run) addNeighbour(ctx context.Context, state oracle.State) error {
	child := r.target(state)
	if child == nil {
		return errNotReached
	}
	r.markInjected(r.fault.Describe(r.phases[r.phase].Title))
	if r.fault.Mode == faults.Label || r.fault.Mode == faults.Sidecar {
		r.neighbour = &neighbour{Unstructured: child}
		addition := faults.Addition(r.fault.Mode, child)
		if addition == nil {
			return errNotReached
		}
		return notReachedIfRefused(apply.Applier{Client: r.cluster.client, FieldManager: neighbourManager}.Apply(ctx, addition))
	}

	// An object with no controller may be adopted, so this one gets one. A cluster-scoped owner suits every kind.
	owner := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: neighbourManager}}
	if err := r.cluster.client.Create(ctx, owner); err != nil {
		return err
	}
	obj := faults.Lookalike(r.fault.Mode, child)
	obj.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, rbacv1.SchemeGroupVersion.WithKind("ClusterRole"))})
	r.neighbour = &neighbour{Unstructured: obj, ownObject: true, firstWrite: len(r.proxy.Trace())}
	err := errors.Join(apply.Restore(ctx, client.WithFieldOwner(r.cluster.api.Objects, neighbourManager), []*unstructured.Unstructured{obj.DeepCopy()}, true)...)
	if err == nil {
		err = r.cluster.client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	}
	if err == nil && !metav1.IsControlledBy(obj, owner) {
		return errNotReached // The child is there already.
	}
	return notReachedIfRefused(err)
}

// checkNeighbour returns a problem if the controller has undone the addition, or has written the other's object.
func (r *run) checkNeighbour() *oracle.Problem {
	n := r.neighbour
	if n == nil {
		return nil
	}
	if !n.ownObject {
		return lostAddition(r.Seen[r.phase].State, r.fault.Mode, n.Unstructured)
	}
	id := scenario.IDOf(n.Unstructured)
	trace := r.proxy.Trace()[n.firstWrite:]
	i := slices.IndexFunc(trace, func(write proxy.Request) bool {
		return write.Succeeded() && write.Subresource != "exec" && r.cluster.idOf(write) == id
	})
	if i < 0 {
		return nil
	}
	d := oracle.Difference{Kind: id.Kind, Object: id.String(), Want: "no write to another controller's object", Got: trace[i].String()}
	return &oracle.Problem{Verdict: oracle.Overwrites, Differences: []oracle.Difference{d}}
}

// lostAddition returns a problem if the child is still there, without what another manager has added in this mode.
func lostAddition(state oracle.State, mode string, child *unstructured.Unstructured) *oracle.Problem {
	for _, o := range state {
		if o.Raw == nil || o.Raw.GetUID() != child.GetUID() {
			continue
		}
		if field := faults.LostAddition(mode, o.Raw); field != "" {
			// A controller treats all its children alike, so the signature names no kind.
			d := oracle.Difference{Object: o.ID.String(), Field: field, Want: "it kept", Got: "what the other manager added is gone"}
			return &oracle.Problem{Verdict: oracle.Overwrites, Differences: []oracle.Difference{d}}
		}
	}
	return nil
}
