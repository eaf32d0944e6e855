package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// buildPod works in three steps: what the app's fields say, then podTemplate, and
// last the defaults for what both left open. A default that came first could
// clash with the patch, as a TCP probe does with an HTTP one.
func (a *App) buildPod() error {
	resources, err := a.resources()
	if err != nil {
		return err
	}
	class := value(a.settings.Pod)
	a.Pod = *(&corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: merge(class.Labels, a.commonLabels(), a.ownLabels()), Annotations: class.Annotations},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name: a.containerName(), Image: a.Spec.Image, Command: a.Spec.Command, Args: a.Spec.Args,
				Env: a.Spec.Env, EnvFrom: a.Spec.EnvFrom, Ports: a.containerPorts(), Resources: resources,
			}},
			NodeSelector: class.NodeSelector, Tolerations: class.Tolerations,
			PriorityClassName: class.PriorityClassName, ImagePullSecrets: class.ImagePullSecrets,
			TerminationGracePeriodSeconds: a.graceSeconds(),
		},
	}).DeepCopy()
	pod := &a.Pod.Spec
	if class.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: class.NodeAffinity}
	}
	a.addIdentity(pod)
	a.addMounts(pod)
	if err := cmp.Or(a.addProbes(&pod.Containers[0]), a.addMetrics(&a.Pod), a.patchPod(), a.checkLabels()); err != nil {
		return err
	}

	main := a.Main(pod)
	if main == nil {
		return fieldError("spec.podTemplate", "it removes the main container, %s: keep that", a.containerName())
	}
	a.defaultReadiness(main)
	a.defaultPreStop(pod, main)
	return a.secure(pod, main)
}

func (a *App) checkLabels() error {
	own := a.ownLabels()
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if a.Pod.Labels[key] != own[key] {
			return fieldError("spec.podTemplate", "it changes the label %s, which selects the pods: leave that out", key)
		}
	}
	if len(a.Selector.MatchLabels)+len(a.Selector.MatchExpressions) == 0 {
		return fieldError("spec.existing.selector", "it is empty, so it would select every pod: copy the Deployment's")
	}
	if !a.SelectedBy(a.Selector) {
		return fieldError("spec.existing.selector", "it is invalid or does not select the app's pods: give them the labels that it needs in podTemplate")
	}
	return nil
}

// Containers returns all containers of a pod, init containers first.
func Containers(pod *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// No size limits CPU: that only adds latency.
var builtinSizes = map[string]v1.Resources{
	"small":  size("100m", "128Mi", "256Mi"),
	"medium": size("500m", "512Mi", "1Gi"),
	"large":  size("1", "2Gi", "4Gi"),
}

func size(cpu, memory, memoryLimit string) v1.Resources {
	return v1.Resources{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memoryLimit)},
	}
}

func (a *App) resources() (corev1.ResourceRequirements, error) {
	name := cmp.Or(a.Spec.Size, a.settings.DefaultSize, "small")
	sizes := merge(builtinSizes, a.settings.Sizes)
	if _, ok := sizes[name]; !ok {
		return corev1.ResourceRequirements{}, fieldError("spec.size", "there is no size %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(sizes)), ", "))
	}
	var r v1.Resources
	for _, layer := range []v1.Resources{builtinSizes["small"], builtinSizes[name], a.settings.Sizes[name], value(a.Spec.Resources)} {
		r = override(r, layer)
	}
	return corev1.ResourceRequirements{Requests: r.Requests, Limits: r.Limits}, nil
}

// override lays single values over a base. Where a limit would be below its
// request, the value that was not overridden gives way.
func override(base, over v1.Resources) v1.Resources {
	r := v1.Resources{Requests: merge(base.Requests, over.Requests), Limits: merge(base.Limits, over.Limits)}
	for name, limit := range r.Limits {
		request, ok := r.Requests[name]
		if !ok || limit.Cmp(request) >= 0 {
			continue
		}
		if _, asked := over.Requests[name]; asked {
			r.Limits[name] = request
		} else {
			r.Requests[name] = limit
		}
	}
	return r
}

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
