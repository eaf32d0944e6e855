package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/settle-k8s/settle/internal/cfp"
)

const selectSpeakers = `SELECT id, name, bio, email, updated FROM speakers `

func scanSpeaker(rows *sql.Rows) (s cfp.Speaker, err error) {
	err = rows.Scan(&s.ID, &s.Name, &s.Bio, &s.Email, &s.Timestamp)
	s.Timestamp = s.Timestamp.UTC()
	return s, err
}

// Speaker returns one speaker.
func (s *Store) Speaker(ctx context.Context, id string) (cfp.Speaker, error) {
	return queryOne(ctx, s.read, scanSpeaker, selectSpeakers, "speaker", id)
}

// Speakers returns, in order of ID, up to limit speakers that come after the given ID.
func (s *Store) Speakers(ctx context.Context, after string, limit int) ([]cfp.Speaker, error) {
	return query(ctx, s.read, scanSpeaker, selectSpeakers+`WHERE key > $1 ORDER BY key LIMIT $2`, key(after), limit)
}

// CreateSpeaker adds a speaker and returns it as stored.
func (s *Store) CreateSpeaker(ctx context.Context, speaker cfp.Speaker) (cfp.Speaker, error) {
	ok, err := s.writeSpeaker(ctx, &speaker, `
		INSERT INTO speakers (key, id, name, bio, email, updated) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (key) DO NOTHING`)
	if err == nil && !ok {
		err = exists("speaker", speaker.ID)
	}
	return speaker, err
}

// UpdateSpeaker replaces a speaker and returns it as stored.
func (s *Store) UpdateSpeaker(ctx context.Context, speaker cfp.Speaker) (cfp.Speaker, error) {
	ok, err := s.writeSpeaker(ctx, &speaker, `
		UPDATE speakers SET id = $2, name = $3, bio = $4, email = $5, updated = $6 WHERE key = $1`)
	if err == nil && !ok {
		err = notFound("speaker", speaker.ID)
	}
	return speaker, err
}

func (s *Store) writeSpeaker(ctx context.Context, r *cfp.Speaker, statement string) (bool, error) {
	if err := r.Validate(); err != nil {
		return false, err
	}
	r.Timestamp = now()
	return s.changed(ctx, statement, cfp.Key(r.ID), r.ID, r.Name, r.Bio, r.Email, r.Timestamp)
}

// DeleteSpeaker removes a speaker who has no proposals.
func (s *Store) DeleteSpeaker(ctx context.Context, id string) error {
	ok, err := s.changed(ctx, `DELETE FROM speakers WHERE key = $1`, key(id))
	switch {
	case s.brokenReference(err):
		return s.inUse(ctx, id)
	case err == nil && !ok:
		return notFound("speaker", id)
	}
	return err
}

func (s *Store) inUse(ctx context.Context, id string) error {
	const named = 20
	proposals, err := s.ProposalsOf(ctx, id, "", named+1)
	if err != nil {
		return err
	}
	var names []string
	for _, p := range proposals {
		names = append(names, fmt.Sprintf("%q", p.ID))
	}
	if len(names) > named {
		names[named] = "and more"
	}
	return cfp.Refuse(cfp.ErrConflict, "speaker %q has proposals, which must be deleted first: %s", id, strings.Join(names, ", "))
}
