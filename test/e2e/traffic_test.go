//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/settletest"
)

// traffic is a pod that keeps sending requests to the Service named web.
type traffic struct {
	t   *testing.T
	env *settletest.Env
}

func startTraffic(t *testing.T, env *settletest.Env) traffic {
	env.Create(&corev1.Pod{ObjectMeta: named("traffic"), Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "client", Image: image("web:1"), Args: []string{"http://web:8080"}}},
	}})
	return traffic{t, env}
}

func (tr traffic) log() string {
	out, _ := command("", "kubectl", "logs", "-n", tr.env.Namespace, "traffic") // It fails until the pod runs.
	return out
}

func (tr traffic) sees(reply string) {
	tr.t.Helper()
	tr.env.Eventually(func() error {
		if log := tr.log(); !strings.Contains(log, "reply: "+reply+"\n") {
			return fmt.Errorf("no reply %q in\n%s", reply, log)
		}
		return nil
	})
}

// droppedNone waits until the old pods are gone and more requests have been sent, and checks that none ever failed.
func (tr traffic) droppedNone() {
	tr.t.Helper()
	tr.env.Eventually(func() error {
		var pods corev1.PodList
		if err := tr.env.Client.List(tr.t.Context(), &pods, client.InNamespace(tr.env.Namespace)); err != nil {
			return err
		}
		for _, pod := range pods.Items {
			if pod.DeletionTimestamp != nil {
				return fmt.Errorf("pod %s is still stopping", pod.Name)
			}
		}
		return nil
	})
	before := strings.Count(tr.log(), "sent:")
	var log string
	tr.env.Eventually(func() error {
		if log = tr.log(); strings.Count(log, "sent:") == before {
			return fmt.Errorf("the traffic has stopped:\n%s", log)
		}
		return nil
	})
	if strings.Contains(log, "failed:") {
		tr.t.Fatalf("requests were dropped:\n%s", log)
	}
	tr.t.Logf("none dropped; %s", strings.TrimSpace(log[strings.LastIndex(log, "sent:"):]))
}
