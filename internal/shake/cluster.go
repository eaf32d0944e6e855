package shake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const (
	fieldManager = "settle-shake"
	// ownWorkLimit bounds the waits that depend on the cluster and not on the controller.
	ownWorkLimit = 3 * time.Minute
)

// unobserved kinds belong to the cluster: they are neither compared nor reset.
var unobserved = []string{
	"node", "lease.coordination.k8s.io", "csinode.storage.k8s.io", "ipaddress.networking.k8s.io", "servicecidr.networking.k8s.io",
	"customresourcedefinition.apiextensions.k8s.io", "apiservice.apiregistration.k8s.io",
	"flowschema.flowcontrol.apiserver.k8s.io", "prioritylevelconfiguration.flowcontrol.apiserver.k8s.io",
}

// cluster is the control plane that the runs of one job share.
type cluster struct {
	*controlplane.Cluster
	api      *kube.Client
	client   client.Client
	kinds    map[string]kube.Kind // by kube.Name
	names    map[schema.GroupResource]string
	observer *observer
	// fixtures are the objects that are there before every run.
	fixtures map[scenario.ID]*unstructured.Unstructured

	// controllerConfig has the rights of the controller.
	controllerConfig *rest.Config
	webhooks         *webhooks
	relay            *relay
	pod              *pod // It is nil without an install.
}

// start starts the control plane, and installs the CRDs of the setup.
func (c *cluster) start(ctx context.Context, o Options) (err error) {
	if c.relay, err = startRelay(); err != nil {
		return err
	}
	var definitions []manifest.Object
	for _, object := range o.Setup {
		if scenario.IsCRD(object.Unstructured) {
			object.Unstructured = c.webhooks.redirected(object.Desired(), c.relay.port())
			definitions = append(definitions, object)
		}
	}
	crds, err := manifest.CRDs(definitions)
	if err != nil {
		return err
	}
	if c.Cluster, err = controlplane.Start(ctx, controlplane.Options{Progress: o.Progress, Env: clusterEnv(o.Jobs)}); err != nil {
		return err
	}
	c.Config.WarningHandler = rest.NoWarnings{}
	if err := apply.InstallCRDs(ctx, c.Config, crds...); err != nil {
		return err
	}
	if c.api, err = kube.Connect(ctx, c.Config); err != nil {
		return err
	}
	c.client = client.WithFieldOwner(c.api.Objects, fieldManager)
	c.kinds, c.names = map[string]kube.Kind{}, map[schema.GroupResource]string{}
	for _, kind := range c.api.Kinds.Stored() {
		// The stored version can be read while a conversion webhook is down.
		for _, crd := range crds {
			for _, version := range crd.Spec.Versions {
				if crd.Name == kind.Resource+"."+kind.Group && version.Storage && version.Served {
					kind.Version = version.Name
				}
			}
		}
		if name := kube.Name(kind.GroupKind()); !slices.Contains(unobserved, name) {
			c.kinds[name], c.names[kind.GroupVersionResource().GroupResource()] = kind, name
		}
	}
	return nil
}

// clusterEnv tunes Go's runtime for control planes that share the cores and are always busy. Threads beyond a
// cluster's share only spin and wake each other, and collecting garbage less often is worth some memory.
func clusterEnv(jobs int) []string {
	if jobs == 1 {
		return nil
	}
	return []string{fmt.Sprint("GOMAXPROCS=", max(1, runtime.GOMAXPROCS(0)/jobs)), "GOGC=120"}
}

func (c *cluster) stop() {
	if c.observer != nil {
		c.observer.stop()
	}
	if c.relay != nil {
		_ = c.relay.listener.Close()
	}
	if c.Cluster != nil {
		_ = c.Stop() // Had it failed earlier, a request would have said so.
	}
}

// idOf returns the ID of the object that a request is about.
func (c *cluster) idOf(request proxy.Request) scenario.ID {
	return scenario.ID{Kind: c.names[request.Resource.GroupResource()], Namespace: request.Namespace, Name: request.Name}
}

func (c *cluster) applier() apply.Applier {
	return apply.Applier{Client: c.client, FieldManager: fieldManager}
}

// prepare makes what outlasts the runs, and then notes all that is there.
func (c *cluster) prepare(ctx context.Context, s *session, fixtures []manifest.Object) (err error) {
	setup := &scenario.Phase{Objects: slices.Concat(fixtures, s.phases[0].Objects)}
	if err := c.makeNamespaces(ctx, append([]*scenario.Phase{setup}, s.phases[1:]...)); err != nil {
		return err
	}
	for _, o := range fixtures {
		if err := c.send(ctx, setup, o); err != nil {
			return o.Errorf("", "%v", err)
		}
	}
	c.controllerConfig = c.Config
	if namespace, name, given := strings.Cut(s.ServiceAccount, "/"); given {
		if c.controllerConfig, err = c.ServiceAccountConfig(ctx, namespace, name); err != nil {
			return err
		}
	}
	if s.install != nil {
		if c.pod, err = newPod(ctx, c, s.install); err != nil {
			return err
		}
	}
	if c.observer, err = observe(ctx, c.api, c.kinds, &s.secrets); err != nil {
		return err
	}
	objects, err := c.list(ctx, slices.Collect(maps.Keys(c.kinds))...)
	c.fixtures = map[scenario.ID]*unstructured.Unstructured{}
	for _, obj := range objects {
		c.fixtures[scenario.IDOf(obj)] = obj
		s.secrets.Add(obj)
	}
	return err
}

// makeNamespaces makes those that outlast the runs: all that the files use and no step defines.
func (c *cluster) makeNamespaces(ctx context.Context, phases []*scenario.Phase) error {
	done := map[string]bool{"": true}
	for n, p := range phases {
		for _, o := range p.Objects {
			name := o.GetNamespace()
			if o.GetKind() == "Namespace" {
				if name = o.GetName(); n > 0 {
					done[name] = true
				}
			}
			if done[name] {
				continue
			}
			done[name] = true
			if _, err := apply.ServiceAccount(ctx, c.api.Typed.CoreV1(), name, "default"); err != nil {
				return o.Errorf("metadata.namespace", "%v", err)
			}
		}
	}
	return nil
}

func (c *cluster) list(ctx context.Context, kinds ...string) (objects []*unstructured.Unstructured, err error) {
	for _, kind := range kinds {
		found, err := kube.List(ctx, c.client, c.kinds[kind].GroupVersionKind, metav1.NamespaceAll)
		if err != nil {
			return nil, fmt.Errorf("listing each %s: %w", kind, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// version returns the cluster's present resource version.
func (c *cluster) version(ctx context.Context) (string, error) {
	list, err := c.api.Typed.CoreV1().Namespaces().List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return "", err
	}
	return list.ResourceVersion, nil
}

// send applies or deletes one object of a phase.
func (c *cluster) send(ctx context.Context, p *scenario.Phase, o manifest.Object) error {
	if p.Deletes {
		return client.IgnoreNotFound(c.client.Delete(ctx, o.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	}
	return c.applier().Apply(ctx, c.webhooks.redirected(o.Unstructured, c.relay.port()))
}

// additions returns all objects that are no fixtures.
func (c *cluster) additions(ctx context.Context) ([]*unstructured.Unstructured, error) {
	objects, err := c.list(ctx, c.observer.changedKinds()...)
	return slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool {
		return c.fixtures[scenario.IDOf(obj)] != nil || apply.InEveryNamespace(obj) && c.fixtures[scenario.ID{Kind: "namespace", Name: obj.GetNamespace()}] != nil
	}), err
}

// wipe removes all but the fixtures, without running a finalizer. The controller must be down.
func (c *cluster) wipe(ctx context.Context) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, ownWorkLimit, true, func(ctx context.Context) (bool, error) {
		before := c.observer.count()
		objects, err := c.additions(ctx)
		if err != nil {
			return false, err
		}
		for _, obj := range ownersFirst(objects) {
			// A webhook that is down may refuse this, until its configuration has gone too.
			last = errors.Join(fmt.Errorf("%s is still there", scenario.IDOf(obj)), c.remove(ctx, obj))
		}
		return len(objects) == 0 && c.observer.count() == before, nil
	})
	if err != nil {
		return fmt.Errorf("emptying the cluster: %w", errors.Join(err, last))
	}
	return nil
}

// ownersFirst sorts objects so that no workload is left to make its pods again once those are deleted.
func ownersFirst(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	rank := func(obj *unstructured.Unstructured) int {
		return slices.Index([]string{"ReplicaSet", "ControllerRevision", "Pod", "Endpoints", "EndpointSlice"}, obj.GetKind())
	}
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) })
	return objects
}

func (c *cluster) remove(ctx context.Context, obj *unstructured.Unstructured) error {
	err := apply.ForceDelete(ctx, c.client, obj)
	if err == nil && scenario.IDOf(obj).Kind == "namespace" { // Its own controller would take five seconds.
		_, err = c.api.Typed.CoreV1().Namespaces().Finalize(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: obj.GetName()}}, metav1.UpdateOptions{})
	}
	return client.IgnoreNotFound(err)
}

// revert puts a fixture back as it was. It leaves other objects alone, and also the controller's volumes, so that
// a certificate is not made again in every run.
func (c *cluster) revert(ctx context.Context, id scenario.ID) error {
	if c.fixtures[id] == nil || c.pod.uses(id) {
		return nil
	}
	obj := c.fixtures[id].DeepCopy()
	obj.SetResourceVersion("")
	obj.SetUID("")
	err := c.api.Objects.Update(ctx, obj)
	if apierrors.IsNotFound(err) {
		err = c.api.Objects.Create(ctx, obj)
	}
	return err
}
