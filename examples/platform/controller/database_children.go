package controller

import (
	"crypto/rand"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	batchac "k8s.io/client-go/applyconfigurations/batch/v1"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"

	platformv1 "example.com/platform/api/v1"
)

// part is one of a Database's sorts of pod.
type part string

const (
	server      part = "server"
	initializer part = "init"
	pooler      part = "pooler"

	port = 5432
)

func (p part) name(db *platformv1.Database) string { return db.Name + "-" + string(p) }

func (p part) labels(db *platformv1.Database) map[string]string {
	return map[string]string{"platform.example.com/database": db.Name, "platform.example.com/part": string(p)}
}

func (p part) template(db *platformv1.Database, spec *coreac.PodSpecApplyConfiguration) *coreac.PodTemplateSpecApplyConfiguration {
	return coreac.PodTemplateSpec().WithLabels(p.labels(db)).WithSpec(spec)
}

// newPassword differs in every call, so it must be applied with Once.
func newPassword(db *platformv1.Database) *coreac.SecretApplyConfiguration {
	return coreac.Secret(db.Name, db.Namespace).WithStringData(map[string]string{"password": rand.Text()})
}

func passwordIn(name string, db *platformv1.Database) *coreac.EnvVarApplyConfiguration {
	return coreac.EnvVar().WithName(name).WithValueFrom(coreac.EnvVarSource().WithSecretKeyRef(coreac.SecretKeySelector().WithName(db.Name).WithKey("password")))
}

func variable(name, value string) *coreac.EnvVarApplyConfiguration {
	return coreac.EnvVar().WithName(name).WithValue(value)
}

func listening() *coreac.ProbeApplyConfiguration {
	return coreac.Probe().WithTCPSocket(coreac.TCPSocketAction().WithPort(intstr.FromInt32(port)))
}

func service(db *platformv1.Database, p part) *coreac.ServiceApplyConfiguration {
	return coreac.Service(p.name(db), db.Namespace).WithSpec(coreac.ServiceSpec().WithSelector(p.labels(db)).WithPorts(coreac.ServicePort().WithPort(port)))
}

func statefulSet(db *platformv1.Database) *appsac.StatefulSetApplyConfiguration {
	postgres := coreac.Container().WithName("postgres").WithImage(db.Spec.Image).WithReadinessProbe(listening()).
		WithEnv(passwordIn("POSTGRES_PASSWORD", db), variable("PGDATA", "/data/postgres")).
		WithVolumeMounts(coreac.VolumeMount().WithName("data").WithMountPath("/data"))
	data := (&coreac.PersistentVolumeClaimApplyConfiguration{}).WithName("data").WithSpec(coreac.PersistentVolumeClaimSpec().
		WithAccessModes(corev1.ReadWriteOnce).
		WithResources(coreac.VolumeResourceRequirements().WithRequests(corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")})))
	return appsac.StatefulSet(server.name(db), db.Namespace).WithSpec(appsac.StatefulSetSpec().
		WithServiceName(server.name(db)).
		// Under the default policy, a pod that never became ready is not replaced when its image is corrected.
		WithPodManagementPolicy("Parallel").
		WithSelector(metaac.LabelSelector().WithMatchLabels(server.labels(db))).
		WithTemplate(server.template(db, coreac.PodSpec().WithContainers(postgres))).
		WithVolumeClaimTemplates(data))
}

func initJob(db *platformv1.Database) *batchac.JobApplyConfiguration {
	// A new Database of the same name finds the data of the earlier one.
	create := coreac.Container().WithName("createdb").WithImage(db.Spec.Image).
		WithCommand("sh", "-c", `psql -c '' || createdb "$PGDATABASE"`).
		WithEnv(variable("PGHOST", server.name(db)), variable("PGUSER", "postgres"), passwordIn("PGPASSWORD", db), variable("PGDATABASE", db.Spec.Name))
	return batchac.Job(initializer.name(db), db.Namespace).WithSpec(batchac.JobSpec().
		WithBackoffLimit(1).WithTTLSecondsAfterFinished(0).
		WithTemplate(initializer.template(db, coreac.PodSpec().WithRestartPolicy(corev1.RestartPolicyNever).WithContainers(create))))
}

func poolerDeployment(db *platformv1.Database) *appsac.DeploymentApplyConfiguration {
	pgbouncer := coreac.Container().WithName("pgbouncer").WithImage("edoburu/pgbouncer:v1.24.1-p1").WithReadinessProbe(listening()).
		WithEnv(variable("DB_HOST", server.name(db)), variable("DB_NAME", db.Spec.Name), variable("DB_USER", "postgres"),
			passwordIn("DB_PASSWORD", db), variable("AUTH_TYPE", "scram-sha-256"))
	return appsac.Deployment(pooler.name(db), db.Namespace).WithSpec(appsac.DeploymentSpec().
		WithReplicas(db.Spec.Poolers).
		WithSelector(metaac.LabelSelector().WithMatchLabels(pooler.labels(db))).
		WithTemplate(pooler.template(db, coreac.PodSpec().WithContainers(pgbouncer))))
}
