package diff

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/offline"
)

// app compares the children of one app.
func (d *comparison) app(ctx context.Context, app offline.App) error {
	note := func(format string, args ...any) {
		d.report.notes = append(d.report.notes, fmt.Sprintf("MyApp %s/%s: ", app.Namespace, app.Name)+fmt.Sprintf(format, args...))
	}
	if app.Labels["reconciler"] == "ignore" {
		return nil
	}
	a, err := d.input.Prepare(app.MyApp)
	sources := d.sourcesOf(a)
	if class := render.ClassOf(app.Spec.ClassName, d.input.Classes); app.Source.Unstructured == nil && len(sources) == 0 && (class == nil || !d.changedClasses.Has(class.Name)) {
		return nil
	}
	if err != nil {
		note("would stall, and keep running as it is: %v", app.Locate(err))
		return nil
	}
	existing, err := d.childrenIn(ctx, app.Namespace)
	if err != nil {
		return err
	}
	surroundings, _ := d.input.Surroundings(a)
	deployment, err := deploymentOf(app, existing)
	if err != nil {
		return err
	}
	surroundings.Stamp, surroundings.ConfigChanges = myapp.StampOf(app.MyApp, deployment), myapp.ConfigChanges(app.MyApp, deployment)
	if len(sources) > 0 { // The pods restart, and get the newest renderer's template as they do.
		surroundings.Stamp = nil
	}
	children := a.Children(surroundings)

	var own Report // Nothing changes unless all of it can.
	var wanted, notes []string
	for _, child := range children.All() {
		live, after, err := d.child(ctx, a, child)
		if stall := (stallError{}); errors.As(err, &stall) {
			note("would stall: %v", err)
			return nil
		} else if err != nil {
			return err
		}
		own.add(live, after, "")
		wanted = append(wanted, after.GetKind()+"/"+after.GetName())
		if live != nil && metav1.GetControllerOf(live) == nil {
			notes = append(notes, fmt.Sprintf("adopts %s %s", live.GetKind(), live.GetName()))
		}
		if live != nil && live.GetKind() == "Deployment" {
			notes = append(notes, restarts(a, live, after, sources)...)
		}
	}
	for _, child := range existing {
		if metav1.IsControlledBy(&child, app) && child.GetAnnotations()[settle.KeepAnnotation] != "true" && !slices.Contains(wanted, child.GetKind()+"/"+child.GetName()) {
			own.add(&child, nil, "prune")
		}
	}
	d.report.changes = append(d.report.changes, own.changes...)
	for _, text := range notes {
		note("%s", text)
	}
	return nil
}

// deploymentOf finds an app's Deployment among the children in its namespace, or returns nil.
func deploymentOf(app offline.App, children []unstructured.Unstructured) (*appsv1.Deployment, error) {
	for _, child := range children {
		if child.GetKind() == "Deployment" && child.GetName() == app.Name {
			var d appsv1.Deployment
			return &d, runtime.DefaultUnstructuredConverter.FromUnstructured(child.Object, &d)
		}
	}
	return nil, nil
}

// sourcesOf returns the changed ConfigMaps and Secrets that roll the app out.
func (d *comparison) sourcesOf(a *render.App) []string {
	if a == nil {
		return nil
	}
	var changed []string
	for _, source := range render.Sources(&a.Pod.Spec) {
		if d.changedSources[a.Namespace].Has(source.ConfigSource) && !slices.Contains(a.Spec.IgnoreChangesTo, source.ConfigSource) {
			changed = append(changed, source.Kind+" "+source.Name)
		}
	}
	return changed
}

func restarts(a *render.App, live, after *unstructured.Unstructured, changedSources []string) []string {
	var notes []string
	if a.Spec.BeforeRollout != nil && !myapp.HasMigrated(a.MyApp, a.Image()) && a.Status.Image != a.Image() {
		notes = append(notes, "runs its migration first")
	}
	before, _, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", "template")
	now, _, _ := unstructured.NestedFieldNoCopy(after.Object, "spec", "template")
	if !equality.Semantic.DeepEqual(before, now) {
		changedSources = append([]string{"the pod template"}, changedSources...)
	}
	if len(changedSources) > 0 {
		notes = append(notes, "restarts its pods, for a change to "+strings.Join(changedSources, " and "))
	}
	return notes
}

type stallError struct{ error }

// child returns a child as it is, which may be nil, and as the operator would leave it.
func (d *comparison) child(ctx context.Context, a *render.App, child client.Object) (live, after *unstructured.Unstructured, err error) {
	if after, err = offline.Plain(child); err != nil {
		return nil, nil, err
	}
	if live, err = d.get(ctx, after); live == nil || err != nil {
		return nil, after, err
	}
	owner := metav1.GetControllerOf(live)
	if owner != nil && owner.UID != a.UID || owner == nil && live.GetAnnotations()[settle.OwnerAnnotation] != myapp.Consent(a.Name, live.GetKind(), live.GetName()) {
		return nil, nil, stallError{fmt.Errorf("%s %s is not its own: `settle import --adopt` hands it over", live.GetKind(), live.GetName())}
	}

	// What the operator records on a child is no part of the app.
	after.SetOwnerReferences(live.GetOwnerReferences())
	after.SetLabels(merged(after.GetLabels(), map[string]string{settle.ControllerLabel: render.Controller}))
	if _, set, _ := unstructured.NestedInt64(after.Object, "spec", "replicas"); live.GetKind() == "Deployment" && !set {
		replicas, _, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
		_ = unstructured.SetNestedField(after.Object, replicas, "spec", "replicas")
	}
	// An adoption takes the old tool's fields over, and so does an apply that clashes with someone's.
	want := after.DeepCopy()
	if owner != nil {
		err = d.apply(ctx, after, render.Controller)
	}
	if owner == nil || apierrors.IsInvalid(err) {
		after = want
		err = d.replace(ctx, after, live)
	}
	if apierrors.IsInvalid(err) {
		err = stallError{err}
	}
	return live, after, err
}

// childrenIn returns the applied children of all apps in a namespace. The first
// call also reads what their rendering depends on.
func (d *comparison) childrenIn(ctx context.Context, namespace string) ([]unstructured.Unstructured, error) {
	if children, read := d.children[namespace]; read {
		return children, nil
	}
	var budgets policyv1.PodDisruptionBudgetList
	if err := errors.Join(d.list(ctx, &budgets, client.InNamespace(namespace)), d.addList(ctx, namespace, &corev1.PersistentVolumeClaimList{})); err != nil {
		return nil, err
	}
	for _, budget := range budgets.Items {
		if budget.Labels[settle.ControllerLabel] != render.Controller {
			d.input.Add(namespace, &budget)
		}
	}
	var children []unstructured.Unstructured
	for _, kind := range myapp.Owned() {
		gvk, err := d.client.GroupVersionKindFor(kind)
		if err != nil {
			return nil, err
		}
		if gvk.Kind == "Job" { // Migrations are run, not applied.
			continue
		}
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(gvk)
		if err := d.list(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{settle.ControllerLabel: render.Controller}); err != nil {
			return nil, err
		}
		children = append(children, list.Items...)
	}
	d.children[namespace] = children
	return children, nil
}

func merged(under, over map[string]string) map[string]string {
	out := map[string]string{}
	maps.Copy(out, under)
	maps.Copy(out, over)
	return out
}
