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
// the object, a child or a reference changes, unless the API server has refused a write.
func Stalled(reason, format string, args ...any) error {
	return status.Stalled(reason, format, args...)
}
