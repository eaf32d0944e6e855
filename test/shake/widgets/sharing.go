package main

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// The bugs in this file show when another controller, or the previous release, has written objects too.

// replacesLabels sets the whole map of its child's labels.
func (c *controller) replacesLabels(ctx context.Context, w *Widget) error {
	child := childOf(w)
	return c.store(ctx, w, child, func() bool {
		if !c.mended {
			child.Labels = nil
		}
		metav1.SetMetaDataLabel(&child.ObjectMeta, "widget", w.Name)
		return true
	})
}

// takesTheName makes itself the owner of whatever has its child's name.
func (c *controller) takesTheName(ctx context.Context, w *Widget) error {
	child := childOf(w)
	return c.store(ctx, w, child, func() bool {
		if !c.mended {
			child.OwnerReferences = nil
		}
		return true
	})
}

// prunesByLabel takes all that has its label for its own.
func (c *controller) prunesByLabel(ctx context.Context, w *Widget) error {
	return c.keepOnly(ctx, w, childOf(w), true, !c.mended)
}

// renamedChild gives its child another name than the previous release did, and forgets the old child.
func (c *controller) renamedChild(ctx context.Context, w *Widget) error {
	child := childOf(w)
	if !c.previous {
		child.Name += "-text"
	}
	if !c.mended && !c.previous {
		return c.store(ctx, w, child, always)
	}
	return c.keepOnly(ctx, w, child, true, false)
}

// deploy keeps a Deployment that prints the text, and lets the caller change it before each write.
func (c *controller) deploy(ctx context.Context, w *Widget, change func(*appsv1.Deployment)) error {
	deployment := &appsv1.Deployment{ObjectMeta: childOf(w).ObjectMeta}
	if _, err := controllerutil.CreateOrUpdate(ctx, c.Client, deployment, func() error {
		pod := &deployment.Spec.Template
		if deployment.Spec.Selector == nil {
			deployment.Spec.Selector, pod.Labels = metav1.SetAsLabelSelector(labelsOf(w)), labelsOf(w)
			pod.Spec.Containers = []corev1.Container{{Name: "main"}}
		}
		main := &pod.Spec.Containers[slices.IndexFunc(pod.Spec.Containers, isMain)]
		main.Image, main.Args = "example.com/print:1", []string{w.Spec.Text}
		change(deployment)
		return controllerutil.SetControllerReference(w, deployment, c.Scheme())
	}); err != nil {
		return err
	}
	return c.ready(ctx, w)
}

func isMain(container corev1.Container) bool { return container.Name == "main" }

// replacesContainers keeps no container but its own.
func (c *controller) replacesContainers(ctx context.Context, w *Widget) error {
	return c.deploy(ctx, w, func(deployment *appsv1.Deployment) {
		pod := &deployment.Spec.Template.Spec
		pod.Containers = slices.DeleteFunc(pod.Containers, func(container corev1.Container) bool { return !c.mended && !isMain(container) })
	})
}

// versionInPods notes its own version in the pod template, so that each upgrade replaces the pods.
func (c *controller) versionInPods(ctx context.Context, w *Widget) error {
	return c.deploy(ctx, w, func(deployment *appsv1.Deployment) {
		noted, version := &deployment.Spec.Template.ObjectMeta, "2"
		if c.mended {
			noted = &deployment.ObjectMeta
		}
		if c.previous {
			version = "1"
		}
		metav1.SetMetaDataAnnotation(noted, "example.com/version", version)
	})
}
