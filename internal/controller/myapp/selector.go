package myapp

import (
	"context"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// appsBySelector indexes apps by one label that their selectors demand, as KEY=VALUE, or by "=" if they demand none.
// It leaves out those that demand their own name, as most do: they can be found by that, and an entry costs a kilobyte.
const appsBySelector = "selector"

func indexSelector(app client.Object) []string {
	labels := render.SelectorOf(app.(*v1.MyApp)).MatchLabels
	if name, has := labels[render.NameLabel]; name == app.GetName() {
		return nil
	} else if has { // Few apps share it.
		return []string{render.NameLabel + "=" + name}
	}
	if keys := slices.Sorted(maps.Keys(labels)); len(keys) > 0 {
		return []string{keys[0] + "=" + labels[keys[0]]}
	}
	return []string{"="}
}

// checkSelector refuses, before anything is written, a selector that cannot be applied, and pods that two workloads
// would select. Such pods get the other's traffic, and cannot be evicted since two disruption budgets cover them.
func (r *run) checkSelector(ctx context.Context, a *render.App) error {
	if r.live != nil && !equality.Semantic.DeepEqual(r.live.Spec.Selector, a.Selector) {
		return settle.Stalled("ImmutableField", "Deployment %s has the selector %s, which cannot change: make the app again with that in spec.existing.selector",
			r.live.Name, metav1.FormatLabelSelector(r.live.Spec.Selector))
	}
	if !isOurs(r.live) && r.stored == "" {
		if err := r.checkSelectedPods(ctx, a); err != nil {
			return err
		}
	}
	other, err := r.selectingApp(ctx, a)
	if other == nil {
		return err
	}
	r.pass.RequeueAfter(recheck)
	overlap := settle.Stalled("SelectorOverlap", "the selector of MyApp %s, %s, also matches this app's pods: change the pods' labels, or make one of the apps again with another selector",
		other.Name, other.Status.Selector)
	if isOurs(r.live) && render.Selects(render.SelectorOf(other), r.live.Spec.Template.Labels) {
		r.pass.Report(overlap) // The harm is done, and holding the app's releases back would not undo it.
		return nil
	}
	return overlap
}

// selectingApp returns another app whose Deployment selects a's pods, or nil.
func (r *run) selectingApp(ctx context.Context, a *render.App) (*v1.MyApp, error) {
	keys := []string{"="}
	for _, key := range slices.Sorted(maps.Keys(a.Pod.Labels)) {
		keys = append(keys, key+"="+a.Pod.Labels[key])
	}
	var candidates []v1.MyApp
	for _, key := range keys {
		var apps v1.MyAppList
		if err := r.client.List(ctx, &apps, client.InNamespace(a.Namespace), client.MatchingFields{appsBySelector: key}, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("listing apps: %w", err)
		}
		candidates = append(candidates, apps.Items...)
	}
	if name := a.Pod.Labels[render.NameLabel]; name != "" && name != a.Name {
		var named v1.MyApp
		if err := r.client.Get(ctx, client.ObjectKey{Namespace: a.Namespace, Name: name}, &named); err == nil {
			candidates = append(candidates, named)
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("reading MyApp %s: %w", name, err)
		}
	}
	var first *v1.MyApp
	for i := range candidates {
		// An app with no selector in its status has no Deployment.
		if other := &candidates[i]; other.Name != a.Name && other.Status.Selector != "" && (first == nil || other.Name < first.Name) && a.SelectedBy(render.SelectorOf(other)) {
			first = other
		}
	}
	return first, nil
}

// checkSelectedPods refuses a new app whose selector matches another workload's pods.
func (r *run) checkSelectedPods(ctx context.Context, a *render.App) error {
	if a.Spec.Existing == nil || a.Spec.Existing.Selector == nil {
		pods, err := r.pods(ctx, namesake)
		if i := slices.IndexFunc(pods, func(p corev1.Pod) bool { return !hasEnded(&p) }); i >= 0 {
			r.pass.RequeueAfter(recheck)
			return settle.Stalled("SelectorOverlap", "the pods of MyApp %s have the label %s=%s, by which this app would select them: give this app another name",
				pods[i].Labels[render.AppLabel], render.NameLabel, a.Name)
		}
		return err
	}
	selector, err := metav1.LabelSelectorAsSelector(a.Selector)
	if err != nil {
		return settle.Stalled("InvalidSpec", "spec.existing.selector: %w", err)
	}
	// Other people's pods are not in the cache.
	var pods corev1.PodList
	if err := r.reader.List(ctx, &pods, client.InNamespace(a.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return fmt.Errorf("listing the pods that spec.existing.selector matches: %w", err)
	}
	for _, pod := range pods.Items {
		owner := metav1.GetControllerOfNoCopy(&pod)
		if owner == nil || hasEnded(&pod) || owner.Kind == "ReplicaSet" && owner.Name == a.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] ||
			pod.Labels[render.CanaryLabel] != "" && pod.Labels[render.AppLabel] == a.Name {
			continue
		}
		r.pass.RequeueAfter(recheck)
		return settle.Stalled("SelectorOverlap", "spec.existing.selector also matches the pods of %s %s: change the labels of those, or remove them", owner.Kind, owner.Name)
	}
	return nil
}
