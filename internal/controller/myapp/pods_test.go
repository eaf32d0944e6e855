package myapp

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

func TestWhenAProblemBecomesHopeless(t *testing.T) {
	start := metav1.Now()
	waiting := func(reason string) corev1.ContainerState {
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
	}
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: start}}
	exited := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 2, FinishedAt: start}}
	for name, c := range map[string]struct {
		status   corev1.ContainerStatus
		age      time.Duration
		reason   string
		hopeless bool
	}{
		"starting":           {corev1.ContainerStatus{State: running}, time.Second, "", false},
		"still unready":      {corev1.ContainerStatus{State: running}, time.Minute, "FailingReadiness", false},
		"first pull":         {corev1.ContainerStatus{State: waiting("ErrImagePull")}, time.Second, "ImagePullFailed", false},
		"third pull":         {corev1.ContainerStatus{State: waiting("ImagePullBackOff")}, 31 * time.Second, "ImagePullFailed", true},
		"second crash":       {corev1.ContainerStatus{State: waiting("CrashLoopBackOff"), LastTerminationState: exited, RestartCount: 1}, 0, "Crashing", false},
		"third crash":        {corev1.ContainerStatus{State: waiting("CrashLoopBackOff"), LastTerminationState: exited, RestartCount: 2}, 0, "Crashing", true},
		"between crashes":    {corev1.ContainerStatus{State: running, LastTerminationState: exited, RestartCount: 3}, 0, "Crashing", true},
		"crashes long since": {corev1.ContainerStatus{State: running, LastTerminationState: exited, RestartCount: 3}, time.Hour, "FailingReadiness", false},
		"recovered":          {corev1.ContainerStatus{State: running, LastTerminationState: exited, RestartCount: 3, Ready: true}, 0, "", false},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{}}}, Status: corev1.PodStatus{StartTime: &start, ContainerStatuses: []corev1.ContainerStatus{c.status}}}
		got, _ := problemOf(pod, start.Add(c.age))
		if got == nil {
			got = &problem{}
		}
		if got.reason != c.reason || got.hopeless != c.hopeless {
			t.Errorf("%s: got %+v, want %q and hopeless %v", name, got, c.reason, c.hopeless)
		}
	}
}

func TestOnlyThePodsOfAppsAreTrimmed(t *testing.T) {
	for controller, trimmed := range map[string]bool{render.Controller: true, "podset": false} {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{settle.ControllerLabel: controller}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Env: []corev1.EnvVar{{Name: "A"}}}}, Volumes: []corev1.Volume{{Name: "data"}}},
		}
		trimPod(pod)
		if c := pod.Spec.Containers[0]; c.Name != "app" || (c.Env == nil) != trimmed || (pod.Spec.Volumes == nil) != trimmed {
			t.Errorf("a pod of %s is left with %+v", controller, pod.Spec)
		}
	}
}
