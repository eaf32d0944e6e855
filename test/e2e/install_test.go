//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
)

// It is not parallel, so it ends before the other tests begin.
func TestUninstallingAndReinstallingRestartsNoApp(t *testing.T) {
	env := cluster.Namespace(t)
	app := &v1.MyApp{ObjectMeta: named("web"), Spec: v1.MyAppSpec{Image: image("web:1"), Port: 8080, Replicas: new(int32(1))}}
	env.Create(app)
	env.WaitReady(app)
	traffic := startTraffic(t, env)
	traffic.sees("1")
	pods := func() string {
		return run(t, "", "kubectl", "get", "pods", "-n", env.Namespace, "-o", "jsonpath={..metadata.uid} {..restartCount}")
	}
	before := pods()

	run(t, "", "helm", "uninstall", "settle", "--namespace", operatorNamespace, "--wait")
	traffic.droppedNone()
	if err := errors.Join(install(), install()); err != nil { // The second is an upgrade.
		t.Fatal(err)
	}
	env.Edit(app, func() { app.Spec.Rollout = &v1.Rollout{ProgressDeadlineSeconds: 300} })
	env.WaitReady(app)
	traffic.droppedNone()
	if after := pods(); after != before {
		t.Errorf("the pods were %s and are %s", before, after)
	}
}

func TestTheChartProtectsAnAppFromDeletion(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	app := &v1.MyApp{ObjectMeta: named("web"), Spec: v1.MyAppSpec{Image: image("web:1"), Replicas: new(int32(0))}}
	app.Annotations = map[string]string{"settle.dev/protect": "true"}
	env.Create(app)
	env.Eventually(func() error {
		if err := env.Client.Delete(t.Context(), app, client.DryRunAll); !strings.Contains(fmt.Sprint(err), "ValidatingAdmissionPolicy") {
			return fmt.Errorf("the API server itself has not refused the deletion: %w", err)
		}
		return nil
	})
}

func TestWebhooksAreReachedThroughTheirService(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	class := &v1.AppClass{ObjectMeta: named(env.Namespace), Spec: v1.AppClassSpec{Rules: &v1.Rules{Registries: []string{"allowed.test"}}}}
	env.Create(class)
	defer env.Delete(class)
	env.WaitReady(class)
	namespace := &corev1.Namespace{ObjectMeta: named(env.Namespace)}
	env.Edit(namespace, func() { namespace.Labels["apps.settle.dev/enforce-class"] = class.Name })
	env.Eventually(func() error {
		pod := &corev1.Pod{ObjectMeta: named("pod"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image("web:1")}}}}
		pod.Namespace = env.Namespace
		if err := env.Client.Create(t.Context(), pod, client.DryRunAll); !strings.Contains(fmt.Sprint(err), "allowed.test") {
			return fmt.Errorf("the pod was not refused for its registry: %w", err)
		}
		return nil
	})
}

func TestAPodSetRunsItsPods(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	set := &demov1alpha1.PodSet{ObjectMeta: named("set"), Spec: demov1alpha1.PodSetSpec{Replicas: new(int32(3)),
		Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: image("web:1")}}}}}}
	env.Create(set)
	env.WaitUntil(set, "have its pods", func() bool { return set.Status.AvailableReplicas != nil && *set.Status.AvailableReplicas == 3 })
}

func TestTheCFPKeepsItsRecordsOnItsVolume(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	run(t, "", "kubectl", "apply", "-n", env.Namespace, "-f", "../../examples/cfp")
	var proposals talksv1.ProposalList
	if err := env.Client.List(t.Context(), &proposals, client.InNamespace(env.Namespace)); err != nil || len(proposals.Items) == 0 {
		t.Fatalf("%d proposals: %v", len(proposals.Items), err)
	}
	proposal := &proposals.Items[0]
	env.WaitReady(proposal)
	written := proposal.Status.LastUpdate

	run(t, "", "kubectl", "delete", "pods", "-n", operatorNamespace, "-l", "app.kubernetes.io/name=cfp-server")
	// A change of spec that the record does not hold has it read again. A lost record would be made anew, with a new time.
	env.Edit(proposal, func() { proposal.Spec.SpeakerRef.Namespace = &env.Namespace })
	env.WaitReady(proposal)
	if !proposal.Status.LastUpdate.Equal(written) {
		t.Errorf("the record was written at %v, and again at %v", written, proposal.Status.LastUpdate)
	}
}
