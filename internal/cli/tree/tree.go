// Package tree gathers what an object owns and refers to, and finds the root cause of its trouble.
package tree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/settle-k8s/settle/internal/cli/reference"
	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
)

// maxDepth bounds chains of references, which can run through a whole cluster.
const maxDepth = 12

// Object is an object and its state.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	health.Verdict
}

// Node is an object in a tree.
type Node struct {
	Object
	// Relation is how the parent is tied to it: "owns", "refers" or "selects".
	Relation string `json:"relation,omitempty"`
	// Children has each object of the tree once, where it is nearest to the root.
	Children []*Node `json:"children,omitempty"`

	source                *unstructured.Unstructured // nil if it could not be read
	owns, refers, selects []*Node
}

// Tree is an object with all that it owns and refers to.
type Tree struct {
	*Node
	// RootCause is nil if nothing needs attention.
	RootCause     *Cause `json:"rootCause,omitempty"`
	LatestWarning *Event `json:"latestWarning,omitempty"`
}

// Builder builds trees from one reading of each namespace. It is not safe for concurrent use.
type Builder struct {
	Client *kube.Client
	Judge  health.Judge
	// Warnings says what could not be read, and so may be missing from the trees.
	Warnings []string
	// Partial is set if that was for another reason than a lack of rights.
	Partial bool

	indexed   map[string]bool                // by namespace; "" is the whole cluster
	ownedKind map[types.UID]map[listKey]bool // the kinds and namespaces of an owner's dependents
	owned     map[listKey]map[types.UID][]*unstructured.Unstructured
}

type listKey struct {
	kind      schema.GroupKind
	namespace string
}

type nodeKey struct {
	listKey
	name string
}

// Build returns the tree of one object.
func (b *Builder) Build(ctx context.Context, kind kube.Kind, namespace, name string) (*Tree, error) {
	u, err := b.Client.Get(ctx, kind, namespace, name)
	if err != nil {
		return nil, err
	}
	b.index(ctx, u.GetNamespace())
	root := b.node(u)
	if root.State == health.Ready && !health.HasStatus(u) && b.Client.OperatorReports(ctx, kind) {
		root.Verdict = health.NoStatus
	}

	// Breadth first, so that what both a Deployment and its pods refer to is drawn under the Deployment.
	nodes := map[nodeKey]*Node{keyOf(u): root}
	level := []*Node{root}
	for depth := 0; len(level) > 0 && depth < maxDepth; depth++ {
		var next []*Node
		for _, n := range level {
			b.expand(ctx, n, nodes)
			next = append(next, n.Children...)
		}
		level = next
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	t := &Tree{Node: root}
	if path := causePath(root, map[*Node][]*Node{}); path != nil {
		t.RootCause, t.LatestWarning = causeOf(path), b.latestWarning(ctx, path)
	}
	return t, nil
}

func (b *Builder) expand(ctx context.Context, n *Node, nodes map[nodeKey]*Node) {
	if n.source == nil {
		return
	}
	link := func(key nodeKey, relation string, read func() *Node) *Node {
		if nodes[key] == nil {
			child := read()
			if child == nil {
				return nil
			}
			nodes[key], child.Relation, n.Children = child, relation, append(n.Children, child)
		}
		return nodes[key]
	}
	for _, u := range b.dependents(ctx, n.source.GetUID()) {
		n.owns = append(n.owns, link(keyOf(u), "owns", func() *Node { return b.node(u) }))
	}
	// A Service that has an owner is not followed to its pods. The owner's workload explains more, and may be scaled to zero on purpose.
	if n.Relation != "owns" {
		for _, u := range b.backends(ctx, n) {
			n.selects = append(n.selects, link(keyOf(u), "selects", func() *Node { return b.node(u) }))
		}
	}
	if replicas, set, _ := unstructured.NestedInt64(n.source.Object, "spec", "replicas"); set && replicas == 0 && n.Kind == "ReplicaSet" {
		return // This is an old revision, so its references no longer matter.
	}
	for _, r := range reference.In(n.source, b.Client.Kinds) {
		if r.Kind.Kind == "ServiceAccount" && r.Name == "default" || r.Kind.Kind == "ConfigMap" && r.Name == "kube-root-ca.crt" {
			continue // Every pod refers to these two.
		}
		target := link(nodeKey{listKey{r.Kind.GroupKind(), r.Namespace}, r.Name}, "refers", func() *Node { return b.follow(ctx, r) })
		if target != nil && !r.Optional {
			n.refers = append(n.refers, target)
		}
	}
}

func (b *Builder) warn(doing string, err error) {
	b.Warnings = append(b.Warnings, fmt.Sprintf("cannot %s: %v", doing, err))
	b.Partial = b.Partial || !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err)
}

func keyOf(u *unstructured.Unstructured) nodeKey {
	return nodeKey{listKey{u.GroupVersionKind().GroupKind(), u.GetNamespace()}, u.GetName()}
}

func (b *Builder) node(u *unstructured.Unstructured) *Node {
	return &Node{Object: Object{u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName(), b.Judge.Assess(u)}, source: u}
}

// follow reads the target of a reference. It returns nil if the target is optional and missing, or cannot be read.
func (b *Builder) follow(ctx context.Context, r reference.Reference) *Node {
	u, err := b.Client.Get(ctx, r.Kind, r.Namespace, r.Name)
	switch {
	case err == nil:
		return b.node(u)
	case !apierrors.IsNotFound(err):
		b.warn("read "+r.Kind.Kind+" "+r.Name, err)
		return nil
	case r.Optional:
		return nil
	}
	missing := health.Verdict{State: health.Missing, Reason: "NotFound", Message: "it does not exist"}
	return &Node{Object: Object{r.Kind.GroupVersion().String(), r.Kind.Kind, r.Namespace, r.Name, missing}}
}

// index lists the metadata of all objects in a namespace, because an owner reference is stored only on the dependent.
func (b *Builder) index(ctx context.Context, namespace string) {
	if b.indexed == nil {
		b.indexed, b.ownedKind = map[string]bool{}, map[types.UID]map[listKey]bool{}
		b.owned = map[listKey]map[types.UID][]*unstructured.Unstructured{}
		for _, err := range b.Client.Kinds.Unavailable {
			b.Warnings = append(b.Warnings, err.Error())
		}
	}
	if b.indexed[namespace] || b.indexed[""] {
		return
	}
	b.indexed[namespace] = true

	var (
		mu        sync.Mutex
		forbidden int
	)
	kinds := slices.DeleteFunc(b.Client.Kinds.Stored(), func(k kube.Kind) bool { return namespace != "" && !k.Namespaced })
	workqueue.ParallelizeUntil(ctx, 8, len(kinds), func(i int) {
		kind := kinds[i]
		err := b.Client.Each(ctx, kube.Query{Kind: kind, Namespace: namespace}, func(u *unstructured.Unstructured) {
			mu.Lock()
			defer mu.Unlock()
			for _, owner := range u.GetOwnerReferences() {
				if b.ownedKind[owner.UID] == nil {
					b.ownedKind[owner.UID] = map[listKey]bool{}
				}
				b.ownedKind[owner.UID][keyOf(u).listKey] = true
			}
		})
		mu.Lock()
		defer mu.Unlock()
		if apierrors.IsForbidden(err) {
			forbidden++
		} else if err != nil {
			b.warn("list "+kind.Resource, err)
		}
	})
	if forbidden > 0 {
		b.Warnings = append(b.Warnings, fmt.Sprintf("forbidden to list %d kinds, so the tree may lack objects", forbidden))
	}
}

// dependents reads whole objects, but only of the kinds that the owner has.
func (b *Builder) dependents(ctx context.Context, owner types.UID) []*unstructured.Unstructured {
	var all []*unstructured.Unstructured
	for key := range b.ownedKind[owner] {
		if b.owned[key] == nil {
			b.owned[key] = map[types.UID][]*unstructured.Unstructured{}
			objects, _ := b.list(ctx, key.kind, key.namespace, "")
			for _, u := range objects {
				for _, ref := range u.GetOwnerReferences() {
					b.owned[key][ref.UID] = append(b.owned[key][ref.UID], u)
				}
			}
		}
		all = append(all, b.owned[key][owner]...)
	}
	slices.SortFunc(all, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return all
}
