package render

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// Source is a ConfigMap or Secret that a pod uses.
type Source struct {
	v1.ConfigSource
	// Optional says that the pod starts without it.
	Optional bool
}

// Sources returns what a pod takes its environment and files from, each once.
func Sources(pod *corev1.PodSpec) []Source {
	var sources []Source
	at := map[v1.ConfigSource]int{}
	add := func(kind, name string, optional *bool) {
		id := v1.ConfigSource{Kind: kind, Name: name}
		if i, seen := at[id]; seen {
			sources[i].Optional = sources[i].Optional && value(optional)
		} else if name != "" {
			at[id], sources = len(sources), append(sources, Source{id, value(optional)})
		}
	}
	for _, c := range Containers(pod) {
		for _, env := range c.Env {
			configMap, secret := value(value(env.ValueFrom).ConfigMapKeyRef), value(value(env.ValueFrom).SecretKeyRef)
			add("ConfigMap", configMap.Name, configMap.Optional)
			add("Secret", secret.Name, secret.Optional)
		}
		for _, from := range c.EnvFrom {
			add("ConfigMap", value(from.ConfigMapRef).Name, value(from.ConfigMapRef).Optional)
			add("Secret", value(from.SecretRef).Name, value(from.SecretRef).Optional)
		}
	}
	for _, volume := range pod.Volumes {
		add("ConfigMap", value(volume.ConfigMap).Name, value(volume.ConfigMap).Optional)
		add("Secret", value(volume.Secret).SecretName, value(volume.Secret).Optional)
		for _, part := range value(volume.Projected).Sources {
			add("ConfigMap", value(part.ConfigMap).Name, value(part.ConfigMap).Optional)
			add("Secret", value(part.Secret).Name, value(part.Secret).Optional)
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
	for _, mode := range claim.Spec.AccessModes {
		if mode == corev1.ReadWriteMany || mode == corev1.ReadOnlyMany {
			return true
		}
	}
	return false
}
