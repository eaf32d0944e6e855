// Package diff works out what applying some files would change in a cluster. The
// API server computes each result, by a dry run.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/offline"
)

type comparison struct {
	client client.Client
	input  *offline.Input
	report Report

	changedSources map[string]sets.Set[v1.ConfigSource] // by namespace
	changedClasses sets.Set[string]
	children       map[string][]unstructured.Unstructured // of all apps, by namespace
}

// Compare returns the changes to the input's objects, and to the children of the
// apps in the input and of those in the cluster that the input concerns.
func Compare(ctx context.Context, c client.Client, input *offline.Input, namespace string) (*Report, error) {
	d := &comparison{client: c, input: input, changedSources: map[string]sets.Set[v1.ConfigSource]{},
		changedClasses: sets.New[string](), children: map[string][]unstructured.Unstructured{}}
	for _, o := range input.Others {
		if _, err := d.object(ctx, o, namespace); err != nil {
			return nil, err
		}
	}
	apps := slices.Clone(input.Apps)
	for i, app := range apps {
		after, err := d.object(ctx, app.Source, namespace)
		if err != nil {
			return nil, err
		}
		if after.GetUID() != "" {
			apps[i].MyApp = &v1.MyApp{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(after.Object, apps[i].MyApp); err != nil {
				return nil, err
			}
		}
	}
	bystanders, err := d.bystanders(ctx, apps)
	if err != nil {
		return nil, err
	}
	if err := d.addList(ctx, "", &v1.AppClassList{}); err != nil {
		return nil, err
	}
	for _, app := range append(apps, bystanders...) {
		if err := d.app(ctx, app); err != nil {
			return nil, err
		}
	}
	return &d.report, nil
}

// object compares one of the input's objects, and returns it as it would be.
func (d *comparison) object(ctx context.Context, o manifest.Object, namespace string) (*unstructured.Unstructured, error) {
	want := o.Desired()
	if namespaced, err := d.client.IsObjectNamespaced(want); namespaced || err != nil && want.GetKind() == "MyApp" {
		want.SetNamespace(cmp.Or(want.GetNamespace(), namespace))
	}
	live, err := d.get(ctx, want)
	if err != nil {
		return nil, o.Errorf("", "%v", err)
	}
	after := want
	if live != nil {
		if after, err = d.dryRun(ctx, want, live); err != nil {
			return nil, o.Errorf("", "the API server refuses it: %v", masked(want, err))
		}
	}
	d.report.add(live, after, "")

	changed := func(fields ...string) bool {
		return live == nil || slices.ContainsFunc(fields, func(f string) bool { return !equality.Semantic.DeepEqual(live.Object[f], after.Object[f]) })
	}
	switch kind := want.GroupVersionKind().GroupKind().String(); {
	case (kind == "ConfigMap" || kind == "Secret") && live != nil && changed("data", "binaryData"):
		if d.changedSources[want.GetNamespace()] == nil {
			d.changedSources[want.GetNamespace()] = sets.New[v1.ConfigSource]()
		}
		d.changedSources[want.GetNamespace()].Insert(v1.ConfigSource{Kind: kind, Name: want.GetName()})
	case kind == "AppClass.apps.settle.dev" && changed("spec"):
		d.changedClasses.Insert(want.GetName())
	}
	return after, nil
}

// dryRun returns what applying want over live gives. Files seldom say who applied
// them before, so an apply cannot show removed fields. For the kinds that apps
// depend on, the file is therefore taken to be the whole content.
func (d *comparison) dryRun(ctx context.Context, want, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	after := want.DeepCopy()
	if !slices.Contains([]string{"MyApp", "AppClass", "ConfigMap", "Secret"}, want.GetKind()) {
		return after, d.apply(ctx, after, "kubectl")
	}
	// The one exception: applying a file without replicas leaves "kubectl scale" alone.
	count, had, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	_, has, _ := unstructured.NestedInt64(want.Object, "spec", "replicas")
	if had && !has && slices.ContainsFunc(live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "scale" }) {
		_ = unstructured.SetNestedField(after.Object, count, "spec", "replicas")
	}
	return after, d.replace(ctx, after, live)
}

func (d *comparison) apply(ctx context.Context, obj *unstructured.Unstructured, manager string) error {
	return d.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.DryRunAll, client.FieldOwner(manager), client.ForceOwnership)
}

// replace is a dry run that puts obj in the place of live, under the metadata of both.
func (d *comparison) replace(ctx context.Context, obj, live *unstructured.Unstructured) error {
	labels, annotations := merged(live.GetLabels(), obj.GetLabels()), merged(live.GetAnnotations(), obj.GetAnnotations())
	obj.Object["metadata"] = runtime.DeepCopyJSONValue(live.Object["metadata"])
	obj.SetLabels(labels)
	obj.SetAnnotations(annotations)
	return d.client.Update(ctx, obj, client.DryRunAll)
}

// get returns the live object, or nil if it or its kind does not exist yet.
func (d *comparison) get(ctx context.Context, like *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(like.GroupVersionKind())
	switch err := d.client.Get(ctx, client.ObjectKeyFromObject(like), live); {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s %s: %w", like.GetKind(), like.GetName(), err)
	}
	return live, nil
}

// list is empty for a kind that the cluster lacks.
func (d *comparison) list(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := d.client.List(ctx, list, opts...); err != nil && !meta.IsNoMatchError(err) {
		return fmt.Errorf("reading the cluster: %w", err)
	}
	return nil
}

// addList makes what the cluster holds known to the input.
func (d *comparison) addList(ctx context.Context, namespace string, list client.ObjectList) error {
	if err := d.list(ctx, list, client.InNamespace(namespace)); err != nil {
		return err
	}
	return meta.EachListItem(list, func(obj runtime.Object) error { d.input.Add(namespace, obj); return nil })
}

// bystanders returns the cluster's apps that a changed class, ConfigMap or Secret may concern.
func (d *comparison) bystanders(ctx context.Context, given []offline.App) ([]offline.App, error) {
	namespaces := sets.List(sets.KeySet(d.changedSources))
	if d.changedClasses.Len() > 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	skip := sets.New[client.ObjectKey]()
	for _, app := range given {
		skip.Insert(client.ObjectKeyFromObject(app))
	}
	var apps []offline.App
	for _, namespace := range namespaces {
		var list v1.MyAppList
		if err := d.list(ctx, &list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		for _, app := range list.Items {
			if !skip.Has(client.ObjectKeyFromObject(&app)) {
				apps = append(apps, offline.App{MyApp: &app})
			}
		}
	}
	return apps, nil
}
