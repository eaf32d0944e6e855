package main

import (
	"context"
	"fmt"
	"io"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle/client/clientset"
	"github.com/settle-k8s/settle/client/informers"
	appslisters "github.com/settle-k8s/settle/client/listers/apps/v1"
)

// watch prints each change to a MyApp until ctx ends. It is the shape of a controller
// written on client-go alone: typed clientset, informer, lister and work queue.
func watch(ctx context.Context, out io.Writer, config *rest.Config, namespace string) error {
	clients, err := clientset.NewForConfig(config)
	if err != nil {
		return err
	}
	factory := informers.NewSharedInformerFactoryWithOptions(clients, 0, informers.WithNamespace(namespace))
	apps := factory.Apps().V1().MyApps()

	// The queue holds names, not objects, so a burst of events becomes one look at the newest state.
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]())
	context.AfterFunc(ctx, queue.ShutDown)
	enqueue := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			queue.Add(name)
		}
	}
	if _, err := apps.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, obj any) { enqueue(obj) },
		DeleteFunc: enqueue,
	}); err != nil {
		return err
	}
	factory.Start(ctx.Done())
	defer factory.Shutdown()
	factory.WaitForCacheSync(ctx.Done())

	for {
		name, stopped := queue.Get()
		if stopped {
			return nil
		}
		if err := report(out, apps.Lister(), name); err != nil {
			queue.AddRateLimited(name)
		} else {
			queue.Forget(name)
		}
		queue.Done(name)
	}
}

func report(out io.Writer, lister appslisters.MyAppLister, name cache.ObjectName) error {
	app, err := lister.MyApps(name.Namespace).Get(name.Name) // From the cache, and shared: never change it.
	if apierrors.IsNotFound(err) {
		_, err = fmt.Fprintf(out, "%s is gone\n", name.Name)
	} else if err == nil {
		_, err = fmt.Fprintf(out, "%s has %d ready pods\n", name.Name, ptr.Deref(app.Status.ReadyReplicas, 0))
	}
	return err
}
