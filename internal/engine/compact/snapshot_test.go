package compact

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

func TestOnlyAppliedChildrenArePackedAndNothingIsLost(t *testing.T) {
	label, hash := map[string]string{ssa.ControllerLabel: "site"}, map[string]string{ssa.HashAnnotation: "1"}
	for name, c := range map[string]struct {
		metadata metav1.ObjectMeta
		packed   bool
	}{
		"applied":        {metav1.ObjectMeta{Labels: label, Annotations: hash}, true},
		"created":        {metav1.ObjectMeta{Labels: label}, false},
		"someone else's": {metav1.ObjectMeta{Annotations: hash}, false},
	} {
		obj := &corev1.ConfigMap{ObjectMeta: c.metadata, Data: map[string]string{"a": "b"}}
		obj.ResourceVersion = "7"
		stored, err := pack(obj)
		if err != nil {
			t.Fatal(err)
		}
		var decoder Decoder
		_, isPacked := stored.(*packed)
		if got := decoder.Decode(stored.(Snapshot)); isPacked != c.packed || !equality.Semantic.DeepEqual(got, obj) || Version(stored.(Snapshot)) != 7 {
			t.Errorf("%s: packed is %v, and it decodes to %v", name, isPacked, got)
		} else if decoder.Decode(stored.(Snapshot)) != got {
			t.Errorf("%s: it was decoded twice", name)
		}
	}
}
