package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle/internal/controller/renderer"
)

var (
	//go:embed ready.sh
	readyScript string
	//go:embed stop.sh
	stopScript string
	//go:embed start.sh
	startScript string
	//go:embed data.sh
	dataScript string

	startCommand = []string{"sh", "/redis/start.sh"}
)

const (
	dataVolume = "redis-data"
	// startVolume takes the settings that start.sh writes.
	startVolume        = "settle-start"
	includeStartConfig = "include /redis-start/start.conf\n"

	userVariable       = "REDIS_USER"
	addressVariable    = "SETTLE_POD_IP"
	passwordAnnotation = "settle.dev/password-changed"
)

// StatefulSet runs this many Redis, which is more than the spec says while the master is moving.
// stored is its stamp, or nil if it is new.
func (g *Group) StatefulSet(replicas int32, passwords Passwords, stored *renderer.Stamp) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: g.meta(g.RedisName(), Redis), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, ServiceName: g.RedisName(), Selector: &metav1.LabelSelector{MatchLabels: g.selector(Redis)},
		// No pod is ready before there is a master, and choosing one takes all of them.
		PodManagementPolicy: appsv1.ParallelPodManagement,
		// Only the operator knows which pod can go next.
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
	}}
	from := source{PodSettings: g.Spec.Redis.PodSettings, component: Redis}
	set.Spec.Template = g.redisPod(from, passwords)
	set.Annotations = from.stamp(stored, &set.Spec.Template)
	if claim := g.Claim(); claim != nil {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
		// The operator deletes the claims itself. This policy would follow the last spec that was valid, and not the newest.
		set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType, WhenScaled: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		}
	}
	return set
}

// Claim returns the template of the pods' claims, or nil if they have none.
func (g *Group) Claim() *corev1.PersistentVolumeClaim {
	t := g.Spec.Redis.Storage.PersistentVolumeClaim.DeepCopy()
	if t == nil {
		return nil
	}
	t.Spec.VolumeMode = cmp.Or(t.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(t.Metadata.Name, dataVolume), Labels: t.Metadata.Labels, Annotations: t.Metadata.Annotations},
		Spec:       t.Spec,
	}
}

func (g *Group) redisPod(s source, passwords Passwords) corev1.PodTemplateSpec {
	redis := g.Spec.Redis
	port, grace := fmt.Sprint(redis.Port), cmp.Or(redis.TerminationGracePeriod, 30)
	env := []corev1.EnvVar{
		{Name: "REDIS_ADDR", Value: "redis://127.0.0.1:" + port},
		{Name: "REDIS_PORT", Value: port},
		{Name: userVariable, Value: "default"},
		{Name: "REDIS_PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: reference(g.SecretName()), Key: "password"}}},
	}
	volumes := []corev1.Volume{g.redisFiles(), {Name: startVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	data := dataVolume
	if claim := g.Claim(); claim != nil {
		data = claim.Name
	} else {
		volumes = append(volumes, corev1.Volume{Name: data, VolumeSource: corev1.VolumeSource{EmptyDir: cmp.Or(redis.Storage.EmptyDir, &corev1.EmptyDirVolumeSource{})}})
	}
	main := corev1.Container{
		Name: Redis, Command: []string{"redis-server", "/redis/redis.conf"}, Ports: containerPort(Redis, redis.Port),
		Env: append(slices.Clone(env), fieldVariable(addressVariable, "status.podIP")),
		VolumeMounts: []corev1.VolumeMount{
			{Name: "redis-config", MountPath: "/redis"}, {Name: startVolume, MountPath: "/redis-start"}, {Name: data, MountPath: "/data"},
		},
		LivenessProbe:  answers(port),
		ReadinessProbe: probe(3, 2, "sh", "/redis/ready.sh"),
		Lifecycle:      &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: []string{"sh", "/redis/stop.sh", fmt.Sprint(grace)}}}},
	}
	if redis.ShutdownConfigMap != "" {
		volumes = append(volumes, configMapVolume("redis-shutdown-config", redis.ShutdownConfigMap))
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: "redis-shutdown-config", MountPath: "/redis-shutdown"})
	}

	pod := g.pod(redis.PodSettings, main, volumes...)
	pod.Labels[RoleLabel] = RoleReplica
	pod.Annotations[podConfigAnnotation] = g.podConfig() + includeStartConfig
	pod.Spec.TerminationGracePeriodSeconds = &grace
	pod.Spec.Containers[0].Command = slices.Concat(startCommand, pod.Spec.Containers[0].Command)
	for _, others := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers[1:]} {
		for i := range others {
			others[i].Env = withDefaults(others[i].Env, env)
		}
	}
	addExporter(&pod.Spec, redis.Exporter, "redis-exporter", redisExporterPort, env...)
	addDefaultUser(&pod.Spec, s)
	// These go on using REDIS_PASSWORD, which only a restart can change.
	if (s.hasExporterOrProbe() || s.hasSidecar()) && !passwords.Changed.IsZero() {
		pod.Annotations[passwordAnnotation] = passwords.Changed.Format(time.RFC3339)
	}
	return pod
}

func (s source) hasExporterOrProbe() bool {
	return s.Exporter.Enabled || s.CustomLivenessProbe != nil || s.CustomReadinessProbe != nil
}

func (s source) hasSidecar() bool {
	return len(s.ExtraContainers) > 0 || slices.ContainsFunc(s.InitContainers, func(c corev1.Container) bool { return c.RestartPolicy != nil })
}

// redisFiles is read-only, so the CONFIG REWRITE that Sentinel sends cannot make a Redis start as a master.
func (g *Group) redisFiles() corev1.Volume {
	return corev1.Volume{Name: "redis-config", VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: reference(g.RedisName())}},
		{Secret: &corev1.SecretProjection{LocalObjectReference: reference(g.SecretName()), Items: []corev1.KeyToPath{
			{Key: "auth.conf", Path: "auth.conf"}, {Key: "login", Path: "login"}, {Key: "password", Path: "password"},
		}}},
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{
			{Path: "pod.conf", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.annotations['" + podConfigAnnotation + "']"}},
		}}},
	}}}}
}
