package render

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func (a *App) addMounts(pod *corev1.PodSpec) {
	for _, m := range a.Spec.Mounts {
		// Mounts of one source share a volume: a pod that names a claim twice never starts.
		var volume corev1.Volume
		switch {
		case m.ConfigMap != "":
			volume.Name = volumeName("configmap", m.ConfigMap)
			volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: m.ConfigMap}}
		case m.Secret != "":
			volume.Name = volumeName("secret", m.Secret)
			volume.Secret = &corev1.SecretVolumeSource{SecretName: m.Secret}
		case m.Claim != "":
			volume.Name = volumeName("claim", m.Claim)
			volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: m.Claim}
		default:
			volume.Name = volumeName("dir", m.Path)
			volume.EmptyDir = m.EmptyDir
		}
		if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }) {
			pod.Volumes = append(pod.Volumes, volume)
		}
		main := &pod.Containers[0]
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: m.Path, SubPath: m.SubPath, ReadOnly: value(m.ReadOnly)})
	}
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// volumeName is a name that podTemplate can refer to, such as secret-tls or
// dir-tmp. It gets a hash where it would be too long, or could be another source's.
func volumeName(prefix, source string) string {
	plain := strings.Trim(notInLabel.ReplaceAllString(source, "-"), "-")
	if name := prefix + "-" + plain; plain != "" && plain == strings.TrimPrefix(source, "/") && len(name) <= 63 {
		return name
	}
	return withHash(prefix+"-"+plain, source)
}

// withHash returns a name of at most 63 characters that ends in a hash of text.
func withHash(name, text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s-%x", strings.TrimRight(name[:min(len(name), 54)], "-."), sum[:4])
}
