package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// The bugs in this file show only when a Widget is edited. They share one controller, which keeps the text in a
// ConfigMap, a password in a Secret, and a claim.

// edited returns the pass that has the bug of this name.
func edited(name string) func(*controller, context.Context, *Widget) error {
	return func(c *controller, ctx context.Context, w *Widget) error {
		has := func(bug string) bool { return name == bug && !c.mended }
		if err := c.live.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
			return client.IgnoreNotFound(err)
		}
		switch {
		case has("stays-failed") && meta.IsStatusConditionFalse(w.Status.Conditions, "Ready"):
			return nil
		case has("divides-by-size"), has("recovers-panic"):
			_ = len(w.Spec.Text) / w.Spec.Size
		case has("loops-when-empty") && w.Spec.Text == "":
			w.Status.LastSync = time.Now().Format(time.RFC3339Nano)
			return c.Status().Update(ctx, w)
		}
		err := errors.Join(c.storeText(ctx, w, has), c.storePassword(ctx, w, has), c.storeClaim(ctx, w, has))
		if err != nil && !has("ready-regardless") {
			return errors.Join(err, c.report(ctx, w, metav1.ConditionFalse, "NotStored"))
		}
		return cmp.Or(c.ready(ctx, w), err)
	}
}

func (c *controller) storeText(ctx context.Context, w *Widget, has func(string) bool) error {
	old := childOf(w)
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(old), old); client.IgnoreNotFound(err) != nil {
		return err
	}
	child := corev1ac.ConfigMap(w.Name, w.Namespace).WithData(map[string]string{"text": w.Spec.Text, "size": fmt.Sprint(w.Spec.Size)}).
		WithOwnerReferences(metav1ac.OwnerReference().WithAPIVersion("example.com/v1").WithKind("Widget").WithName(w.Name).WithUID(w.UID).WithController(true))
	if has("merges-labels") {
		child.WithLabels(old.Labels)
	}
	err := c.Apply(ctx, child.WithLabels(w.Spec.Labels), client.FieldOwner("widgets"), client.ForceOwnership)
	if err != nil && has("replaces-on-error") && old.UID != "" {
		maps.DeleteFunc(old.Labels, func(key, _ string) bool { return w.Spec.Labels[key] == "" })
		return errors.Join(err, c.Update(ctx, old))
	}
	return err
}

// createOrUpdate reads past the cache, since the controller watches only ConfigMaps.
func (c *controller) createOrUpdate(ctx context.Context, obj client.Object, change func() error) error {
	_, err := controllerutil.CreateOrUpdate(ctx, uncached{c.Client, c.live}, obj, change)
	return err
}

type uncached struct {
	client.Client
	live client.Reader
}

func (u uncached) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	return u.live.Get(ctx, key, obj, options...)
}

func (c *controller) storePassword(ctx context.Context, w *Widget, has func(string) bool) error {
	secret := &corev1.Secret{ObjectMeta: childOf(w).ObjectMeta}
	return c.createOrUpdate(ctx, secret, func() error {
		if secret.Data == nil || has("password-per-spec") && w.Status.ObservedGeneration != w.Generation && w.Spec.Keep {
			secret.Data = map[string][]byte{"password": []byte(rand.Text())}
		}
		return controllerutil.SetControllerReference(w, secret, c.Scheme())
	})
}

// storeClaim changes the owner in a write of its own, so that a class that is refused does not hold it up.
func (c *controller) storeClaim(ctx context.Context, w *Widget, has func(string) bool) error {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: childOf(w).ObjectMeta}
	write := func(class bool) error {
		return c.createOrUpdate(ctx, claim, func() error {
			if claim.UID == "" {
				claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
				claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
			}
			if class || claim.UID == "" {
				claim.Spec.StorageClassName = new(cmp.Or(w.Spec.StorageClass, "standard"))
			}
			if claim.OwnerReferences = nil; w.Spec.Keep {
				return nil
			}
			return controllerutil.SetControllerReference(w, claim, c.Scheme())
		})
	}
	return errors.Join(write(has("keeps-too-late")), write(true))
}
