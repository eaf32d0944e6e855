package store

import (
	"context"
	"database/sql"

	"github.com/settle-k8s/settle/internal/cfp"
)

const selectProposals = `SELECT id, title, abstract, type, speaker_id, final, status, updated FROM proposals `

func scanProposal(rows *sql.Rows) (p cfp.Proposal, err error) {
	err = rows.Scan(&p.ID, &p.Title, &p.Abstract, &p.Type, &p.SpeakerID, &p.Final, &p.Submission.Status, &p.Submission.LastUpdate)
	p.Submission.LastUpdate = p.Submission.LastUpdate.UTC()
	return p, err
}

// Proposal returns one proposal.
func (s *Store) Proposal(ctx context.Context, id string) (cfp.Proposal, error) {
	return queryOne(ctx, s.read, scanProposal, selectProposals, "proposal", id)
}

// Proposals returns, in order of ID, up to limit proposals that come after the given ID.
func (s *Store) Proposals(ctx context.Context, after string, limit int) ([]cfp.Proposal, error) {
	return query(ctx, s.read, scanProposal, selectProposals+`WHERE key > $1 ORDER BY key LIMIT $2`, key(after), limit)
}

// ProposalsOf is Proposals for those of one speaker.
func (s *Store) ProposalsOf(ctx context.Context, speakerID, after string, limit int) ([]cfp.Proposal, error) {
	return query(ctx, s.read, scanProposal, selectProposals+`WHERE speaker_key = $1 AND key > $2 ORDER BY key LIMIT $3`, key(speakerID), key(after), limit)
}

// CreateProposal adds a proposal and returns it as stored.
func (s *Store) CreateProposal(ctx context.Context, proposal cfp.Proposal) (cfp.Proposal, error) {
	ok, err := s.writeProposal(ctx, &proposal, `
		INSERT INTO proposals (key, id, title, abstract, type, speaker_key, speaker_id, final, status, updated)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (key) DO NOTHING`)
	if err == nil && !ok {
		err = exists("proposal", proposal.ID)
	}
	return proposal, err
}

// UpdateProposal replaces a draft and returns it as stored. Without force, a final
// proposal can only be sent again as it is, which changes nothing.
func (s *Store) UpdateProposal(ctx context.Context, proposal cfp.Proposal, force bool) (cfp.Proposal, error) {
	for {
		ok, err := s.writeProposal(ctx, &proposal, `
			UPDATE proposals SET id = $2, title = $3, abstract = $4, type = $5, speaker_key = $6,
				speaker_id = $7, final = $8, status = $9, updated = $10
			WHERE key = $1 AND (status = 'draft' OR $11)`, force)
		if err != nil || ok {
			return proposal, err
		}
		stored, err := s.Proposal(ctx, proposal.ID)
		if err != nil || stored.Same(proposal) {
			return stored, err
		}
		if stored.IsFinal() && !force {
			return stored, isFinal(stored.ID)
		}
		// Someone created it between the two statements.
	}
}

func (s *Store) writeProposal(ctx context.Context, p *cfp.Proposal, statement string, more ...any) (bool, error) {
	if err := p.Validate(); err != nil {
		return false, err
	}
	p.Submission.LastUpdate = now()
	ok, err := s.changed(ctx, statement, append([]any{
		cfp.Key(p.ID), p.ID, p.Title, p.Abstract, p.Type, cfp.Key(p.SpeakerID), p.SpeakerID,
		p.Final, p.Submission.Status, p.Submission.LastUpdate,
	}, more...)...)
	if s.brokenReference(err) {
		// The client knows this case by the words "could not find speaker".
		err = cfp.Refuse(cfp.ErrInvalid, "SpeakerID: could not find speaker %q: create the speaker first", p.SpeakerID)
	}
	return ok, err
}

// DeleteProposal removes a draft, or with force a final proposal too.
func (s *Store) DeleteProposal(ctx context.Context, id string, force bool) error {
	for {
		ok, err := s.changed(ctx, `DELETE FROM proposals WHERE key = $1 AND (status = 'draft' OR $2)`, key(id), force)
		if err != nil || ok {
			return err
		}
		stored, err := s.Proposal(ctx, id)
		if err != nil {
			return err
		}
		if stored.IsFinal() && !force {
			return isFinal(stored.ID)
		}
		// Someone created it between the two statements.
	}
}

func isFinal(id string) error {
	return cfp.Refuse(cfp.ErrConflict, "proposal %q is final: add ?force=true to withdraw it", id)
}
