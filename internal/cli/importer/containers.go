package importer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// maxContainers is how many sidecars, and how many init containers, an app may have.
const maxContainers = 20

func isSidecar(c corev1.Container) bool {
	return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// fitsFields reports whether the fields can say these init containers in their order, which is that sidecars come last.
func fitsFields(containers []corev1.Container) bool {
	first := slices.IndexFunc(containers, isSidecar)
	return len(containers) <= maxContainers && (first < 0 || !slices.ContainsFunc(containers[first:], func(c corev1.Container) bool { return !isSidecar(c) }))
}

// makeSidecars turns the containers beside the main one into Kubernetes' own sidecars. One with a startup probe
// or a hook stays as it is, since that may wait for the app, which would now wait for it.
func (c *conversion) makeSidecars(main string) {
	pod := &c.original.Spec
	if !fitsFields(pod.InitContainers) || len(pod.InitContainers)+len(pod.Containers) > maxContainers {
		return
	}
	pod.Containers = slices.DeleteFunc(pod.Containers, func(other corev1.Container) bool {
		if other.Name == main || other.StartupProbe != nil || other.Lifecycle != nil || other.RestartPolicy != nil {
			return false
		}
		other.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		pod.InitContainers = append(pod.InitContainers, other)
		c.note("container %s becomes a sidecar, which starts before the app and stops after it", other.Name)
		if slices.ContainsFunc(other.Ports, func(p corev1.ContainerPort) bool { return p.Name != "" }) {
			c.note("on Kubernetes 1.32, a Service that is not the app's own must give the ports of %s by number", other.Name)
		}
		return true
	})
}

// takeContainers takes the init containers and the sidecars but for their mounts. It returns where the mounts of each container go.
func (c *conversion) takeContainers() map[string]*[]v1.Mount {
	spec, containers := &c.app.Spec, c.rest.Spec.InitContainers
	mounts := map[string]*[]v1.Mount{c.main.Name: &spec.Mounts}
	if !fitsFields(containers) {
		return mounts
	}
	// An init container would otherwise get the app's limits.
	inherited := slices.DeleteFunc([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}, func(name corev1.ResourceName) bool {
		_, limited := ptr.Deref(spec.Resources, v1.Resources{}).Limits[name]
		return !limited
	})
	for i := range containers {
		from := &containers[i]
		to := v1.Container{
			Name: from.Name, Image: move(&from.Image), ImagePullPolicy: move(&from.ImagePullPolicy), WorkingDir: move(&from.WorkingDir),
			Command: move(&from.Command), Args: move(&from.Args), Env: move(&from.Env), EnvFrom: move(&from.EnvFrom), Security: takeContainerSecurity(from),
		}
		if isSidecar(*from) {
			to.Resources, from.RestartPolicy = takeResources(from, corev1.ResourceMemory), nil
			var served []v1.Port
			spec.Ports = slices.DeleteFunc(spec.Ports, func(p v1.Port) bool {
				declared := slices.ContainsFunc(from.Ports, func(d corev1.ContainerPort) bool { return d.ContainerPort == p.Port && d.Protocol == p.Protocol })
				if declared {
					served = append(served, p)
				}
				return declared
			})
			spec.Sidecars = append(spec.Sidecars, v1.Sidecar{Container: to, Ports: takePorts(from, served), Health: takeHealth(from)})
		} else {
			to.Resources = takeResources(from, inherited...)
			spec.InitContainers = append(spec.InitContainers, to)
		}
	}
	for i, container := range spec.InitContainers {
		mounts[container.Name] = &spec.InitContainers[i].Mounts
	}
	for i, sidecar := range spec.Sidecars {
		mounts[sidecar.Name] = &spec.Sidecars[i].Mounts
	}
	return mounts
}

func takeHealth(c *corev1.Container) *v1.Health {
	return unless(&v1.Health{Readiness: move(&c.ReadinessProbe), Liveness: move(&c.LivenessProbe), Startup: move(&c.StartupProbe)}, v1.Health{})
}

// takeResources adds no limit that the container lacks. limited names those that it would get by default.
func takeResources(c *corev1.Container, limited ...corev1.ResourceName) *v1.Resources {
	r := v1.Resources{Requests: move(&c.Resources.Requests), Limits: move(&c.Resources.Limits)}
	// With a limit and no request, a pod requests the limit, where an app would request its size.
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		_, requested := r.Requests[name]
		if limit, has := r.Limits[name]; has && !requested {
			r.Requests = corev1.ResourceList(maps.Collect(maps.All(r.Requests)))
			r.Requests[name] = limit
		} else if !has && slices.Contains(limited, name) {
			r.NoLimit = append(r.NoLimit, name)
		}
	}
	return unless(&r, v1.Resources{})
}

// takePorts returns the ports of the Service, followed by those that only the container declares.
func takePorts(c *corev1.Container, ports []v1.Port) []v1.Port {
	c.Ports = slices.DeleteFunc(c.Ports, func(declared corev1.ContainerPort) bool {
		if declared.HostPort != 0 || declared.HostIP != "" {
			return false
		}
		i := slices.IndexFunc(ports, func(p v1.Port) bool { return p.Port == declared.ContainerPort && p.Protocol == declared.Protocol })
		if i < 0 {
			ports = append(ports, v1.Port{Name: declared.Name, Port: declared.ContainerPort, Protocol: declared.Protocol, Service: new(false)})
		} else if declared.Name != ports[i].Name {
			ports[i].ContainerPortName = declared.Name
		}
		return true
	})
	return ports
}
