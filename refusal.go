package settle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	// The API server has no code for an immutable field, only these wordings.
	immutableWording = regexp.MustCompile(`immutable|may not change|cannot change|may not be changed|updates to .* are forbidden|may not add or remove`)
	// dumpedValue is a whole struct that the server quotes, which may hold secrets.
	dumpedValue = regexp.MustCompile(`(?s)^Invalid value: (\{|\[|[\w.]+\{).*[}\]]: `)
)

// classify turns the API server's refusal of a child into a stall if no retry can help.
func classify(key objectKey, err error) error {
	switch {
	case err == nil, outcomeOf(err) != nil:
		return err
	case outdated(err):
	case len(immutableFields(err)) > 0:
		return Stalled(reasonImmutableField, "%s of %s cannot change: undo the change, or delete the %s to have it made again",
			strings.Join(immutableFields(err), ", "), key, key.kind.gvk.Kind)
	case apierrors.IsInvalid(err):
		return Stalled(reasonInvalidChild, "the API server refuses %s: %s", key, describeInvalid(err))
	case apierrors.IsRequestEntityTooLargeError(err), strings.Contains(err.Error(), "failed to create typed patch object"):
		// The second is how a duplicate list key or an unknown field comes back: as a 500.
		return Stalled(reasonInvalidChild, "the API server refuses %s: %w", key, err)
	}
	return fmt.Errorf("applying %s: %w", key, err)
}

func causesOf(err error) []metav1.StatusCause {
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	return status.Status().Details.Causes
}

func invalidFields(err error) []string {
	var fields []string
	for _, cause := range causesOf(err) {
		fields = append(fields, cause.Field)
	}
	return fields
}

func immutableFields(err error) []string {
	var fields []string
	for _, cause := range causesOf(err) {
		if immutableWording.MatchString(dumpedValue.ReplaceAllString(cause.Message, "")) && !slices.Contains(fields, cause.Field) {
			fields = append(fields, cause.Field)
		}
	}
	return fields
}

func describeInvalid(err error) string {
	var parts []string
	for _, cause := range causesOf(err) {
		parts = append(parts, strings.TrimPrefix(cause.Field+": "+dumpedValue.ReplaceAllString(cause.Message, ""), ": "))
	}
	if len(parts) == 0 {
		return err.Error()
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

// withoutName words an error about an object with a generated name by its prefix.
func withoutName(err error, obj client.Object) error {
	if obj.GetGenerateName() == "" {
		return err
	}
	return reworded{err, strings.ReplaceAll(err.Error(), obj.GetName(), obj.GetGenerateName())}
}

type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
