-- +goose Up

-- The content-addressed store of squads. Nothing in it is ever changed or deleted.
CREATE TABLE squad_blobs (
	digest TEXT PRIMARY KEY,
	data   BLOB NOT NULL
);

CREATE TABLE squad_revisions (
	digest   TEXT PRIMARY KEY,
	manifest TEXT NOT NULL
);

CREATE TABLE squad_files (
	revision   TEXT NOT NULL REFERENCES squad_revisions,
	path       TEXT NOT NULL,
	blob       TEXT NOT NULL REFERENCES squad_blobs,
	executable BOOLEAN NOT NULL,
	PRIMARY KEY (revision, path)
);

-- Installs that were asked for by other means than an edit. One is open until it is
-- withdrawn or its squad moves past the generation that it was made for.
CREATE TABLE squad_proposals (
	seq        INTEGER PRIMARY KEY,
	action     TEXT NOT NULL UNIQUE,
	squad      TEXT NOT NULL,
	generation BIGINT NOT NULL,
	body       TEXT NOT NULL,
	made       BIGINT NOT NULL,
	withdrawn  BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX squad_proposals_by_squad ON squad_proposals (squad, generation);

-- The revision that each run began with.
CREATE TABLE squad_runs (
	run      TEXT PRIMARY KEY REFERENCES runs,
	squad    TEXT NOT NULL,
	revision TEXT NOT NULL REFERENCES squad_revisions
);
CREATE INDEX squad_runs_by_squad ON squad_runs (squad);

-- The typed records of campaigns. None is ever changed.
CREATE TABLE campaign_artifacts (
	seq      INTEGER PRIMARY KEY,
	campaign TEXT NOT NULL,
	kind     TEXT NOT NULL,
	name     TEXT NOT NULL,
	digest   TEXT NOT NULL,
	body     TEXT NOT NULL,
	UNIQUE (kind, campaign, name)
);
CREATE INDEX runs_by_thread ON runs (thread) WHERE thread <> '';
