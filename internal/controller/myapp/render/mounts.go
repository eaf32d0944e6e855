package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// addMounts gives a container its mounts, and the pod their volumes. field holds the mounts, and owner is "" for the main container.
func addMounts(pod *corev1.PodSpec, c *corev1.Container, field, owner string, mounts []v1.Mount) error {
	for i, m := range mounts {
		volume := volumeOf(m, owner)
		// Mounts of one source share a volume: a pod that names a claim twice never starts.
		at := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool {
			return v.Name == volume.Name || m.Claim != "" && value(v.PersistentVolumeClaim).ClaimName == m.Claim
		})
		switch {
		case at < 0:
			pod.Volumes = append(pod.Volumes, volume)
		case pod.Volumes[at].Name != volume.Name:
			return fieldError(index(field+".mounts", i), "another mount has the claim %s under the name %s: give both the same name", m.Claim, pod.Volumes[at].Name)
		case !equality.Semantic.DeepEqual(pod.Volumes[at], volume):
			return fieldError(index(field+".mounts", i), "another mount has the name %s and another source: give both the same source, or rename one", volume.Name)
		}
		c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: m.Path, SubPath: m.SubPath, ReadOnly: value(m.ReadOnly)})
	}
	return nil
}

func volumeOf(m v1.Mount, owner string) corev1.Volume {
	var v corev1.Volume
	switch {
	case m.ConfigMap != "":
		v.Name = volumeName("configmap", m.ConfigMap)
		v.ConfigMap = &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: m.ConfigMap}, Items: m.Items, DefaultMode: m.DefaultMode, Optional: m.Optional,
		}
	case m.Secret != "":
		v.Name = volumeName("secret", m.Secret)
		v.Secret = &corev1.SecretVolumeSource{SecretName: m.Secret, Items: m.Items, DefaultMode: m.DefaultMode, Optional: m.Optional}
	case m.Claim != "":
		v.Name = volumeName("claim", m.Claim)
		v.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: m.Claim}
	case m.CSI != nil:
		v.Name, v.CSI = "csi", m.CSI
	case m.Projected != nil:
		v.Name, v.Projected = "projected", m.Projected
	case owner != "":
		v.Name, v.EmptyDir = withHash("dir-"+owner, owner+m.Path), m.EmptyDir
	default:
		v.Name, v.EmptyDir = volumeName("dir", m.Path), m.EmptyDir
	}
	// A source's name alone does not tell these volumes apart.
	if len(m.Items) > 0 || m.DefaultMode != nil || m.Optional != nil || m.CSI != nil || m.Projected != nil {
		source, err := json.Marshal(v.VolumeSource)
		utilruntime.Must(err)
		v.Name = withHash(v.Name, string(source))
	}
	v.Name = cmp.Or(m.Name, v.Name)
	return v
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
