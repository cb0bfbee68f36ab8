-- +goose Up

-- Times are milliseconds since 1970, and 0 means never.

-- Single values, as JSON.
CREATE TABLE settings (
	name  TEXT PRIMARY KEY,
	value TEXT NOT NULL
);

-- What the operator has confirmed. A removed part keeps its row, with no body, so
-- that its generation never repeats.
CREATE TABLE confirmed (
	kind       TEXT NOT NULL,
	name       TEXT NOT NULL,
	generation BIGINT NOT NULL,
	body       TEXT,
	PRIMARY KEY (kind, name)
);

CREATE TABLE confirmations (
	digest TEXT PRIMARY KEY,
	signed TEXT NOT NULL
);

CREATE TABLE receipts (
	seq    BIGINT PRIMARY KEY,
	action TEXT NOT NULL UNIQUE,
	kind   TEXT NOT NULL,
	target TEXT NOT NULL,
	body   TEXT NOT NULL,
	hash   TEXT NOT NULL
);
CREATE INDEX receipts_by_target ON receipts (target, seq);

-- Work outside the store that an applied action still needs.
CREATE TABLE intents (
	id     INTEGER PRIMARY KEY,
	action TEXT NOT NULL,
	kind   TEXT NOT NULL,
	target TEXT NOT NULL,
	body   TEXT NOT NULL,
	machine TEXT NOT NULL
);

CREATE TABLE seats (
	name     TEXT PRIMARY KEY,
	spawned  BIGINT NOT NULL,
	slot     BIGINT NOT NULL,
	paused   BOOLEAN NOT NULL DEFAULT FALSE,
	failures BIGINT NOT NULL DEFAULT 0,
	retry    BIGINT NOT NULL DEFAULT 0,
	error    TEXT NOT NULL DEFAULT '',
	unfit    TEXT NOT NULL DEFAULT '',
	trouble  TEXT NOT NULL DEFAULT '',
	denied   TEXT NOT NULL DEFAULT ''
);

CREATE TABLE host_waits (
	host   TEXT PRIMARY KEY,
	until  BIGINT NOT NULL,
	reason TEXT NOT NULL
);

CREATE TABLE holders (
	id      INTEGER PRIMARY KEY,
	seat    TEXT NOT NULL,
	host    TEXT NOT NULL,
	session TEXT NOT NULL DEFAULT '',
	began   BIGINT NOT NULL,
	ended   BIGINT NOT NULL DEFAULT 0,
	ending  TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX one_holder ON holders (seat) WHERE ended = 0;

-- Lines of turns that are taken away from the desk.
CREATE TABLE threads (
	name    TEXT PRIMARY KEY,
	place   TEXT NOT NULL,
	seat    TEXT NOT NULL DEFAULT '',
	host    TEXT NOT NULL DEFAULT '',
	session TEXT NOT NULL DEFAULT ''
);

CREATE TABLE runs (
	id         TEXT PRIMARY KEY,
	seat       TEXT NOT NULL,
	host       TEXT NOT NULL,
	machine    TEXT NOT NULL,
	holder     BIGINT NOT NULL REFERENCES holders,
	thread     TEXT NOT NULL,
	config     TEXT NOT NULL,
	pid        BIGINT NOT NULL,
	pid_start  TEXT NOT NULL,
	supervised BOOLEAN NOT NULL DEFAULT FALSE,
	model      TEXT NOT NULL DEFAULT '',
	stop       TEXT NOT NULL DEFAULT '',
	began      BIGINT NOT NULL,
	ready      BIGINT NOT NULL DEFAULT 0,
	ended      BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX one_run ON runs (seat) WHERE ended = 0;
CREATE INDEX runs_by_end ON runs (ended) WHERE ended > 0;

-- A message and the turn that answers it are one row.
CREATE TABLE messages (
	id       INTEGER PRIMARY KEY,
	seat     TEXT NOT NULL,
	sender   TEXT NOT NULL,
	cause    TEXT NOT NULL,
	room     TEXT NOT NULL,
	thread   TEXT NOT NULL,
	once     TEXT,
	text     TEXT NOT NULL,
	revision TEXT NOT NULL,
	parent   BIGINT NOT NULL,
	root     BIGINT NOT NULL,
	depth    BIGINT NOT NULL,
	status   TEXT NOT NULL,
	run      TEXT NOT NULL DEFAULT '',
	cancel   TEXT NOT NULL DEFAULT '',
	attempts BIGINT NOT NULL DEFAULT 0,
	error    TEXT NOT NULL DEFAULT '',
	sent     BIGINT NOT NULL,
	began    BIGINT NOT NULL DEFAULT 0,
	ended    BIGINT NOT NULL DEFAULT 0,
	UNIQUE (seat, once)
);
CREATE INDEX messages_open ON messages (status, seat, id) WHERE ended = 0;
CREATE INDEX messages_by_end ON messages (ended) WHERE ended > 0;
CREATE INDEX messages_by_root ON messages (root) WHERE root > 0;

CREATE TABLE events (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	run     TEXT NOT NULL,
	seq     BIGINT NOT NULL,
	seat    TEXT NOT NULL,
	message BIGINT NOT NULL,
	at      BIGINT NOT NULL,
	kind    TEXT NOT NULL,
	body    TEXT NOT NULL,
	UNIQUE (run, seq)
);
CREATE INDEX events_by_seat ON events (seat, id);
CREATE INDEX events_by_message ON events (message, id) WHERE message > 0;

-- What an on-wake seat last saw of the paths and branches that it watches.
CREATE TABLE cursors (
	seat TEXT PRIMARY KEY,
	body TEXT NOT NULL
);

-- A token of each recent change, for a client whose connection broke as it committed.
-- postgres: CREATE TABLE commits (slot BIGINT PRIMARY KEY, token TEXT NOT NULL);
-- postgres: CREATE SEQUENCE commit_slots MAXVALUE 200000 CYCLE;
