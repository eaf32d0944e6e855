package talks

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp"
)

func setupProposals(mgr manager.Manager, api *cfp.Client, service *settle.Service, opts settle.Options) error {
	records := proposalRecords(api, service)
	return settle.For(mgr, &talksv1.Proposal{}).
		Manages(records).
		Finalize(talksv1.Finalizer, nil).
		WithOptions(opts).
		Run(func(ctx context.Context, pass *settle.Pass, proposal *talksv1.Proposal) error {
			ref := proposal.Spec.SpeakerRef
			speaker, err := settle.GetShared[talksv1.Speaker](ctx, pass, ptr.Deref(ref.Namespace, ""), ref.Name)
			if err != nil {
				return err
			}
			if speaker.Status.ID == "" {
				return settle.Waiting("SpeakerNotReady", "waiting for Speaker %s to be in the CFP", ref.Name)
			}
			record, err := records.Sync(ctx, pass, proposalRecord(proposal, speaker.Status.ID))
			if record != nil {
				proposal.Status.Submission = talksv1.Submission(record.Submission.Status)
				proposal.Status.LastUpdate = new(metav1.NewTime(record.Submission.LastUpdate).Rfc3339Copy())
			}
			if err == nil {
				proposal.Status.SpeakerRef = ref
			}
			return err
		})
}

// speakersOf returns the Speaker that a proposal wants, and the one that its record still has.
func speakersOf(proposal *talksv1.Proposal) (keys []client.ObjectKey) {
	for _, ref := range []talksv1.SpeakerRef{proposal.Spec.SpeakerRef, proposal.Status.SpeakerRef} {
		keys = append(keys, client.ObjectKey{Namespace: ptr.Deref(ref.Namespace, ""), Name: ref.Name})
	}
	return keys
}

func proposalRecord(proposal *talksv1.Proposal, speakerID string) cfp.Proposal {
	record := cfp.Proposal{
		ID:         recordID(proposal),
		Title:      proposal.Spec.Title,
		Abstract:   proposal.Spec.Abstract,
		Type:       string(proposal.Spec.Type),
		SpeakerID:  speakerID,
		Submission: cfp.Submission{Status: cfp.Draft},
	}
	if ptr.Deref(proposal.Spec.Final, false) {
		record.Final, record.Submission.Status = true, cfp.Final
	}
	return record
}

func proposalRecords(api *cfp.Client, service *settle.Service) *settle.External[*talksv1.Proposal, cfp.Proposal] {
	return &settle.External[*talksv1.Proposal, cfp.Proposal]{
		Name:    "record",
		Service: service,
		ID:      recordID[*talksv1.Proposal],
		Observe: api.Proposals.Get,
		Same:    cfp.Proposal.Same,
		Create: func(ctx context.Context, want cfp.Proposal) (*cfp.Proposal, error) {
			return stallIfInvalid(api.Proposals.Create(ctx, want))
		},
		Update: func(ctx context.Context, have, want cfp.Proposal) (*cfp.Proposal, error) {
			if have.IsFinal() {
				return nil, settle.Stalled("Final", "it is final in the CFP and differs from the spec: make the spec match, or have it withdrawn")
			}
			return stallIfInvalid(api.Proposals.Update(ctx, want))
		},
		Delete: api.Proposals.Delete,
		Keep:   func(_ context.Context, have cfp.Proposal) (bool, error) { return have.IsFinal(), nil },
		Owned:  func(proposal *talksv1.Proposal) bool { return proposal.Status.Submission != "" },
		// The ID holds the namespace and name, so a record that has it is this object's, whoever made it.
		Exclusive: true,
	}
}
