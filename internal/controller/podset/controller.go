// Package podset keeps a number of pods running, as a ReplicaSet does.
package podset

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
)

// +kubebuilder:rbac:groups=demo.k8s.io,resources=podsets,verbs=get;list;watch
// +kubebuilder:rbac:groups=demo.k8s.io,resources=podsets/status,verbs=patch
// +kubebuilder:rbac:groups=demo.k8s.io,resources=podsets/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Setup adds the controller to the manager.
func Setup(mgr manager.Manager, opts settle.Options) error {
	return settle.For(mgr, &demov1alpha1.PodSet{}).Owns(&corev1.Pod{}).WithOptions(opts).Run(reconcile)
}

func reconcile(ctx context.Context, pass *settle.Pass, set *demov1alpha1.PodSet) error {
	pods, err := settle.Children[corev1.Pod](ctx, pass)
	if err != nil {
		return err
	}
	template := newPod(set)
	selector, err := labels.ValidatedSelectorFromSet(labels.Set{appLabel: template.Labels[appLabel]})
	if err != nil {
		return settle.Stalled("InvalidSpec", "spec.template.metadata.labels.app is not a valid label value, and cannot change: "+
			"make the PodSet again with at most 63 letters, digits, '-', '_' or '.' there")
	}
	var active []*corev1.Pod
	ready := 0
	for _, pod := range pods {
		switch {
		case pod.DeletionTimestamp != nil:
		case pod.Labels[appLabel] != template.Labels[appLabel]:
			if err := pass.Release(ctx, pod); err != nil {
				return err
			}
		case pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded:
			active = append(active, pod)
			if isReady(pod) {
				ready++
			}
		}
	}
	set.Status.Replicas = new(int32(len(active)))
	set.Status.AvailableReplicas = new(int32(ready))
	set.Status.Selector = selector.String()

	want := int(ptr.Deref(set.Spec.Replicas, 1))
	switch {
	case len(active) < want:
		err = pass.CreateMany(ctx, want-len(active), template)
	case len(active) > want:
		err = settle.DeleteMany(ctx, pass, leastValuable(active, len(active)-want))
	case ready == want:
		return nil
	}
	if err != nil {
		return err
	}
	return settle.Waiting(settle.ReasonProgressing, "%d of %d pods are ready", min(ready, want), want)
}
