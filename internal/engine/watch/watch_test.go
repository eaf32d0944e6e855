package watch

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestWhichEventsChangeOnlyTheStatus(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*corev1.Pod)
		want   bool
	}{
		"the status":    {func(p *corev1.Pod) { p.Status.Phase = corev1.PodRunning }, true},
		"the spec":      {func(p *corev1.Pod) { p.Generation++ }, false},
		"a label":       {func(p *corev1.Pod) { p.Labels = map[string]string{"a": "b"} }, false},
		"an annotation": {func(p *corev1.Pod) { p.Annotations = map[string]string{"a": "b"} }, false},
		"a finalizer":   {func(p *corev1.Pod) { p.Finalizers = []string{"a"} }, false},
		"a new object":  {func(p *corev1.Pod) { p.UID = "other" }, false},
	} {
		before := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Generation: 1}}
		after := before.DeepCopy()
		c.change(after)
		if got := (Event{Before: before, After: after}).StatusOnly(); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestWhichNamespacesMayReferToAnObject(t *testing.T) {
	for annotation, want := range map[string]bool{"": false, "a, team": true, "teams": false, "*": true} {
		target := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "own", Annotations: map[string]string{AllowNamespacesAnnotation: annotation}}}
		if got := Allows(target, "team"); got != want || !Allows(target, "own") {
			t.Errorf("%q: got %v, want %v", annotation, got, want)
		}
	}
}

func TestAParentFollowsOnlyWhatItsLastReconcileRead(t *testing.T) {
	references, kind, parent := NewReferences(nil), &Kind{}, types.NamespacedName{Name: "parent"}
	a, b := Key{kind, types.NamespacedName{Name: "a"}}, Key{kind, types.NamespacedName{Name: "b"}}
	for _, read := range [][]Key{{a, b}, {b}, nil} {
		reads := references.Begin(parent)
		for _, key := range read {
			reads.track(key, false)
		}
		reads.End()
		for _, key := range []Key{a, b} {
			if got := len(references.readers(key)) == 1; got != slices.Contains(read, key) {
				t.Errorf("after %d reads, the parent follows %s: %v", len(read), key.Name, got)
			}
		}
	}
	if len(references.targets)+len(references.last) > 0 {
		t.Error("something is left")
	}
}
