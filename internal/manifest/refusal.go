package manifest

import (
	"errors"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	// quotedContent matches where the API server quotes more than one value: a struct or a list, the
	// object that a patch would give, the difference between two pods, or a value of the wrong type.
	quotedContent = regexp.MustCompile(`(?s)Invalid value: (\{|\[|[\w.]+\{).*[}\]]: |Invalid value: "(\{|map\[).*[}\]]": |\n.*|, got &.*`)
	// secretFaults are the messages about a Secret that are known to hold no value.
	secretFaults = regexp.MustCompile(`unknown field "[^"]*"|illegal base64 data|field is immutable.*|may not be more than \d+ bytes|a valid config key must [^(]*[^( ]`)
)

// Refusal turns the API server's refusal of the object into an [*Error] for each of its objections, joined.
// They quote no value of a Secret, and at most the one faulty value of another object.
func (o Object) Refusal(err error) error {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return o.Errorf("", "%v", err)
	}
	causes := []metav1.StatusCause{{Type: metav1.CauseType(status.Status().Reason), Message: strings.Replace(err.Error(), "errors:\n", "", 1)}}
	if details := status.Status().Details; details != nil && len(details.Causes) > 0 {
		causes = details.Causes
	}
	var errs []error
	for _, cause := range causes {
		message := quotedContent.ReplaceAllString(cause.Message, "")
		if o.GroupVersionKind().GroupKind().String() == "Secret" && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			message = secretFault(cause.Type, message)
		}
		if cause.Field == "" || cause.Field == "<nil>" || cause.Field == "patch" {
			errs = append(errs, o.Errorf("", "%s", message))
		} else {
			errs = append(errs, o.Errorf(cause.Field, "%s: %s", cause.Field, message))
		}
	}
	return errors.Join(errs...)
}

func secretFault(kind metav1.CauseType, message string) string {
	if known := secretFaults.FindString(message); known != "" {
		return known
	}
	if kind == metav1.CauseTypeFieldValueRequired {
		return "Required value"
	}
	return "the API server refuses it, in words that may quote a value: run `kubectl apply --dry-run=server` to see them"
}
