package render

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// Deployment runs the Sentinels. stored is its stamp, or nil if it is new.
func (g *Group) Deployment(stored *renderer.Stamp) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: g.meta(g.SentinelName(), Sentinel), Spec: appsv1.DeploymentSpec{
		Replicas: new(g.Sentinels()), Selector: &metav1.LabelSelector{MatchLabels: g.selector(Sentinel)},
		// With a node for each Sentinel and no more, a surge could not be scheduled.
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromInt32(1)),
		}},
		// Sentinels greet each other every two seconds.
		MinReadySeconds: 2,
	}}
	from := source{PodSettings: g.Spec.Sentinel.PodSettings, component: Sentinel, configCopy: g.Spec.Sentinel.ConfigCopy.ContainerSecurityContext}
	d.Spec.Template = g.sentinelPod(from)
	d.Annotations = from.stamp(stored, &d.Spec.Template)
	return d
}

func (g *Group) sentinelPod(s source) corev1.PodTemplateSpec {
	const original, writable = "sentinel-config", "sentinel-config-writable"
	port := strconv.Itoa(sentinelPort)
	pod := g.pod(s.PodSettings, corev1.Container{
		Name: Sentinel, Command: []string{"redis-server", "/redis/sentinel.conf", "--sentinel"}, Ports: containerPort(Sentinel, sentinelPort),
		VolumeMounts:   []corev1.VolumeMount{{Name: writable, MountPath: "/redis"}},
		LivenessProbe:  answers(port),
		ReadinessProbe: probe(3, 2, "sh", "-c", "redis-cli -p "+port+" sentinel get-master-addr-by-name mymaster | grep -Eq '^[0-9]+$'"),
	},
		configMapVolume(original, g.SentinelName()),
		// In memory, since Sentinel writes the password into its file.
		corev1.Volume{Name: writable, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}},
	)
	pod.Spec.InitContainers = slices.Insert(pod.Spec.InitContainers, 0, corev1.Container{
		Name: "sentinel-config-copy", Image: s.Image, ImagePullPolicy: s.ImagePullPolicy, Resources: s.Resources,
		Command:         []string{"cp", "/redis/sentinel.conf", "/redis-writable/sentinel.conf"},
		VolumeMounts:    []corev1.VolumeMount{{Name: original, MountPath: "/redis"}, {Name: writable, MountPath: "/redis-writable"}},
		SecurityContext: readOnly(s.configCopy),
	})
	addExporter(&pod.Spec, s.Exporter, "sentinel-exporter", sentinelExporterPort,
		corev1.EnvVar{Name: "REDIS_ADDR", Value: "redis://127.0.0.1:" + port},
		corev1.EnvVar{Name: "REDIS_EXPORTER_WEB_LISTEN_ADDRESS", Value: ":" + strconv.Itoa(sentinelExporterPort)})
	addDefaultUser(&pod.Spec, s)
	return pod
}
