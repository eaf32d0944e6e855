package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	finalizer = "example.com/clean-up"
	recheck   = 100 * time.Millisecond
)

var bugs = map[string]struct {
	pass func(*controller, context.Context, *Widget) error
	// watches, if set, is what the faulty twin does in place of watching its children.
	watches func(*controller, *builder.Builder)
	// child is the kind that is watched, if that is not ConfigMap.
	child client.Object
	// onlySpec keeps both twins from reconciling when a Widget's generation is unchanged.
	onlySpec bool
}{
	"create-then-record":  {pass: (*controller).createThenRecord},
	"edge-clean-up":       {pass: (*controller).unowned, watches: cleanUpOnEvent(true)},
	"ignored-tombstone":   {pass: (*controller).unowned, watches: cleanUpOnEvent(false)},
	"delete-by-name":      {pass: (*controller).deleteByName},
	"overshoot":           {pass: (*controller).overshoot},
	"late-finalizer":      {pass: (*controller).lateFinalizer},
	"condition-on-create": {pass: (*controller).conditionOnCreate},
	"hot-loop":            {pass: (*controller).hotLoop},
	"no-readoption":       {pass: (*controller).noReadoption},
	"no-child-watch":      {pass: (*controller).keep, watches: func(*controller, *builder.Builder) {}},
	"generation-shortcut": {pass: (*controller).generationShortcut},
	"swallowed-error":     {pass: (*controller).swallowedError},
	"gives-up":            {pass: (*controller).givesUp},
	"trusts-status":       {pass: (*controller).trustsStatus},
	"delete-by-cache":     {pass: (*controller).deleteByCache},
	"clean-up-by-spec":    {pass: (*controller).cleanUpBySpec},
	"check-then-create":   {pass: (*controller).checkThenCreate},
	"few-retries":         {pass: (*controller).fewRetries, onlySpec: true},
	"ready-anyway":        {pass: (*controller).readyAnyway},
	"new-password":        {pass: (*controller).newPassword, child: &corev1.Secret{}},
	"replaces-labels":     {pass: (*controller).replacesLabels},
	"replaces-containers": {pass: (*controller).replacesContainers, child: &appsv1.Deployment{}},
	"takes-the-name":      {pass: (*controller).takesTheName},
	"prunes-by-label":     {pass: (*controller).prunesByLabel},
	"renamed-child":       {pass: (*controller).renamedChild},
	"version-in-pods":     {pass: (*controller).versionInPods, child: &appsv1.Deployment{}},
	"merges-labels":       {pass: edited("merges-labels")},
	"stays-failed":        {pass: edited("stays-failed")},
	"ready-regardless":    {pass: edited("ready-regardless")},
	"password-per-spec":   {pass: edited("password-per-spec")},
	"keeps-too-late":      {pass: edited("keeps-too-late")},
	"divides-by-size":     {pass: edited("divides-by-size")},
	"recovers-panic":      {pass: edited("recovers-panic")},
	"loops-when-empty":    {pass: edited("loops-when-empty")},
	"replaces-on-error":   {pass: edited("replaces-on-error")},
	"slow-and-blind":      {pass: (*controller).slow, watches: func(*controller, *builder.Builder) {}},
	"eager":               {pass: (*controller).eager},
	"invalid-child":       {pass: (*controller).invalidChild},
	"asks-a-pod":          {pass: (*controller).asksAPod},
}

func childOf(w client.Object) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.GetNamespace(), Name: w.GetName()}}
}

// ensure creates or updates a child, and owns it if own says so.
func (c *controller) ensure(ctx context.Context, w *Widget, child *corev1.ConfigMap, own func() bool) (controllerutil.OperationResult, error) {
	return controllerutil.CreateOrUpdate(ctx, c.Client, child, func() error {
		if child.Data = map[string]string{"text": w.Spec.Text}; !own() {
			return nil
		}
		return controllerutil.SetControllerReference(w, child, c.Scheme())
	})
}

func always() bool { return true }

// report writes the status if the condition changes.
func (c *controller) report(ctx context.Context, w *Widget, status metav1.ConditionStatus, reason string) error {
	w.Status.ObservedGeneration = w.Generation
	if !meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: "Ready", Status: status, Reason: reason, ObservedGeneration: w.Generation}) {
		return nil
	}
	return c.Status().Update(ctx, w)
}

func (c *controller) ready(ctx context.Context, w *Widget) error {
	return c.report(ctx, w, metav1.ConditionTrue, "Stored")
}

// store ensures a child, and reports that the Widget is ready.
func (c *controller) store(ctx context.Context, w *Widget, child *corev1.ConfigMap, own func() bool) error {
	if _, err := c.ensure(ctx, w, child, own); err != nil {
		return err
	}
	return c.ready(ctx, w)
}

// keep is the pass done right.
func (c *controller) keep(ctx context.Context, w *Widget) error {
	return c.store(ctx, w, childOf(w), always)
}

// labelled returns the ConfigMaps that carry the Widget's label, read past the cache. Unless all is set, it leaves
// out those that another controller owns.
func (c *controller) labelled(ctx context.Context, w *Widget, all bool) ([]corev1.ConfigMap, error) {
	var list corev1.ConfigMapList
	err := c.live.List(ctx, &list, client.InNamespace(w.Namespace), client.MatchingLabels(labelsOf(w)))
	return slices.DeleteFunc(list.Items, func(child corev1.ConfigMap) bool {
		return !all && metav1.GetControllerOf(&child) != nil && !metav1.IsControlledBy(&child, w)
	}), err
}

func labelsOf(w *Widget) map[string]string { return map[string]string{"widget": w.Name} }

// keepOnly stores a labelled child, and deletes the other ConfigMaps that labelled returns.
func (c *controller) keepOnly(ctx context.Context, w *Widget, child *corev1.ConfigMap, own, all bool) error {
	if _, err := c.ensure(ctx, w, child, func() bool { metav1.SetMetaDataLabel(&child.ObjectMeta, "widget", w.Name); return own }); err != nil {
		return err
	}
	others, err := c.labelled(ctx, w, all)
	// A former leader must not delete what the next one has made for a newer spec.
	var newest Widget
	if err := cmp.Or(err, c.live.Get(ctx, client.ObjectKeyFromObject(w), &newest)); err != nil || newest.Generation != w.Generation {
		return client.IgnoreNotFound(err)
	}
	for _, other := range others {
		if other.Name == child.Name {
			continue
		}
		if err := c.Delete(ctx, &other); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return c.ready(ctx, w)
}
