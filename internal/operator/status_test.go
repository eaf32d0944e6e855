package operator_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/config"
)

// raw returns obj as Helm and Flux hold it, without the Go type that would drop zero values.
func (r *rig) raw(obj client.Object) *unstructured.Unstructured {
	r.t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	must(r.t, err)
	kind, err := r.Client.GroupVersionKindFor(obj)
	must(r.t, err)
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(kind)
	return u
}

func expectInProgress(t *testing.T, what string, obj *unstructured.Unstructured) {
	t.Helper()
	result, err := kstatus.Compute(obj)
	must(t, err)
	if result.Status != kstatus.InProgressStatus {
		t.Errorf("%s %s is %s to kstatus, with the status %v", what, obj.GetKind(), result.Status, obj.Object["status"])
	}
}

func TestAnObjectThatNoOperatorHasSeenIsInProgress(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	if kinds := len(config.CRDs()); len(parents())+1 != kinds {
		t.Fatalf("there are %d kinds: add the new one to parents", kinds)
	}
	// A stored class would be seen by the operators of other tests.
	class := r.raw(&appsv1.AppClass{ObjectMeta: named("unseen"), Spec: appsv1.AppClassSpec{Default: new(false)}})
	must(t, r.Client.Create(t.Context(), class, client.DryRunAll))
	expectInProgress(t, "a new", class)

	const foreignStatus = `[{"op": "add", "path": "/status", "value": {"conditions": [
		{"type": "Scanned", "status": "True", "reason": "Clean", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}]`
	for _, parent := range parents() {
		obj := r.raw(parent)
		r.Create(obj)
		expectInProgress(t, "a new", obj)
		must(t, r.Client.Status().Patch(t.Context(), obj, client.RawPatch(types.JSONPatchType, []byte(foreignStatus))))
		expectInProgress(t, "with only another controller's condition, a", obj)
	}
}

// The conditions of a paused object take the status's observedGeneration, and the API server refuses a negative one there.
func TestAnObjectThatIsCreatedPausedSaysSoAndIsInProgress(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	for _, parent := range parents() {
		obj := r.raw(parent)
		obj.SetLabels(map[string]string{"reconciler": "ignore"})
		r.Create(obj)
		r.WaitCondition(obj, "Paused", metav1.ConditionTrue, "")
		expectInProgress(t, "a new, paused", obj)
	}
}
