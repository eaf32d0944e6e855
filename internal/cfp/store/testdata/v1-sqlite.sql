-- A database at schema version 1.
CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY AUTOINCREMENT, version_id INTEGER NOT NULL, is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')));
INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, true), (1, true);
CREATE TABLE speakers (
    key     TEXT PRIMARY KEY,
    id      TEXT NOT NULL,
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
INSERT INTO speakers VALUES ('default-speaker', 'default/speaker', 'Example Speaker', '', 'speaker@example.com', '2026-01-02 03:04:05.678+00:00');
INSERT INTO proposals VALUES ('default-talk', 'default/talk', 'Title', 'Abstract', 'talk', 'default-speaker', 'default/speaker', true, 'final', '2026-01-02 03:04:05.678+00:00');
