package talks

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp"
)

// speakerAPI is the CFP as the Speaker controller uses it.
//
// A Proposal in another namespace cannot always hold its Speaker, so its draft may still name a speaker
// who is being deleted. If that draft kept the speaker's record, nothing would ever remove the record.
// So the draft goes first. Nothing is lost: its Proposal writes it again once it has a Speaker.
type speakerAPI struct {
	Speakers speakerCollection
}

type speakerCollection struct {
	cfp.Collection[cfp.Speaker]
	service *cfp.Client
	cluster client.Reader
}

func newSpeakerAPI(service *cfp.Client, cluster client.Reader) speakerAPI {
	return speakerAPI{speakerCollection{service.Speakers, service, cluster}}
}

// HasProposals reports whether the speaker has proposals that must stay in the CFP.
func (api speakerAPI) HasProposals(ctx context.Context, id string) (bool, error) {
	_, others, err := api.Speakers.drafts(ctx, id)
	return others, err
}

// Delete removes the speaker, after the drafts that their Proposals can write again.
func (c speakerCollection) Delete(ctx context.Context, id string) error {
	drafts, _, err := c.drafts(ctx, id)
	if err != nil {
		return err
	}
	for _, draft := range drafts {
		if err := c.service.Proposals.Delete(ctx, draft); err != nil {
			return fmt.Errorf("deleting the draft %s: %w", draft, err)
		}
	}
	return c.Collection.Delete(ctx, id)
}

// drafts returns the IDs of the speaker's drafts that a Proposal can write again, and whether the speaker has other proposals.
func (c speakerCollection) drafts(ctx context.Context, speakerID string) (ids []string, others bool, err error) {
	records, err := c.service.ProposalsOf(ctx, speakerID)
	if err != nil || len(records) == 0 {
		return nil, false, err
	}
	var proposals talksv1.ProposalList
	if err := c.cluster.List(ctx, &proposals, client.UnsafeDisableDeepCopy); err != nil {
		return nil, false, fmt.Errorf("listing Proposals: %w", err)
	}
	followed := map[string]bool{}
	for i := range proposals.Items {
		p := &proposals.Items[i]
		if p.Status.Submission != "" && p.Annotations[settle.KeepAnnotation] != "true" && !meta.IsStatusConditionTrue(p.Status.Conditions, settle.ConditionPaused) {
			followed[recordID(p)] = true
		}
	}
	for _, record := range records {
		if record.IsFinal() || !followed[cfp.Key(record.ID)] {
			others = true
		} else {
			ids = append(ids, record.ID)
		}
	}
	return ids, others, nil
}
