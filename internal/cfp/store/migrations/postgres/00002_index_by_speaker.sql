-- An index row holds 2,704 bytes, and each of the two keys can have 1,600.
-- +goose Up
DROP INDEX proposals_by_speaker;
CREATE INDEX proposals_by_speaker ON proposals (speaker_key);
