package settle

import "github.com/settle-k8s/settle/internal/engine/status"

// Waiting returns an error that says what the object is waiting for. It gives
// Ready=False and Reconciling=True, and is neither logged as an error nor
// retried: a watch, or [Pass.RequeueAfter], starts the next pass.
//
// The reason is a CamelCase word that programs may match. Keep times, and all
// else that changes with every pass, out of the message.
func Waiting(reason, format string, args ...any) error {
	return status.Waiting(reason, format, args...)
}

// Stalled returns an error that says why the object cannot become ready until
// someone acts. It gives Ready=False and Stalled=True. There is no retry until
// the object, a child or a reference changes, unless the API server has refused a write
// or the pass has called [Pass.RequeueAfter].
func Stalled(reason, format string, args ...any) error {
	return status.Stalled(reason, format, args...)
}

// IsWaiting reports whether err is, or wraps, a [Waiting] error. Use it to go on without something that is not there yet.
func IsWaiting(err error) bool {
	o := status.OutcomeOf(err)
	return o != nil && !o.Stalled
}

// IsStalled reports whether err is, or wraps, a [Stalled] error. Use it to tell a child that has failed from one that
// is only slow. Joined errors are neither waiting nor stalled if one of them is transient, since that one needs its retry.
func IsStalled(err error) bool {
	o := status.OutcomeOf(err)
	return o != nil && o.Stalled
}

// The types of the conditions that the library sets. Use them in tests, and in controllers that read other objects' conditions.
const (
	ConditionReady       = status.ConditionReady       // The object does what this generation of its spec says.
	ConditionReconciling = status.ConditionReconciling // It is waiting, or a failure is being retried.
	ConditionStalled     = status.ConditionStalled     // Someone has to act.
	ConditionPaused      = status.ConditionPaused      // It has the label reconciler=ignore.

	// These say which call of an [External] has failed. They are present only while they are true.
	ConditionFetchFailed  = "FetchFailed"
	ConditionCreateFailed = "CreateFailed"
	ConditionUpdateFailed = "UpdateFailed"
	ConditionDeleteFailed = "DeleteFailed"
)

// The reasons that the library gives in those conditions. A missing reference has its kind and "NotFound", such as SecretNotFound.
const (
	ReasonSucceeded         = status.ReasonSucceeded         // The object is ready.
	ReasonProgressing       = status.ReasonProgressing       // A child is not ready yet.
	ReasonChildFailed       = status.ReasonChildFailed       // A child has failed.
	ReasonChildVanished     = status.ReasonChildVanished     // A child that is made only once is gone.
	ReasonError             = status.ReasonError             // The pass has returned a transient error.
	ReasonPanic             = status.ReasonPanic             // The controller has panicked.
	ReasonPaused            = status.ReasonPaused            // The object is paused.
	ReasonMissingCRD        = status.ReasonMissingCRD        // The cluster does not serve a kind.
	ReasonNotCached         = status.ReasonNotCached         // The manager's cache leaves out an object that the pass needs.
	ReasonNotOwned          = status.ReasonNotOwned          // Something with the name of a child or a resource is not this object's.
	ReasonFormerOwner       = status.ReasonFormerOwner       // A child of an earlier object of this name has yet to go.
	ReasonInvalidChild      = status.ReasonInvalidChild      // The API server or the library refuses a child.
	ReasonInvalidReference  = status.ReasonInvalidReference  // A read lacks a name or a kind, or has an option that cannot be used.
	ReasonInvalidStatus     = status.ReasonInvalidStatus     // The API server refuses the status.
	ReasonImmutableField    = status.ReasonImmutableField    // A field of a child cannot change.
	ReasonContested         = status.ReasonContested         // Something else keeps changing a child.
	ReasonInUse             = status.ReasonInUse             // The deletion waits for the objects that refer to this one.
	ReasonIDTaken           = status.ReasonIDTaken           // Another object holds the ID of the external resource.
	ReasonInvalidPolicy     = status.ReasonInvalidPolicy     // The policy for the external resource is unknown.
	ReasonCreateUnconfirmed = status.ReasonCreateUnconfirmed // An external resource may have been made, and its ID is not known.
	ReasonResourceNotFound  = status.ReasonResourceNotFound  // An external resource that the object may not make, or not again, does not exist.
	ReasonThrottled         = status.ReasonThrottled         // The outside service has asked for a pause.
	ReasonDeleting          = status.ReasonDeleting          // The external resource takes a while to go.
)
