package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// takeMounts takes the volumes that are used only in a plain way, and only by containers that have a place for their mounts.
func (c *conversion) takeMounts(places map[string]*[]v1.Mount) {
	pod := &c.rest.Spec
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(volume corev1.Volume) bool {
		source, plain := sourceOf(volume.VolumeSource)
		uses := 0
		for _, container := range render.Containers(pod) {
			plain = plain && !slices.ContainsFunc(container.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == volume.Name })
			for _, m := range container.VolumeMounts {
				if m.Name == volume.Name {
					uses++
					plain = plain && places[container.Name] != nil && strings.HasPrefix(m.MountPath, "/") &&
						unless(&m, corev1.VolumeMount{Name: m.Name, MountPath: m.MountPath, SubPath: m.SubPath, ReadOnly: m.ReadOnly}) == nil
				}
			}
		}
		if !plain || uses == 0 {
			return false
		}
		// Without a name, each mount of an emptyDir would be a folder of its own.
		if source.EmptyDir != nil && uses > 1 || c.isNamedElsewhere(volume.Name) {
			source.Name = volume.Name
		}
		for _, container := range render.Containers(pod) {
			container.VolumeMounts = slices.DeleteFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool {
				if m.Name == volume.Name {
					source.Path, source.SubPath, source.ReadOnly = m.MountPath, m.SubPath, unless(&m.ReadOnly, false)
					*places[container.Name] = append(*places[container.Name], source)
				}
				return m.Name == volume.Name
			})
		}
		return true
	})
}

// isNamedElsewhere reports whether a volume's name may be in use. Backup tools and autoscalers name volumes in annotations.
func (c *conversion) isNamedElsewhere(volume string) bool {
	for _, container := range render.Containers(&c.original.Spec) {
		for _, env := range container.Env {
			if env.ValueFrom != nil && env.ValueFrom.FileKeyRef != nil && env.ValueFrom.FileKeyRef.VolumeName == volume {
				return true
			}
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(c.original.Annotations)), func(value string) bool { return strings.Contains(value, volume) })
}

func sourceOf(v corev1.VolumeSource) (m v1.Mount, plain bool) {
	switch {
	case v.ConfigMap != nil:
		s := v.ConfigMap
		return v1.Mount{ConfigMap: s.Name, Items: s.Items, DefaultMode: s.DefaultMode, Optional: s.Optional},
			unless(s, corev1.ConfigMapVolumeSource{LocalObjectReference: s.LocalObjectReference, Items: s.Items, DefaultMode: s.DefaultMode, Optional: s.Optional}) == nil
	case v.Secret != nil:
		s := v.Secret
		return v1.Mount{Secret: s.SecretName, Items: s.Items, DefaultMode: s.DefaultMode, Optional: s.Optional},
			unless(s, corev1.SecretVolumeSource{SecretName: s.SecretName, Items: s.Items, DefaultMode: s.DefaultMode, Optional: s.Optional}) == nil
	case v.PersistentVolumeClaim != nil:
		return v1.Mount{Claim: v.PersistentVolumeClaim.ClaimName}, !v.PersistentVolumeClaim.ReadOnly
	}
	return v1.Mount{EmptyDir: v.EmptyDir, CSI: v.CSI, Projected: v.Projected}, v.EmptyDir != nil || v.CSI != nil || v.Projected != nil
}
