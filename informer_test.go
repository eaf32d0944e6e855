package settle_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

func TestOrdinaryReconcilersSeePackedChildrenWhole(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var (
		reader client.Reader
		mu     sync.Mutex
		events []string
	)
	value := func(obj any) string { return obj.(*corev1.ConfigMap).Data["value"] }
	note := func(event string) { mu.Lock(); defer mu.Unlock(); events = append(events, event) }
	env.Run(func(mgr manager.Manager) error {
		reader = mgr.GetClient()
		informer, err := mgr.GetCache().GetInformer(t.Context(), &corev1.ConfigMap{})
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { note("add " + value(obj)) },
			UpdateFunc: func(before, after any) { note(value(before) + " to " + value(after)) },
			DeleteFunc: func(obj any) { note("delete " + value(obj)) },
		})
		return errors.Join(err,
			mgr.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "value", func(obj client.Object) []string { return []string{value(obj)} }),
			settle.For(mgr, &Widget{}).Owns(&corev1.ConfigMap{}).Run(mirror))
	}, settletest.WithManager(func(o *manager.Options) { o.Cache = settle.CacheOptions(&corev1.ConfigMap{}) })).Settle()
	sees := func(want ...string) {
		env.Eventually(func() error {
			mu.Lock()
			defer mu.Unlock()
			if !slices.Equal(want, events) {
				return fmt.Errorf("the events are %q, want %q", events, want)
			}
			return nil
		})
	}

	w := widget("w", "a")
	env.Create(w)
	env.WaitReady(w)
	set(env, w, "b")
	sees("add a", "a to b")
	var live, cached corev1.ConfigMap
	env.Get("w", &live)
	var all, indexed corev1.ConfigMapList
	if err := errors.Join(reader.Get(t.Context(), client.ObjectKeyFromObject(&live), &cached),
		reader.List(t.Context(), &all), reader.List(t.Context(), &indexed, client.MatchingFields{"value": "b"})); err != nil {
		t.Fatal(err)
	}
	live.TypeMeta, live.ManagedFields = cached.TypeMeta, nil
	equal(t, "reads", []corev1.ConfigMap{live, live, live}, slices.Concat([]corev1.ConfigMap{cached}, all.Items, indexed.Items))
	env.Delete(w)
	sees("add a", "a to b", "delete b")
}
