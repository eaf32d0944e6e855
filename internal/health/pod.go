package health

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func pod(u *unstructured.Unstructured) Verdict {
	status, _ := u.Object["status"].(map[string]any)
	v, troubled := containerTrouble(status)
	switch text(status, "phase") {
	case "Succeeded":
		return Verdict{State: Ready, Reason: "Completed"}
	case "Failed":
		if reason := text(status, "reason"); reason != "" || !troubled {
			v = Verdict{Reason: cmp.Or(reason, "Failed"), Message: text(status, "message")}
		}
		v.State, v.Stalled = Failed, true
		return v
	}
	if troubled {
		return v
	}

	conditions := parseConditions(status["conditions"])
	for _, conditionType := range []string{"PodScheduled", "Initialized", "Ready"} {
		i := slices.IndexFunc(conditions, func(c condition) bool { return c.conditionType == conditionType })
		switch {
		case i < 0:
		case conditions[i].status == "True":
			if conditionType == "Ready" {
				return Verdict{State: Ready}
			}
		case conditions[i].reason == "Unschedulable":
			return Verdict{State: Failed, Reason: "Unschedulable", Message: conditions[i].message}
		default:
			if v.State == "" {
				v = describe("", conditions[i])
			}
			v.State = Progressing
			return v
		}
	}
	return Verdict{State: Progressing, Reason: cmp.Or(text(status, "phase"), "Pending"), Message: "no node has started it"}
}

// containerTrouble returns the first container that has failed, or else one that is not there yet.
func containerTrouble(status map[string]any) (v Verdict, failed bool) {
	for _, c := range slices.Concat(items(status, "initContainerStatuses"), items(status, "containerStatuses")) {
		name := "container " + text(c, "name")
		reason, code := text(c, "state", "waiting", "reason"), text(c, "state", "terminated", "exitCode")
		switch {
		case reason == "CrashLoopBackOff":
			return Verdict{State: Failed, Reason: reason, Message: name + " keeps crashing: " + exitOf(c, "lastState")}, true
		case reason != "" && reason != "ContainerCreating" && reason != "PodInitializing":
			return Verdict{State: Failed, Reason: reason, Message: name + ": " + text(c, "state", "waiting", "message")}, true
		case code != "" && code != "0":
			return Verdict{State: Failed, Reason: cmp.Or(text(c, "state", "terminated", "reason"), "Error"), Message: name + " ended: " + exitOf(c, "state")}, true
		case v.State != "":
		case reason != "":
			v = Verdict{State: Progressing, Reason: reason, Message: name + " has not started"}
		case field(c, "state", "running") != nil && text(c, "started") == "false" && text(c, "ready") != "true":
			// No readiness probe runs until the startup probe has passed.
			v = Verdict{State: Progressing, Reason: "ContainersNotStarted", Message: name + " runs, but does not pass its startup probe"}
		case field(c, "state", "running") != nil && text(c, "ready") != "true" && text(status, "phase") == "Running":
			v = Verdict{State: Progressing, Reason: "ContainersNotReady", Message: name + " runs, but does not pass its readiness probe"}
		}
	}
	return v, false
}

func exitOf(container map[string]any, state string) string {
	exit := "exit code " + cmp.Or(text(container, state, "terminated", "exitCode"), "unknown")
	if text(container, state, "terminated", "reason") == "OOMKilled" {
		return "out of memory (OOMKilled), " + exit
	}
	return exit
}

// PastAttempt reports whether the object is a pod that has failed for a Job. The Job's own state says
// whether that matters.
func PastAttempt(u *unstructured.Unstructured) bool {
	if u.GetKind() != "Pod" || u.GetDeletionTimestamp() != nil || text(u.Object, "status", "phase") != "Failed" {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(u)
	return owner != nil && owner.Kind == "Job"
}
