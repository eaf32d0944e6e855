-- A released migration is never edited: add another.
-- +goose Up
CREATE TABLE speakers (
    key     TEXT PRIMARY KEY, -- the ID with its slash spelled as a dash
    id      TEXT NOT NULL,    -- the ID as it was sent
    name    TEXT NOT NULL,
    bio     TEXT NOT NULL,
    email   TEXT NOT NULL,
    updated TIMESTAMP NOT NULL
);

CREATE TABLE proposals (
    key         TEXT PRIMARY KEY,
    id          TEXT NOT NULL,
    title       TEXT NOT NULL,
    abstract    TEXT NOT NULL,
    type        TEXT NOT NULL,
    speaker_key TEXT NOT NULL REFERENCES speakers (key),
    speaker_id  TEXT NOT NULL,
    final       BOOLEAN NOT NULL,
    status      TEXT NOT NULL CHECK (status IN ('draft', 'final')),
    updated     TIMESTAMP NOT NULL
);

CREATE INDEX proposals_by_speaker ON proposals (speaker_key, key);
