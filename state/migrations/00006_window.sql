-- +goose Up

-- A tool that the operator allows for one turn only.
CREATE TABLE allowances (
	message BIGINT PRIMARY KEY REFERENCES messages,
	seat    TEXT NOT NULL,
	tool    TEXT NOT NULL
);

-- A stretch of a run's events, up to seq, that is dropped as one when it is too old.
CREATE TABLE stretches (
	-- The bytes of all transcripts ever, up to the end of this stretch.
	total BIGINT PRIMARY KEY,
	run   TEXT NOT NULL,
	seq   BIGINT NOT NULL,
	ended BIGINT NOT NULL
);
CREATE INDEX stretches_by_run ON stretches (run, seq);
