package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/cli/yamltext"
	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// isRecord reports an annotation that Settle writes for its own use.
func isRecord(key string) bool {
	return strings.HasPrefix(key, "settle.dev/") && key != settle.KeepAnnotation
}

func nameOf(obj *unstructured.Unstructured) string {
	return obj.GetKind() + " " + path.Join(obj.GetNamespace(), obj.GetName())
}

// changeOf compares two versions of an object, one of which may be nil. app names the app that it is a child of, if any.
func changeOf(before, after *unstructured.Unstructured, app string) (_ Change, differs bool) {
	obj := cmp.Or(after, before)
	c := Change{Action: Update, APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind(), Namespace: obj.GetNamespace(), Name: obj.GetName(), App: app}
	switch {
	case before == nil:
		c.Action = Create
	case after == nil:
		c.Action = Prune
	}
	before, after = before.DeepCopy(), after.DeepCopy()
	hideRecords(before, after, app != "")
	if isSecret(obj) {
		maskSecret(before, after)
	}
	c.Diff = udiff.Unified(nameOf(obj)+" (now)", nameOf(obj)+" (after)", text(before), text(after))
	return c, c.Diff != ""
}

// hideRecords removes what the cluster, kubectl and the operator record. An object from
// the files keeps those of Settle's annotations that change, since the file changes them.
func hideRecords(before, after *unstructured.Unstructured, isChild bool) {
	unchanged := func(key string) bool {
		return before != nil && after != nil && before.GetAnnotations()[key] == after.GetAnnotations()[key]
	}
	hidden := map[string]bool{corev1.LastAppliedConfigAnnotation: true, "deployment.kubernetes.io/revision": true, "deprecated.daemonset.template.generation": true}
	for key := range cmp.Or(before, after).GetAnnotations() {
		hidden[key] = hidden[key] || isRecord(key) && unchanged(key)
	}
	for _, obj := range []*unstructured.Unstructured{before, after} {
		if obj == nil {
			continue
		}
		ssa.DropServerFields(obj)
		dropAnnotations(obj, func(key string) bool { return hidden[key] })
		if isChild {
			obj.SetOwnerReferences(nil)
			dropAnnotations(obj, isRecord)
			dropAnnotations(obj, isRecord, "spec", "template")
			dropAnnotations(obj, isRecord, "spec", "jobTemplate")
		}
	}
}

// dropAnnotations edits the metadata of the object, or of the template at a path in it.
func dropAnnotations(obj *unstructured.Unstructured, drop func(key string) bool, at ...string) {
	metadata, _ := ready.Field(obj.Object, append(at, "metadata")...).(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	if maps.DeleteFunc(annotations, func(key string, _ any) bool { return drop(key) }); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}

func isSecret(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind().String() == "Secret"
}

// maskSecret replaces values by marks that differ only where the values do.
// Annotations count too: several tools keep a copy of the whole object in one.
func maskSecret(before, after *unstructured.Unstructured) {
	for _, field := range [][]string{{"data"}, {"stringData"}, {"metadata", "annotations"}} {
		values := func(obj *unstructured.Unstructured) map[string]any {
			if obj == nil {
				return nil
			}
			value, found, _ := unstructured.NestedFieldNoCopy(obj.Object, field...)
			m, isMap := value.(map[string]any)
			if found && !isMap {
				_ = unstructured.SetNestedField(obj.Object, "***", field...)
			}
			return m
		}
		old, now := values(before), values(after)
		for key, value := range now {
			now[key] = "***"
			if was, had := old[key]; had && fmt.Sprint(was) != fmt.Sprint(value) {
				now[key] = "*** (changed)"
			}
		}
		for key := range old {
			old[key] = "***"
		}
	}
}

func text(obj *unstructured.Unstructured) string {
	if obj == nil {
		return ""
	}
	data, err := yamltext.Block(obj)
	if err != nil { // It came from JSON.
		return err.Error()
	}
	return string(data)
}

// replacesPods reports whether a change makes a workload restart its pods. live may be nil.
func replacesPods(live, after *unstructured.Unstructured) bool {
	isWorkload := slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, after.GroupVersionKind().GroupKind().String())
	return live != nil && isWorkload && changesTemplate(live, after) && !defersRollout(after)
}

func changesTemplate(live, after *unstructured.Unstructured) bool {
	return !equality.Semantic.DeepEqual(ready.Field(live.Object, "spec", "template"), ready.Field(after.Object, "spec", "template"))
}

// defersRollout reports a workload that leaves its pods alone when its template changes.
func defersRollout(workload *unstructured.Unstructured) bool {
	return ready.Field(workload.Object, "spec", "paused") == true || ready.Text(workload.Object, "spec", "updateStrategy", "type") == "OnDelete"
}

// podsOf returns how many pods a workload has now.
func podsOf(workload *unstructured.Unstructured) int {
	field := "replicas"
	if workload.GetKind() == "DaemonSet" {
		field = "currentNumberScheduled"
	}
	return int(ready.Number(workload.Object, "status", field))
}
