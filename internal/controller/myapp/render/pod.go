package render

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// buildPod works in three steps: what the app's fields say, then podTemplate, and
// last the defaults for what both left open. A default that came first could
// clash with the patch, as a TCP probe does with an HTTP one.
func (a *App) buildPod() error {
	resources, err := a.resources("spec", cmp.Or(a.Spec.Size, a.settings.DefaultSize, "small"), v1.Resources{}, a.Spec.Resources)
	if err != nil {
		return err
	}
	class, own := value(a.settings.Pod), value(a.Spec.Pod)
	a.Pod = corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: merge(class.Labels, a.commonLabels(), a.ownLabels(), own.Labels), Annotations: class.Annotations},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name: a.containerName(), Image: a.Spec.Image, ImagePullPolicy: a.Spec.ImagePullPolicy, WorkingDir: a.Spec.WorkingDir,
				Command: a.Spec.Command, Args: a.Spec.Args, Env: overlayEnv(a.settings.Env, a.Spec.Env), EnvFrom: a.Spec.EnvFrom,
				Ports: containerPorts(a.mainPorts()), Resources: resources,
			}},
			NodeSelector: merge(class.NodeSelector, own.NodeSelector), Affinity: own.Affinity.DeepCopy(),
			Tolerations:                   union(class.Tolerations, own.Tolerations),
			PriorityClassName:             cmp.Or(own.PriorityClassName, class.PriorityClassName),
			ImagePullSecrets:              union(class.ImagePullSecrets, own.ImagePullSecrets),
			TerminationGracePeriodSeconds: a.graceSeconds(),
		},
	}
	pod := &a.Pod.Spec
	if class.NodeAffinity != nil {
		fill(&ensure(&pod.Affinity).NodeAffinity, *class.NodeAffinity)
	}
	a.addIdentity(pod)
	if err := cmp.Or(
		a.checkOwnLabels("spec.pod.labels"),
		addMounts(pod, &pod.Containers[0], "spec", "", a.Spec.Mounts),
		addProbes(&pod.Containers[0], "spec", a.Spec.Health, a.mainPorts()),
		a.addExtras(pod), a.addMetrics(&a.Pod),
	); err != nil {
		return err
	}
	a.Pod.Annotations = merge(a.Pod.Annotations, own.Annotations)
	a.Pod = *a.Pod.DeepCopy() // The defaults must not reach the app or its class.
	if err := cmp.Or(a.patchPod(), a.checkOwnLabels("spec.podTemplate"), a.checkSelector()); err != nil {
		return err
	}

	main := a.Main(pod)
	if main == nil {
		return fieldError("spec.podTemplate", "it removes the main container, %s: keep that", a.containerName())
	}
	defaultReadiness(main, a.Spec.Health, a.mainPorts())
	for _, e := range a.extras {
		if c := named(pod.InitContainers, e.Name); c != nil {
			defaultReadiness(c, e.Health, e.Ports)
		}
	}
	a.defaultPreStop(pod, main)
	return a.secure(pod, main)
}

func (a *App) checkOwnLabels(field string) error {
	own := a.ownLabels()
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if a.Pod.Labels[key] != own[key] {
			return fieldError(field, "it changes the label %s, which selects the pods: leave that out", key)
		}
	}
	return nil
}

func (a *App) checkSelector() error {
	if len(a.Selector.MatchLabels)+len(a.Selector.MatchExpressions) == 0 {
		return fieldError("spec.existing.selector", "it is empty, so it would select every pod: copy the Deployment's")
	}
	if !a.SelectedBy(a.Selector) {
		return fieldError("spec.existing.selector", "it is invalid or does not select the app's pods: give them the labels that it needs in pod.labels")
	}
	return nil
}

// overlayEnv puts each variable of over in the place of the one with its name, or else at the end. A variable
// can refer only to earlier ones.
func overlayEnv(base, over []corev1.EnvVar) []corev1.EnvVar {
	env, at := slices.Clone(base), map[string]int{}
	for i, v := range base {
		at[v.Name] = i
	}
	for _, v := range over {
		if i, has := at[v.Name]; has {
			env[i] = v
		} else {
			env = append(env, v)
		}
	}
	return env
}

// union returns the items of base, and then those of more that base lacks.
func union[T any](base, more []T) []T {
	return slices.Concat(base, slices.DeleteFunc(slices.Clone(more), func(item T) bool { return contains(base, item) }))
}

func contains[T any](list []T, item T) bool {
	return slices.ContainsFunc(list, func(other T) bool { return equality.Semantic.DeepEqual(other, item) })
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

// LongRunning returns the containers of a pod and then its sidecars.
func LongRunning(pod *corev1.PodSpec) []corev1.Container {
	return slices.Concat(pod.Containers, slices.DeleteFunc(slices.Clone(pod.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil }))
}
