package ssa

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

func TestWhoseAnObjectIsAndWhetherItMayBePruned(t *testing.T) {
	parent := Parent{Controller{"site", schema.GroupKind{Group: "web.test", Kind: "Site"}}, "blog", "uid"}
	controlledBy := func(kind string, uid types.UID) func(*metav1.ObjectMeta) {
		return func(m *metav1.ObjectMeta) {
			m.OwnerReferences = []metav1.OwnerReference{{APIVersion: "web.test/v1", Kind: kind, Name: "blog", UID: uid, Controller: new(true)}}
		}
	}
	annotated := func(key, value string) func(*metav1.ObjectMeta) {
		return func(m *metav1.ObjectMeta) { m.Annotations[key] = value }
	}
	for name, c := range map[string]struct {
		change          func(*metav1.ObjectMeta)
		want            Ownership
		prune, unproven bool
	}{
		"controlled":                   {controlledBy("Site", "uid"), Ours, true, false},
		"restored":                     {annotated("other", "annotation"), Ours, true, false},
		"kept":                         {annotated(KeepAnnotation, "true"), Ours, false, false},
		"created and not applied":      {annotated(HashAnnotation, ""), Ours, false, false},
		"copied from a namespace":      {annotated(NamespaceAnnotation, "elsewhere"), Ours, false, false},
		"with no namespace mark":       {func(m *metav1.ObjectMeta) { delete(m.Annotations, NamespaceAnnotation) }, Ours, false, true},
		"copied under another name":    {func(m *metav1.ObjectMeta) { m.Name = "copy" }, Nobodys, false, false},
		"an earlier parent's":          {controlledBy("Site", "earlier"), FormerParents, false, false},
		"another kind of controller's": {controlledBy("Shop", "other"), Others, false, false},
	} {
		obj := &metav1.ObjectMeta{Namespace: "ns", Name: "pages", Labels: map[string]string{ControllerLabel: "site"}, Annotations: map[string]string{
			OwnerAnnotation: "Site.web.test/blog owns ConfigMap/pages", HashAnnotation: "1", NamespaceAnnotation: "ns",
		}}
		c.change(obj)
		prune, unproven := parent.MayPrune("ConfigMap", obj)
		if got := parent.Owns("ConfigMap", obj); got != c.want || prune != c.prune || unproven != c.unproven {
			t.Errorf("%s: got %v, %v, %v; want %v, %v, %v", name, got, prune, unproven, c.want, c.prune, c.unproven)
		}
	}
}
