package sim

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// behaviour is what an image does, chosen by its tag.
type behaviour string

const (
	healthy   behaviour = ""
	pullError behaviour = "sim-pull-error"
	crash     behaviour = "sim-crash"
	oom       behaviour = "sim-oom"
	unready   behaviour = "sim-unready"
	fail      behaviour = "sim-fail"
	root      behaviour = "sim-root"
	slow      behaviour = "sim-slow"
)

// exitAnnotation ends a sim-slow container with the exit code that it holds.
const exitAnnotation = "settle.dev/sim-exit"

const (
	pullBackOff = 500 * time.Millisecond // from ErrImagePull to ImagePullBackOff
	jobRunTime  = 200 * time.Millisecond
)

// behaviourOf reads an image's tag. A suffix is allowed (sim-slow-2), so that one behaviour can
// have several versions.
func behaviourOf(image string) behaviour {
	name, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	for _, b := range []behaviour{pullError, crash, oom, unready, fail, root, slow} {
		if tag == string(b) || strings.HasPrefix(tag, string(b)+"-") {
			return b
		}
	}
	return healthy
}

// role is what is expected of a container.
type role int

const (
	serves      role = iota // runs for as long as its pod
	completes               // the work of a Job
	initialises             // an init container that is not a sidecar
)

// container returns the next status of a container whose turn has come.
func (s *step) container(c *corev1.Container, r role, old corev1.ContainerStatus) corev1.ContainerStatus {
	if old.State.Terminated != nil {
		return old
	}
	status := waiting(c, "", "")
	status.RestartCount, status.LastTerminationState = old.RestartCount, old.LastTerminationState
	b := behaviourOf(c.Image)
	if b == pullError {
		status.State.Waiting = s.pullFailure(c)
		return status
	}
	// Configuration matters only until the container exists.
	if old.ContainerID == "" {
		if problem := configProblem(s.pod, c, s.keys); problem != "" {
			s.warn("Failed", "Error: "+problem)
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: problem}
			return status
		}
	}

	status.ContainerID = fmt.Sprintf("simulated://%x", sha256.Sum256([]byte(string(s.pod.UID)+c.Name+c.Image)))
	status.ImageID = c.Image
	sameRun := old.ContainerID == status.ContainerID
	startedAt := s.stamp()
	if sameRun && old.State.Running != nil {
		startedAt = old.State.Running.StartedAt
	}
	age := s.clocks.age(c, s.now)

	exit := s.exitOf(b, r, age)
	if exit == nil {
		status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: startedAt}}
		status.Started, status.Ready = ptr.To(true), b != unready && r != initialises
		if b == unready {
			s.warn("Unhealthy", "Readiness probe failed: the image tag is "+string(unready))
		}
		return status
	}
	exit.StartedAt, exit.FinishedAt, exit.ContainerID = startedAt, s.stamp(), status.ContainerID
	if r != serves && (exit.ExitCode == 0 || s.pod.Spec.RestartPolicy == corev1.RestartPolicyNever) {
		status.State = corev1.ContainerState{Terminated: exit}
		status.Ready = r == initialises && exit.ExitCode == 0
		return status
	}

	restarts, delay, next := backOff(age)
	s.wakeIn(next)
	if sameRun && restarts <= old.RestartCount && old.State.Waiting != nil {
		return old
	}
	status.RestartCount = max(restarts, old.RestartCount)
	status.LastTerminationState = corev1.ContainerState{Terminated: exit}
	status.State.Waiting = &corev1.ContainerStateWaiting{
		Reason:  "CrashLoopBackOff",
		Message: fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", delay, c.Name, podRef(s.pod)),
	}
	s.warn("BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", c.Name, podRef(s.pod)))
	return status
}

func (s *step) pullFailure(c *corev1.Container) *corev1.ContainerStateWaiting {
	cause := fmt.Sprintf("failed to pull and unpack image %q: not found", c.Image)
	s.warn("Failed", fmt.Sprintf("Failed to pull image %q: %s", c.Image, cause))
	if age := s.clocks.age(c, s.now); age < pullBackOff {
		s.wakeIn(pullBackOff - age)
		return &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: cause}
	}
	return &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", c.Image, cause)}
}

// exitOf returns how the container's process has ended, or nil while it runs.
func (s *step) exitOf(b behaviour, r role, age time.Duration) *corev1.ContainerStateTerminated {
	switch {
	case b == oom:
		return &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}
	case b == crash:
		return exited(1)
	case r == serves, b == unready && r == completes:
		return nil
	case r == initialises && s.pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		return exited(0) // sim-fail and sim-slow leave long-running pods alone
	case b == slow:
		value, set := s.pod.Annotations[exitAnnotation]
		code, err := strconv.ParseUint(value, 10, 8)
		if err == nil {
			return exited(int32(code))
		}
		if set {
			s.warn("InvalidAnnotation", fmt.Sprintf("%s is %q: use an exit code from 0 to 255", exitAnnotation, value))
		}
		return nil
	case r == completes && age < jobRunTime:
		s.wakeIn(jobRunTime - age)
		return nil
	case b == fail:
		return exited(1)
	}
	return exited(0)
}

func exited(code int32) *corev1.ContainerStateTerminated {
	if code == 0 {
		return &corev1.ContainerStateTerminated{Reason: "Completed"}
	}
	return &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Error"}
}

// backOff returns how often a crashing container has restarted at an age, its present delay, and
// the time to its next restart. The first six are quick, to reach a Job's default limit in seconds.
func backOff(age time.Duration) (restarts int32, delay, next time.Duration) {
	delay = 500 * time.Millisecond
	for ; age >= delay; restarts++ {
		age -= delay
		if restarts >= 5 {
			delay = min(max(2*delay, 10*time.Second), 5*time.Minute)
		}
	}
	return restarts, delay, delay - age
}

func waiting(c *corev1.Container, reason, message string) corev1.ContainerStatus {
	return corev1.ContainerStatus{
		Name: c.Name, Image: c.Image, Started: ptr.To(false),
		State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}},
	}
}

// stop ends a container that still runs or waits.
func stop(status *corev1.ContainerStatus, code int32, now metav1.Time) {
	if status.State.Terminated != nil {
		return
	}
	exit := &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was terminated"}
	if running := status.State.Running; running != nil {
		exit = exited(code)
		exit.StartedAt, exit.FinishedAt, exit.ContainerID = running.StartedAt, now, status.ContainerID
	}
	status.State, status.Ready, status.Started = corev1.ContainerState{Terminated: exit}, false, ptr.To(false)
}

// clocks holds when each container first tried its image. A status has only whole seconds.
type clocks map[[2]string]time.Time

func (c clocks) age(container *corev1.Container, now time.Time) time.Duration {
	key := [2]string{container.Name, container.Image}
	if _, ok := c[key]; !ok {
		c[key] = now
	}
	return now.Sub(c[key])
}
