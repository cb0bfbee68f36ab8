-- +goose Up

-- Goals, their blueprints, and the parts of those.
CREATE TABLE aims (
	seq    INTEGER PRIMARY KEY,
	id     TEXT NOT NULL UNIQUE,
	parent TEXT NOT NULL,
	body   TEXT NOT NULL
);
CREATE INDEX aims_by_parent ON aims (parent, seq);

CREATE TABLE requests (
	seq      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	part     TEXT NOT NULL,
	needs    TEXT NOT NULL,
	author   TEXT NOT NULL,
	declared BOOLEAN NOT NULL,
	hands    TEXT NOT NULL,
	eyes     TEXT NOT NULL,
	status   TEXT NOT NULL
);
CREATE INDEX requests_by_part ON requests (part, seq) WHERE part <> '';
CREATE INDEX requests_open ON requests (seq) WHERE status = 'open';

-- A job's lease is part of its row, so it ends with the job.
CREATE TABLE jobs (
	seq         INTEGER PRIMARY KEY,
	id          TEXT NOT NULL UNIQUE,
	request     TEXT NOT NULL REFERENCES requests (id),
	revision    BIGINT NOT NULL,
	hands       TEXT NOT NULL,
	eyes        TEXT NOT NULL,
	coordinator TEXT NOT NULL,
	cause       BIGINT NOT NULL,
	base        TEXT NOT NULL,
	lease       TEXT NOT NULL,
	widened     TEXT NOT NULL,
	past        BOOLEAN NOT NULL,
	phase       TEXT NOT NULL,
	resume      TEXT NOT NULL,
	note        TEXT NOT NULL,
	facts       TEXT NOT NULL,
	turn        BIGINT NOT NULL,
	due         BIGINT NOT NULL,
	began       BIGINT NOT NULL,
	ended       BIGINT NOT NULL
);
CREATE UNIQUE INDEX one_job ON jobs (request) WHERE ended = 0;
CREATE INDEX jobs_by_request ON jobs (request, seq);

-- The claims on the work that code does for a job.
CREATE TABLE steps (
	id        TEXT PRIMARY KEY,
	job       TEXT NOT NULL REFERENCES jobs (id),
	phase     TEXT NOT NULL,
	machine   TEXT NOT NULL,
	pid       BIGINT NOT NULL,
	pid_start TEXT NOT NULL,
	taken     BOOLEAN NOT NULL DEFAULT FALSE,
	lost      BOOLEAN NOT NULL DEFAULT FALSE,
	ended     BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX one_step ON steps (job) WHERE ended = 0;
CREATE INDEX steps_by_job ON steps (job, ended);
CREATE INDEX steps_by_end ON steps (ended);

-- Numbered records: a request's revisions, a goal's acceptance, and the rest a job's.
CREATE TABLE contracts   (owner TEXT NOT NULL, n BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, n));
CREATE TABLE attempts    (owner TEXT NOT NULL, n BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, n));
CREATE TABLE sealed      (owner TEXT NOT NULL, n BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, n));
CREATE TABLE reviews     (owner TEXT NOT NULL, n BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, n));
CREATE TABLE landings    (owner TEXT NOT NULL, n BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, n));
CREATE TABLE acceptances (owner TEXT NOT NULL, n BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, n));
CREATE INDEX landed_by_hands ON jobs (hands, ended) WHERE phase = 'landed';
CREATE INDEX landed_by_eyes ON jobs (eyes, ended) WHERE phase = 'landed';
