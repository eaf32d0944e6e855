package ssa

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// The label and the annotations of a child. They are a stored format.
const (
	// ControllerLabel holds the controller's name.
	ControllerLabel = "settle.dev/controller"
	// OwnerAnnotation holds the value of [Consent].
	OwnerAnnotation = "settle.dev/owner"
	// KeepAnnotation is "true" on a child that must not be pruned.
	KeepAnnotation = "settle.dev/keep"
	// NamespaceAnnotation holds the namespace that a child was made in, which tells it from a copy in another.
	NamespaceAnnotation = "settle.dev/namespace"
)

// The prefixes of the annotations in which a parent keeps records of its children. They are a stored format.
const (
	// OncePrefix, with the kind and name of a child that is made once, holds how far that has come.
	OncePrefix = "once.settle.dev/"
	// KindsPrefix, with the controller's name, lists the run-time kinds of the children, such as "ConfigMap,Deployment.apps".
	KindsPrefix = "kinds.settle.dev/"
)

// Consent returns the value of [OwnerAnnotation] that lets a parent adopt a child.
func Consent(parentKind schema.GroupKind, parent, childKind, child string) string {
	return parentKind.String() + "/" + parent + " owns " + childKind + "/" + child
}

// Controller is what all parents of one controller have in common.
type Controller struct {
	Name       string
	ParentKind schema.GroupKind
}

// Parent is the object on whose behalf a child is judged.
type Parent struct {
	Controller Controller
	Name       string
	UID        types.UID
}

// Consent returns the value of [OwnerAnnotation] for one of the parent's children.
func (p Parent) Consent(kind, name string) string {
	return Consent(p.Controller.ParentKind, p.Name, kind, name)
}

func (c Controller) isParentKind(ref *metav1.OwnerReference) bool {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind() == c.ParentKind
}

// ParentOf returns the name of the parent that an object with this controller's label
// names, by its owner reference or, if it has none, by its annotation. The name
// is NAMESPACE/NAME if the object says that it is outside its parent's namespace.
func (c Controller) ParentOf(kind string, obj metav1.Object) (name string, found bool) {
	if obj.GetLabels()[ControllerLabel] != c.Name {
		return "", false
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return ref.Name, c.isParentKind(ref)
	}
	rest, ours := strings.CutPrefix(obj.GetAnnotations()[OwnerAnnotation], c.ParentKind.String()+"/")
	name, itself := strings.CutSuffix(rest, " owns "+kind+"/"+obj.GetName())
	return name, ours && itself
}

// IsCopy reports whether obj has the annotations of a child that was made in another namespace.
func IsCopy(obj metav1.Object) bool {
	namespace, has := obj.GetAnnotations()[NamespaceAnnotation]
	return has && namespace != obj.GetNamespace()
}

// Ownership says whose an object is that has the name of a child.
type Ownership int

const (
	// Ours means that the parent controls the object, or has the consent to adopt it.
	Ours Ownership = iota
	// Nobodys means that the object has no controller, and no consent.
	Nobodys
	// FormerParents means that an earlier parent of the same name controls the object.
	FormerParents
	// Others means that something else controls the object.
	Others
)

// Owns says whose an object of this kind is.
func (p Parent) Owns(kind string, obj metav1.Object) Ownership {
	switch ref := metav1.GetControllerOfNoCopy(obj); {
	case ref != nil && ref.UID == p.UID, ref == nil && obj.GetAnnotations()[OwnerAnnotation] == p.Consent(kind, obj.GetName()):
		return Ours
	case ref == nil:
		return Nobodys
	case p.Controller.isParentKind(ref) && ref.Name == p.Name:
		return FormerParents
	}
	return Others
}

// MayPrune reports whether there is proof that the parent applied obj, and nothing asks to keep it.
// unproven is true if all that is lacking is proof that obj is no copy from another namespace.
func (p Parent) MayPrune(kind string, obj metav1.Object) (prune, unproven bool) {
	if name, found := p.Controller.ParentOf(kind, obj); !found || name != p.Name || obj.GetDeletionTimestamp() != nil || IsCopy(obj) {
		return false, false
	}
	annotations := obj.GetAnnotations()
	// A copy under another name has the owner annotation of its original.
	if annotations[HashAnnotation] == "" || annotations[KeepAnnotation] == "true" || annotations[OwnerAnnotation] != p.Consent(kind, obj.GetName()) {
		return false, false
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return ref.UID == p.UID, false
	}
	// A restore drops the owner reference, and leaves the namespace annotation.
	restored := annotations[NamespaceAnnotation] == obj.GetNamespace()
	return restored, !restored
}
