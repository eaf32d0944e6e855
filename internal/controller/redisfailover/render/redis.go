package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	//go:embed ready.sh
	readyScript string
	//go:embed stop.sh
	stopScript string
)

const dataVolume = "redis-data"

// StatefulSet runs this many Redis, which is more than the spec says while the master is moving.
func (g *Group) StatefulSet(replicas int32, passwords Passwords) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: g.meta(g.RedisName(), Redis), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, ServiceName: g.RedisName(), Selector: &metav1.LabelSelector{MatchLabels: g.selector(Redis)},
		// No pod is ready before there is a master, and choosing one takes all of them.
		PodManagementPolicy: appsv1.ParallelPodManagement,
		// Only the operator knows which pod can go next.
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		Template:       g.redisPod(passwords),
	}}
	if claim := g.Claim(); claim != nil {
		policy := &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenDeleted: appsv1.DeletePersistentVolumeClaimRetentionPolicyType, WhenScaled: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		}
		if g.Spec.Redis.Storage.KeepAfterDeletion {
			policy.WhenDeleted = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
		}
		set.Spec.VolumeClaimTemplates, set.Spec.PersistentVolumeClaimRetentionPolicy = []corev1.PersistentVolumeClaim{*claim}, policy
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

func (g *Group) redisPod(passwords Passwords) corev1.PodTemplateSpec {
	redis := g.Spec.Redis
	port, grace := fmt.Sprint(redis.Port), cmp.Or(redis.TerminationGracePeriod, 30)
	env := []corev1.EnvVar{
		{Name: "REDIS_ADDR", Value: "redis://127.0.0.1:" + port},
		{Name: "REDIS_PORT", Value: port},
		{Name: "REDIS_PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: reference(g.SecretName()), Key: "password"}}},
	}
	volumes, data := []corev1.Volume{g.redisFiles()}, dataVolume
	if claim := g.Claim(); claim != nil {
		data = claim.Name
	} else {
		volumes = append(volumes, corev1.Volume{Name: data, VolumeSource: corev1.VolumeSource{EmptyDir: cmp.Or(redis.Storage.EmptyDir, &corev1.EmptyDirVolumeSource{})}})
	}
	main := corev1.Container{
		Name: Redis, Command: []string{"redis-server", "/redis/redis.conf"}, Env: env, Ports: containerPort(Redis, redis.Port),
		VolumeMounts:   []corev1.VolumeMount{{Name: "redis-config", MountPath: "/redis"}, {Name: data, MountPath: "/data"}},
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
	pod.Annotations[podConfigAnnotation] = g.podConfig()
	pod.Spec.TerminationGracePeriodSeconds = &grace
	addExporter(&pod.Spec, redis.Exporter, "redis-exporter", redisExporterPort, env...)
	// These go on using REDIS_PASSWORD, which only a restart can change.
	if (redis.Exporter.Enabled || redis.CustomLivenessProbe != nil || redis.CustomReadinessProbe != nil) && !passwords.Changed.IsZero() {
		pod.Annotations["settle.dev/password-changed"] = passwords.Changed.Format(time.RFC3339)
	}
	return pod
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
