package status

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The condition types that the library sets.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
	ConditionPaused      = "Paused"
)

// maxMessage, in bytes, also fits the note of an event.
const maxMessage = 1000

// The states of an object, as the metrics name them.
const (
	StateReady   = "ready"
	StateWaiting = "waiting"
	StateFailing = "failing"
	StateStalled = "stalled"
	StatePaused  = "paused"
)

// Verdict is the state in which a reconcile has left its object.
type Verdict struct{ State, Reason, Message string }

// VerdictOf returns the verdict of a reconcile that has ended with err, which may be nil.
func VerdictOf(err error) Verdict {
	switch o := OutcomeOf(err); {
	case err == nil:
		return Verdict{StateReady, ReasonSucceeded, "up to date"}
	case errors.Is(err, ErrPanic):
		return Verdict{StateFailing, ReasonPanic, err.Error()}
	case o == nil:
		return Verdict{StateFailing, ReasonError, err.Error()}
	case o.Stalled:
		return Verdict{StateStalled, o.Reason, err.Error()}
	default:
		return Verdict{StateWaiting, o.Reason, err.Error()}
	}
}

func (v Verdict) conditions() []metav1.Condition {
	condition := func(conditionType string, status metav1.ConditionStatus) metav1.Condition {
		return metav1.Condition{Type: conditionType, Status: status, Reason: v.Reason, Message: v.Message}
	}
	switch v.State {
	case StateReady:
		return []metav1.Condition{condition(ConditionReady, metav1.ConditionTrue)}
	case StatePaused:
		return []metav1.Condition{condition(ConditionReady, metav1.ConditionUnknown), condition(ConditionPaused, metav1.ConditionTrue)}
	case StateStalled:
		return []metav1.Condition{condition(ConditionReady, metav1.ConditionFalse), condition(ConditionStalled, metav1.ConditionTrue)}
	default:
		return []metav1.Condition{condition(ConditionReady, metav1.ConditionFalse), condition(ConditionReconciling, metav1.ConditionTrue)}
	}
}

var (
	// volatile matches the ports, addresses, durations and IDs in an error's text.
	volatile    = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*(?:[-.:][0-9a-f]+)*`)
	validReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]{0,126}[A-Za-z0-9_])?$`)
)

// mergeConditions replaces the library's types and the declared ones in stored with fresh, and leaves all others.
func mergeConditions(stored []metav1.Condition, declared []string, fresh []metav1.Condition, generation int64) []metav1.Condition {
	owned := append([]string{ConditionReady, ConditionReconciling, ConditionStalled, ConditionPaused}, declared...)
	failing := slices.ContainsFunc(fresh, func(c metav1.Condition) bool { return c.Reason == ReasonError })
	merged := slices.DeleteFunc(slices.Clone(stored), func(c metav1.Condition) bool {
		return slices.Contains(owned, c.Type) && meta.FindStatusCondition(fresh, c.Type) == nil
	})
	for _, c := range fresh {
		c.Message, c.ObservedGeneration = OneLine(c.Message), generation
		if !validReason.MatchString(c.Reason) { // The API server would refuse the whole status.
			c.Reason = "Unspecified"
		}
		// If the same error with another port or request ID changed the message, each retry would write the status.
		if old := meta.FindStatusCondition(merged, c.Type); failing && old != nil && old.Reason == c.Reason && old.ObservedGeneration == generation &&
			volatile.ReplaceAllString(old.Message, "") == volatile.ReplaceAllString(c.Message, "") {
			c.Message = old.Message
		}
		meta.SetStatusCondition(&merged, c)
	}
	return merged
}

// OneLine makes a message one line of limited length.
func OneLine(message string) string {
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

// Summarize lists the first few items and counts the rest.
func Summarize(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}
