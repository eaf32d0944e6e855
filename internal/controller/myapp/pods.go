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
	// roleCanary does so too. It finds those of the app's pods that are a canary's.
	roleCanary = "canary"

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
	keys := []string{app + "/" + role}
	if name := labels[render.NameLabel]; name != app && role == render.RoleApp {
		keys = append(keys, name+"/"+namesake)
	}
	if labels[render.CanaryLabel] != "" && role == render.RoleApp {
		keys = append(keys, app+"/"+roleCanary)
	}
	return keys
}

// trimPod drops from the spec of an app's pod what the controller never reads, before the pod is cached.
func trimPod(pod *corev1.Pod) {
	if pod.Labels[settle.ControllerLabel] != render.Controller {
		return // Another controller shares the cache.
	}
	spec := &pod.Spec
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i, c := range containers {
			containers[i] = corev1.Container{Name: c.Name, Ports: c.Ports, ReadinessProbe: c.ReadinessProbe, RestartPolicy: c.RestartPolicy}
		}
	}
	*spec = corev1.PodSpec{
		InitContainers: spec.InitContainers, Containers: spec.Containers, NodeName: spec.NodeName, ServiceAccountName: spec.ServiceAccountName, Affinity: spec.Affinity,
	}
}

func appOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	if labels := pod.GetLabels(); labels[render.AppLabel] != "" {
		return []reconcile.Request{request(pod.GetNamespace(), labels[render.AppLabel])}
	}
	return nil
}

// pods returns the app's pods of one role, in order of name. They belong to the cache, and must not be changed.
// Their specs have only what trimPod leaves.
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
	hopeless        bool // Waiting longer is unlikely to help.
	started         bool // The container has run.
}

func (p *problem) because(prefix string) error {
	if p.hopeless {
		return settle.Stalled(p.reason, "%s%s", prefix, p.message)
	}
	return settle.Waiting(p.reason, "%s%s", prefix, p.message)
}

// firstProblem returns the most severe problem among the pods, and asks for a pass when time alone will change that.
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
	var unready *problem
	var again time.Duration
	for _, t := range settle.PodTroubles(pod) {
		if p, again := startProblem(pod, t, now); p != nil {
			return p, again
		}
		if p := crash(t, now); p != nil {
			return p, 0
		}
		if t.Cause != settle.ContainerUnready || unready != nil {
			continue
		}
		running := render.LongRunning(&pod.Spec)
		if i := slices.IndexFunc(running, func(c corev1.Container) bool { return c.Name == t.Container.Name }); i >= 0 {
			patience := startPatience
			if probe := running[i].ReadinessProbe; probe != nil {
				patience += time.Duration(probe.InitialDelaySeconds) * time.Second
			}
			if again = t.Container.State.Running.StartedAt.Add(patience).Sub(now); again <= 0 {
				unready = &problem{reason: "FailingReadiness", started: true, message: fmt.Sprintf("container %s runs, but is failing its readiness probe", t.Container.Name)}
			}
		}
	}
	return unready, again
}

// startProblem returns the problem of a pod that cannot start, and how long it is until that is hopeless.
func startProblem(pod *corev1.Pod, t settle.PodTrouble, now time.Time) (*problem, time.Duration) {
	if t.Reason == corev1.PodReasonUnschedulable {
		why, _, _ := strings.Cut(t.Message, " preemption:")
		return &problem{reason: t.Reason, message: "pods cannot be scheduled: " + why}, 0
	}
	if t.Cause != settle.ContainerCannotStart {
		return nil, 0
	}
	switch t.Reason {
	case "ErrImagePull", "ImagePullBackOff":
		left := cmp.Or(pod.Status.StartTime, &pod.CreationTimestamp).Add(thirdPull).Sub(now)
		return &problem{reason: "ImagePullFailed", hopeless: left <= 0, message: "cannot pull the image " + t.Container.Image}, left
	case "InvalidImageName", "ErrImageNeverPull":
		return &problem{reason: "ImagePullFailed", hopeless: true, message: "cannot pull the image " + t.Container.Image + ": " + t.Reason}, 0
	case "CreateContainerConfigError", "CreateContainerError":
		why, _, _ := strings.Cut(t.Message, " (pod: ")
		return &problem{reason: t.Reason, message: fmt.Sprintf("container %s cannot start: %s", t.Container.Name, why)}, 0
	}
	return nil, 0
}

// crash returns the problem of a container that has ended, unless it has run for ten minutes since.
func crash(t settle.PodTrouble, now time.Time) *problem {
	running := t.Cause == settle.ContainerUnready
	if t.Exit == nil || running && now.Sub(t.Exit.FinishedAt.Time) > 10*time.Minute {
		return nil
	}
	name, crashes := t.Container.Name, t.Container.RestartCount
	if !running {
		crashes++
	}
	p := &problem{reason: "Crashing", hopeless: crashes >= hopelessAfter, started: true,
		message: fmt.Sprintf("container %s is crashing with exit code %d", name, t.Exit.ExitCode)}
	if t.Exit.Reason == "OOMKilled" {
		p.reason, p.message = "OutOfMemory", fmt.Sprintf("container %s runs out of memory (OOMKilled): raise size or resources.limits.memory", name)
	}
	return p
}
