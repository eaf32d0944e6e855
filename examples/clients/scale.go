package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	appsv1ac "github.com/settle-k8s/settle/client/applyconfiguration/apps/v1"
)

// scale ensures a namespace and a demo app in it, sets the app's replicas, and waits for its pods.
// controller-runtime's client takes every kind in its scheme, and reads straight from the API server.
func scale(ctx context.Context, out io.Writer, config *rest.Config, namespace, name string, replicas int32) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme)); err != nil {
		return err
	}
	c, err := client.New(config, client.Options{Scheme: scheme, FieldOwner: "clients-example"})
	if err != nil {
		return err
	}

	// A server-side apply creates the object if need be, and otherwise sets only the fields that it names.
	if err := c.Apply(ctx, corev1ac.Namespace(namespace)); err != nil {
		return fmt.Errorf("ensuring the namespace: %w", err)
	}
	key, app := client.ObjectKey{Namespace: namespace, Name: name}, &appsv1.MyApp{}
	app.Namespace, app.Name, app.Spec.Image = namespace, name, "ghcr.io/stefanprodan/podinfo:6.9.0"
	if err := c.Create(ctx, app); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the app: %w", err)
	}
	if err := c.Apply(ctx, appsv1ac.MyApp(name, namespace).WithSpec(appsv1ac.MyAppSpec().WithReplicas(replicas)), client.ForceOwnership); err != nil {
		return fmt.Errorf("scaling the app: %w", err)
	}

	var pods []corev1.Pod
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		// Without the check of the generation, Ready could be about the old count.
		if err := c.Get(ctx, key, app); err != nil || app.Status.ObservedGeneration != app.Generation {
			return false, err
		}
		if stalled := meta.FindStatusCondition(app.Status.Conditions, "Stalled"); stalled != nil {
			return false, errors.New(stalled.Message)
		}
		pods, err = podsOf(ctx, c, app)
		return meta.IsStatusConditionTrue(app.Status.Conditions, "Ready") && len(pods) == int(replicas), err
	}); err != nil {
		return fmt.Errorf("waiting for %d pods of %s: %w", replicas, name, err)
	}
	for _, pod := range pods {
		fmt.Fprintf(out, "%s is %s on %s\n", pod.Name, pod.Status.Phase, pod.Spec.NodeName)
	}
	return nil
}

func podsOf(ctx context.Context, c client.Client, app *appsv1.MyApp) ([]corev1.Pod, error) {
	selector, err := labels.Parse(app.Status.Selector)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = c.List(ctx, &pods, client.InNamespace(app.Namespace), client.MatchingLabelsSelector{Selector: selector})
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }), err
}
