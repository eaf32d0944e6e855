package settle

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Consent returns the value of [OwnerAnnotation] that lets a parent adopt a
// child, such as "MyApp.apps.settle.dev/web owns Deployment/web". It names the
// child too because annotations get copied, for one from a Deployment to its ReplicaSets.
func Consent(parentKind schema.GroupKind, parent, childKind, child string) string {
	return parentKind.String() + "/" + parent + " owns " + childKind + "/" + child
}

func (p *Pass) consent(key objectKey) string {
	return Consent(p.parent.gvk.GroupKind(), p.key.Name, key.kind.gvk.Kind, key.Name)
}

func (p *Pass) ownerReference() metav1.OwnerReference {
	return *metav1.NewControllerRef(p.stored, p.parent.gvk)
}

func (e *engine) isParentKind(ref *metav1.OwnerReference) bool {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind() == e.parent.gvk.GroupKind()
}

// parentOf returns the parent that an object with this controller's label names,
// by its owner reference or, if it has none, by its annotation.
func (e *engine) parentOf(k *kind, obj client.Object) (types.NamespacedName, bool) {
	if obj == nil || obj.GetLabels()[ControllerLabel] != e.name {
		return types.NamespacedName{}, false
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return e.parent.key(obj.GetNamespace(), ref.Name).NamespacedName, e.isParentKind(ref)
	}
	rest, ours := strings.CutPrefix(obj.GetAnnotations()[OwnerAnnotation], e.parent.gvk.GroupKind().String()+"/")
	name, itself := strings.CutSuffix(rest, " owns "+k.gvk.Kind+"/"+obj.GetName())
	return e.parent.key(obj.GetNamespace(), name).NamespacedName, ours && itself
}

// isCopy reports whether obj has the annotations of a child that was made in another namespace.
func isCopy(obj client.Object) bool {
	namespace, marked := obj.GetAnnotations()[namespaceAnnotation]
	return marked && namespace != obj.GetNamespace()
}

// claim returns nil if the parent controls obj or may adopt it.
func (p *Pass) claim(key objectKey, obj client.Object) error {
	var err error
	switch ref := metav1.GetControllerOfNoCopy(obj); {
	case ref != nil && ref.UID == p.stored.GetUID(), ref == nil && obj.GetAnnotations()[OwnerAnnotation] == p.consent(key):
		return nil
	case ref == nil:
		err = Stalled(reasonNotOwned, "%s already exists and is not this %s's: delete it, or hand it over with the annotation %s=%q",
			key, p.parent.gvk.Kind, OwnerAnnotation, p.consent(key))
	case p.isParentKind(ref) && ref.Name == p.key.Name:
		err = Waiting(reasonFormerOwner, "waiting for Kubernetes to collect %s, which belongs to an earlier %s of this name", key, ref.Kind)
	default:
		err = Stalled(reasonNotOwned, "%s is controlled by %s %s: remove it there, or use another name", key, ref.Kind, ref.Name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.blockers == nil {
		p.blockers = map[objectKey]string{}
	}
	p.blockers[key] = obj.GetResourceVersion()
	return err
}

// ownedKind returns a declared kind, watched and synced.
func (p *Pass) ownedKind(ctx context.Context, gvk schema.GroupVersionKind) (*kind, error) {
	k := p.owned[gvk.GroupKind()]
	if k == nil || k.gvk != gvk {
		return nil, Stalled(reasonInvalidChild, "the controller does not declare %s in %s as a child: add it to Owns", gvk.Kind, gvk.GroupVersion())
	}
	return k, p.sync(ctx, k, p.key.Namespace, lateSyncTimeout)
}

// childKey places a child, and refuses one that Kubernetes would not let the parent own.
func (p *Pass) childKey(k *kind, namespace, name string) (objectKey, error) {
	var problem string
	namespaced := k.mapping.Scope.Name() == meta.RESTScopeNameNamespace
	switch {
	case name == "":
		problem = "has no name"
	case p.key.Namespace == "" && namespaced && namespace == "":
		problem = "needs a namespace, since its parent has none"
	case p.key.Namespace != "" && !namespaced:
		problem = "is cluster-scoped, and Kubernetes does not let a namespaced object own it: manage it as an external resource"
	case p.key.Namespace != "" && namespace != "" && namespace != p.key.Namespace:
		problem = fmt.Sprintf("is in namespace %s, and Kubernetes allows no owner in another: manage it as an external resource", namespace)
	case namespace == "":
		namespace = p.key.Namespace
	}
	if problem != "" {
		return objectKey{}, Stalled(reasonInvalidChild, "the child %s %s", strings.TrimSpace(k.gvk.Kind+" "+name), problem)
	}
	return k.key(namespace, name), nil
}
