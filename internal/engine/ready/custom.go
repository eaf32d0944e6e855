package ready

import (
	"cmp"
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
	observed, reportsGeneration := number(obj.Object, "status", "observedGeneration")
	stalled, reconciling := conditionOf(obj, "Stalled"), conditionOf(obj, "Reconciling")
	switch {
	case conditionOf(obj, "Paused").status == "True", field(obj.Object, "spec", "paused") == "true", field(obj.Object, "spec", "suspend") == "true":
		return Verdict{Unknown, "it is paused"}
	case reportsGeneration && observed != obj.GetGeneration(), stalled.status == "True" && stalled.stale:
		return behind
	case stalled.status == "True":
		return Verdict{Failed, stalled.message}
	case reconciling.status == "True":
		return Verdict{Progressing, reconciling.message}
	}

	for _, conditionType := range summaries {
		switch c := conditionOf(obj, conditionType); {
		case c.status == "":
		case c.stale:
			return behind
		case c.status == "True":
			return Verdict{State: Ready}
		default:
			return Verdict{Progressing, c.message}
		}
	}

	status, _ := obj.Object["status"].(map[string]any)
	switch flag, phase := field(status, "ready"), field(status, "phase"); {
	case flag == "true", flag != "false" && goodPhases.Has(strings.ToLower(phase)):
		return Verdict{State: Ready}
	case flag == "false":
		return Verdict{Progressing, "status.ready is false"}
	case phase != "":
		return Verdict{Unknown, "its phase is " + phase}
	case reportsGeneration:
		// By kstatus's convention, a controller that has seen the generation and reports no trouble is done.
		return Verdict{State: Ready}
	case len(status) == 0:
		return Verdict{Unknown, "it has no status yet"}
	}
	return Verdict{Unknown, "its status does not say whether it is ready"}
}

// condition is one of an object's conditions. Its status is empty if the object has none of that type.
type condition struct {
	status, message string
	stale           bool // It is about an earlier generation.
}

func conditionOf(obj *unstructured.Unstructured, conditionType string) condition {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "status", "conditions")
	items, _ := value.([]any)
	for _, item := range items {
		if c, _ := item.(map[string]any); c["type"] == conditionType {
			observed, _ := number(c, "observedGeneration")
			status := field(c, "status")
			return condition{
				status:  status,
				message: cmp.Or(field(c, "message"), field(c, "reason"), conditionType+" is "+status),
				stale:   observed > 0 && observed < obj.GetGeneration(),
			}
		}
	}
	return condition{}
}
