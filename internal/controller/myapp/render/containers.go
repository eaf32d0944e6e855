package render

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// extra is a sidecar or an init container. Both are among the pod's init containers, where Kubernetes starts a
// sidecar before the app, stops it after the app, and does not let it keep a Job from ending.
type extra struct {
	v1.Sidecar
	isSidecar, fromClass bool
	// field is where the spec has it, for errors.
	field string
}

func (a *App) listExtras() error {
	for _, s := range a.settings.Sidecars {
		if !slices.ContainsFunc(a.Spec.Sidecars, func(own v1.Sidecar) bool { return own.Name == s.Name }) {
			a.extras = append(a.extras, extra{Sidecar: s, isSidecar: true, fromClass: true, field: fmt.Sprintf("the class's sidecars[%s]", s.Name)})
		}
	}
	for i, c := range a.Spec.InitContainers {
		a.extras = append(a.extras, extra{Sidecar: v1.Sidecar{Container: c}, field: index("spec.initContainers", i)})
	}
	for i, s := range a.Spec.Sidecars {
		a.extras = append(a.extras, extra{Sidecar: s, isSidecar: true, field: index("spec.sidecars", i)})
	}
	taken := map[string]string{a.containerName(): "the main container"}
	for i, e := range a.extras {
		if other, has := taken[e.Name]; has {
			return fieldError(e.field+".name", "%s is named %s too: rename one", other, e.Name)
		}
		taken[e.Name], a.extras[i].Ports = e.field, withDefaults(e.Ports)
	}
	return nil
}

// extraNamed returns the zero value for the main container, and for one that podTemplate adds.
func (a *App) extraNamed(name string) extra {
	if i := slices.IndexFunc(a.extras, func(e extra) bool { return e.Name == name }); i >= 0 {
		return a.extras[i]
	}
	return extra{}
}

func (a *App) addExtras(pod *corev1.PodSpec) error {
	for _, e := range a.extras {
		// An init container never runs beside the app, so the app's CPU and memory are there for it at no cost.
		base := cpuAndMemory(pod.Containers[0].Resources)
		if e.isSidecar {
			base = sidecarSize
		}
		resources, err := a.resources(e.field, e.Size, base, e.Resources)
		c := corev1.Container{
			Name: e.Name, Image: cmp.Or(e.Image, a.Spec.Image), ImagePullPolicy: e.ImagePullPolicy, WorkingDir: e.WorkingDir,
			Command: e.Command, Args: e.Args, Env: e.Env, EnvFrom: e.EnvFrom, Ports: containerPorts(e.Ports),
			Resources: resources, SecurityContext: containerContext(e.Security),
		}
		if e.isSidecar {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		if err := cmp.Or(err, addMounts(pod, &c, e.field, e.Name, e.Mounts), addProbes(&c, e.field, e.Health, e.Ports)); err != nil {
			return err
		}
		pod.InitContainers = append(pod.InitContainers, c)
	}
	return nil
}
