package talks

import (
	"context"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp"
)

func setupSpeakers(mgr manager.Manager, api speakerAPI, service *settle.Service, opts settle.Options) error {
	records := speakerRecords(api, service)
	return settle.For(mgr, &talksv1.Speaker{}).
		Manages(records).
		HeldBy(settle.Refs[*talksv1.Proposal](speakersOf)).
		Finalize(talksv1.Finalizer, nil).
		WithOptions(opts).
		Run(func(ctx context.Context, pass *settle.Pass, speaker *talksv1.Speaker) error {
			if speaker.Spec.Email == "" {
				return settle.Stalled("EmailMissing", "the CFP takes no speaker without an e-mail address: set spec.email")
			}
			record, err := records.Sync(ctx, pass, speakerRecord(speaker))
			if record != nil {
				speaker.Status.ID = recordID(speaker)
			}
			return err
		})
}

func speakerRecord(speaker *talksv1.Speaker) cfp.Speaker {
	return cfp.Speaker{
		ID:    recordID(speaker),
		Name:  speaker.Spec.Name,
		Bio:   ptr.Deref(speaker.Spec.Bio, ""),
		Email: speaker.Spec.Email,
	}
}

func speakerRecords(api speakerAPI, service *settle.Service) *settle.External[*talksv1.Speaker, cfp.Speaker] {
	return &settle.External[*talksv1.Speaker, cfp.Speaker]{
		Name:    "record",
		Service: service,
		ID:      recordID[*talksv1.Speaker],
		Observe: api.Speakers.Get,
		Same:    cfp.Speaker.Same,
		Create: func(ctx context.Context, want cfp.Speaker) (*cfp.Speaker, error) {
			return stallIfInvalid(api.Speakers.Create(ctx, want))
		},
		Update: func(ctx context.Context, _, want cfp.Speaker) (*cfp.Speaker, error) {
			return stallIfInvalid(api.Speakers.Update(ctx, want))
		},
		Delete: api.Speakers.Delete,
		// A final proposal outlives its object, and needs its speaker.
		Keep:  func(ctx context.Context, have cfp.Speaker) (bool, error) { return api.HasProposals(ctx, have.ID) },
		Owned: func(speaker *talksv1.Speaker) bool { return speaker.Status.ID == recordID(speaker) },
		// The ID holds the namespace and name, so a record that has it is this object's, whoever made it.
		Exclusive: true,
	}
}
