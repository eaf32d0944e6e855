package settle

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/children"
	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// Apply makes the children match, in order, by server-side apply. It takes apply
// configurations, and other objects through [Object]; it skips nil. A child
// needs no namespace or owner, and its kind must be in [Builder.Owns].
//
// A child that already matches costs no request. If one of them is someone
// else's, Apply writes none. When the pass returns nil, children that it did not
// apply are pruned, and Ready sums up those that it did. Leaving out
// spec.replicas hands the count to an autoscaler and does not reset it.
func (p *Pass) Apply(ctx context.Context, children ...runtime.ApplyConfiguration) error {
	return p.children.Apply(ctx, children...)
}

// Object lets [Pass.Apply] take a typed or unstructured object. A Go struct
// cannot tell a zero from a field left out, so zeros that are not behind a
// pointer count as left out. Apply configurations have no such doubt, so use
// Object for a kind that has none, or for code that already builds structs.
func Object(obj client.Object) runtime.ApplyConfiguration {
	return children.Marked{Object: obj}
}

// Objects is [Object] for a slice. Use it in place of a loop. A mark on the result, such as [Keep]
// or [After], is on each of the objects, and those that are nil are skipped.
//
//	pass.Apply(ctx, settle.Objects(quotas...))
func Objects[P client.Object](objects ...P) runtime.ApplyConfiguration {
	return children.Marked{Group: as[client.Object](objects)}
}

// After marks a child that is made or changed only when its prerequisites are ready, as [Pass.Ready]
// judges them. Use it to order the steps of a rollout without ending the pass early. Apply the prerequisites too, before it.
//
// While the child waits, the conditions name the step, the other children are applied, and nothing is pruned.
// If the child exists and what is wanted of it has not changed, it does not wait, so an edit of its fields is repaired.
// A child that someone deleted waits as a new one does.
func After(child runtime.ApplyConfiguration, prerequisites ...runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := children.Mark(child)
	m.After = slices.Concat(m.After, prerequisites)
	return m
}

// Once marks a child that is made once in the parent's life, and never changed. Use it for a generated
// password, or for a Job that must not run twice. The parent records the child in an annotation, which outlives
// a crash and a restore. So the controller needs the right to patch the parent, and must not apply such a child
// while another goroutine uses the pass.
//
// A Job that has completed counts as ready for ever, and may be removed. One that has failed, or whose
// containers have never started, is replaced when its spec changes. If any other child vanishes, the parent
// stalls with [ReasonChildVanished], and says how to go on. Such a child is not pruned either.
func Once(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := children.Mark(child)
	m.Once = true
	return m
}

// Anywhere marks a child that may be in another namespace than its parent, or in none, where Kubernetes
// allows no owner reference. Its kind must be in [Builder.OwnsAnywhere]. It is watched, repaired and pruned
// like any other, and is deleted with the parent unless one of the two has [KeepAnnotation].
//
// Use it for a namespace, a ClusterRoleBinding or the like. Whether the parent's author
// may write to that place is for the controller to check.
func Anywhere(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := children.Mark(child)
	m.Anywhere = true
	return m
}

// Keep marks a child that is never pruned and outlives its parent, such as a
// volume claim. A new parent of the same name takes it back.
func Keep(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := children.Mark(child)
	m.Keep = true
	return m
}

// Recreate marks a child that may be deleted and made again when one of its
// immutable fields must change. Without it, the parent stalls. The child is
// deleted only after a dry run has shown that the API server accepts its replacement.
// Use it only for children that hold no data, such as a Job or a RoleBinding.
func Recreate(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := children.Mark(child)
	m.Recreate = true
	return m
}

// Consent returns the value of [OwnerAnnotation] that lets a parent adopt a
// child, such as "MyApp.apps.settle.dev/web owns Deployment/web". It names the
// child too because annotations get copied, for one from a Deployment to its ReplicaSets.
// For a child outside the parent's namespace (see [Anywhere]), give the parent as "NAMESPACE/NAME".
// Use it in a tool or a test that hands existing objects over to a controller.
func Consent(parentKind schema.GroupKind, parent, childKind, child string) string {
	return ssa.Consent(parentKind, parent, childKind, child)
}
