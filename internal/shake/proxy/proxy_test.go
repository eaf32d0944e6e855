package proxy_test

import (
	"net"
	"path/filepath"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

func TestAClientThatPollsInProtobuf(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	p, err := proxy.Start(cluster.Config, func(write proxy.Request, send func()) proxy.Reply {
		if send(); write.Verb == "delete" {
			return proxy.Lost
		}
		return proxy.Real
	})
	must(t, err)
	defer p.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, p.WriteKubeconfig(kubeconfig))
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
	maps := corev1client.NewForConfigOrDie(config).ConfigMaps("default")
	list := func(version string) *corev1.ConfigMapList {
		t.Helper()
		list, err := maps.List(ctx, metav1.ListOptions{ResourceVersion: version, LabelSelector: "test"})
		must(t, err)
		return list
	}

	hold := p.Hold("configmaps", list("").ResourceVersion)
	made, err := maps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "a-", Labels: map[string]string{"test": ""}}}, metav1.CreateOptions{})
	must(t, err)
	if got, want := p.Trace()[0].String(), "create configmaps default/"+made.Name+": 201"; got != want {
		t.Errorf("the trace has %q, want %q", got, want)
	}
	before := p.Activity().Count
	if old, present := len(list("0").Items), len(list("").Items); old != 0 || present != 1 || !hold.Release() {
		t.Errorf("during a hold, a list of any age has %d items and one of the present %d, want 0 and 1", old, present)
	}
	if grown := p.Activity().Count - before; grown != 1 {
		t.Errorf("two repeated lists and a release count as %d activities, want only the release", grown)
	}

	if err := maps.Delete(ctx, made.Name, metav1.DeleteOptions{}); err == nil || len(list("").Items) != 0 {
		t.Errorf("a delete whose reply is lost returns %v, and leaves %v", err, list("").Items)
	}
	config.BearerToken = "wrong"
	if _, err := corev1client.NewForConfigOrDie(config).ConfigMaps("default").List(ctx, metav1.ListOptions{}); !apierrors.IsUnauthorized(err) {
		t.Errorf("with a wrong token: %v", err)
	}
}

func TestOnlyTheTraceHasTimes(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	f.Note("first")
	_, err := f.maps.Create(f.ctx, configMap("a"), metav1.CreateOptions{})
	must(t, err)
	_, err = f.client.CoordinationV1().Leases(f.namespace).Create(f.ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "lock"}}, metav1.CreateOptions{})
	must(t, err)
	if trace := f.Trace(); len(trace) != 2 || trace[0].At <= 0 || trace[1].At <= trace[0].At {
		t.Errorf("want two entries with growing times, got %#v", trace)
	}
	equal(t, "the locks", f.Locks(), []proxy.Request{{Resource: coordinationv1.SchemeGroupVersion.WithResource("leases"), Namespace: f.namespace, Name: "lock"}})
}

func TestASecondListenerIsServedUntilClose(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	f.Serve(listener)
	f.config.Host = "https://" + listener.Addr().String()
	maps := corev1client.NewForConfigOrDie(f.config).ConfigMaps(f.namespace)
	_, err = maps.Create(f.ctx, configMap("a"), metav1.CreateOptions{})
	must(t, err)
	f.Close()
	if _, err := maps.Create(f.ctx, configMap("b"), metav1.CreateOptions{}); err == nil {
		t.Error("the listener is still served after Close")
	}
}

func TestAParkedWriteIsNotInFlight(t *testing.T) {
	t.Parallel()
	var f *fixture
	inFlight := make(chan int, 3)
	f = start(t, cluster.Config, func(write proxy.Request, send func()) proxy.Reply {
		inFlight <- f.Activity().InFlight
		f.Park(func() { inFlight <- f.Activity().InFlight })
		inFlight <- f.Activity().InFlight
		return passOn(write, send)
	})
	_, err := f.maps.Create(f.ctx, configMap("a"), metav1.CreateOptions{})
	must(t, err)
	equal(t, "in flight before, during and after Park, and at the end", []int{<-inFlight, <-inFlight, <-inFlight, f.Activity().InFlight}, []int{1, 0, 1, 0})
}
