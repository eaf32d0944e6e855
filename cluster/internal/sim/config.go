package sim

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"
)

// source is a kind that pods take configuration from, with the kubelet's words for it.
type source struct{ kind, lower, keyNoun string }

var (
	configMap = source{"ConfigMap", "configmap", "configmap references non-existent config key"}
	secret    = source{"Secret", "secret", "references non-existent secret key"}
)

// keysFunc returns the keys of a ConfigMap or Secret in the pod's namespace.
type keysFunc func(from source, name string) (keys []string, found bool)

// liveConfig reads from the API server: a cache could report a Secret missing that was made just
// before its pod.
type liveConfig struct {
	ctx       context.Context
	client    corev1client.CoreV1Interface
	namespace string
	err       error // a failure other than not found
}

func (l *liveConfig) keys(from source, name string) (keys []string, found bool) {
	var err error
	if from == secret {
		var s *corev1.Secret
		if s, err = l.client.Secrets(l.namespace).Get(l.ctx, name, metav1.GetOptions{}); err == nil {
			return slices.Collect(maps.Keys(s.Data)), true
		}
	} else {
		var c *corev1.ConfigMap
		if c, err = l.client.ConfigMaps(l.namespace).Get(l.ctx, name, metav1.GetOptions{}); err == nil {
			return slices.AppendSeq(slices.Collect(maps.Keys(c.Data)), maps.Keys(c.BinaryData)), true
		}
	}
	if !apierrors.IsNotFound(err) {
		l.err = err
	}
	return nil, false
}

// need is a pod's use of a ConfigMap or Secret.
type need struct {
	from     source
	name     string
	optional *bool
	items    []corev1.KeyToPath
}

// unmet returns why the object is of no use, or else the first key that it lacks.
func (n need) unmet(keysOf keysFunc) (problem, missingKey string) {
	if ptr.Deref(n.optional, false) {
		return "", ""
	}
	keys, found := keysOf(n.from, n.name)
	if !found {
		return fmt.Sprintf("%s %q not found", n.from.lower, n.name), ""
	}
	for _, item := range n.items {
		if !slices.Contains(keys, item.Key) {
			return "", item.Key
		}
	}
	return "", ""
}

// mountProblem returns the kubelet's message for the first volume that cannot be set up.
func mountProblem(pod *corev1.Pod, keys keysFunc) string {
	for _, volume := range pod.Spec.Volumes {
		var needs []need
		if v := volume.ConfigMap; v != nil {
			needs = append(needs, need{configMap, v.Name, v.Optional, v.Items})
		}
		if v := volume.Secret; v != nil {
			needs = append(needs, need{secret, v.SecretName, v.Optional, v.Items})
		}
		for _, projected := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			// Every pod mounts the root certificate, which reaches a new namespace a moment late.
			if v := projected.ConfigMap; v != nil && v.Name != "kube-root-ca.crt" {
				needs = append(needs, need{configMap, v.Name, v.Optional, v.Items})
			}
			if v := projected.Secret; v != nil {
				needs = append(needs, need{secret, v.Name, v.Optional, v.Items})
			}
		}
		for _, n := range needs {
			problem, key := n.unmet(keys)
			if key != "" {
				problem = n.from.keyNoun + ": " + key
			}
			if problem != "" {
				return fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume.Name, problem)
			}
		}
	}
	return ""
}

// configProblem returns the kubelet's message for why a container cannot be created.
func configProblem(pod *corev1.Pod, c *corev1.Container, keys keysFunc) string {
	var needs []need
	for _, env := range c.EnvFrom {
		if ref := env.ConfigMapRef; ref != nil {
			needs = append(needs, need{configMap, ref.Name, ref.Optional, nil})
		}
		if ref := env.SecretRef; ref != nil {
			needs = append(needs, need{secret, ref.Name, ref.Optional, nil})
		}
	}
	for _, env := range c.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			needs = append(needs, need{configMap, ref.Name, ref.Optional, []corev1.KeyToPath{{Key: ref.Key}}})
		}
		if ref := from.SecretKeyRef; ref != nil {
			needs = append(needs, need{secret, ref.Name, ref.Optional, []corev1.KeyToPath{{Key: ref.Key}}})
		}
	}
	for _, n := range needs {
		problem, key := n.unmet(keys)
		if key != "" {
			problem = fmt.Sprintf("couldn't find key %s in %s %s/%s", key, n.from.kind, pod.Namespace, n.name)
		}
		if problem != "" {
			return problem
		}
	}
	return rootProblem(pod, c)
}

func rootProblem(pod *corev1.Pod, c *corev1.Container) string {
	podLevel := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(c.SecurityContext, corev1.SecurityContext{})
	if !ptr.Deref(own.RunAsNonRoot, ptr.Deref(podLevel.RunAsNonRoot, false)) {
		return ""
	}
	const fromImage = -1
	switch user := ptr.Deref(own.RunAsUser, ptr.Deref(podLevel.RunAsUser, fromImage)); {
	case user == 0:
		return fmt.Sprintf("container's runAsUser breaks non-root policy (pod: %q, container: %s)", podRef(pod), c.Name)
	case user == fromImage && behaviourOf(c.Image) == root:
		return fmt.Sprintf("container has runAsNonRoot and image will run as root (pod: %q, container: %s)", podRef(pod), c.Name)
	}
	return ""
}

func podRef(pod *corev1.Pod) string {
	return fmt.Sprintf("%s_%s(%s)", pod.Name, pod.Namespace, pod.UID)
}
