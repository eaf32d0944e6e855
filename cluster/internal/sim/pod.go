package sim

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// simulatedCondition tells a controller that the pod's address leads nowhere.
const simulatedCondition corev1.PodConditionType = "settle.dev/Simulated"

// world is all that a pod's next status depends on, apart from the pod.
type world struct {
	now           time.Time
	hostIP, podIP string
	clocks        clocks
	keys          keysFunc
}

// outcome is what the kubelet should report.
type outcome struct {
	status   corev1.PodStatus
	warnings []warning
	after    time.Duration // when the status will change by itself, or 0
}

type warning struct{ reason, message string }

// step is one look at a pod.
type step struct {
	world
	outcome
	pod *corev1.Pod
}

// advance works out the status that a kubelet would report for the pod now.
func advance(pod *corev1.Pod, w world) outcome {
	s := &step{world: w, pod: pod, outcome: outcome{status: *pod.Status.DeepCopy()}}
	if finished(pod.Status.Phase) {
		return s.outcome
	}
	status := &s.status
	status.ObservedGeneration = pod.Generation
	status.HostIP, status.HostIPs = w.hostIP, []corev1.HostIP{{IP: w.hostIP}}
	if status.StartTime == nil {
		status.StartTime = ptr.To(s.stamp())
	}

	initialised := s.runContainers(s.mount())
	status.Phase = s.phase(initialised)
	if limit := pod.Spec.ActiveDeadlineSeconds; limit != nil && !finished(status.Phase) {
		if left := status.StartTime.Add(time.Duration(*limit) * time.Second).Sub(w.now); left > 0 {
			s.wakeIn(left)
		} else {
			status.Phase, status.Reason = corev1.PodFailed, "DeadlineExceeded"
			status.Message = "Pod was active on the node longer than the specified deadline"
		}
	}
	if pod.DeletionTimestamp != nil || finished(status.Phase) {
		s.terminate()
	}
	s.setConditions(initialised)
	return s.outcome
}

// mount sets up the pod's volumes and then gives it an address, which shows that they are there.
func (s *step) mount() bool {
	if s.status.PodIP != "" {
		return true
	}
	if problem := mountProblem(s.pod, s.keys); problem != "" {
		s.warn("FailedMount", problem)
		return false
	}
	s.status.PodIP = s.podIP
	if s.pod.Spec.HostNetwork {
		s.status.PodIP = s.hostIP
	}
	s.status.PodIPs = []corev1.PodIP{{IP: s.status.PodIP}}
	return true
}

// runContainers takes init containers in order and then the rest, and reports whether it got to those.
func (s *step) runContainers(mounted bool) (initialised bool) {
	spec := &s.pod.Spec
	reason := "ContainerCreating"
	if len(spec.InitContainers) > 0 {
		reason = "PodInitializing"
	}
	proceed := mounted
	run := func(c *corev1.Container, r role, olds []corev1.ContainerStatus) corev1.ContainerStatus {
		var old corev1.ContainerStatus
		if i := slices.IndexFunc(olds, func(o corev1.ContainerStatus) bool { return o.Name == c.Name }); i >= 0 {
			old = olds[i]
		}
		if !proceed && old.ContainerID == "" {
			return waiting(c, reason, "")
		}
		return s.container(c, r, *old.DeepCopy())
	}

	s.status.InitContainerStatuses, s.status.ContainerStatuses = nil, nil
	for _, c := range spec.InitContainers {
		r := initialises
		if isSidecar(c) {
			r = serves
		}
		status := run(&c, r, s.pod.Status.InitContainerStatuses)
		proceed = proceed && (succeeded(status) || r == serves && status.State.Running != nil)
		s.status.InitContainerStatuses = append(s.status.InitContainerStatuses, status)
	}
	r := completes
	if spec.RestartPolicy == corev1.RestartPolicyAlways {
		r = serves
	}
	for _, c := range spec.Containers {
		s.status.ContainerStatuses = append(s.status.ContainerStatuses, run(&c, r, s.pod.Status.ContainerStatuses))
	}
	return proceed || len(spec.InitContainers) == 0 || s.pod.Status.Phase == corev1.PodRunning
}

func (s *step) phase(initialised bool) corev1.PodPhase {
	containers := s.status.ContainerStatuses
	switch {
	case slices.ContainsFunc(s.status.InitContainerStatuses, failed):
		return corev1.PodFailed
	case !initialised, s.pod.Status.Phase != corev1.PodRunning && slices.ContainsFunc(containers, neverRan):
		return corev1.PodPending
	case slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return c.State.Terminated == nil }):
		return corev1.PodRunning
	case slices.ContainsFunc(containers, failed):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

// terminate stops what still runs. A server shuts down cleanly; unfinished work dies of SIGTERM.
func (s *step) terminate() {
	var code int32
	if s.pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		code = 143
	}
	for i := range s.status.InitContainerStatuses {
		if status := &s.status.InitContainerStatuses[i]; status.State.Running != nil {
			stop(status, 0, s.stamp())
		}
	}
	for i := range s.status.ContainerStatuses {
		if status := &s.status.ContainerStatuses[i]; status.State.Running != nil || !finished(s.status.Phase) {
			stop(status, code, s.stamp())
		}
	}
	if !finished(s.status.Phase) {
		s.status.Phase = corev1.PodSucceeded
		if slices.ContainsFunc(s.status.ContainerStatuses, failed) {
			s.status.Phase = corev1.PodFailed
		}
	}
	s.after = 0
}

func (s *step) setConditions(initialised bool) {
	var unready, incomplete []string
	for i, c := range s.status.InitContainerStatuses {
		if !c.Ready {
			incomplete = append(incomplete, c.Name)
			if isSidecar(s.pod.Spec.InitContainers[i]) {
				unready = append(unready, c.Name)
			}
		}
	}
	for _, c := range s.status.ContainerStatuses {
		if !c.Ready {
			unready = append(unready, c.Name)
		}
	}

	var reason, message string
	if !initialised {
		reason, message = "ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %s", incomplete)
	}
	s.setCondition(corev1.PodReadyToStartContainers, s.status.PodIP != "" && !finished(s.status.Phase), "", "")
	s.setCondition(corev1.PodInitialized, initialised, reason, message)

	switch {
	case s.status.Phase == corev1.PodSucceeded:
		reason, message = "PodCompleted", ""
	case s.status.Phase == corev1.PodFailed:
		reason, message = "PodFailed", ""
	case len(unready) > 0:
		reason, message = "ContainersNotReady", fmt.Sprintf("containers with unready status: %s", unready)
	}
	s.setCondition(corev1.ContainersReady, reason == "", reason, message)
	for _, gate := range s.pod.Spec.ReadinessGates {
		if c := s.condition(gate.ConditionType); reason == "" && (c == nil || c.Status != corev1.ConditionTrue) {
			reason, message = "ReadinessGatesNotReady", fmt.Sprintf("the status of pod readiness gate %q is not \"True\"", gate.ConditionType)
		}
	}
	s.setCondition(corev1.PodReady, reason == "", reason, message)
	s.setCondition(corev1.PodScheduled, true, "", "")
	s.setCondition(simulatedCondition, true, "SimulatedNode", "No container runs")
}

func (s *step) condition(kind corev1.PodConditionType) *corev1.PodCondition {
	if i := slices.IndexFunc(s.status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return &s.status.Conditions[i]
	}
	return nil
}

func (s *step) setCondition(kind corev1.PodConditionType, holds bool, reason, message string) {
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	if s.condition(kind) == nil {
		s.status.Conditions = append(s.status.Conditions, corev1.PodCondition{Type: kind})
	}
	c := s.condition(kind)
	if c.Status != status {
		c.LastTransitionTime = s.stamp()
	}
	c.Status, c.Reason, c.Message, c.ObservedGeneration = status, reason, message, s.pod.Generation
}

func (s *step) warn(reason, message string) {
	s.warnings = append(s.warnings, warning{reason, message})
}

func (s *step) wakeIn(d time.Duration) {
	if s.after == 0 || d < s.after {
		s.after = d
	}
}

// stamp is the time as the API stores it.
func (s *step) stamp() metav1.Time { return metav1.NewTime(s.now.Truncate(time.Second)) }

func finished(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

func isSidecar(c corev1.Container) bool {
	return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func neverRan(c corev1.ContainerStatus) bool { return c.ContainerID == "" }

func succeeded(c corev1.ContainerStatus) bool {
	return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
}

func failed(c corev1.ContainerStatus) bool { return c.State.Terminated != nil && !succeeded(c) }
