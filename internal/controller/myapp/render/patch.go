package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	strictjson "sigs.k8s.io/json"
)

// patchPod merges podTemplate into the pod.
func (a *App) patchPod() error {
	if a.Spec.PodTemplate == nil || len(a.Spec.PodTemplate.Raw) == 0 {
		return nil
	}
	var patch map[string]any
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(a.Spec.PodTemplate.Raw, &patch); err != nil {
		return fieldError("spec.podTemplate", "it must be a map with metadata and spec")
	}
	if err := checkPatchLimits(patch); err != nil {
		return err
	}
	namesMain := slices.ContainsFunc(containersIn(patch, "containers"), func(c map[string]any) bool { return c["name"] == a.containerName() })
	merged, unknown, err := mergePod(&a.Pod, runtime.DeepCopyJSON(patch))
	if err != nil {
		return explainPatch(patch, err)
	}
	if len(unknown) > 0 {
		return fieldError("spec.podTemplate", "%v: see \"kubectl explain pod\" for the fields of metadata and spec", unknown[0])
	}

	// A strategic merge puts the patch's items first. But kubectl takes the first
	// container for the main one, and an env var can refer only to earlier ones.
	if !namesMain {
		moveToFront(merged.Spec.Containers, []string{a.containerName()}, func(c corev1.Container) string { return c.Name })
	}
	var extras []string
	for _, e := range a.extras {
		extras = append(extras, e.Name)
	}
	moveToFront(merged.Spec.InitContainers, extras, func(c corev1.Container) string { return c.Name })
	for _, c := range Containers(&merged.Spec) {
		var own []string
		for _, env := range value(cmp.Or(named(a.Pod.Spec.Containers, c.Name), named(a.Pod.Spec.InitContainers, c.Name))).Env {
			own = append(own, env.Name)
		}
		moveToFront(c.Env, own, func(env corev1.EnvVar) string { return env.Name })
		if c.Image == "" {
			return fieldError("spec.podTemplate", "the container %q has no image: add one, or name it %s to change the main container", c.Name, a.containerName())
		}
	}
	a.Pod = *merged
	return nil
}

// mergePod changes patch. Its error may hold values, but those for unknown fields have only names.
func mergePod(pod *corev1.PodTemplateSpec, patch map[string]any) (merged *corev1.PodTemplateSpec, unknown []error, err error) {
	defer func() { // The merge panics on some values of the wrong type.
		if recover() != nil {
			err = errors.New("a value has the wrong type")
		}
	}()
	base, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err != nil {
		return nil, nil, err
	}
	shiftPorts(base, 1)
	shiftPorts(patch, 1)
	fields, err := strategicpatch.StrategicMergeMapPatch(base, patch, pod)
	if err != nil {
		return nil, nil, err
	}
	shiftPorts(fields, -1)
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, nil, err
	}
	merged = &corev1.PodTemplateSpec{}
	unknown, err = strictjson.UnmarshalStrict(data, merged)
	return merged, unknown, err
}

// shiftPorts moves the UDP and SCTP ports of a pod template out of the range of
// TCP's (direction 1) and back (-1). A strategic merge knows a port by its number
// alone, and would replace the one with the other.
func shiftPorts(template map[string]any, direction int64) {
	for _, container := range slices.Concat(containersIn(template, "containers"), containersIn(template, "initContainers")) {
		for _, port := range mapsIn(container["ports"]) {
			protocol, _ := port["protocol"].(string)
			if number, ok := port["containerPort"].(int64); ok {
				port["containerPort"] = number + direction*map[string]int64{"UDP": 100000, "SCTP": 200000}[protocol]
			}
		}
	}
}

func containersIn(template map[string]any, list string) []map[string]any {
	spec, _ := template["spec"].(map[string]any)
	return mapsIn(spec[list])
}

func mapsIn(list any) []map[string]any {
	items, _ := list.([]any)
	var out []map[string]any
	for _, item := range items {
		if m, ok := item.(map[string]any); ok {
			out = append(out, m)
		}
	}
	return out
}

// moveToFront puts the items with these names first, in that order.
func moveToFront[T any](items []T, names []string, name func(T) string) {
	rank := make(map[string]int, len(names))
	for i, n := range names {
		rank[n] = i - len(names)
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(rank[name(a)], rank[name(b)]) })
}
