package myapp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const (
	// podsOfApp indexes pods by app and role.
	podsOfApp = "app"
	// namesake takes the place of a role in that index. It finds the pods of other apps that carry this app's name in render.NameLabel.
	namesake = "namesake"

	// hopelessAfter is how many crashes or failed pulls stall an app before its deadline.
	hopelessAfter = 3
	// thirdPull is when the kubelet, which waits 10 s and then 20 s, has tried three times. It keeps no count.
	thirdPull = 30 * time.Second
	// startPatience is how long a running container may be unready before that is called a cause.
	startPatience = 4 * time.Second
)

func indexPod(pod client.Object) []string {
	labels := pod.GetLabels()
	app, role := labels[render.AppLabel], labels[render.RoleLabel]
	if app == "" {
		return nil
	}
	if name := labels[render.NameLabel]; name != app && role == render.RoleApp {
		return []string{app + "/" + role, name + "/" + namesake}
	}
	return []string{app + "/" + role}
}

func appOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	if labels := pod.GetLabels(); labels[render.AppLabel] != "" {
		return []reconcile.Request{request(pod.GetNamespace(), labels[render.AppLabel])}
	}
	return nil
}

// pods returns the app's pods of one role, in order of name. They are the cache's own.
func (r *run) pods(ctx context.Context, role string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	if err := r.client.List(ctx, &pods, client.InNamespace(r.app.Namespace), client.MatchingFields{podsOfApp: r.app.Name + "/" + role}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods.Items, nil
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// podsOf returns the pods that an object controls.
func podsOf(owner metav1.Object, pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(p corev1.Pod) bool { return !metav1.IsControlledBy(&p, owner) })
}

// problem is why a pod is not ready. Its message names no pod, so it stays the same as pods come and go.
type problem struct {
	reason, message string
	hopeless        bool // waiting longer is unlikely to help
	started         bool // the container has run
}

func (p *problem) because(prefix string) error {
	if p.hopeless {
		return settle.Stalled(p.reason, "%s%s", prefix, p.message)
	}
	return settle.Waiting(p.reason, "%s%s", prefix, p.message)
}

// firstProblem returns the gravest problem among the pods, and asks for a pass when time alone will change that.
func firstProblem(pass *settle.Pass, pods []corev1.Pod) *problem {
	var first *problem
	for i := range pods {
		p, again := problemOf(&pods[i], time.Now())
		if again > 0 {
			pass.RequeueAfter(again)
		}
		if p != nil && (first == nil || p.hopeless && !first.hopeless) {
			first = p
		}
	}
	return first
}

// problemOf returns what is wrong with a pod, if anything, and when to look again.
func problemOf(pod *corev1.Pod, now time.Time) (*problem, time.Duration) {
	if pod.DeletionTimestamp != nil || hasEnded(pod) {
		return nil, 0
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
			why, _, _ := strings.Cut(c.Message, " preemption:")
			return &problem{reason: "Unschedulable", message: "pods cannot be scheduled: " + why}, 0
		}
	}
	var unready *problem
	var again time.Duration
	for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if s.Ready {
			continue
		}
		if p, again := startProblem(pod, &s, now); p != nil {
			return p, again
		}
		if p := crash(&s, now); p != nil {
			return p, 0
		}
		i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == s.Name })
		if s.State.Running != nil && i >= 0 && unready == nil {
			patience := startPatience
			if probe := pod.Spec.Containers[i].ReadinessProbe; probe != nil {
				patience += time.Duration(probe.InitialDelaySeconds) * time.Second
			}
			if again = s.State.Running.StartedAt.Add(patience).Sub(now); again <= 0 {
				unready = &problem{reason: "FailingReadiness", started: true, message: fmt.Sprintf("container %s runs, but is failing its readiness probe", s.Name)}
			}
		}
	}
	return unready, again
}

func startProblem(pod *corev1.Pod, s *corev1.ContainerStatus, now time.Time) (*problem, time.Duration) {
	if s.State.Waiting == nil {
		return nil, 0
	}
	switch waiting := s.State.Waiting; waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff":
		left := cmp.Or(pod.Status.StartTime, &pod.CreationTimestamp).Add(thirdPull).Sub(now)
		return &problem{reason: "ImagePullFailed", hopeless: left <= 0, message: "cannot pull the image " + s.Image}, left
	case "InvalidImageName", "ErrImageNeverPull":
		return &problem{reason: "ImagePullFailed", hopeless: true, message: "cannot pull the image " + s.Image + ": " + waiting.Reason}, 0
	case "CreateContainerConfigError", "CreateContainerError":
		why, _, _ := strings.Cut(waiting.Message, " (pod: ")
		return &problem{reason: waiting.Reason, message: fmt.Sprintf("container %s cannot start: %s", s.Name, why)}, 0
	}
	return nil, 0
}

func crash(s *corev1.ContainerStatus, now time.Time) *problem {
	last, crashes := cmp.Or(s.State.Terminated, s.LastTerminationState.Terminated), s.RestartCount
	if s.State.Running == nil {
		crashes++
	}
	// Not an init container that is done, nor a crash from long ago.
	if last == nil || s.State.Terminated != nil && last.ExitCode == 0 && s.RestartCount == 0 || s.State.Running != nil && now.Sub(last.FinishedAt.Time) > 10*time.Minute {
		return nil
	}
	p := &problem{reason: "Crashing", hopeless: crashes >= hopelessAfter, started: true,
		message: fmt.Sprintf("container %s is crashing with exit code %d", s.Name, last.ExitCode)}
	if last.Reason == "OOMKilled" {
		p.reason, p.message = "OutOfMemory", fmt.Sprintf("container %s runs out of memory (OOMKilled): raise size or resources.limits.memory", s.Name)
	}
	return p
}
