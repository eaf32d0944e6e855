package ready

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	behind = Verdict{Progressing, "its controller has not seen this generation yet"}

	// summaries are the types of condition that stand for a whole object. The first one that is there counts.
	summaries = []string{"Ready", "Available", "Programmed", "Succeeded", "Complete", "Established", "Healthy"}
	// goodPhases are the values of status.phase that say that all is well, in lower case.
	goodPhases = sets.New("ready", "running", "active", "available", "bound", "healthy", "succeeded", "completed")
)

// custom judges an object by the conventions that custom kinds follow.
func custom(obj *unstructured.Unstructured) Verdict {
	observed, reportsGeneration := ObservedGeneration(obj)
	stalled, reconciling := conditionOf(obj, "Stalled"), conditionOf(obj, "Reconciling")
	switch {
	case conditionOf(obj, "Paused").Status == "True", PausedBy(obj) != "":
		return Verdict{Unknown, "it is paused"}
	case reportsGeneration && observed != obj.GetGeneration(), stalled.Status == "True" && stalled.Stale(obj.GetGeneration()):
		return behind
	case stalled.Status == "True":
		return Verdict{Failed, stalled.explain()}
	case reconciling.Status == "True":
		return Verdict{Progressing, reconciling.explain()}
	}

	for _, conditionType := range summaries {
		switch c := conditionOf(obj, conditionType); {
		case c.Status == "":
		case c.Stale(obj.GetGeneration()):
			return behind
		case c.Status == "True":
			return Verdict{State: Ready}
		default:
			return Verdict{Progressing, c.explain()}
		}
	}

	status, _ := obj.Object["status"].(map[string]any)
	switch flag, phase := Text(status, "ready"), Text(status, "phase"); {
	case flag == "true", flag != "false" && goodPhases.Has(strings.ToLower(phase)):
		return Verdict{State: Ready}
	case flag == "false":
		return Verdict{Progressing, "status.ready is false"}
	case status["phase"] != nil && status["phase"] != "":
		return Verdict{Unknown, fmt.Sprint("its phase is ", status["phase"])}
	case reportsGeneration:
		// By kstatus's convention, a controller that has seen the generation and reports no trouble is done.
		return Verdict{State: Ready}
	case len(status) == 0:
		return Verdict{Unknown, "it has no status yet"}
	}
	return Verdict{Unknown, "its status does not say whether it is ready"}
}

// InProgress reports whether the status itself says that the object's controller has work left. Unlike [Of]
// it asks for no evidence of readiness, so use it only to decide whether to wait longer.
func InProgress(obj *unstructured.Unstructured) bool {
	observed, reported := ObservedGeneration(obj)
	ready := conditionOf(obj, "Ready").Status
	return reported && observed != obj.GetGeneration() || conditionOf(obj, "Reconciling").Status == "True" || ready == "False" || ready == "Unknown"
}
