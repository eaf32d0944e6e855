package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/operator"
)

// runPlain runs the peer: the same children from a controller as a careful author writes it with Kubebuilder. It has the default
// priority queue, caches only its own children and no managedFields, ignores its own status, and sends no update that changes nothing.
func runPlain(ctx context.Context) error {
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	config := ctrl.GetConfigOrDie()
	config.DisableCompression = true
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme: operator.NewScheme(), Metrics: metrics.Options{BindAddress: "0"},
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(), DefaultLabelSelector: get(labels.Parse("app.kubernetes.io/managed-by=settle")),
			ByObject: map[client.Object]cache.ByObject{&v1.MyApp{}: {Label: labels.Everything()}},
		},
	})
	if err != nil {
		return err
	}
	if err := ctrl.NewControllerManagedBy(mgr).For(&v1.MyApp{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&corev1.ServiceAccount{}).Owns(&corev1.Service{}).Owns(&appsv1.Deployment{}).Owns(&policyv1.PodDisruptionBudget{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(plain{mgr.GetClient()}); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

type plain struct{ client.Client }

func (r plain) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app v1.MyApp
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	a, err := render.New(&app, v1.Settings{})
	if err != nil {
		return ctrl.Result{}, err
	}
	want := a.Children(render.Surroundings{})
	name := metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name}
	account, service := &corev1.ServiceAccount{ObjectMeta: name}, &corev1.Service{ObjectMeta: name}
	deployment, budget := &appsv1.Deployment{ObjectMeta: name}, &policyv1.PodDisruptionBudget{ObjectMeta: name}
	ensure := func(obj client.Object, mutate func()) error {
		_, err := controllerutil.CreateOrUpdate(ctx, r.Client, obj, func() error {
			obj.SetLabels(want.Deployment.Labels)
			mutate()
			return controllerutil.SetControllerReference(&app, obj, r.Scheme())
		})
		return err
	}
	if err := errors.Join(
		ensure(account, func() { account.AutomountServiceAccountToken = want.Account.AutomountServiceAccountToken }),
		ensure(service, func() {
			service.Spec.Ports, service.Spec.Selector = want.Service.Spec.Ports, want.Service.Spec.Selector
		}),
		ensure(deployment, func() {
			// The server's defaults would make every comparison differ. DeepDerivative skips empty fields, but not zero numbers.
			if spec := want.Deployment.Spec.DeepCopy(); !equality.Semantic.DeepDerivative(withProbeDefaults(*spec), deployment.Spec) {
				deployment.Spec = *spec
			}
		}),
		ensure(budget, func() { budget.Spec = want.Budget.Spec }),
	); err != nil {
		return ctrl.Result{}, err
	}

	before := app.Status.DeepCopy()
	setStatus(&app, deployment)
	if equality.Semantic.DeepEqual(before, &app.Status) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.Status().Update(ctx, &app)
}

func withProbeDefaults(spec appsv1.DeploymentSpec) appsv1.DeploymentSpec {
	probe := spec.Template.Spec.Containers[0].ReadinessProbe
	probe.TimeoutSeconds, probe.SuccessThreshold, probe.FailureThreshold = 1, 1, 3
	return spec
}

func setStatus(app *v1.MyApp, d *appsv1.Deployment) {
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: "Progressing", ObservedGeneration: app.Generation,
		Message: fmt.Sprintf("%d pods are ready", d.Status.ReadyReplicas)}
	if s, want := d.Status, *app.Spec.Replicas; s.ObservedGeneration == d.Generation && s.Replicas == want && s.UpdatedReplicas == want && s.AvailableReplicas == want {
		ready.Status, ready.Reason = metav1.ConditionTrue, "Succeeded"
	}
	meta.SetStatusCondition(&app.Status.Conditions, ready)
	app.Status.ObservedGeneration, app.Status.ReadyReplicas = app.Generation, &d.Status.ReadyReplicas
}
