package compact

import (
	"bytes"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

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
		stored, err := new(packer).pack(obj)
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

func appliedSecret(name string, value []byte) *corev1.Secret {
	return &corev1.Secret{Data: map[string][]byte{"key": value}, ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{ssa.ControllerLabel: "site"}, Annotations: map[string]string{ssa.HashAnnotation: "1"},
	}}
}

func mustPack(t rapid.TB, k *packer, obj any) *packed {
	stored, err := k.pack(obj)
	if err != nil {
		t.Fatal(err)
	}
	return stored.(*packed)
}

func TestEachChildDecodesAsItWasWhateverCameFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var k packer
		for range 4 {
			// The longest values are larger than a dictionary can be.
			value := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 100).Draw(t, "value"), rapid.SampledFrom([]int{1, 10, 5000}).Draw(t, "times"))
			obj := &corev1.ConfigMap{ObjectMeta: appliedSecret(rapid.String().Draw(t, "name"), nil).ObjectMeta, BinaryData: map[string][]byte{"key": value}}
			if got := Decode(mustPack(t, &k, obj)); !equality.Semantic.DeepEqual(got, obj) {
				t.Fatalf("%v decodes to %v", obj, got)
			}
		}
	})
}

func TestWhatChildrenShareIsStoredOnceButNoSecretIsKeptForThat(t *testing.T) {
	var k packer
	password := []byte("correct horse")
	mustPack(t, &k, appliedSecret("first", password))
	second := appliedSecret("second", []byte("x"))
	if got := len(mustPack(t, &k, second).data); got > second.Size()/2 {
		t.Errorf("the second child takes %d of its %d bytes", got, second.Size())
	}
	if bytes.Contains(k.dictionary.Bytes(), password) {
		t.Error("the dictionary holds a Secret's value")
	}
}
