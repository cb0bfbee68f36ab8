-- +goose Up

-- Dollars are in billionths, and NULL where they are unknown.
CREATE TABLE ledger (
	id          INTEGER PRIMARY KEY,
	seat        TEXT NOT NULL,
	run         TEXT NOT NULL,
	message     BIGINT NOT NULL,
	model       TEXT NOT NULL,
	at          BIGINT NOT NULL,
	nano_usd    BIGINT,
	input       BIGINT NOT NULL,
	output      BIGINT NOT NULL,
	cache_read  BIGINT NOT NULL,
	cache_write BIGINT NOT NULL,
	turns       BIGINT NOT NULL,
	notional    BOOLEAN NOT NULL,
	estimated   BOOLEAN NOT NULL
);
CREATE INDEX ledger_by_time ON ledger (at);
CREATE INDEX ledger_by_run ON ledger (run, message);

-- The windows of time for which running totals of the ledger are kept.
CREATE TABLE total_windows (
	ends   BIGINT NOT NULL,
	starts BIGINT NOT NULL,
	PRIMARY KEY (ends, starts)
);

CREATE TABLE totals (
	ends     BIGINT NOT NULL,
	starts   BIGINT NOT NULL,
	seat     TEXT NOT NULL,
	nano_usd BIGINT NOT NULL,
	tokens   BIGINT NOT NULL,
	turns    BIGINT NOT NULL,
	PRIMARY KEY (ends, starts, seat)
);

CREATE INDEX messages_by_seat ON messages (seat, id);

-- Seats that the sweep has raised, or that the operator has kept.
CREATE TABLE candidates (
	seat       TEXT PRIMARY KEY,
	raised     BIGINT NOT NULL,
	kept_until BIGINT NOT NULL,
	nomination TEXT NOT NULL,
	blocked    TEXT NOT NULL
);

-- Seats that a seat, or the sweep, has proposed.
CREATE TABLE seat_proposals (
	name TEXT PRIMARY KEY,
	body TEXT NOT NULL
);
