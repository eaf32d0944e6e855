package ssa

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// quoted matches the content that the server quotes in a refusal, which may hold secrets: a whole struct,
// the difference between two pods on the lines after the first, or a value of the wrong type.
var quoted = regexp.MustCompile(`(?s)^Invalid value: (\{|\[|[\w.]+\{).*[}\]]: |\n.*|, got &.*`)

// Outdated reports that a precondition failed: the object is not the one that we saw.
func Outdated(err error) bool {
	return apierrors.IsConflict(err) || slices.Contains(invalidFields(err), "metadata.uid")
}

// Refused reports that the server has turned a request down, so that nothing has changed.
func Refused(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !Outdated(err) && slices.Contains([]int32{
		http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity,
	}, status.Status().Code)
}

// Invalid reports that the server objects to the content of a write.
func Invalid(err error) bool {
	// The last is how a duplicate list key or an unknown field comes back: as a 500.
	return apierrors.IsInvalid(err) && !Outdated(err) || apierrors.IsRequestEntityTooLargeError(err) ||
		apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed to create typed patch object")
}

// Describe words a refusal for a condition's message, without the content that it quotes.
func Describe(err error) string {
	var parts []string
	for _, cause := range causesOf(err) {
		parts = append(parts, strings.TrimPrefix(cause.Field+": "+quoted.ReplaceAllString(cause.Message, ""), ": "))
	}
	if len(parts) == 0 {
		return quoted.ReplaceAllString(strings.Replace(err.Error(), "errors:\n", "", 1), "")
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

func causesOf(err error) []metav1.StatusCause {
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	return status.Status().Details.Causes
}

// fieldCauses returns the causes that come from the validation of a field. An admission
// policy's cause has only a message, in which any word may stand.
func fieldCauses(err error) []metav1.StatusCause {
	return slices.DeleteFunc(slices.Clone(causesOf(err)), func(cause metav1.StatusCause) bool { return cause.Type == "" })
}

func invalidFields(err error) []string {
	var fields []string
	for _, cause := range fieldCauses(err) {
		fields = append(fields, cause.Field)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// answered tells a verdict of the server on a dry run from a failure to get one.
func answered(err error) bool { return err == nil || Refused(err) || Invalid(err) }
