package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle"
)

// +kubebuilder:rbac:groups="",resources=secrets;services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=statefulsets;deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list

// SetupDatabases adds the Database controller, which has steps that come in order, and two that must not be repeated.
func SetupDatabases(mgr manager.Manager) error {
	return settle.For(mgr, &platformv1.Database{}).
		Owns(&corev1.Secret{}, &corev1.Service{}, &appsv1.StatefulSet{}, &batchv1.Job{}, &appsv1.Deployment{}).
		Run(reconcileDatabase)
}

func reconcileDatabase(ctx context.Context, pass *settle.Pass, db *platformv1.Database) error {
	set, setup := statefulSet(db), settle.Once(initJob(db))
	return pass.Apply(ctx,
		// The data outlives the Database, and so must the password that opens it.
		settle.Keep(settle.Once(newPassword(db))),
		service(db, server), set,
		settle.After(setup, set),
		service(db, pooler), settle.After(poolerDeployment(db), setup))
}
