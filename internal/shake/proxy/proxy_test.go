package proxy_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/shake/proxy"
)

func TestAClientThatPollsInProtobuf(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	cluster, err := controlplane.Start(ctx, controlplane.Options{NoWorkloads: true})
	must(err)
	defer func() { must(cluster.Stop()) }()
	p, err := proxy.Start(cluster.Config, func(write proxy.Request, send func()) proxy.Reply {
		if send(); write.Verb == "delete" {
			return proxy.Lost
		}
		return proxy.Real
	})
	must(err)
	defer p.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(p.WriteKubeconfig(kubeconfig))
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(err)
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
	maps := corev1client.NewForConfigOrDie(config).ConfigMaps("default")
	list := func(version string) *corev1.ConfigMapList {
		t.Helper()
		list, err := maps.List(ctx, metav1.ListOptions{ResourceVersion: version, LabelSelector: "test"})
		must(err)
		return list
	}

	hold := p.Hold("configmaps", list("").ResourceVersion)
	made, err := maps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "a-", Labels: map[string]string{"test": ""}}}, metav1.CreateOptions{})
	must(err)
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
