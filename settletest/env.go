package settletest

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Env is one test's namespace. Its methods fail the test on an error, and put
// objects that have no namespace into this one.
type Env struct {
	// Namespace is new, and is deleted when the test ends.
	Namespace string
	// Client has full rights in all namespaces, and no cache.
	Client client.WithWatch
	// Config has full rights too.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same rights, for kubectl.
	Kubeconfig string

	t        testing.TB
	cluster  *Cluster
	patience time.Duration
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Namespace makes a namespace for the test, starting the cluster if need be.
func (c *Cluster) Namespace(t testing.TB) *Env {
	t.Helper()
	config, err := c.Start()
	if err != nil {
		t.Fatalf("starting the cluster: %v", err)
	}
	prefix := notInName.ReplaceAllString(strings.ToLower(t.Name()), "-")
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: strings.Trim(prefix[:min(len(prefix), 40)], "-") + "-"}}
	if err := c.client.Create(t.Context(), namespace); err != nil {
		t.Fatalf("making a namespace: %v", err)
	}
	t.Cleanup(func() {
		if err := c.client.Delete(context.Background(), namespace); client.IgnoreNotFound(err) != nil {
			t.Logf("deleting namespace %s: %v", namespace.Name, err)
		}
	})
	e := &Env{Namespace: namespace.Name, Client: c.client, Config: config, Kubeconfig: c.options.Kubeconfig, t: t, cluster: c, patience: patience}
	// Pods are refused until the default service account exists.
	e.Get("default", &corev1.ServiceAccount{})
	return e
}

func (e *Env) place(obj client.Object) {
	if namespaced, err := e.Client.IsObjectNamespaced(obj); err == nil && namespaced && obj.GetNamespace() == "" {
		obj.SetNamespace(e.Namespace)
	}
}

// Create creates the objects, and updates them from the replies.
func (e *Env) Create(objects ...client.Object) {
	e.t.Helper()
	for _, obj := range objects {
		e.place(obj)
		if err := e.Client.Create(e.t.Context(), obj); err != nil {
			e.t.Fatalf("creating %s: %v", e.name(obj), err)
		}
	}
}

// Get waits until an object of this name exists, and reads it into obj.
func (e *Env) Get(name string, obj client.Object) {
	e.t.Helper()
	obj.SetName(name)
	e.WaitUntil(obj, "exist", func() bool { return true })
}

// Edit reads obj, calls change and stores the result, again after a conflict.
func (e *Env) Edit(obj client.Object, change func(), opts ...client.UpdateOption) {
	e.t.Helper()
	err := retry.RetryOnConflict(wait.Backoff{Steps: 100, Duration: pollInterval}, func() error {
		if err := e.read(obj); err != nil {
			return err
		}
		change()
		return e.Client.Update(e.t.Context(), obj, opts...)
	})
	if err != nil {
		e.t.Fatalf("editing %s: %v", e.name(obj), err)
	}
}

// Delete starts the deletion of obj. [Env.WaitGone] waits for its end.
func (e *Env) Delete(obj client.Object, opts ...client.DeleteOption) {
	e.t.Helper()
	e.place(obj)
	if err := e.Client.Delete(e.t.Context(), obj, opts...); err != nil {
		e.t.Fatalf("deleting %s: %v", e.name(obj), err)
	}
}
