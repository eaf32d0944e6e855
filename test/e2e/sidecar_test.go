//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// The sidecar takes a second to listen and ends at once on SIGTERM, so only the order of the two containers lets the app reach it.
func TestASidecarStartsBeforeTheAppStopsAfterItAndLetsAJobEnd(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	app := &v1.MyApp{ObjectMeta: named("web"), Spec: v1.MyAppSpec{
		Image: image("web:1"), Args: []string{"neighbour", "http://127.0.0.1:8080"}, Env: []corev1.EnvVar{{Name: "LINGER", Value: "yes"}},
		Replicas: new(int32(1)), Resources: &v1.Resources{Requests: corev1.ResourceList{"cpu": resource.MustParse("1m")}},
		Sidecars: []v1.Sidecar{{Container: v1.Container{Name: "proxy"}, Ports: []v1.Port{{Port: 8080, Service: new(false)}}, Health: &v1.Health{Path: "/"}}},
		Jobs:     []v1.Job{{Name: "report", Schedule: "0 3 29 2 *", Retries: new(int32(0)), Env: []corev1.EnvVar{{Name: "LINGER"}}}},
	}}
	env.Create(app)
	env.WaitReady(app)
	var pods corev1.PodList
	if err := env.Client.List(t.Context(), &pods, client.InNamespace(env.Namespace)); err != nil || len(pods.Items) != 1 {
		t.Fatalf("%d pods: %v", len(pods.Items), err)
	}
	pod := &pods.Items[0]
	stream, err := kubernetes.NewForConfigOrDie(env.Config).CoreV1().Pods(env.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Follow: true}).Stream(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	log := bufio.NewReader(stream)
	if first, _ := log.ReadString('\n'); first != "the sidecar answers at the start\n" || pod.Status.ContainerStatuses[0].RestartCount > 0 {
		t.Fatalf("after %d restarts the app says %q", pod.Status.ContainerStatuses[0].RestartCount, first)
	}
	env.Edit(app, func() { app.Spec.Replicas = new(int32(0)) })
	if rest, _ := io.ReadAll(log); string(rest) != "the sidecar answers at the end\n" {
		t.Errorf("as it stops, the app says %q", rest)
	}

	run(t, "", "kubectl", "create", "job", "-n", env.Namespace, "by-hand", "--from", "cronjob/web-report")
	env.WaitCondition(app, "JobsHealthy", "True", "Succeeded")
}
