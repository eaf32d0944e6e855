package ssa

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestDescribeQuotesNoContent(t *testing.T) {
	spec := field.NewPath("spec")
	for want, err := range map[string]error{
		"spec: field is immutable":                   invalid(field.Invalid(spec, map[string]string{"password": "hunter2"}, "field is immutable")),
		"spec: Forbidden: pod updates may not do so": invalid(field.Forbidden(spec, "pod updates may not do so\n- Value: hunter2")),
		"Internal error occurred: .stringData.pin: expected string": apierrors.NewInternalError(
			errors.New("errors:\n.stringData.pin: expected string, got &value.valueUnstructured{Value:1234}")),
	} {
		if got := Describe(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
