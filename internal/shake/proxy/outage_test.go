package proxy_test

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAnOutageRefusesEverythingAndBreaksWatches(t *testing.T) {
	t.Parallel()
	var f *fixture
	ends := make(chan func(), 2)
	f = start(t, cluster.Config, func(write proxy.Request, send func()) proxy.Reply {
		send()
		ends <- f.Outage()
		return proxy.Real
	})
	secrets := f.client.CoreV1().Secrets(f.namespace)
	watcher, err := secrets.Watch(f.ctx, metav1.ListOptions{})
	must(t, err)
	must(t, errorOf(f.maps.Create(f.ctx, configMap("a"), metav1.CreateOptions{})))
	end, before := <-ends, f.Activity()
	if event := <-watcher.ResultChan(); event.Type != watch.Error || f.ctx.Err() != nil {
		t.Errorf("the watch is not broken off: %+v", event)
	}
	for what, err := range map[string]error{
		"create":    errorOf(f.maps.Create(f.ctx, configMap("b"), metav1.CreateOptions{})),
		"list":      errorOf(secrets.List(f.ctx, metav1.ListOptions{})),
		"watch":     errorOf(secrets.Watch(f.ctx, metav1.ListOptions{})),
		"lease":     errorOf(f.client.CoordinationV1().Leases(f.namespace).Create(f.ctx, &coordinationv1.Lease{}, metav1.CreateOptions{})),
		"discovery": errorOf(f.client.ServerVersion()),
	} {
		if !apierrors.IsServiceUnavailable(err) {
			t.Errorf("%s: got %v, want 503", what, err)
		}
	}
	f.wantTrace("create configmaps "+f.namespace+"/a: 201", "create configmaps "+f.namespace+": 503 injected by settle shake")
	equal(t, "the activity after refusals", f.Activity(), proxy.Activity{Count: before.Count, Reading: true, Relisting: true, Watches: 1})

	end()
	end()
	equal(t, "the count after the end", f.Activity().Count, before.Count+1)
	if err := errorOf(f.maps.Get(f.ctx, "b", metav1.GetOptions{})); !apierrors.IsNotFound(err) {
		t.Errorf("getting the object whose create was refused: %v", err)
	}
	must(t, errorOf(f.maps.List(f.ctx, metav1.ListOptions{})))
	if errorOf(secrets.List(f.ctx, metav1.ListOptions{FieldSelector: "unknown=1"})) == nil || !f.Activity().Relisting {
		t.Error("a failed list, or one of another resource, ends Relisting")
	}
	must(t, errorOf(secrets.Watch(f.ctx, metav1.ListOptions{})))
	equal(t, "Relisting after a new watch", f.Activity().Relisting, false)

	f.Outage()()
	equal(t, "Relisting after a second outage", f.Activity().Relisting, true)
	f.ForgetWatches()
	equal(t, "Relisting after ForgetWatches", f.Activity().Relisting, false)
}
