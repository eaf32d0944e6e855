package settle

import (
	"errors"
	"fmt"
	"time"
)

// The reasons that the library itself gives. They are stable.
const (
	reasonSucceeded      = "Succeeded"
	reasonProgressing    = "Progressing"
	reasonChildFailed    = "ChildFailed"
	reasonError          = "Error"
	reasonPanic          = "Panic"
	reasonPaused         = "Paused"
	reasonMissingCRD     = "MissingCRD"
	reasonNotCached      = "NotCached"
	reasonNotOwned       = "NotOwned"
	reasonFormerOwner    = "FormerOwner"
	reasonInvalidChild   = "InvalidChild"
	reasonInvalidStatus  = "InvalidStatus"
	reasonImmutableField = "ImmutableField"
	reasonContested      = "Contested"
	reasonIDTaken        = "IDTaken"
	reasonThrottled      = "Throttled"
	reasonDeleting       = "Deleting"
	reasonInUse          = "InUse"
)

// outcome is a way for a pass to end that is no fault of the moment.
type outcome struct {
	stalled         bool
	reason, message string
	retry           time.Duration // for what no watch can report
	cause           error
}

func (o *outcome) Error() string { return o.message }
func (o *outcome) Unwrap() error { return o.cause }

// Waiting returns an error that says what the object is waiting for. It gives
// Ready=False and Reconciling=True, and is neither logged as an error nor
// retried: a watch, or [Pass.RequeueAfter], starts the next pass.
//
// The reason is a CamelCase word that programs may match. Keep times, and all
// else that changes with every pass, out of the message.
func Waiting(reason, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &outcome{reason: reason, message: err.Error(), cause: errors.Unwrap(err)}
}

// Stalled returns an error that says why the object cannot become ready until
// someone acts. It gives Ready=False and Stalled=True. There is no retry until
// the object, a child or a reference changes, unless the API server has refused a write.
func Stalled(reason, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &outcome{stalled: true, reason: reason, message: err.Error(), cause: errors.Unwrap(err)}
}

// outcomeOf returns what err stands for, or nil if it is transient. Joined
// errors are transient if any of them is, since that one needs its retry.
func outcomeOf(err error) *outcome {
	switch err := err.(type) { //nolint:errorlint // This is the unwrapping.
	case *outcome:
		return err
	case interface{ Unwrap() error }:
		return outcomeOf(err.Unwrap())
	case interface{ Unwrap() []error }:
		var worst *outcome
		for _, part := range err.Unwrap() {
			o := outcomeOf(part)
			if o == nil {
				return nil
			}
			if worst == nil || o.stalled && !worst.stalled {
				worst = o
			}
		}
		return worst
	}
	return nil
}

// errPanic stands in for a panic's value, which may hold anything and so stays out of the status.
var errPanic = errors.New("the controller panicked: see its log")

// errParentGone ends a pass whose object turned out to be deleted.
var errParentGone = errors.New("the object is being deleted")
