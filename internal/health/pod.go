package health

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

func pod(u *unstructured.Unstructured) Verdict {
	status, _ := u.Object["status"].(map[string]any)
	phase, reason := ready.Text(status, "phase"), ready.Text(status, "reason")
	v := worstTrouble(status)
	switch {
	case phase == "Succeeded":
		return Verdict{State: Ready, Reason: "Completed"}
	case phase == "Failed":
		if reason != "" || v.State != Failed || v.Reason == corev1.PodReasonUnschedulable {
			v = Verdict{Reason: cmp.Or(reason, "Failed"), Message: ready.Text(status, "message")}
		}
		v.State, v.Stalled = Failed, true
		return v
	case v.State == Failed, v.State == Unknown:
		return v
	}

	for _, conditionType := range []string{"PodScheduled", "Initialized", "Ready"} {
		if c, found := conditionIn(status, conditionType); found && c.Status != "True" {
			v = cmp.Or(v, describe("", c))
			v.State = Progressing
			return v
		} else if found && conditionType == "Ready" {
			return Verdict{State: Ready}
		}
	}
	return Verdict{State: Progressing, Reason: cmp.Or(phase, "Pending"), Message: "no node has started it"}
}

// worstTrouble describes the first trouble that is a failure, or else the first that may pass with time.
func worstTrouble(fields map[string]any) (v Verdict) {
	// Decoding is most of the cost of a verdict, and most pods have only containers that are ready.
	containers := slices.Concat(ready.Items(fields, "initContainerStatuses"), ready.Items(fields, "containerStatuses"))
	if len(containers) > 0 && !slices.ContainsFunc(containers, func(c map[string]any) bool { return c["ready"] != true }) {
		return v
	}
	var status corev1.PodStatus
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status); err != nil {
		return Verdict{State: Unknown, Reason: "UnreadableStatus", Message: "its status cannot be read: " + err.Error()}
	}
	for _, t := range ready.Troubles(&status) {
		next := describeTrouble(t, status.Phase)
		if next.State == Failed {
			return next
		}
		v = cmp.Or(v, next)
	}
	return v
}

// describeTrouble returns the zero Verdict for a trouble that says no more than the pod's conditions do.
func describeTrouble(t ready.Trouble, phase corev1.PodPhase) Verdict {
	container := func(state State, reason, what string) Verdict {
		return Verdict{State: state, Reason: reason, Message: "container " + t.Container.Name + what}
	}
	switch {
	case t.Cause == ready.Unscheduled && t.Reason == corev1.PodReasonUnschedulable:
		return Verdict{State: Failed, Reason: t.Reason, Message: t.Message}
	case t.Cause == ready.CannotStart && t.Reason == "CrashLoopBackOff":
		return container(Failed, t.Reason, " keeps crashing: "+describeExit(t.Exit))
	case t.Cause == ready.CannotStart:
		return container(Failed, t.Reason, ": "+t.Message)
	case t.Cause == ready.Exited && t.Exit.ExitCode != 0:
		return container(Failed, cmp.Or(t.Reason, "Error"), " ended: "+describeExit(t.Exit))
	case t.Cause == ready.Creating && t.Reason != "":
		return container(Progressing, t.Reason, " has not started")
	case t.Cause == ready.Unready && t.Container.Started != nil && !*t.Container.Started:
		// No readiness probe runs until the startup probe has passed.
		return container(Progressing, "ContainersNotStarted", " runs, but does not pass its startup probe")
	case t.Cause == ready.Unready && phase == corev1.PodRunning:
		return container(Progressing, "ContainersNotReady", " runs, but does not pass its readiness probe")
	}
	return Verdict{}
}

func describeExit(exit *corev1.ContainerStateTerminated) string {
	switch {
	case exit == nil:
		return "exit code unknown"
	case exit.Reason == "OOMKilled":
		return fmt.Sprint("out of memory (OOMKilled), exit code ", exit.ExitCode)
	}
	return fmt.Sprint("exit code ", exit.ExitCode)
}

// PastAttempt reports whether the object is a pod that has failed for a Job. The Job's own state says
// whether that matters.
func PastAttempt(u *unstructured.Unstructured) bool {
	if u.GetKind() != "Pod" || u.GetDeletionTimestamp() != nil || ready.Text(u.Object, "status", "phase") != "Failed" {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(u)
	return owner != nil && owner.Kind == "Job"
}
