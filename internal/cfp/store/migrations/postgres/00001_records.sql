-- A released migration is never edited: add another.
-- Keys sort by byte, as they do in SQLite, whatever the locale of the database.
-- +goose Up
CREATE TABLE speakers (
    key     TEXT COLLATE "C" PRIMARY KEY, -- the ID with its slash spelled as a dash
    id      TEXT NOT NULL, -- the ID as it was sent
    name    TEXT NOT NULL,
    bio     TEXT NOT NULL,
    email   TEXT NOT NULL,
    updated TIMESTAMPTZ NOT NULL
);

CREATE TABLE proposals (
    key         TEXT COLLATE "C" PRIMARY KEY,
    id          TEXT NOT NULL,
    title       TEXT NOT NULL,
    abstract    TEXT NOT NULL,
    type        TEXT NOT NULL,
    speaker_key TEXT COLLATE "C" NOT NULL REFERENCES speakers (key),
    speaker_id  TEXT NOT NULL,
    final       BOOLEAN NOT NULL,
    status      TEXT NOT NULL CHECK (status IN ('draft', 'final')),
    updated     TIMESTAMPTZ NOT NULL
);

CREATE INDEX proposals_by_speaker ON proposals (speaker_key, key);
