package diff

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// replacesPods reports whether a change makes a workload restart its pods. live may be nil.
func replacesPods(live, after *unstructured.Unstructured) bool {
	isWorkload := slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, after.GroupVersionKind().GroupKind().String())
	return live != nil && isWorkload && changesTemplate(live, after) && !holdsPodsBack(after)
}

func changesTemplate(live, after *unstructured.Unstructured) bool {
	before, _, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", "template")
	now, _, _ := unstructured.NestedFieldNoCopy(after.Object, "spec", "template")
	return !equality.Semantic.DeepEqual(before, now)
}

// holdsPodsBack reports a workload that leaves its pods alone when its template changes.
func holdsPodsBack(workload *unstructured.Unstructured) bool {
	paused, _, _ := unstructured.NestedBool(workload.Object, "spec", "paused")
	strategy, _, _ := unstructured.NestedString(workload.Object, "spec", "updateStrategy", "type")
	return paused || strategy == "OnDelete"
}

// podsOf returns how many pods a workload has now.
func podsOf(workload *unstructured.Unstructured) int {
	field := "replicas"
	if workload.GetKind() == "DaemonSet" {
		field = "currentNumberScheduled"
	}
	count, _, _ := unstructured.NestedInt64(workload.Object, "status", field)
	return int(count)
}
