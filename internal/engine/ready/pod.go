package ready

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// Cause is the step at which a pod or one of its containers is held up.
type Cause int

const (
	// Unscheduled means that the scheduler has not found or has not looked for a node.
	Unscheduled Cause = iota + 1
	// Creating means that the kubelet has yet to start the container, and reports no error.
	Creating
	// CannotStart means that the kubelet cannot start the container, or backs off after a crash.
	CannotStart
	// Exited means that the container has failed, or has ended again after a restart.
	Exited
	// Unready means that the container runs, but has not passed its probes.
	Unready
)

// Trouble is one reason why a pod is not ready.
type Trouble struct {
	Cause Cause
	// Reason and Message are the scheduler's or the kubelet's, such as Unschedulable or ImagePullBackOff.
	Reason, Message string
	// Container is nil for Unscheduled.
	Container *corev1.ContainerStatus
	// Exit is how the container last ended, if it ever has.
	Exit *corev1.ContainerStateTerminated
}

// Troubles returns what keeps a pod from being ready: first its scheduling, and then each container that is
// not ready, with the init containers first. The result points into the status.
func Troubles(status *corev1.PodStatus) (troubles []Trouble) {
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			troubles = append(troubles, Trouble{Cause: Unscheduled, Reason: c.Reason, Message: c.Message})
		}
	}
	for _, containers := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range containers {
			if t, found := troubleOf(&containers[i]); found {
				troubles = append(troubles, t)
			}
		}
	}
	return troubles
}

func troubleOf(c *corev1.ContainerStatus) (t Trouble, found bool) {
	t = Trouble{Cause: Creating, Container: c, Exit: cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)}
	switch state := c.State; {
	case c.Ready, state.Terminated != nil && t.Exit.ExitCode == 0 && c.RestartCount == 0:
		return Trouble{}, false
	case state.Waiting != nil:
		t.Reason, t.Message = state.Waiting.Reason, state.Waiting.Message
		if t.Reason != "" && t.Reason != "ContainerCreating" && t.Reason != "PodInitializing" {
			t.Cause = CannotStart
		}
	case state.Terminated != nil:
		t.Cause, t.Reason, t.Message = Exited, t.Exit.Reason, t.Exit.Message
	case state.Running != nil:
		t.Cause = Unready
	}
	return t, true
}
