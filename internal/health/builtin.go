package health

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// builtin judges the kinds of Kubernetes whose conditions do not tell the whole story.
var builtin = map[string]func(Judge, *unstructured.Unstructured) Verdict{
	"Deployment.apps":       workload,
	"StatefulSet.apps":      workload,
	"DaemonSet.apps":        workload,
	"ReplicaSet.apps":       workload,
	"Job.batch":             job,
	"PersistentVolumeClaim": claim,
	"Service":               service,
}

// ReadsSpec reports whether a verdict on the kind depends on its spec.
func ReadsSpec(kind schema.GroupKind) bool {
	return builtin[kind.String()] != nil || kind == schema.GroupKind{Kind: "Namespace"}
}

func workload(_ Judge, u *unstructured.Unstructured) Verdict {
	result, err := kstatus.Compute(u)
	switch {
	case err != nil:
		return Verdict{State: Unknown, Reason: "UnreadableStatus", Message: err.Error()}
	case result.Status == kstatus.CurrentStatus:
		return Verdict{State: Ready}
	case text(u.Object, "spec", "paused") == "true":
		return Verdict{State: Paused, Reason: "Paused", Message: "its rollout is paused", Stalled: true}
	}
	ready := max(number(u.Object, "status", "readyReplicas"), number(u.Object, "status", "numberReady"))
	if wanted := max(number(u.Object, "spec", "replicas"), number(u.Object, "status", "desiredNumberScheduled")); ready < wanted {
		return Verdict{State: Progressing, Reason: "PodsNotReady", Message: fmt.Sprintf("%d of %d pods are ready", ready, wanted)}
	}
	return Verdict{State: Progressing, Reason: "RollingOut", Message: result.Message}
}

func job(_ Judge, u *unstructured.Unstructured) Verdict {
	if failed := number(u.Object, "status", "failed"); failed > 0 {
		return Verdict{State: Progressing, Reason: "Retrying", Message: fmt.Sprint("failed pods so far: ", failed)}
	}
	if number(u.Object, "status", "active")+number(u.Object, "status", "succeeded") > 0 {
		return Verdict{State: Running}
	}
	return Verdict{State: Progressing, Reason: "NoPods", Message: "it has no pod yet"}
}

func claim(j Judge, u *unstructured.Unstructured) Verdict {
	class := text(u.Object, "spec", "storageClassName")
	switch text(u.Object, "status", "phase") {
	case "Bound":
		return Verdict{State: Ready}
	case "Lost":
		return Verdict{State: Failed, Reason: "Lost", Message: "its volume no longer exists"}
	}
	if class == "" {
		return Verdict{State: Progressing, Reason: "Unbound", Message: "no volume is bound to it, and it has no storage class"}
	}
	if u.GetAnnotations()["volume.kubernetes.io/selected-node"] == "" && j.BindsLate != nil && j.BindsLate(class) {
		return Verdict{State: Ready, Reason: "WaitForFirstConsumer", Message: "it gets a volume when a pod uses it"}
	}
	return Verdict{State: Progressing, Reason: "Unbound", Message: fmt.Sprintf("no volume of storage class %q is bound to it", class)}
}

func service(_ Judge, u *unstructured.Unstructured) Verdict {
	if text(u.Object, "spec", "type") == "LoadBalancer" && len(items(u.Object, "status", "loadBalancer", "ingress")) == 0 {
		return Verdict{State: Progressing, Reason: "NoAddress", Message: "its load balancer has no address yet"}
	}
	return Verdict{State: Ready}
}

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
