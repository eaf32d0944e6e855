package dev

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// missingSchedulers finds the other schedulers that pods name. No container runs, so
// even one that is among the files would never place them.
func (s *session) missingSchedulers(items []item) []placeholder {
	pods := map[string][]map[string]any{}
	for _, i := range items {
		if !s.files.serves(i.kind.GroupVersionKind) {
			continue
		}
		eachMap(i.object.Object["spec"], func(fields map[string]any) {
			if name, _ := fields["schedulerName"].(string); name != "" && name != corev1.DefaultSchedulerName {
				pods[name] = append(pods[name], fields)
			}
		})
	}
	var missing []placeholder
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		missing = append(missing, placeholder{"the scheduler " + name, ": its pods name the default scheduler instead", func(context.Context) error {
			for _, pod := range pods[name] {
				pod["schedulerName"] = corev1.DefaultSchedulerName
			}
			return nil
		}})
	}
	return missing
}
