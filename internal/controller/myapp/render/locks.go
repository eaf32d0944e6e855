package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// locks checks the finished pod against the settings that the class has locked, so it does not matter by which field the app changes one.
func (c *checker) locks(a *App) {
	class, pod := value(a.settings.Pod), &a.Pod.Spec
	for _, setting := range c.rules.Locked {
		field, changed := "spec.pod."+setting, ""
		switch setting {
		case "labels":
			labels := a.Pod.Labels
			if a.hasJobs() {
				labels = a.jobPod(RoleJob, nil, nil, false).Labels // These lack those of existing.selector.
			}
			lost, given := without(class.Labels, labels), merge(a.commonLabels(), a.settleLabels())
			maps.DeleteFunc(lost, func(key, _ string) bool { return given[key] != "" }) // These go over the class's in every app.
			changed = firstKey(lost)
		case "annotations":
			changed = firstKey(without(class.Annotations, a.Pod.Annotations))
		case "nodeSelector":
			changed = firstKey(without(class.NodeSelector, pod.NodeSelector))
		case "nodeAffinity":
			field, changed = "spec.pod.affinity", differing(setting, class.NodeAffinity, value(pod.Affinity).NodeAffinity)
		case "priorityClassName":
			changed = differing(setting, class.PriorityClassName, pod.PriorityClassName)
		case "tolerations":
			changed = firstLacking(setting, class.Tolerations, pod.Tolerations)
		case "imagePullSecrets":
			changed = firstLacking(setting, class.ImagePullSecrets, pod.ImagePullSecrets)
		case "env":
			field, changed = a.changedEnv()
		case "sidecars":
			field, changed = "spec.sidecars", a.changedSidecar()
		case "security":
			field, changed = a.securityField(), a.changedSecurity()
		}
		if changed == "" {
			continue
		}
		if a.Spec.PodTemplate != nil {
			field = "spec"
		}
		c.broken(field, "locked", "it overrides or removes %s, and the class has locked its %s", changed, setting)
	}
}

func firstKey(entries map[string]string) string { return cmp.Or(slices.Sorted(maps.Keys(entries))...) }

// differing returns the name if the values differ, and otherwise "".
func differing[T any](name string, want, have T) string {
	if equality.Semantic.DeepEqual(want, have) {
		return ""
	}
	return name
}

func firstLacking[T any](list string, want, have []T) string {
	if i := slices.IndexFunc(want, func(item T) bool { return !contains(have, item) }); i >= 0 {
		return index(list, i)
	}
	return ""
}

func (a *App) changedEnv() (field, name string) {
	changed := func(env []corev1.EnvVar) string {
		have := map[string]corev1.EnvVar{}
		for _, v := range env { // Of two with one name, the last counts.
			have[v.Name] = v
		}
		for _, want := range a.settings.Env {
			if !equality.Semantic.DeepEqual(have[want.Name], want) {
				return want.Name
			}
		}
		return ""
	}
	field, name = "spec.env", changed(a.Main(&a.Pod.Spec).Env)
	for i := 0; i < len(a.Spec.Jobs) && name == ""; i++ {
		field, name = index("spec.jobs", i)+".env", changed(overlayEnv(a.settings.Env, a.Spec.Jobs[i].Env))
	}
	return field, name
}

// bare returns the pod that the class gives to an app with these fields and no others. It is empty if the class alone is invalid.
func (a *App) bare(spec v1.MyAppSpec) *corev1.PodSpec {
	spec.Image, spec.Size, spec.Existing = a.Spec.Image, a.Spec.Size, &v1.Existing{ContainerName: a.containerName()}
	other, err := New(&v1.MyApp{ObjectMeta: a.ObjectMeta, Spec: spec}, a.settings)
	if err != nil {
		return &corev1.PodSpec{}
	}
	return &other.Pod.Spec
}

func (a *App) changedSidecar() string {
	want, have := a.bare(v1.MyAppSpec{Security: a.Spec.Security}), &a.Pod.Spec
	for _, s := range a.settings.Sidecars {
		c := named(have.InitContainers, s.Name)
		if c == nil || !a.extraNamed(s.Name).fromClass || !equality.Semantic.DeepEqual(named(want.InitContainers, s.Name), c) {
			return "the sidecar " + s.Name
		}
	}
	for _, volume := range want.Volumes {
		if !contains(have.Volumes, volume) {
			return "the volume " + volume.Name
		}
	}
	return ""
}

// changedSecurity names a setting that a container would get from the class and its profile, and has otherwise.
func (a *App) changedSecurity() string {
	// No container can have this name. It stands for those that the app adds.
	const added = "*"
	want, have := a.bare(v1.MyAppSpec{InitContainers: []v1.Container{{Name: added}}}), &a.Pod.Spec
	wantPod, havePod := value(want.SecurityContext), value(have.SecurityContext)
	if changed := cmp.Or(overridden("fsGroup", wantPod.FSGroup, havePod.FSGroup),
		overridden("fsGroupChangePolicy", wantPod.FSGroupChangePolicy, havePod.FSGroupChangePolicy)); changed != "" {
		return changed
	}
	for _, c := range Containers(have) {
		like := named(want.InitContainers, added)
		if c == a.Main(have) {
			like = a.Main(want)
		} else if a.extraNamed(c.Name).fromClass {
			like = named(want.InitContainers, c.Name)
		}
		w, h := EffectiveContext(want, new(value(like))), EffectiveContext(have, c)
		if changed := cmp.Or(
			overridden("runAsUser", w.RunAsUser, h.RunAsUser), overridden("runAsGroup", w.RunAsGroup, h.RunAsGroup),
			overridden("runAsNonRoot", w.RunAsNonRoot, h.RunAsNonRoot), overridden("seccompProfile", w.SeccompProfile, h.SeccompProfile),
			overridden("readOnlyRootFilesystem", w.ReadOnlyRootFilesystem, h.ReadOnlyRootFilesystem),
			overridden("allowPrivilegeEscalation", w.AllowPrivilegeEscalation, h.AllowPrivilegeEscalation),
			overridden("capabilities", w.Capabilities, h.Capabilities),
		); changed != "" {
			return fmt.Sprintf("%s in container %s", changed, c.Name)
		}
	}
	return ""
}

// overridden is differing for a value that the class may leave open.
func overridden[T any](name string, want, have *T) string {
	if want == nil {
		return ""
	}
	return differing(name, want, have)
}

// EffectiveContext returns a container's security context with the user, group and seccomp profile that it inherits from its pod.
func EffectiveContext(pod *corev1.PodSpec, c *corev1.Container) corev1.SecurityContext {
	s, p := value(c.SecurityContext), value(pod.SecurityContext)
	s.RunAsUser, s.RunAsGroup = cmp.Or(s.RunAsUser, p.RunAsUser), cmp.Or(s.RunAsGroup, p.RunAsGroup)
	s.RunAsNonRoot, s.SeccompProfile = cmp.Or(s.RunAsNonRoot, p.RunAsNonRoot), cmp.Or(s.SeccompProfile, p.SeccompProfile)
	return s
}
