package status

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
)

// The reasons that the library itself gives. They are stable.
const (
	ReasonSucceeded         = "Succeeded"
	ReasonProgressing       = "Progressing"
	ReasonChildFailed       = "ChildFailed"
	ReasonChildVanished     = "ChildVanished"
	ReasonError             = "Error"
	ReasonPanic             = "Panic"
	ReasonPaused            = "Paused"
	ReasonMissingCRD        = "MissingCRD"
	ReasonNotCached         = "NotCached"
	ReasonNotOwned          = "NotOwned"
	ReasonFormerOwner       = "FormerOwner"
	ReasonInvalidChild      = "InvalidChild"
	ReasonInvalidStatus     = "InvalidStatus"
	ReasonImmutableField    = "ImmutableField"
	ReasonContested         = "Contested"
	ReasonIDTaken           = "IDTaken"
	ReasonInvalidReference  = "InvalidReference"
	ReasonInvalidPolicy     = "InvalidPolicy"
	ReasonCreateUnconfirmed = "CreateUnconfirmed"
	ReasonResourceNotFound  = "ResourceNotFound"
	ReasonThrottled         = "Throttled"
	ReasonDeleting          = "Deleting"
	ReasonInUse             = "InUse"
)

// Outcome is an error that is no transient failure: the object waits for something, or is stalled.
type Outcome struct {
	Stalled         bool
	Reason, Message string
	// Retry is the time until the next reconcile, for a cause whose end no watch can report.
	Retry time.Duration
	Cause error
}

func (o *Outcome) Error() string { return o.Message }
func (o *Outcome) Unwrap() error { return o.Cause }

// Waiting returns an [*Outcome] for what will end by itself.
func Waiting(reason, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Outcome{Reason: reason, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// Stalled returns an [*Outcome] for what someone must correct.
func Stalled(reason, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Outcome{Stalled: true, Reason: reason, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// ReasonOf returns the reason of err's outcome, or "" if it has none.
func ReasonOf(err error) string {
	if o := OutcomeOf(err); o != nil {
		return o.Reason
	}
	return ""
}

// OutcomeOf returns what err stands for, or nil if it is transient. Joined
// errors are transient if any of them is, since that one needs its retry.
func OutcomeOf(err error) *Outcome {
	switch err := err.(type) { //nolint:errorlint // This is the unwrapping.
	case *Outcome:
		return err
	case interface{ Unwrap() error }:
		return OutcomeOf(err.Unwrap())
	case interface{ Unwrap() []error }:
		var worst *Outcome
		for _, part := range err.Unwrap() {
			o := OutcomeOf(part)
			if o == nil {
				return nil
			}
			if worst == nil || o.Stalled && !worst.Stalled {
				worst = o
			}
		}
		return worst
	}
	return nil
}

// ErrPanic stands in for a panic's value, which may hold anything and so stays out of the status.
var ErrPanic = errors.New("the controller panicked: see its log")

// ErrParentGone ends a reconcile whose object turned out to be deleted.
var ErrParentGone = errors.New("the object is being deleted")

// Guard runs code of the controller's author. It logs a panic, and returns [ErrPanic] for it.
func Guard(logger logr.Logger, fn func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			logger.Error(nil, "The controller panicked", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
			err = ErrPanic
		}
	}()
	return fn()
}
