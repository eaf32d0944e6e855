package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func mainContainer(deployment string, template *corev1.PodTemplateSpec) *corev1.Container {
	containers := template.Spec.Containers
	name := cmp.Or(template.Annotations["kubectl.kubernetes.io/default-container"], deployment)
	return &containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }))]
}

// takePod moves what is left into fields, and makes podTemplate of the remainder.
func (c *conversion) takePod() error {
	spec, main, pod := &c.app.Spec, c.main, &c.rest.Spec
	spec.Image, spec.ImagePullPolicy, spec.WorkingDir = move(&main.Image), move(&main.ImagePullPolicy), move(&main.WorkingDir)
	spec.Command, spec.Args, spec.Env, spec.EnvFrom = move(&main.Command), move(&main.Args), move(&main.Env), move(&main.EnvFrom)
	spec.Existing.ContainerName = ptr.Deref(unless(&main.Name, "app"), "")
	spec.Health, spec.Resources = takeHealth(main), takeResources(main, corev1.ResourceMemory)
	spec.Shutdown = unless(&v1.Shutdown{GraceSeconds: move(&pod.TerminationGracePeriodSeconds)}, v1.Shutdown{})
	c.takeSecurity()
	c.takeMounts(c.takeContainers())
	if spec.Ports = takePorts(main, spec.Ports); len(spec.Ports) == 1 && spec.Ports[0] == (v1.Port{Name: "http", Port: spec.Ports[0].Port}) {
		spec.Port, spec.Ports = spec.Ports[0].Port, nil
	}

	maps.DeleteFunc(c.rest.Labels, func(key, value string) bool {
		_, selected := c.deployment.Spec.Selector.MatchLabels[key]
		return selected || strings.HasPrefix(key, "settle.dev/") || key == render.NameLabel && value == c.app.Name
	})
	spec.Pod = unless(&v1.Pod{
		Labels: move(&c.rest.Labels), Annotations: move(&c.rest.Annotations), NodeSelector: move(&pod.NodeSelector), Tolerations: move(&pod.Tolerations),
		Affinity: unless(move(&pod.Affinity), corev1.Affinity{}), PriorityClassName: move(&pod.PriorityClassName), ImagePullSecrets: move(&pod.ImagePullSecrets),
	}, v1.Pod{})
	return c.patchTheRest()
}

func (c *conversion) patchTheRest() error {
	pod := &c.rest.Spec
	isTaken := func(c corev1.Container) bool { return unless(&c, corev1.Container{Name: c.Name}) == nil }
	pod.InitContainers = slices.DeleteFunc(pod.InitContainers, isTaken)
	// A patch that does not name the main container leaves it first.
	if c.main == &pod.Containers[0] && isTaken(*c.main) {
		pod.Containers = pod.Containers[1:]
	}
	patch, err := runtime.DefaultUnstructuredConverter.ToUnstructured(c.rest)
	if err != nil {
		return err
	}
	if len(pod.Containers) == 0 {
		delete(patch["spec"].(map[string]any), "containers")
	}
	if offline.DropEmpty(patch); len(patch) > 0 {
		c.app.Spec.PodTemplate = &runtime.RawExtension{}
		c.app.Spec.PodTemplate.Raw, err = json.Marshal(patch)
	}
	return err
}
