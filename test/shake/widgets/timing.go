package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// The bugs in this file show when a write fails, a view is old, or the controller is away for a time.

// createThenRecord knows its child only from the status, which it writes second.
func (c *controller) createThenRecord(ctx context.Context, w *Widget) error {
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
		return client.IgnoreNotFound(err)
	}
	child := childOf(w)
	if !c.mended {
		child.Name, child.GenerateName = w.Status.Child, w.Name+"-"
	}
	if _, err := c.ensure(ctx, w, child, always); err != nil {
		return err
	}
	w.Status.Child = child.Name
	return c.ready(ctx, w)
}

// unowned leaves the clean-up to an event handler. Its twin leaves it to the garbage collector.
func (c *controller) unowned(ctx context.Context, w *Widget) error {
	return c.store(ctx, w, childOf(w), func() bool { return c.mended })
}

// cleanUpOnEvent deletes the child on the Widget's delete event. A tombstone is such an event made up after a relist.
func cleanUpOnEvent(tombstones bool) func(*controller, *builder.Builder) {
	return func(c *controller, b *builder.Builder) {
		b.Watches(&Widget{}, handler.Funcs{DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ workqueue.TypedRateLimitingInterface[reconcile.Request]) {
			if tombstones || !e.DeleteStateUnknown {
				_ = c.Delete(ctx, childOf(e.Object))
			}
		}})
	}
}

// deleteByName may, from an old view, delete the child of a newer Widget of the same name.
func (c *controller) deleteByName(ctx context.Context, w *Widget) error {
	if w.DeletionTimestamp == nil {
		if controllerutil.AddFinalizer(w, finalizer) {
			return c.Update(ctx, w)
		}
		return c.keep(ctx, w)
	}
	child := childOf(w)
	var err error
	if !c.mended {
		err = c.Delete(ctx, child)
	} else if err = c.Get(ctx, client.ObjectKeyFromObject(child), child); err == nil && metav1.IsControlledBy(child, w) {
		err = c.Delete(ctx, child, client.Preconditions{UID: &child.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	controllerutil.RemoveFinalizer(w, finalizer)
	return client.IgnoreNotFound(c.Update(ctx, w))
}

// overshoot counts its children in a cache that may not show the last one yet.
func (c *controller) overshoot(ctx context.Context, w *Widget) error {
	reader, labels := client.Reader(c), labelsOf(w)
	if c.mended {
		reader = c.live
	}
	var children corev1.ConfigMapList
	if err := reader.List(ctx, &children, client.InNamespace(w.Namespace), client.MatchingLabels(labels)); err != nil {
		return err
	}
	if len(children.Items) > w.Spec.Size {
		return c.Delete(ctx, &children.Items[0])
	}
	if len(children.Items) < w.Spec.Size {
		children.Items = append(children.Items, corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, GenerateName: w.Name + "-", Labels: labels}})
	}
	for i := range children.Items {
		child := &children.Items[i]
		if err := controllerutil.SetControllerReference(w, child, c.Scheme()); err != nil {
			return err
		}
		if child.Name == "" {
			return cmp.Or(c.Create(ctx, child), errAgain)
		}
		if err := c.Update(ctx, child); err != nil {
			return err
		}
	}
	return c.ready(ctx, w)
}

// lateFinalizer makes a record outside the cluster before it stores its finalizer.
func (c *controller) lateFinalizer(ctx context.Context, w *Widget) error {
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
		return client.IgnoreNotFound(err)
	}
	record := filepath.Join(c.records, w.Name)
	if w.DeletionTimestamp != nil {
		if err := os.Remove(record); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		controllerutil.RemoveFinalizer(w, finalizer)
		return c.Update(ctx, w)
	}
	if !c.mended || controllerutil.ContainsFinalizer(w, finalizer) {
		if err := os.WriteFile(record, []byte(w.Spec.Text+"\n"), 0o600); err != nil {
			return err
		}
	}
	if controllerutil.AddFinalizer(w, finalizer) {
		return c.Update(ctx, w)
	}
	return c.ready(ctx, w)
}

// conditionOnCreate reports only in the pass that changes the child.
func (c *controller) conditionOnCreate(ctx context.Context, w *Widget) error {
	result, err := c.ensure(ctx, w, childOf(w), always)
	if err != nil || result == controllerutil.OperationResultNone && !c.mended {
		return err
	}
	return c.ready(ctx, w)
}

// hotLoop puts the time into its status, and so wakes itself.
func (c *controller) hotLoop(ctx context.Context, w *Widget) error {
	if err := c.keep(ctx, w); err != nil || c.mended && w.Status.LastSync != "" {
		return err
	}
	w.Status.LastSync = time.Now().Format(time.RFC3339Nano)
	return c.Status().Update(ctx, w)
}

// noReadoption sets the owner only on a new child.
func (c *controller) noReadoption(ctx context.Context, w *Widget) error {
	child := childOf(w)
	return c.store(ctx, w, child, func() bool { return c.mended || child.UID == "" })
}

// generationShortcut skips the pass if the spec has not changed.
func (c *controller) generationShortcut(ctx context.Context, w *Widget) error {
	if w.Status.ObservedGeneration == w.Generation && !c.mended {
		return nil
	}
	return c.keep(ctx, w)
}

// swallowedError does not return an error, so nothing tries again.
func (c *controller) swallowedError(ctx context.Context, w *Widget) error {
	if err := c.keep(ctx, w); c.mended {
		return err
	}
	return nil
}

// givesUp takes a create that seems to have failed for final.
func (c *controller) givesUp(ctx context.Context, w *Widget) error {
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil || meta.IsStatusConditionFalse(w.Status.Conditions, "Ready") {
		return client.IgnoreNotFound(err)
	}
	if _, err := c.ensure(ctx, w, childOf(w), always); err != nil {
		if c.mended || len(w.Status.Conditions) > 0 {
			return err
		}
		return c.report(ctx, w, metav1.ConditionFalse, "CreateFailed")
	}
	return c.ready(ctx, w)
}

// trustsStatus assumes that a ready Widget has a child, and panics if it has none.
func (c *controller) trustsStatus(ctx context.Context, w *Widget) error {
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
		return client.IgnoreNotFound(err)
	}
	var children corev1.ConfigMapList
	if err := c.live.List(ctx, &children, client.InNamespace(w.Namespace), client.MatchingFields{"metadata.name": w.Name}); err != nil {
		return err
	}
	child := childOf(w)
	if meta.IsStatusConditionTrue(w.Status.Conditions, "Ready") && (!c.mended || len(children.Items) > 0) {
		child = &children.Items[0]
	}
	return c.store(ctx, w, child, always)
}

// deleteByCache deletes the very object that its cache shows, but does not check whose child that is. It does harm
// only if its view of Widgets is older than its view of ConfigMaps.
func (c *controller) deleteByCache(ctx context.Context, w *Widget) error {
	child := childOf(w)
	if w.DeletionTimestamp != nil && !c.mended && c.Get(ctx, client.ObjectKeyFromObject(child), child) == nil {
		if err := c.Delete(ctx, child, client.Preconditions{UID: &child.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	careful := *c
	careful.mended = true
	return careful.deleteByName(ctx, w)
}

// cleanUpBySpec deletes the child that the last spec names, which it may never have seen before the deletion.
// Its twin owns its children.
func (c *controller) cleanUpBySpec(ctx context.Context, w *Widget) error {
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
		return client.IgnoreNotFound(err)
	}
	child := childOf(w)
	child.Name += "-" + w.Spec.Text
	if w.DeletionTimestamp != nil {
		if !c.mended {
			if err := c.Delete(ctx, child); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		controllerutil.RemoveFinalizer(w, finalizer)
		return c.Update(ctx, w)
	}
	if controllerutil.AddFinalizer(w, finalizer) {
		return c.Update(ctx, w)
	}
	return c.keepOnly(ctx, w, child, c.mended, false)
}

// checkThenCreate creates a child with a random name if there is none, which is safe only while one process runs.
func (c *controller) checkThenCreate(ctx context.Context, w *Widget) error {
	children, err := c.labelled(ctx, w, false)
	if err != nil || c.mended {
		return cmp.Or(err, c.keep(ctx, w))
	}
	child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, GenerateName: w.Name + "-", Labels: labelsOf(w)}}
	if len(children) > 0 {
		child = &children[0]
	}
	return c.store(ctx, w, child, always)
}

// fewRetries tries three times at once, and then drops the work.
func (c *controller) fewRetries(ctx context.Context, w *Widget) (err error) {
	for range 3 {
		if err = c.keep(ctx, w); err == nil || c.mended {
			return err
		}
	}
	return nil
}

// readyAnyway tries again after an error, but reports Ready all the same.
func (c *controller) readyAnyway(ctx context.Context, w *Widget) error {
	_, err := c.ensure(ctx, w, childOf(w), always)
	if err != nil && c.mended {
		return cmp.Or(c.report(ctx, w, metav1.ConditionFalse, "NotStored"), err)
	}
	return cmp.Or(c.ready(ctx, w), err)
}

// newPassword makes a password until the status says that there is one.
func (c *controller) newPassword(ctx context.Context, w *Widget) error {
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
		return client.IgnoreNotFound(err)
	}
	secret := &corev1.Secret{ObjectMeta: childOf(w).ObjectMeta}
	if _, err := controllerutil.CreateOrUpdate(ctx, c.Client, secret, func() error {
		if secret.Data == nil || !c.mended && len(w.Status.Conditions) == 0 {
			secret.Data = map[string][]byte{"password": []byte(rand.Text())}
		}
		return controllerutil.SetControllerReference(w, secret, c.Scheme())
	}); err != nil {
		return err
	}
	return c.ready(ctx, w)
}
