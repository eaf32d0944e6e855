package main

import (
	"context"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// What is in this file needs more from a shake than an API server, or cannot be shaken at all.

// invalidChild asks for a child that the API server never accepts.
func (c *controller) invalidChild(ctx context.Context, w *Widget) error {
	child := childOf(w)
	child.Labels = map[string]string{"text": "no spaces allowed"}
	return c.store(ctx, w, child, always)
}

// slow makes the child of a new Widget only after a pause of one to two seconds, which is no bug.
func (c *controller) slow(ctx context.Context, w *Widget) error {
	if time.Since(w.CreationTimestamp.Time) < 2*time.Second {
		return errAgain
	}
	return c.keep(ctx, w)
}

// eager retries its status with no pause until its cache has caught up, which is wasteful but ends.
func (c *controller) eager(ctx context.Context, w *Widget) error {
	for c.Status().Update(ctx, w) != nil {
		if err := c.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	return c.keep(ctx, w)
}

// asksAPod stores what a command in a pod prints. It has no bug.
func (c *controller) asksAPod(ctx context.Context, w *Widget) error {
	clients, err := kubernetes.NewForConfig(c.config)
	if err != nil {
		return err
	}
	request := clients.CoreV1().RESTClient().Post().Namespace(w.Namespace).Resource("pods").Name(w.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: []string{"greet", w.Spec.Text}, Stdout: true}, scheme.ParameterCodec)
	executor, err := remotecommand.NewSPDYExecutor(c.config, "POST", request.URL())
	if err != nil {
		return err
	}
	var output strings.Builder
	if err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &output}); err != nil {
		return err
	}
	w.Spec.Text = strings.TrimSpace(output.String())
	return c.keep(ctx, w)
}

// defaulter is a webhook that fills in the text from the environment.
type defaulter struct{}

func (defaulter) Default(_ context.Context, w *Widget) error {
	if w.Spec.Text == "" {
		w.Spec.Text = os.Getenv("DEFAULT_TEXT")
	}
	return nil
}
