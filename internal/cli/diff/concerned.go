package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/kube"
)

var (
	appKind    = v1.SchemeGroupVersion.WithKind("MyApp").GroupKind()
	classKind  = v1.SchemeGroupVersion.WithKind("AppClass").GroupKind()
	budgetKind = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	claimKind  = schema.GroupKind{Kind: "PersistentVolumeClaim"}

	namespaceKind = schema.GroupKind{Kind: "Namespace"}
)

// world is what the apps' children depend on, as it would be after the apply.
type world struct {
	offline.Input
	// before has the classes and the namespaces as they are now.
	before   offline.Input
	holders  render.Holders
	children map[string][]*unstructured.Unstructured // of all apps, by namespace
}

// changes reports whether the object is new, or differs in one of these top-level fields.
func (r *result) changes(fields ...string) bool {
	return r.live == nil || slices.ContainsFunc(fields, func(f string) bool { return !equality.Semantic.DeepEqual(r.live.Object[f], r.after.Object[f]) })
}

func (r *result) is(kind schema.GroupKind) bool {
	return r.after.GroupVersionKind().GroupKind() == kind
}

// isPaused reports whether the operator leaves an object alone.
func isPaused(obj metav1.Object) bool { return obj.GetLabels()["reconciler"] == "ignore" }

// changesClass counts the start and the end of a pause too.
func (r *result) changesClass() bool {
	return r.is(classKind) && (r.changes("spec") || isPaused(r.live) != isPaused(r.after))
}

// changesSource reports new content in a ConfigMap or Secret.
func (r *result) changesSource() bool {
	return (r.is(schema.GroupKind{Kind: "ConfigMap"}) || r.is(schema.GroupKind{Kind: "Secret"})) && r.changes("data", "binaryData")
}

// afterApply returns the objects of a kind as they would be: those of the cluster, with the files' in their place.
func afterApply[T any](d *comparison, kind schema.GroupKind, namespace string, live []T) ([]T, error) {
	all := slices.DeleteFunc(slices.Clone(live), func(obj T) bool {
		return d.byID[identity{kind, client.ObjectKeyFromObject(any(&obj).(client.Object))}] != nil
	})
	for _, r := range d.results {
		if r.is(kind) && (namespace == metav1.NamespaceAll || r.after.GetNamespace() == namespace) {
			var obj T
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(r.after.Object, &obj); err != nil {
				return nil, r.source.Errorf("", "%v", err)
			}
			all = append(all, obj)
		}
	}
	return all, nil
}

// concerned returns the apps of the files, and those of the cluster whose children the files may change.
func (d *comparison) concerned(ctx context.Context) ([]offline.App, *world, error) {
	given, err := afterApply[v1.MyApp](d, appKind, metav1.NamespaceAll, nil)
	if err != nil {
		return nil, nil, err
	}
	var apps []offline.App
	for _, app := range given {
		apps = append(apps, offline.App{MyApp: &app, Source: d.byID[identity{appKind, client.ObjectKeyFromObject(&app)}].source})
	}
	neighbours, err := d.neighbours(ctx)
	if err != nil || len(apps)+len(neighbours) == 0 {
		return nil, nil, err
	}

	var classes v1.AppClassList
	if err := d.list(ctx, &classes); err != nil {
		return nil, nil, err
	}
	w := &world{before: offline.Input{Classes: classes.Items}, children: map[string][]*unstructured.Unstructured{}}
	if w.Classes, err = afterApply(d, classKind, metav1.NamespaceAll, classes.Items); err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(d.readClassLabels(ctx, w, slices.Concat(given, neighbours)), d.readHosts(ctx, w)); err != nil {
		return nil, nil, err
	}
	for _, app := range neighbours {
		if d.byID[identity{appKind, client.ObjectKeyFromObject(&app)}] == nil && d.concerns(w, &app) {
			apps = append(apps, offline.App{MyApp: &app})
		}
	}
	for _, app := range apps {
		if _, read := w.children[app.Namespace]; !read {
			if err := d.readNamespace(ctx, w, app.Namespace); err != nil {
				return nil, nil, err
			}
		}
	}
	return apps, w, nil
}

// neighbours returns the apps in the namespaces that the files change, or all apps if a class changes.
func (d *comparison) neighbours(ctx context.Context) ([]v1.MyApp, error) {
	namespaces := sets.New[string]()
	for _, r := range d.results {
		if r.changesClass() {
			namespaces = sets.New(metav1.NamespaceAll)
			break
		}
		if r.changesSource() || (r.is(budgetKind) || r.is(claimKind)) && r.changes("spec") {
			namespaces.Insert(r.after.GetNamespace())
		}
		if r.is(namespaceKind) && r.live != nil && r.live.GetLabels()[render.ClassLabel] != r.after.GetLabels()[render.ClassLabel] {
			namespaces.Insert(r.after.GetName())
		}
	}
	var apps []v1.MyApp
	for _, namespace := range sets.List(namespaces) {
		var list v1.MyAppList
		// The files change something in any case, so the exit status is right even if the apps cannot be listed.
		if err := d.list(ctx, &list, client.InNamespace(namespace)); apierrors.IsForbidden(err) && namespace != metav1.NamespaceAll {
			d.report.warn("you may not list the apps in %s, so the restarts of those are not shown", namespace)
		} else if err != nil {
			return nil, err
		}
		apps = append(apps, list.Items...)
	}
	return apps, nil
}

// concerns reports whether the files change something that an app of the cluster is rendered from.
func (d *comparison) concerns(w *world, app *v1.MyApp) bool {
	// The class that it has now counts too, since that may stop being the default.
	before, nameBefore := w.before.ClassOf(app)
	after, nameAfter := w.ClassOf(app)
	if nameBefore != nameAfter {
		return true
	}
	for _, class := range []*v1.AppClass{before, after} {
		if class != nil {
			if r := d.byID[identity{classKind, client.ObjectKeyFromObject(class)}]; r != nil && r.changesClass() {
				return true
			}
		}
	}
	a, _ := w.Prepare(app)
	if a == nil {
		return false
	}
	selects := func(budget *unstructured.Unstructured) bool {
		var b policyv1.PodDisruptionBudget
		return budget != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(budget.Object, &b) == nil && a.SelectedBy(b.Spec.Selector)
	}
	return len(d.changedSources(a)) > 0 || slices.ContainsFunc(d.results, func(r *result) bool {
		return r.after.GetNamespace() == app.Namespace && (r.is(budgetKind) && selects(r.live) != selects(r.after) ||
			r.is(claimKind) && r.live == nil && slices.Contains(render.Claims(&a.Pod.Spec), r.after.GetName()))
	})
}

// changedSources names the ConfigMaps and Secrets whose change rolls the app out. One that is new does so only if the pods could run without it.
func (d *comparison) changedSources(a *render.App) (changed []string) {
	for _, source := range render.Sources(&a.Pod.Spec) {
		r := d.byID[identity{schema.GroupKind{Kind: source.Kind}, client.ObjectKey{Namespace: a.Namespace, Name: source.Name}}]
		if r != nil && r.changesSource() && (r.live != nil || source.Optional) && !slices.Contains(a.Spec.IgnoreChangesTo, source.ConfigSource) {
			changed = append(changed, source.Kind+" "+source.Name)
		}
	}
	return changed
}

// readClassLabels adds the labels of the namespaces in which an app names no class.
func (d *comparison) readClassLabels(ctx context.Context, w *world, apps []v1.MyApp) error {
	names := sets.New[string]()
	for _, app := range apps {
		if app.Spec.ClassName == "" {
			names.Insert(app.Namespace)
		}
	}
	for _, name := range sets.List(names) {
		var live corev1.Namespace
		key := client.ObjectKey{Name: name}
		switch err := d.client.Get(ctx, key, &live); {
		case apierrors.IsForbidden(err) && len(w.Classes) > 0:
			d.report.warn("you may not read the namespace %s, so a class that its label %s names is not used", name, render.ClassLabel)
		case err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return fmt.Errorf("reading the namespace %s: %w", name, err)
		}
		w.before.AddNamespace(name, live.Labels)
		if r := d.byID[identity{namespaceKind, key}]; r != nil {
			live.Labels = r.after.GetLabels()
		}
		w.AddNamespace(name, live.Labels)
	}
	return nil
}

// readHosts adds the hosts that the apps have, if any class keeps them exclusive. An app among the files has only those that it still wants.
func (d *comparison) readHosts(ctx context.Context, w *world) error {
	if !slices.ContainsFunc(w.Classes, func(class v1.AppClass) bool { return render.HasExclusiveHosts(&class) }) {
		return nil
	}
	var live v1.MyAppList
	if err := d.list(ctx, &live); apierrors.IsForbidden(err) {
		d.report.warn("you may not list the apps of all namespaces, so rules.exclusiveHosts is checked only among the files")
	} else if err != nil {
		return err
	}
	apps, err := afterApply(d, appKind, metav1.NamespaceAll, live.Items)
	w.holders = render.Holders{}
	for _, app := range apps {
		hosts := app.Status.Hosts
		if d.byID[identity{appKind, client.ObjectKeyFromObject(&app)}] != nil {
			hosts = slices.DeleteFunc(hosts, func(host string) bool { return !slices.Contains(render.WantedHosts(&app.Spec), host) })
		}
		w.holders.Add(&app, hosts)
	}
	return err
}

// readNamespace adds a namespace's budgets, claims and applied children to the world.
func (d *comparison) readNamespace(ctx context.Context, w *world, namespace string) error {
	var liveBudgets policyv1.PodDisruptionBudgetList
	var liveClaims corev1.PersistentVolumeClaimList
	if err := errors.Join(d.list(ctx, &liveBudgets, client.InNamespace(namespace)), d.list(ctx, &liveClaims, client.InNamespace(namespace))); err != nil {
		return err
	}
	budgets, budgetsErr := afterApply(d, budgetKind, namespace, liveBudgets.Items)
	claims, claimsErr := afterApply(d, claimKind, namespace, liveClaims.Items)
	if err := errors.Join(budgetsErr, claimsErr); err != nil {
		return err
	}
	for _, budget := range budgets {
		if budget.Labels[settle.ControllerLabel] != render.Controller {
			w.Add(namespace, &budget)
		}
	}
	for _, claim := range claims {
		w.Add(namespace, &claim)
	}

	w.children[namespace] = nil
	for _, kind := range myapp.Owned() {
		gvk, err := d.client.GroupVersionKindFor(kind)
		if err != nil {
			return err
		}
		if gvk.Kind == "Job" { // The operator creates the Job of a migration once, and never applies it.
			continue
		}
		children, err := kube.List(ctx, d.client, gvk, namespace, client.MatchingLabels{settle.ControllerLabel: render.Controller})
		if err != nil && !meta.IsNoMatchError(err) {
			return fmt.Errorf("reading the cluster: %w", err)
		}
		w.children[namespace] = append(w.children[namespace], children...)
	}
	return nil
}
