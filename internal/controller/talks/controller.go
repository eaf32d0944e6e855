// Package talks keeps the call for papers (CFP) in step with Speaker and Proposal objects.
package talks

import (
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/cfp"
)

// +kubebuilder:rbac:groups=talks.kubecon.na,resources=speakers;proposals,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=talks.kubecon.na,resources=speakers/status;proposals/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Setup adds both controllers to the manager. Their calls share the service's rate limit.
func Setup(mgr manager.Manager, api *cfp.Client, service *settle.Service, opts settle.Options) error {
	return errors.Join(setupSpeakers(mgr, newSpeakerAPI(api, mgr.GetClient()), service, opts), setupProposals(mgr, api, service, opts))
}

// recordID is the same for a-b/c and a/b-c. The library's claim decides between them.
func recordID[T client.Object](obj T) string { return obj.GetNamespace() + "-" + obj.GetName() }

// stallIfInvalid stops the retries of a write that the CFP will refuse again.
func stallIfInvalid[R any](record *R, err error) (*R, error) {
	if errors.Is(err, cfp.ErrInvalid) {
		return nil, settle.Stalled("Refused", "%w", err)
	}
	return record, err
}
