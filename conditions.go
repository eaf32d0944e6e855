package settle

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	conditionReady       = "Ready"
	conditionReconciling = "Reconciling"
	conditionStalled     = "Stalled"
	conditionPaused      = "Paused"
	libraryConditions    = 4

	// maxMessage, in bytes, also fits the note of an event.
	maxMessage = 1000
)

// The states of an object, as the metrics name them.
const (
	stateReady   = "ready"
	stateWaiting = "waiting"
	stateFailing = "failing"
	stateStalled = "stalled"
	statePaused  = "paused"
)

// verdict is how a pass left its object.
type verdict struct{ state, reason, message string }

var paused = verdict{statePaused, reasonPaused, "not reconciled while it has the label " + ignoreLabel + "=" + ignoreValue}

func verdictOf(err error) verdict {
	switch o := outcomeOf(err); {
	case err == nil:
		return verdict{stateReady, reasonSucceeded, "up to date"}
	case errors.Is(err, errPanic):
		return verdict{stateFailing, reasonPanic, err.Error()}
	case o == nil:
		return verdict{stateFailing, reasonError, err.Error()}
	case o.stalled:
		return verdict{stateStalled, o.reason, err.Error()}
	default:
		return verdict{stateWaiting, o.reason, err.Error()}
	}
}

func (v verdict) conditions() []metav1.Condition {
	condition := func(conditionType string, status metav1.ConditionStatus) metav1.Condition {
		return metav1.Condition{Type: conditionType, Status: status, Reason: v.reason, Message: v.message}
	}
	switch v.state {
	case stateReady:
		return []metav1.Condition{condition(conditionReady, metav1.ConditionTrue)}
	case statePaused:
		return []metav1.Condition{condition(conditionReady, metav1.ConditionUnknown), condition(conditionPaused, metav1.ConditionTrue)}
	case stateStalled:
		return []metav1.Condition{condition(conditionReady, metav1.ConditionFalse), condition(conditionStalled, metav1.ConditionTrue)}
	default:
		return []metav1.Condition{condition(conditionReady, metav1.ConditionFalse), condition(conditionReconciling, metav1.ConditionTrue)}
	}
}

var (
	// volatile matches the ports, addresses, durations and IDs in an error's text.
	volatile    = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*(?:[-.:][0-9a-f]+)*`)
	validReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]{0,126}[A-Za-z0-9_])?$`)
)

// mergeConditions replaces the owned types in stored with fresh, and keeps all others.
func mergeConditions(stored []metav1.Condition, owned []string, fresh []metav1.Condition, generation int64) []metav1.Condition {
	failing := slices.ContainsFunc(fresh, func(c metav1.Condition) bool { return c.Reason == reasonError })
	merged := slices.DeleteFunc(slices.Clone(stored), func(c metav1.Condition) bool {
		return slices.Contains(owned, c.Type) && meta.FindStatusCondition(fresh, c.Type) == nil
	})
	for _, c := range fresh {
		c.Message, c.ObservedGeneration = bound(c.Message), generation
		if !validReason.MatchString(c.Reason) { // The API server would refuse the whole status.
			c.Reason = "Unspecified"
		}
		// The same error with another port or request ID is no news.
		if old := meta.FindStatusCondition(merged, c.Type); failing && old != nil && old.Reason == c.Reason && old.ObservedGeneration == generation &&
			volatile.ReplaceAllString(old.Message, "") == volatile.ReplaceAllString(c.Message, "") {
			c.Message = old.Message
		}
		meta.SetStatusCondition(&merged, c)
	}
	return merged
}

// bound makes a message one line of limited length.
func bound(message string) string {
	message = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, message)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage-3], "") + "..."
	}
	return message
}
