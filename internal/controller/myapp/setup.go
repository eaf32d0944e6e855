package myapp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// DefaultNamespace is the operator's own unless Options names another.
const DefaultNamespace = "settle-system"

// Options configure the two controllers.
type Options struct {
	settle.Options
	// Namespace holds the classes' revisions, and the key for digests of configuration.
	Namespace string
	// Instance tells apart operators that split the namespaces between them. Each runs its own waves.
	Instance string
}

// AddToScheme registers the kinds that the controllers need beyond the built-in ones.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(v1.AddToScheme(scheme), gatewayv1.Install(scheme))
}

// Owned returns the kinds of an app's children, apart from its revisions.
func Owned() []client.Object {
	return []client.Object{
		&corev1.ServiceAccount{}, &corev1.Service{}, &appsv1.Deployment{}, &autoscalingv2.HorizontalPodAutoscaler{},
		&networkingv1.Ingress{}, &networkingv1.NetworkPolicy{}, &batchv1.Job{}, &batchv1.CronJob{},
		&gatewayv1.HTTPRoute{}, render.PodMonitor(), &policyv1.PodDisruptionBudget{},
	}
}

// Filtered returns the kinds for [settle.CacheOptions]. Budgets are not among
// them: an app must know of other people's.
func Filtered() []client.Object {
	isBudget := func(kind client.Object) bool { _, ok := kind.(*policyv1.PodDisruptionBudget); return ok }
	return append([]client.Object{&corev1.Pod{}, &appsv1.ControllerRevision{}}, slices.DeleteFunc(Owned(), isBudget)...)
}

// AdjustCache adds what the controllers need to options from [settle.CacheOptions] that have their namespaces set.
func AdjustCache(options *cache.Options, o Options) {
	if options.DefaultNamespaces != nil {
		namespaces := maps.Clone(options.DefaultNamespaces)
		namespaces[cmp.Or(o.Namespace, DefaultNamespace)] = cache.Config{}
		options.ByObject = map[client.Object]cache.ByObject{&appsv1.ControllerRevision{}: {Namespaces: namespaces}}
	}
	trim := options.DefaultTransform
	options.DefaultTransform = func(obj any) (any, error) {
		switch obj := obj.(type) {
		case *v1.MyApp: // A revision names who has changed the app, and reading that from the API server would cost a request.
			defer obj.SetManagedFields(LastEditor(obj))
		case *corev1.Pod:
			trimPod(obj)
		}
		return trim(obj)
	}
}

// Setup adds the MyApp and AppClass controllers to a manager, whose scheme needs
// [AddToScheme], and whose cache [Filtered] and [AdjustCache].
func Setup(mgr manager.Manager, o Options) error {
	o.Namespace = cmp.Or(o.Namespace, DefaultNamespace)
	c := &controller{
		client: mgr.GetClient(), reader: mgr.GetAPIReader(), recorder: mgr.GetEventRecorder(render.Controller), started: sync.OnceValue(time.Now),
		revisions: revisions{namespace: o.Namespace, instance: o.Instance},
		key:       &digestKey{client: mgr.GetClient(), live: mgr.GetAPIReader(), namespace: o.Namespace},
		hosts:     hostClaims{granted: map[string]string{}},
		verdicts:  verdicts{byClass: map[string]classVerdicts{}},
		countsDue: utilcache.NewExpiring(),
	}
	indexer := mgr.GetFieldIndexer()
	if err := errors.Join(
		indexer.IndexField(context.Background(), &corev1.Pod{}, podsOfApp, indexPod),
		indexer.IndexField(context.Background(), &policyv1.PodDisruptionBudget{}, foreignBudgets, indexBudget),
		indexer.IndexField(context.Background(), &v1.MyApp{}, appsBySelector, indexSelector),
		indexer.IndexField(context.Background(), &v1.MyApp{}, appsByHost, indexHosts),
	); err != nil {
		return err
	}

	apps, classes := o.Options, o.Options
	apps.Name, classes.Name = render.Controller, c.revisions.qualify("appclass")
	apps.FastCreate = true
	return errors.Join(
		settle.For(mgr, &v1.MyApp{}).WithOptions(apps).Owns(Owned()...).Owns(&appsv1.ControllerRevision{}).
			Conditions(conditionAtRisk, conditionDeferred, conditionJobs).
			Watches(&corev1.Pod{}, gathered(appOfPod), predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}).
			Watches(&policyv1.PodDisruptionBudget{}, handler.EnqueueRequestsFromMapFunc(c.appsNearBudget), predicate.GenerationChangedPredicate{}).
			Watches(&v1.AppClass{}, handler.EnqueueRequestsFromMapFunc(c.appsOfClass), predicate.GenerationChangedPredicate{}).
			Watches(namespaceMetadata(), handler.EnqueueRequestsFromMapFunc(c.appsOfNamespace), relabelled).
			Watches(&appsv1.ControllerRevision{}, handler.EnqueueRequestsFromMapFunc(appsInWave)).
			Watches(&v1.MyApp{}, dropSeriesOfDeleted).
			Run(c.reconcile),
		settle.For(mgr, &v1.AppClass{}).WithOptions(classes).Owns(&appsv1.ControllerRevision{}).
			Watches(&v1.MyApp{}, gathered(c.allClasses)).
			Watches(&v1.AppClass{}, gathered(c.allClasses), predicate.GenerationChangedPredicate{}).
			Watches(namespaceMetadata(), gathered(c.allClasses), relabelled).
			Run(c.reconcileClass),
		c.setupBuiltinWave(mgr),
	)
}

// relabelled lets through what can change the class or the stage of a namespace's apps.
var relabelled = predicate.And[client.Object](predicate.LabelChangedPredicate{}, predicate.Funcs{
	CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
})

// gathered enqueues after a moment, so that a burst of events makes one pass.
func gathered(find handler.MapFunc) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	add := func(ctx context.Context, obj client.Object, q queue) {
		for _, request := range find(ctx, obj) {
			q.AddAfter(request, 150*time.Millisecond)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, e.ObjectNew, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, e.Object, q) },
	}
}

func request(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}}
}

// appsWhere returns requests for the cached apps in a namespace, or in all, that match.
func (c *controller) appsWhere(ctx context.Context, namespace string, match func(*v1.MyApp) bool) []reconcile.Request {
	var apps v1.MyAppList
	// A list from a cache fails only as the manager stops, or for a namespace in which the operator does not work.
	_ = c.client.List(ctx, &apps, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	var requests []reconcile.Request
	for i := range apps.Items {
		if app := &apps.Items[i]; match(app) {
			requests = append(requests, request(app.Namespace, app.Name))
		}
	}
	return requests
}
