package settle

import (
	"context"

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
// pointer count as left out. Apply configurations have no such doubt.
func Object(obj client.Object) runtime.ApplyConfiguration {
	return children.Marked{Object: obj}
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
func Recreate(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := children.Mark(child)
	m.Recreate = true
	return m
}

// Consent returns the value of [OwnerAnnotation] that lets a parent adopt a
// child, such as "MyApp.apps.settle.dev/web owns Deployment/web". It names the
// child too because annotations get copied, for one from a Deployment to its ReplicaSets.
func Consent(parentKind schema.GroupKind, parent, childKind, child string) string {
	return ssa.Consent(parentKind, parent, childKind, child)
}
