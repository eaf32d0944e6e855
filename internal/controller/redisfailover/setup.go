package redisfailover

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// Indexes of the pods that this controller's templates made.
const (
	podsByGroup = "redisfailover.group"
	podsByIP    = "redisfailover.ip"
)

// Filtered returns the kinds for [settle.CacheOptions].
func Filtered() []client.Object {
	return []client.Object{
		&corev1.Secret{}, &corev1.ConfigMap{}, &corev1.Service{}, &corev1.Pod{},
		&appsv1.StatefulSet{}, &appsv1.Deployment{}, &appsv1.ReplicaSet{},
	}
}

// Setup adds the controller to a manager, which must be able to reach the pods' addresses.
func Setup(mgr manager.Manager, opts settle.Options) error {
	c := &controller{
		client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder(render.Controller),
		listener: &listener{}, configured: &configured{},
	}
	// A claim gets only the labels of the StatefulSet's selector, so it lacks the controller's.
	groupOfPod, groupOfClaim := groupOf(settle.ControllerLabel, render.Controller), groupOf(render.PartOfLabel, render.PartOf)
	for name, key := range map[string]func(*corev1.Pod) string{
		podsByGroup: func(pod *corev1.Pod) string { return pod.Labels[render.NameLabel] },
		podsByIP:    func(pod *corev1.Pod) string { return pod.Status.PodIP },
	} {
		if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, name, func(obj client.Object) []string {
			if groupOfPod(context.Background(), obj) == nil {
				return nil
			}
			return []string{key(obj.(*corev1.Pod))}
		}); err != nil {
			return err
		}
	}
	forget := predicate.Funcs{DeleteFunc: func(e event.DeleteEvent) bool {
		c.configured.forget(e.Object.GetUID(), settings, sentinelLogin)
		return true
	}}

	opts.Name = render.Controller
	return settle.For(mgr, &v1.RedisFailover{}).WithOptions(opts).Conditions(conditionAvailable, conditionAtRisk).Finalize("", c.finalize).
		Owns(&corev1.Secret{}, &corev1.ConfigMap{}, &corev1.Service{}, &appsv1.StatefulSet{}, &appsv1.Deployment{}, &policyv1.PodDisruptionBudget{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(groupOfPod), forget).
		Watches(&appsv1.ReplicaSet{}, handler.EnqueueRequestsFromMapFunc(groupOfPod), predicate.GenerationChangedPredicate{}).
		Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(groupOfClaim)).
		WatchesRawSource(c.listener).
		Run(c.reconcile)
}

// groupOf maps an object that has this label to the RedisFailover that its name label names.
func groupOf(key, value string) handler.MapFunc {
	return func(_ context.Context, obj client.Object) []reconcile.Request {
		labels := obj.GetLabels()
		if labels[key] != value || labels[render.NameLabel] == "" {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: obj.GetNamespace(), Name: labels[render.NameLabel]}}}
	}
}
