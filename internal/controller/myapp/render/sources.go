package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// Source is a ConfigMap or Secret that a pod uses.
type Source struct {
	v1.ConfigSource
	// Optional says that the pod starts without it.
	Optional bool
	// Keys are those without which the pod does not start.
	Keys []string
}

// Sources returns what a pod takes its environment and files from, each once.
func Sources(pod *corev1.PodSpec) []Source {
	var sources []Source
	at := map[v1.ConfigSource]int{}
	add := func(kind, name string, optional *bool, items ...corev1.KeyToPath) {
		if name == "" {
			return
		}
		id := v1.ConfigSource{Kind: kind, Name: name}
		i, seen := at[id]
		if !seen {
			i, at[id], sources = len(sources), len(sources), append(sources, Source{ConfigSource: id, Optional: true})
		}
		if !value(optional) {
			sources[i].Optional = false
			for _, item := range items {
				sources[i].Keys = append(sources[i].Keys, item.Key)
			}
		}
	}
	for _, c := range Containers(pod) {
		for _, env := range c.Env {
			configMap, secret := value(value(env.ValueFrom).ConfigMapKeyRef), value(value(env.ValueFrom).SecretKeyRef)
			add("ConfigMap", configMap.Name, configMap.Optional, corev1.KeyToPath{Key: configMap.Key})
			add("Secret", secret.Name, secret.Optional, corev1.KeyToPath{Key: secret.Key})
		}
		for _, from := range c.EnvFrom {
			add("ConfigMap", value(from.ConfigMapRef).Name, value(from.ConfigMapRef).Optional)
			add("Secret", value(from.SecretRef).Name, value(from.SecretRef).Optional)
		}
	}
	for _, volume := range pod.Volumes {
		configMap, secret := value(volume.ConfigMap), value(volume.Secret)
		add("ConfigMap", configMap.Name, configMap.Optional, configMap.Items...)
		add("Secret", secret.SecretName, secret.Optional, secret.Items...)
		for _, part := range value(volume.Projected).Sources {
			configMap, secret := value(part.ConfigMap), value(part.Secret)
			add("ConfigMap", configMap.Name, configMap.Optional, configMap.Items...)
			add("Secret", secret.Name, secret.Optional, secret.Items...)
		}
	}
	return sources
}

// Claims returns the names of a pod's volume claims.
func Claims(pod *corev1.PodSpec) []string {
	var claims []string
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return claims
}

// IsShared reports whether several nodes can mount a claim at once.
func IsShared(claim *corev1.PersistentVolumeClaim) bool {
	return slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
}
